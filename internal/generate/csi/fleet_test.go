package csi_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
)

var (
	newestAddon = cluster.Driver{Installer: cluster.Addon}
	newestChart = cluster.Driver{Installer: cluster.Chart}
)

func addonAt(version string) cluster.Driver {
	return cluster.Driver{Installer: cluster.Addon, Version: release.Must(version)}
}

func group(name string, types ...string) cluster.Group {
	return cluster.Group{Name: name, Manager: cluster.Self, InstanceTypes: types, Zones: []string{"us-east-1a"}, Min: 1, Max: 2, Start: 1, HopLimit: 2}
}

func clusterOf(t *testing.T, driver cluster.Driver, values []string, groups ...cluster.Group) *cluster.Cluster {
	t.Helper()
	for _, text := range values {
		files, err := helmvalues.Read(cluster.Place{File: "values"}, text)
		if err != nil {
			t.Fatal(err)
		}
		driver.Values = append(driver.Values, files...)
	}
	return &cluster.Cluster{Groups: groups, Drivers: []cluster.Driver{driver}}
}

// generate returns the result, and what the chart makes of the finished text.
func generate(t *testing.T, c *cluster.Cluster, options csi.Options) (csi.Result, chart.Rendered) {
	t.Helper()
	result, err := csi.Generate(c, catalog.Embedded(), options)
	if err != nil {
		t.Fatal(err)
	}
	installed, err := result.Install(c.Driver())
	if err != nil {
		t.Fatal(err)
	}
	return result, chart.Render(installed)
}

func terms(expressions ...string) string {
	text := ""
	for _, expression := range expressions {
		text += "{matchExpressions: [" + expression + "]},"
	}
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + text + "]}}}"
}

// Under any one of the placements, with any of the settings, the user means every node to have one plugin.
// Every node of a random fleet has the labels ebs=yes, and pool=a or pool=b.
var (
	userPlacements = []string{
		"", "node: {affinity: null}", `node: {nodeSelector: {ebs: "yes"}}`,
		"node: {" + terms("{key: pool, operator: In, values: [a]}", "{key: pool, operator: NotIn, values: [a]}") + "}",
		"node: {nodeSelector: {pool: a}}\nadditionalDaemonSets: {b: {nodeSelector: {pool: b}, logLevel: 4}}",
		"node: {" + terms("{key: pool, operator: NotIn, values: [b]}") + "}\nadditionalDaemonSets: {b: {" + terms("{key: pool, operator: In, values: [b]}") + "}}",
	}
	userSettings = []string{
		"node: {tolerateAllTaints: false}", "node: {tolerateAllTaints: null}", "node: {tolerations: null}",
		"node: {tolerations: [{key: other, operator: Exists}]}", "node: {reservedVolumeAttachments: 2}",
		"node: {hostNetwork: true, additionalArgs: [--v=4]}", "controller: {extraVolumeTags: {team: data}, tolerations: []}",
	}
	effects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule}
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// roomyTypes have a safe slot under anything that randomFleet draws.
var roomyTypes = slices.DeleteFunc(catalog.Embedded().Names(), func(name string) bool {
	row, _ := catalog.Embedded().Lookup(name)
	return attach.Node{Type: row, ExtraVolumes: 4}.Safe().Limit == 0
})

func randomFleet(t *testing.T, seed uint64) (*cluster.Cluster, csi.Options) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	// Few types, so that groups share some.
	types := []string{"m5.4xlarge", pick(random, roomyTypes...), pick(random, roomyTypes...), pick(random, roomyTypes...)}
	groups := make([]cluster.Group, 1+random.IntN(5))
	for i := range groups {
		g := group(fmt.Sprint("g", i), pick(random, types...), pick(random, types...))
		g.Labels, g.ExtraVolumes = map[string]string{"ebs": "yes", "pool": pick(random, "a", "b")}, random.IntN(3)
		if g.Image.Family = pick(random, attach.AL2023, attach.Bottlerocket); i > 0 && random.IntN(5) == 0 {
			g.Image.Family = attach.Windows
		}
		for key := range random.IntN(3) {
			g.Taints = append(g.Taints, corev1.Taint{Key: fmt.Sprint("t", key), Value: pick(random, "", "x"), Effect: pick(random, effects...)})
		}
		groups[i] = g
	}
	values := []string{pick(random, userPlacements...)}
	for range random.IntN(4) {
		values = append(values, pick(random, userSettings...))
	}
	c := clusterOf(t, pick(random, newestAddon, newestChart), values, groups...)
	c.Network = attach.Network{MaxENIs: pick(random, 0, 0, 3), ENIBound: pick(random, attach.ENIBounds...)}
	return c, csi.Options{Strategy: pick(random, csi.PerType, csi.PerLimit, csi.Compact, csi.Reserved), Headroom: random.IntN(2), NoOverlapGuard: random.IntN(4) == 0}
}
