package bench

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// crowdedDump is the large cluster with much more to try: 30 groups of ten types, one of them a NodePool of all types.
// Its nodes are 80% full. Its pods are of 2,500 workloads with a budget each, whose requests differ. Each spreads over
// zones, and those with volumes keep their replicas on nodes of their own.
func crowdedDump() string {
	const (
		replicas = 6
		pod      = `{"metadata": {"name": "app-NUMBER", "labels": {"app": "app-SET"},
"ownerReferences": [{"kind": "OWNER", "name": "app-SET", "controller": true}]},
"spec": {"nodeName": "NODE", "containers": [CONTAINERS], VOLUMES
"topologySpreadConstraints": [{"maxSkew": 2, "topologyKey": "topology.kubernetes.io/zone", "whenUnsatisfiable": "DoNotSchedule",
"labelSelector": {"matchLabels": {"app": "app-SET"}}}]},`
		stateful = `"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data-NUMBER"}}],
"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
[{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "app-SET"}}}]}},`
		budget = `{"metadata": {"name": "app-SET"}, "spec": {"maxUnavailable": 1, "selector": {"matchLabels": {"app": "app-SET"}}}}`
		pool   = `{"metadata": {"name": "wide"}, "spec": {"limits": {"cpu": 2000}, "template": {"spec": {"nodeClassRef": {"name": "any"}}}}}`
	)
	types := strings.Fields("m5 m5a m5n m6a m6i m6in m7a m7i r6i r7i")
	var items []string
	add := func(filler *strings.Replacer, version, kind, object string) {
		const head = `{"apiVersion": %q, "kind": %q, "metadata": {"resourceVersion": "1", "namespace": "default", `
		items = append(items, fmt.Sprintf(head, version, kind)+strings.TrimPrefix(filler.Replace(object), `{"metadata": {`))
	}
	zoneOf := func(node int) string { return "us-east-1" + "abc"[node%3:][:1] }
	add(strings.NewReplacer(), "karpenter.sh/v1", "NodePool", pool)
	for i := range nodeCount {
		group := fmt.Sprintf(`"eks.amazonaws.com/nodegroup": "group-%d"`, i%30)
		if i%30 == 0 {
			group = `"karpenter.sh/nodepool": "wide"`
		}
		filler := strings.NewReplacer(`"eks.amazonaws.com/nodegroup": "general-ZONE"`, group, "NUMBER", fmt.Sprint(i), "NODE", fmt.Sprint("node-", i),
			"ZONE", zoneOf(i), "m7i.", types[i%30/3]+".", `"capacity"`, `"allocatable"`)
		add(filler, "v1", "Node", benchNode)
		add(filler, "storage.k8s.io/v1", "CSINode", benchCSINode)
	}
	for i := range podCount {
		set, node := i/replicas, i%nodeCount
		container := strings.Replace(benchContainer, "100m", fmt.Sprint(113+set%200, "m"), 1)
		text, owner := strings.Replace(pod, "CONTAINERS", container+","+container, 1)+strings.TrimPrefix(benchStatus, "{"), "ReplicaSet"
		hasVolume := i/nodeCount%podsPerVolume == 0
		if hasVolume {
			text, owner = strings.Replace(text, "VOLUMES", stateful, 1), "StatefulSet"
		}
		filler := strings.NewReplacer("NUMBER", fmt.Sprint(i), "SET", fmt.Sprint(set), "NODE", fmt.Sprint("node-", node),
			"ZONE", zoneOf(node), "OWNER", owner, "VOLUMES", "")
		if add(filler, "v1", "Pod", text); hasVolume {
			add(filler, "v1", "PersistentVolume", benchVolume)
			add(filler, "v1", "PersistentVolumeClaim", benchClaim)
		}
		if i%replicas == 0 {
			add(filler, "policy/v1", "PodDisruptionBudget", budget)
		}
	}
	return `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(items, ",\n") + "]}"
}

func BenchmarkTheTableOfACrowdedCluster(b *testing.B) {
	binary, err := harness.Command()
	if err != nil {
		b.Fatal(err)
	}
	dump, report := filepath.Join(b.TempDir(), "cluster.json"), filepath.Join(b.TempDir(), "report")
	if err := os.WriteFile(dump, []byte(crowdedDump()), 0o600); err != nil {
		b.Fatal(err)
	}
	best := func(says string, arguments ...string) (seconds, peakMiB float64) {
		seconds = math.Inf(1)
		for range 5 {
			took, held := timed(b, report, binary, arguments...)
			seconds, peakMiB = min(seconds, took), max(peakMiB, held)
		}
		if said := harness.ReadFile(b, report); !strings.Contains(said, says) {
			b.Errorf("want %q in:\n%s", says, said)
		}
		return seconds, peakMiB
	}
	whySeconds, whyMiB := best("3000 pods with EBS volumes", "why", "--from", dump)
	seconds, peakMiB := best("lose zone us-east-1a", "whatif", dump)
	b.ReportMetric(seconds, "s")
	b.ReportMetric(whySeconds, "why-s")
	b.ReportMetric(peakMiB, "MiB")
	b.ReportMetric(whyMiB, "why-MiB")
	harness.Target(b, "of-why", seconds/whySeconds, 3)
	harness.Target(b, "of-its-memory", peakMiB/whyMiB, 2)
}
