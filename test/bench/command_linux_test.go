package bench

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// cost is the least that a run of the command took.
type cost struct{ cpuSeconds, peakMiB float64 }

// costOf runs ebsk8s with these arguments a few times. Findings are no failure.
func costOf(b *testing.B, arguments ...string) cost {
	b.Helper()
	binary, err := harness.Command()
	if err != nil {
		b.Fatal(err)
	}
	least := cost{math.Inf(1), math.Inf(1)}
	for range rounds {
		command := exec.CommandContext(b.Context(), binary, arguments...)
		output, _ := command.CombinedOutput()
		state := command.ProcessState
		if state.ExitCode() != 0 && state.ExitCode() != 1 {
			b.Fatalf("%s\n%s", state, output)
		}
		usage, _ := state.SysUsage().(*syscall.Rusage)
		least.cpuSeconds = min(least.cpuSeconds, (state.UserTime() + state.SystemTime()).Seconds())
		least.peakMiB = min(least.peakMiB, float64(usage.Maxrss)/1024)
	}
	return least
}

// costOfChecking checks a small eksctl cluster with further managed groups, and other manifests.
func costOfChecking(b *testing.B, groups string, manifests ...string) cost {
	b.Helper()
	text := smallCluster + groups + strings.Join(manifests, "")
	file := filepath.Join(b.TempDir(), "cluster.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		b.Fatal(err)
	}
	return costOf(b, "check", "--format", "json", file)
}

// repeated fills the number of each copy into %[1]d, and that number modulo 50 into %[2]d.
func repeated(count int, format string) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, format, i, i%50)
	}
	return all.String()
}

// widePools allow the whole catalog. Each has its own label, so that no two are alike.
func widePools(count int) string {
	return "---\n{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: plain}, spec: {amiFamily: AL2023}}\n" +
		repeated(count, `---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: pool%[1]d}
spec:
  template:
    metadata: {labels: {pool: pool%[1]d, team: team%[2]d}}
    spec:
      nodeClassRef: {name: plain}
      requirements: [{key: topology.kubernetes.io/zone, operator: In, values: [us-east-1a, us-east-1b, us-east-1c]}]
`)
}

// statefulSets are of two sorts: those that any node takes, and those that choose a team's.
func statefulSets(count int) string {
	const set = `---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: NAME%[1]d, labels: {team: team%[2]d}}
spec:
  replicas: 3
  template: {spec: {SELECTOR}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: gp2}}]
`
	free := strings.NewReplacer("NAME", "free", "SELECTOR", "").Replace(set)
	choosy := strings.NewReplacer("NAME", "choosy", "SELECTOR", "nodeSelector: {team: team%[2]d, kubernetes.io/arch: amd64}")
	return repeated(count/2, free) + repeated(count/2, choosy.Replace(set))
}

func BenchmarkPoolsWithStatefulSets(b *testing.B) {
	pools, sets := widePools(50), statefulSets(1000)
	together := costOfChecking(b, "", pools, sets).cpuSeconds
	apart := costOfChecking(b, "", pools).cpuSeconds + costOfChecking(b, "", sets).cpuSeconds
	b.ReportMetric(together, "s")
	b.ReportMetric(apart, "s-apart")
	harness.Target(b, "ratio", together/apart, 3)
}

func BenchmarkTwoHundredWidePools(b *testing.B) {
	measured := costOfChecking(b, "", widePools(200))
	b.ReportMetric(measured.cpuSeconds, "s")
	harness.Target(b, "MiB", measured.peakMiB, 256)
}

func BenchmarkTenTimesTheGroups(b *testing.B) {
	const group = "- {name: g%[1]d, instanceType: m5.xlarge, minSize: 0, maxSize: 9, labels: {pool: g%[1]d, team: team%[2]d}, " +
		"availabilityZones: [us-east-1a, us-east-1b], taints: [{key: pool, value: g%[1]d, effect: NoSchedule}]}\n"
	few := costOfChecking(b, repeated(500, group), statefulSets(100)).cpuSeconds
	many := costOfChecking(b, repeated(5000, group), statefulSets(100)).cpuSeconds
	b.ReportMetric(many, "s")
	b.ReportMetric(few, "s-baseline")
	harness.Target(b, "ratio", many/few, 12)
}
