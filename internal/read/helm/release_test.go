package helm_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/assemble"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
)

func newRelease(t *testing.T, chart, version, values string) helm.Release {
	t.Helper()
	r := helm.Release{Name: "a", Chart: chart, Version: version, Place: cluster.Place{File: "a.yaml", Line: 1}}
	values = strings.ReplaceAll(values, "UNKNOWN", `"\0unknown"`)
	if err := r.AddValues(cluster.Place{File: "values.yaml"}, values); err != nil {
		t.Fatal(err)
	}
	return r
}

// describe reads a release, and words what it gave.
func describe(t *testing.T, r helm.Release) string {
	t.Helper()
	var set kube.Set
	helm.Read(&set, r)
	parts, err := set.Parts()
	if err != nil {
		t.Fatal(err)
	}
	c := assemble.Join(append(parts, cluster.Cluster{Name: "demo"}))[0]
	var words []string
	say := func(holds bool, format string, arguments ...any) {
		if holds {
			words = append(words, fmt.Sprintf(format, arguments...))
		}
	}
	for _, driver := range c.Drivers {
		say(true, "driver %q", driver.Version)
		say(driver.ValuesUnknown, "values unknown")
	}
	say(c.Versions.Autoscaler.Known(), "autoscaler %s", c.Versions.Autoscaler)
	say(c.Versions.Karpenter.Known(), "Karpenter %s", c.Versions.Karpenter)
	say(c.Network.CNI != "", "%s", c.Network.CNI)
	say(c.Network.PrefixDelegation != nil && *c.Network.PrefixDelegation, "prefixes")
	say(c.NetworkUnknown, "network unknown")
	say(c.MayLack(gap.Driver), "unread")
	for _, class := range c.Classes {
		say(true, "class %s at %s", class.Name, class.Place)
	}
	for _, claim := range c.Claims {
		say(true, "claim of %s at %s", *claim.Class, claim.Place)
	}
	for _, gap := range cluster.Listed(c.Gaps) {
		say(true, "%s", gap.Reason)
	}
	return strings.Join(words, "; ")
}

