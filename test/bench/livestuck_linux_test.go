package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// stuckDump is a cluster with twelve pods for each node, in StatefulSets of six that keep their replicas apart and
// spread them over zones. One replica of each runs.
// Zone a has no CPU left, zone b no slot, and zone d no node. The pods would fit in zone c, where their volumes are not.
func stuckDump(nodes int) string {
	const (
		head = `{"apiVersion": %q, "kind": %q, "metadata": {"creationTimestamp": "2026-03-01T10:00:00Z", "namespace": "default", `
		pod  = `{"metadata": {"name": "db-NUMBER", "labels": {"app": "db-SET", "statefulset.kubernetes.io/pod-name": "db-NUMBER"}},
"spec": {"nodeName": "NODE", "containers": [CONTAINER], "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data-NUMBER"}}],
"topologySpreadConstraints": [{"maxSkew": 2, "topologyKey": "topology.kubernetes.io/zone", "whenUnsatisfiable": "DoNotSchedule",
"labelSelector": {"matchLabels": {"app": "db-SET"}}}], "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
[{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "db-SET"}}}]}}}, "status": {"phase": "PHASE"}}`
	)
	var items []string
	add := func(filler *strings.Replacer, version, kind, object string) {
		items = append(items, fmt.Sprintf(head, version, kind)+strings.TrimPrefix(filler.Replace(object), `{"metadata": {`))
	}
	for i := range nodes {
		filler := strings.NewReplacer("NUMBER", fmt.Sprint(i), "NODE", fmt.Sprint("node-", i), "ZONE", "us-east-1"+"abc"[i%3:][:1],
			`"capacity": {"cpu": "16"`, `"allocatable": {"cpu": "`+[]string{"50m", "16", "16"}[i%3]+`"`,
			`"count": 31`, `"count": `+[]string{"31", "0", "31"}[i%3])
		add(filler, "v1", "Node", benchNode)
		add(filler, "storage.k8s.io/v1", "CSINode", benchCSINode)
	}
	for i := range 12 * nodes {
		node, zone, phase := "", "abd"[i%3:][:1], "Pending"
		if i%6 == 0 {
			node, zone, phase = fmt.Sprint("node-", i/6%(nodes/3)*3+2), "c", "Running"
		}
		filler := strings.NewReplacer("NUMBER", fmt.Sprint(i), "SET", fmt.Sprint(i/6), "ZONE", "us-east-1"+zone, "NODE", node, "PHASE", phase,
			"CONTAINER", strings.ReplaceAll(benchContainer, "NAME", "db"))
		add(filler, "v1", "PersistentVolume", benchVolume)
		add(filler, "v1", "PersistentVolumeClaim", benchClaim)
		add(filler, "v1", "Pod", pod)
	}
	return `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(items, ",\n") + "]}"
}

func BenchmarkTenTimesTheStuckPodsAndNodes(b *testing.B) {
	binary, err := harness.Command()
	if err != nil {
		b.Fatal(err)
	}
	cpuFor := func(nodes int) float64 {
		dump := filepath.Join(b.TempDir(), "cluster.json")
		if err := os.WriteFile(dump, []byte(stuckDump(nodes)), 0o600); err != nil {
			b.Fatal(err)
		}
		arguments := []string{"why", "--min-age", "0", "--from", dump}
		said, _ := exec.CommandContext(b.Context(), binary, arguments...).CombinedOutput()
		for _, cause := range []string{"zone-has-no-room", "node-volume-limit", "zone-has-no-node"} {
			if !strings.Contains(string(said), cause+": ") {
				b.Fatalf("want %s in:\n%s", cause, said)
			}
		}
		return costOf(b, arguments...).cpuSeconds
	}
	few, many := cpuFor(50), cpuFor(500)
	b.ReportMetric(many, "s")
	b.ReportMetric(few, "s-baseline")
	harness.Target(b, "ratio", many/few, 12)
}
