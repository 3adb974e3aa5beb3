package csi_test

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
)

func changed(g cluster.Group, change func(*cluster.Group)) cluster.Group {
	change(&g)
	return g
}

func inPool(pool string, g cluster.Group) cluster.Group {
	g.Labels = map[string]string{"pool": pool}
	return g
}

func TestGenerate(t *testing.T) {
	db := group("db", "m5d.4xlarge")
	tainted := changed(db, func(g *cluster.Group) {
		g.Taints = []corev1.Taint{{Key: "dedicated", Value: "db", Effect: corev1.TaintEffectNoSchedule}}
	})
	const toleration = `{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"db"}`
	type groups = []cluster.Group
	byDriver := csi.Options{Strategy: csi.ByDriver}
	for name, c := range map[string]struct {
		driver  cluster.Driver
		values  string
		groups  groups
		options csi.Options
		// want is sought in the values, a warning or the error; after = it is all of the values, and after ! it must be absent.
		want string
	}{
		"driver adds nothing":             {groups: groups{db}, options: byDriver, want: "={}"},
		"reserved suits the worst type":   {groups: groups{db, group("b", "m5.24xlarge")}, options: csi.Options{Strategy: csi.Reserved}, want: `={"node":{"reservedVolumeAttachments":15}}`},
		"a higher reserve is kept":        {values: "node: {reservedVolumeAttachments: 9}", groups: groups{db}, options: csi.Options{Strategy: csi.Reserved}, want: `:9}`},
		"controller on tainted nodes":     {groups: groups{tainted}, options: byDriver, want: `{"controller":{"tolerations":[` + toleration + `,{"key":"CriticalAddonsOnly"`},
		"controller has another node":     {groups: groups{tainted, group("b", "m5.large")}, options: byDriver, want: "={}"},
		"controller's other node is late": {groups: groups{tainted, changed(db, func(g *cluster.Group) { g.Start = 0 })}, options: byDriver, want: toleration},
		"no slot never reaches as 0":      {groups: groups{group("a", "d3.8xlarge")}, want: `"volumeAttachLimit":1}`},
		"compact takes 0 for no limit":    {values: "node: {additionalArgs: [--volume-attach-limit=0]}", groups: groups{db}, options: csi.Options{Strategy: csi.Compact}, want: `"volumeAttachLimit":17`},
		"no entry without volumes":        {groups: groups{changed(db, func(g *cluster.Group) { g.NoEBS = true })}, want: "={}"},
		"override of an undeclared type":  {options: csi.Options{Overrides: map[string]int{"C5.Large": 7}}, want: `"c5-large":{"affinity"`},
		"override that nobody uses":       {groups: groups{db}, options: csi.Options{Overrides: map[string]int{"m5.4xlarge": 10}}, want: "m5.4xlarge is in limit_overrides and in no group"},
		"unused override too high":        {options: csi.Options{Overrides: map[string]int{"m5.4xlarge": 20}}, want: "above its safe limit of 19"},
		"laxer reserve is replaced":       {values: "node: {reservedVolumeAttachments: 2}", groups: groups{db}, want: `"volumeAttachLimit":17`},
		"override above that limit":       {values: "node: {volumeAttachLimit: 10}", groups: groups{db}, options: csi.Options{Strategy: csi.Reserved, Overrides: map[string]int{"m5d.4xlarge": 15}}, want: "cannot go above"},
		"one limit for all":               {values: "node: {volumeAttachLimit: 30}", groups: groups{db}, options: csi.Options{Strategy: csi.Reserved}, want: "lowered to 17 for all"},
		"override given twice":            {options: csi.Options{Overrides: map[string]int{"C5.Large": 7, "c5.large": 8}}, want: "same instance type"},
		"override without effect":         {options: csi.Options{Strategy: csi.ByDriver, Headroom: 1}, want: "no effect"},
		"guard follows the name":          {driver: newestChart, values: "nameOverride: ebs", groups: groups{db}, want: `"values":["ebs"]`},
		"guard off":                       {groups: groups{db}, options: csi.Options{NoOverlapGuard: true}, want: "!podAntiAffinity"},
		"guard against surge":             {driver: newestChart, values: "node: {updateStrategy: {rollingUpdate: {maxSurge: 1}}}", groups: groups{db}, want: "never end"},
		"limit in arguments is replaced":  {values: "node: {additionalArgs: [--volume-attach-limit, '30', --v=4]}", groups: groups{db}, want: `["--v=4","--volume-attach-limit=17"]`},
		"linux selector stops the twin":   {values: "node: {nodeSelector: {kubernetes.io/os: linux}}", groups: groups{db}, want: `"enableWindows":false`},
		"windows on an old add-on":        {driver: addonAt("v1.32.0"), groups: groups{changed(db, func(g *cluster.Group) { g.Image.Family = attach.Windows })}, want: `"enableWindows":true`},
		"reserved on old windows": {
			driver: addonAt("v1.32.0"), groups: groups{changed(db, func(g *cluster.Group) { g.Image.Family = attach.Windows })},
			options: csi.Options{Strategy: csi.Reserved}, want: "add-on 1.35.0",
		},
		"entry's name is taken":  {values: "additionalDaemonSets: {m5d-4xlarge: {logLevel: 3}}", groups: groups{db}, want: "use limit_overrides"},
		"null that is lost":      {values: "node: {resources: {limits: null}}", want: "null at node.resources.limits"},
		"text stays text":        {values: `controller: {extraVolumeTags: {a: "<b> & 007", c: "no"}}`, want: `={"controller":{"extraVolumeTags":{"a":"<b> & 007","c":"no"}}}`},
		"unknown disks":          {groups: groups{changed(db, func(g *cluster.Group) { g.Unknown = cluster.Disks })}, want: `"volumeAttachLimit":16`},
		"many types, one by one": {groups: groups{group("a", roomyTypes[:33]...)}, options: csi.Options{Strategy: csi.PerType}, want: `limit_strategy = "compact"`},
		"most entries unused":    {groups: groups{db}, options: csi.Options{Strategy: csi.PerType, MaxDaemonSets: 2}, want: "no effect"},
		"too few entries": {
			values: userPlacements[4], options: csi.Options{Strategy: csi.Compact, MaxDaemonSets: 1}, want: "Raise max_daemon_sets",
			groups: groups{inPool("a", db), inPool("b", db)},
		},
	} {
		if c.driver.Installer == "" {
			c.driver = newestAddon
		}
		result, err := csi.Generate(clusterOf(t, c.driver, []string{c.values}, c.groups...), catalog.Embedded(), c.options)
		got := result.Values
		for _, notice := range report.Merge(result.Notices) {
			got += notice.Message()
		}
		if err != nil {
			got = err.Error()
		}
		if matches, special := map[byte]bool{'=': got == c.want[1:], '!': err == nil && !strings.Contains(got, c.want[1:])}[c.want[0]]; special && !matches || !special && !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestUnknownMaxPodsBoundsNoInterfaces(t *testing.T) {
	for unknown, want := range map[cluster.Aspects]int{0: 24, cluster.MaxPods: 17} {
		db := changed(group("db", "m5d.4xlarge"), func(g *cluster.Group) { g.Unknown = unknown })
		c := clusterOf(t, cluster.Driver{Installer: cluster.Addon}, nil, db)
		c.Network = attach.Network{ENIBound: attach.MaxPods, PrefixDelegation: new(true)}
		if result, _ := generate(t, c, csi.Options{}); result.Limits["m5d.4xlarge"] != want {
			t.Errorf("with %v unknown the limits are %v, want %d", unknown.Names(), result.Limits, want)
		}
	}
}

func TestGeneratedValuesAreAFixedPoint(t *testing.T) {
	db := group("db", "m5d.4xlarge", "m5.large")
	first, _ := generate(t, clusterOf(t, newestAddon, nil, db), csi.Options{})
	if second, _ := generate(t, clusterOf(t, newestAddon, []string{first.Values}, db), csi.Options{}); second.Values != first.Values {
		t.Errorf("fed back, the values become %s", second.Values)
	}
}

func TestTheWholeCatalogMakesFewEntriesPerLimit(t *testing.T) {
	_, rendered := generate(t, clusterOf(t, newestAddon, nil, cluster.Group{Name: "all", Manager: cluster.Karpenter}), csi.Options{Strategy: csi.PerLimit})
	if entries := len(rendered.Plugins)/2 - 1; entries < 20 || entries > 32 {
		t.Errorf("%d entries", entries)
	}
}

func TestNeighbours(t *testing.T) {
	if got := csi.CNIValues(attach.Network{MaxENIs: 3, PrefixDelegation: new(true), PodENI: new(false)}, nil); got != `{"env":{"ENABLE_PREFIX_DELEGATION":"true","MAX_ENI":"3"}}` {
		t.Errorf("CNI values: %s", got)
	}
	if got := csi.CNIValues(attach.Network{CNI: attach.Overlay, MaxENIs: 3}, nil); got != "{}" {
		t.Errorf("CNI values of an overlay: %s", got)
	}
	c := clusterOf(t, newestAddon, nil, changed(group("db"), func(g *cluster.Group) {
		g.Taints = []corev1.Taint{{Key: cluster.StartupTaintKey, Effect: corev1.TaintEffectNoSchedule}}
	}))
	for version, flag := range map[string]string{"1.28.2": "--ignore-taint=", "1.35.0": "--startup-taint="} {
		c.Versions.Autoscaler = release.Must(version)
		if args := csi.AutoscalerArgs(c); !slices.Contains(args, flag+cluster.StartupTaintKey) ||
			!slices.Contains(args, "--balancing-ignore-label=nodegroup-name") {
			t.Errorf("autoscaler %s: %v", version, args)
		}
	}
}