func TestRead(t *testing.T) {
	const (
		driver = cluster.DriverName
		name   = `release "a" (a.yaml:1)`
		class  = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: ebs.csi.aws.com}"
	)
	for title, test := range map[string]struct{ chart, version, values, want string }{
		"driver":                {driver, "2.50.0", "", `driver "2.50.0"`},
		"driver in an archive":  {"https://example.com/" + driver + "-2.41.0.tgz", "", "", `driver "2.41.0"`},
		"driver in a registry":  {"oci://example.com/charts/" + driver + ":2.42.0", "", "", `driver "2.42.0"`},
		"a minor version":       {driver, "~2.30.0", "", `driver "2.30.0"`},
		"a minor with wildcard": {driver, "2.30.x", "", `driver "2.30"`},
		"any version":           {driver, "2.x", "", `driver ""`},
		"a least version":       {driver, ">=2.20.0", "", `driver ""`},
		"unknown version": {driver, cluster.UnknownText, "",
			`driver ""; The version of ` + name + " is not known, so the newest known driver was checked in its place."},
		"ancient driver": {driver, "0.9.1", "a: 1",
			`driver ""; values unknown; The values of ` + name + " were not checked, as chart 0.9.1 is not supported."},
		"unknown chart":       {cluster.UnknownText, "", "", "unread; The chart of " + name + " is not known."},
		"autoscaler":          {"cluster-autoscaler", "9.37.0", "", "autoscaler 1.30.0"},
		"autoscaler's tag":    {"cluster-autoscaler", "9.37.0", "image: {tag: v1.28.2}", "autoscaler 1.28.2"},
		"unknown tag":         {"cluster-autoscaler", "9.37.0", "image: UNKNOWN", ""},
		"CNI":                 {"aws-vpc-cni", "", "env: {ENABLE_PREFIX_DELEGATION: true, OTHER: UNKNOWN}", "prefixes"},
		"CNI, partly unknown": {"aws-vpc-cni", "", "env: {MAX_ENI: UNKNOWN}", "network unknown"},
		"Cilium with prefixes": {"cilium", "", "{ipam: {mode: eni}, eni: {awsEnablePrefixDelegation: true}}",
			"cilium_eni; prefixes"},
		"Cilium's overlay": {"cilium", "", "ipam: {mode: cluster-pool}", "overlay"},
		"Cilium, chained":  {"cilium", "", "{cni: {chainingMode: aws-cni}, ipam: {mode: kubernetes}}", ""},
		"Cilium, unsaid":   {"cilium", "", "", "network unknown"},
		"Karpenter": {"oci://example.com/karpenter/karpenter", "1.5.0", "", "Karpenter 1.5.0; Karpenter is installed by " +
			name + ", but no NodePool was found with it, so the nodes that it launches were not checked."},
		"no storage":       {"metrics-server", "", "resources: {limits: {cpu: 1}}", ""},
		"an unknown chart": {"web", "", "", "The chart web is not in the input, so it is not known whether " + name + " makes claims."},
		"storage off":      {"traefik", "", "persistence: {enabled: false, storageClass: gp3}", ""},
		"bucket":           {"velero", "", "s3: {storageClass: GLACIER}", ""},
		"objects":          {"keda", "", "a: 1\nextraObjects: [" + class + "]", "class fast at values.yaml:2"},
		"objects as text":  {"keda", "", "extraDeploy: ['" + class + "']", "class fast at values.yaml:1"},
		"a claim": {"web", "", "db:\n  persistence: {enabled: true, storageClass: gp3}",
			"claim of gp3 at values.yaml:2; The chart web is not in the input, and " + name + " gives it db.persistence."},
		"a claim under another key": {"web", "", "dataStorage: {enabled: true, size: 20Gi, storageClass: gp2}",
			"claim of gp2 at values.yaml:1; The chart web is not in the input, and " + name + " gives it dataStorage."},
		"a bucket with a size": {"velero", "", "s3: {enabled: true, size: 5, storageClass: GLACIER}", ""},
		"perhaps a claim": {"web", "", "global: {storageClass: gp3}",
			"The chart web is not in the input, and " + name + " gives it global.storageClass."},
		"classes": {"web", "", "storageClasses: [{name: a}]",
			"unread; The chart web is not in the input, and " + name + " gives it storageClasses."},
	} {
		t.Run(title, func(t *testing.T) {
			if got := describe(t, newRelease(t, test.chart, test.version, test.values)); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestSet(t *testing.T) {
	const values = "node: {tolerations: [{key: a, effect: NoSchedule}], x: 1}"
	for title, test := range map[string]struct {
		key, value string
		parse      helm.Parser
		want       string
	}{
		"a number":      {"node.x", "2", helm.Typed, `"x":2`},
		"a string":      {"node.x", "2", helm.String, `"x":"2"`},
		"a literal":     {"node.x", "a,b", helm.Literal, `"x":"a,b"`},
		"dots in a key": {`node.a\.b`, "true", helm.Typed, `"a.b":true`},
		"one item":      {"node.tolerations[0].key", "b", helm.Typed, `[{"effect":"NoSchedule","key":"b"}],"x":1`},
		"unknown value": {"node.x", "a," + cluster.UnknownText, helm.Typed, `"x":"\u0000unknown"`},
		"unknown key":   {cluster.UnknownText, "1", helm.Typed, `<"\u0000unknown">`},
		"a huge index":  {"a[60000]", "1", helm.Typed, `<"\u0000unknown">`},
		"refused":       {"a", "1,b", helm.Typed, `<"\u0000unknown">`},
	} {
		t.Run(title, func(t *testing.T) {
			r := newRelease(t, "web", "", values)
			r.Set(r.Place, test.key, test.value, test.parse)
			got, _ := json.Marshal(r.Merged().Plain())
			if !strings.Contains("<"+string(got)+">", test.want) {
				t.Errorf("want %s in %s", test.want, got)
			}
		})
	}
}
