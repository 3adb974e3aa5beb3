package bench

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// The large cluster. Every fifth pod has a volume, and every hundredth is Pending.
const (
	nodeCount, podCount = 500, 15_000
	podsPerVolume       = 5
	podsPerPending      = 100
)

// In these objects NUMBER, NODE and ZONE are filled in.
const (
	benchNode = `{"metadata": {"name": "NODE", "labels": {"eks.amazonaws.com/nodegroup": "general-ZONE", "kubernetes.io/os": "linux",
"kubernetes.io/hostname": "NODE", "topology.kubernetes.io/zone": "ZONE", "node.kubernetes.io/instance-type": "m7i.4xlarge"}},
"status": {"capacity": {"cpu": "16", "memory": "64Gi", "pods": "110"}, "conditions": [{"type": "Ready", "status": "True"}],
"nodeInfo": {"kubeletVersion": "v1.33.5", "osImage": "Amazon Linux 2023.9"}}}`
	benchCSINode = `{"metadata": {"name": "NODE"},
"spec": {"drivers": [{"name": "ebs.csi.aws.com", "nodeID": "i-NUMBER", "allocatable": {"count": 31}}]}}`
	benchVolume = `{"metadata": {"name": "pvc-NUMBER"}, "spec": {"capacity": {"storage": "20Gi"}, "accessModes": ["ReadWriteOnce"],
"storageClassName": "gp3", "claimRef": {"namespace": "default", "name": "data-NUMBER"},
"csi": {"driver": "ebs.csi.aws.com", "volumeHandle": "vol-NUMBER"}, "nodeAffinity": {"required": {"nodeSelectorTerms":
[{"matchExpressions": [{"key": "topology.kubernetes.io/zone", "operator": "In", "values": ["ZONE"]}]}]}}}}`
	benchClaim = `{"metadata": {"name": "data-NUMBER"}, "spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": "gp3",
"volumeName": "pvc-NUMBER", "resources": {"requests": {"storage": "20Gi"}}}}`
	benchAttachment = `{"metadata": {"name": "csi-NUMBER"},
"spec": {"attacher": "ebs.csi.aws.com", "nodeName": "NODE", "source": {"persistentVolumeName": "pvc-NUMBER"}}}`
	benchContainer = `{"name": "NAME", "image": "registry.example.com/team/NAME:1.4.0", "args": ["--port=8080", "--log=json"],
"env": [{"name": "REGION", "value": "us-east-1"}, {"name": "DATABASE", "value": "postgres://db.example.com/app"},
{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}, {"name": "WORKERS", "value": "8"}],
"resources": {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "512Mi"}},
"readinessProbe": {"httpGet": {"path": "/ready", "port": 8080}}, "volumeMounts": [{"name": "data", "mountPath": "/data"}]}`
	benchPod = `{"metadata": {"name": "app-NUMBER", "labels": {"app": "app", "team": "shop", "instance": "app-NUMBER"}},
"spec": {"nodeName": "NODE", "containers": [CONTAINERS], "volumes": [{"name": "data", "emptyDir": {}}]}}`
	benchStatus = `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"},
{"type": "PodScheduled", "status": "True"}, {"type": "PodReadyToStartContainers", "status": "True"}], "containerStatuses": [
{"name": "app", "ready": true, "state": {"running": {}}}, {"name": "proxy", "ready": true, "state": {"running": {}}}]}}`
)

// fill creates the objects that belong to one pod, and with the first pod of a node that node.
func fill(plane *kube.Plane, number int) (err error) {
	node := number / (podCount / nodeCount)
	filler := strings.NewReplacer("NUMBER", fmt.Sprint(number), "NODE", fmt.Sprint("node-", node),
		"ZONE", "us-east-1"+string(rune('a'+node%3)))
	send := func(method, path, object string) {
		if err == nil {
			_, err = plane.Request(method, filler.Replace(path), json.RawMessage(filler.Replace(object)))
		}
	}
	const core, storage = "/api/v1/namespaces/default/", "/apis/storage.k8s.io/v1/"
	if number%(podCount/nodeCount) == 0 {
		send(http.MethodPost, "/api/v1/nodes", benchNode)
		send(http.MethodPost, storage+"csinodes", benchCSINode)
	}
	containers := strings.ReplaceAll(benchContainer, "NAME", "app") + "," + strings.ReplaceAll(benchContainer, "NAME", "proxy")
	pod := strings.Replace(benchPod, "CONTAINERS", containers, 1)
	if number%podsPerVolume == 0 {
		pod = strings.Replace(pod, `"emptyDir": {}`, `"persistentVolumeClaim": {"claimName": "data-NUMBER"}`, 1)
		send(http.MethodPost, "/api/v1/persistentvolumes", benchVolume)
		send(http.MethodPost, core+"persistentvolumeclaims", benchClaim)
		send(http.MethodPost, storage+"volumeattachments", benchAttachment)
	}
	if number%podsPerPending == 0 {
		send(http.MethodPost, core+"pods", strings.Replace(pod, `"nodeName": "NODE",`, "", 1))
	} else {
		send(http.MethodPost, core+"pods", pod)
		send(http.MethodPatch, core+"pods/app-NUMBER/status", benchStatus)
	}
	return err
}

// timed runs a program with its output in a file, and returns the wall time and the peak memory.
func timed(b *testing.B, output, program string, arguments ...string) (seconds, peakMiB float64) {
	b.Helper()
	file, err := os.Create(output)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	command := exec.CommandContext(b.Context(), program, arguments...)
	command.Stdout, command.Stderr = file, b.Output()
	start := time.Now()
	if err := command.Run(); err != nil && command.ProcessState.ExitCode() != 1 {
		b.Fatal(err)
	}
	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	return time.Since(start).Seconds(), float64(usage.Maxrss) / 1024
}

func BenchmarkLargeCluster(b *testing.B) {
	binary, err := harness.Command()
	if err != nil {
		b.Fatal(err)
	}
	var plane kube.Plane
	b.Cleanup(plane.Stop)
	plane.Start(b)
	plane.Send(b, http.MethodPost, "/apis/storage.k8s.io/v1/storageclasses",
		"{metadata: {name: gp3}, provisioner: ebs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer}")
	var group errgroup.Group
	group.SetLimit(8)
	for number := range podCount {
		group.Go(func() error { return fill(&plane, number) })
	}
	if err := group.Wait(); err != nil {
		b.Fatal(err)
	}

	b.Setenv("KUBECONFIG", plane.Kubeconfig(b, kube.Admin))
	dir := b.TempDir()
	dump, report := filepath.Join(dir, "cluster.json"), filepath.Join(dir, "report")
	// best takes the least time of a few runs, and the most memory.
	best := func(b *testing.B, output, program string, arguments ...string) (seconds, peakMiB float64) {
		seconds = math.Inf(1)
		for range 3 {
			took, held := timed(b, output, program, arguments...)
			seconds, peakMiB = min(seconds, took), max(peakMiB, held)
		}
		b.ReportMetric(seconds, "s")
		return seconds, peakMiB
	}
	var baseline, dumpMiB float64
	b.Run("kubectl", func(b *testing.B) {
		var peakMiB float64
		baseline, peakMiB = best(b, dump, harness.Tool(b, "kubectl"), "get", strings.Fields(gap.DumpCommand)[2], "-A", "-o", "json", "--cache-dir", dir)
		info, err := os.Stat(dump)
		if err != nil {
			b.Fatal(err)
		}
		dumpMiB = float64(info.Size()) / (1 << 20)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(peakMiB, "MiB")
		b.ReportMetric(dumpMiB, "dump-MiB")
	})
	var whySeconds, whyMiB float64
	for _, run := range []struct{ name, arguments, says string }{
		{"why", "why --min-age 0", "3000 pods with EBS volumes"},
		{"check", "check --live", "3000 volumes"},
		{"why-dump", "why --min-age 0 --from " + dump, "3000 pods with EBS volumes"},
		{"check-dump", "check " + dump, "3000 volumes"},
	} {
		b.Run(run.name, func(b *testing.B) {
			seconds, peakMiB := best(b, report, binary, strings.Fields(run.arguments)...)
			if said := harness.ReadFile(b, report); !strings.Contains(said, run.says) {
				b.Errorf("want %q in:\n%s", run.says, said)
			}
			if run.name == "why-dump" {
				whySeconds, whyMiB = seconds, peakMiB
			}
			harness.Target(b, "ratio", seconds/baseline, 1.5)
			if strings.HasSuffix(run.name, "-dump") {
				b.ReportMetric(peakMiB, "MiB")
				harness.Target(b, "of-dump", peakMiB/dumpMiB, 2.5)
			} else {
				harness.Target(b, "MiB", peakMiB, 300)
			}
		})
	}
	b.Run("whatif-dump", func(b *testing.B) {
		seconds, peakMiB := best(b, report, binary, "whatif", dump)
		if said := harness.ReadFile(b, report); !strings.Contains(said, "lose zone us-east-1a") {
			b.Errorf("want the table, got:\n%s", said)
		}
		b.ReportMetric(peakMiB, "MiB")
		harness.Target(b, "of-why", seconds/whySeconds, 3)
		harness.Target(b, "of-its-memory", peakMiB/whyMiB, 2)
	})
}
