//go:build e2e

package incidents

import (
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const (
	newClaim     = "accessModes: [ReadWriteOnce], storageClassName: "
	startupTaint = "{key: " + cluster.StartupTaintKey + ", effect: NoExecute}"
	attachFailed = `rpc error: code = Internal desc = Could not attach volume "vol-1" to node "i-1": `
)

// incident is staged in a namespace of its name. It returns the pods that it leaves stuck.
type incident struct {
	name, cause string
	// evidence is a part of what must be said of each of the pods.
	evidence string
	stage    func(stage) []string
}

var app = []string{"app"}

func numbered(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint("data-", i)
	}
	return names
}

// failToAttach has the pod "app" placed on a node, where the attacher fails.
func failToAttach(failure string) func(stage) []string {
	return func(s stage) []string {
		s.node("1", machine{}, 31)
		s.volumes(zoneA, "data")
		s.pod("app", "data")
		s.answer("data", failure)
		return app
	}
}

// failToProvision has a node chosen for the pod "app", where the provisioner fails.
func failToProvision(spec string, failures ...string) func(stage) []string {
	return func(s stage) []string {
		s.node("1", machine{}, 31)
		s.claim("data", spec)
		s.pod("app", "data")
		s.provision("data", failures...)
		return app
	}
}

// incidents can all be there at once, beside a controller that works.
var incidents = []incident{
	{"empty-zone", "zone-has-no-node", "is in us-east-1c", func(s stage) []string {
		s.node("1", machine{}, 31)
		s.volumes(emptyZone, "data")
		s.pod("app", "data")
		s.refused("didn't match PersistentVolume's node affinity")
		return app
	}},
	{"busy-zone", "zone-has-no-room", "busy-zone-1 has too little left of cpu", func(s stage) []string {
		s.node("1", machine{}, 31)
		s.podWith("hog", s.podSpec("", "1500m"))
		s.start("hog")
		s.node("2", machine{zone: zoneB}, 31)
		s.volumes(zoneA, "data")
		s.podWith("app", s.podSpec("", "1", "data"))
		s.refused("Insufficient cpu")
		return app
	}},
	{"full-node", "node-volume-limit", "holds 2 of 2, and the pod needs 1", func(s stage) []string {
		s.node("1", machine{}, 2)
		s.volumes(zoneA, "kept", "left", "data")
		s.pod("stays", "kept")
		s.pod("leaves", "left")
		s.start("stays", "kept")
		leaves := s.start("leaves", "left")
		// The attacher's finalizer keeps an attachment that fails to detach, and the scheduler counts it.
		s.patch(attachmentsPath+"/"+s.attachment("left").Name, `{"metadata": {"finalizers": ["external-attacher/ebs-csi-aws-com"]}}`)
		plane.Send(s, http.MethodDelete, podPath(leaves)+"?gracePeriodSeconds=0", nil)
		s.pod("app", "data")
		s.refused("exceed max volume count")
		return app
	}},
	{"no-slot", "no-physical-slot", "17 volumes attached, and advertises 24", func(s stage) []string {
		s.node("1", machine{instanceType: "m5d.4xlarge"}, 24)
		s.volumes(zoneA, append(numbered(17), "data")...)
		s.pod("first", numbered(17)...)
		s.start("first", numbered(17)...)
		s.pod("app", "data")
		s.answer("data", attachFailed+`"vol-1" stuck in attaching state for longer than 1m30s`)
		return app
	}},
	{"flooded", "placed-before-limit", "was given 3 volumes, and advertises 2", func(s stage) []string {
		node := s.launch("1", machine{})
		s.volumes(zoneA, "one", "two", "data")
		s.pod("first", "one", "two")
		s.pod("app", "data")
		s.scheduled("first")
		s.scheduled("app")
		s.register(node, 2)
		s.start("first", "one", "two")
		s.answer("data", `rpc error: code = ResourceExhausted desc = Attachment limit exceeded for volume "vol-1" on node "i-1"`)
		return app
	}},
	{"tainted", "node-plugin-missing", "does not tolerate the node's taint dedicated:NoSchedule", func(s stage) []string {
		node := s.launch("1", machine{taint: "{key: dedicated, effect: NoSchedule}"})
		s.volumes(zoneA, "data")
		s.podWith("app", s.podSpec("tolerations: [{key: dedicated, operator: Exists}],", "10m", "data"))
		s.answer("data", "CSINode "+node+" does not contain driver ebs.csi.aws.com")
		return app
	}},
	{"crashing", "node-plugin-down", "ebs-plugin is in CrashLoopBackOff", func(s stage) []string {
		s.crash(s.pluginPod(s.launch("1", machine{taint: startupTaint})))
		s.volumes(zoneA, "data")
		s.pod("app", "data")
		s.refused("untolerated taint")
		return app
	}},
	{"unauthorized", "controller-credentials", "UnauthorizedOperation", failToAttach(attachFailed +
		"operation error EC2: AttachVolume, api error UnauthorizedOperation: You are not authorized to perform this operation.")},
	{"deadlock", "attached-elsewhere", "Deployment web keeps its old pod", func(s stage) []string {
		_, successor := s.rollOut("{type: RollingUpdate}")
		return []string{successor.Name}
	}},
	{"dead-node", "node-lost", "has been Ready=Unknown", func(s stage) []string {
		node := s.node("1", machine{}, 31)
		s.volumes(zoneA, "data")
		impatient := "tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 0}],"
		s.podWith("app", s.podSpec(impatient, "10m", "data"))
		s.start("app", "data")
		s.patch(nodesPath+"/"+node+"/status", `{"status": {"conditions": [{"type": "Ready", "status": "Unknown", "lastTransitionTime": %q}]}}`,
			timestamp())
		s.patch(nodesPath+"/"+node, `{"spec": {"taints": [{"key": %q, "effect": "NoExecute"}]}}`, corev1.TaintNodeUnreachable)
		await(s, "the eviction", s.core("pods"), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
		return app
	}},
	{"classless", "no-storage-class", "no storage class is set", func(s stage) []string {
		s.claim("data", "accessModes: [ReadWriteOnce]")
		s.pod("app", "data")
		s.refused("unbound immediate PersistentVolumeClaims")
		s.awaitEvent("no storage class is set")
		return app
	}},
	{"many-writers", "access-mode-unsupported", "ReadWriteMany", failToProvision("accessModes: [ReadWriteMany], storageClassName: gp3",
		"rpc error: code = InvalidArgument desc = Volume capabilities not supported")},
	{"too-fast", "request-invalid", "infeasible error", failToProvision(newClaim+"fast",
		"Volume provisioning failed with infeasible error. Retries will be delayed. rpc error: code = InvalidArgument desc = invalid IOPS")},
	{"sealed", "kms-key-denied", "names the key alias/sealed", failToProvision(newClaim+"sealed",
		"timed out waiting for volume to create: operation error EC2: DescribeVolumes, api error InvalidVolume.NotFound",
		"parameters on this idempotent request are inconsistent with parameters used in previous request(s)")},
	{"deleted", "volume-missing", "InvalidVolume.NotFound", failToAttach(attachFailed +
		"operation error EC2: AttachVolume, api error InvalidVolume.NotFound: The volume 'vol-1' does not exist.")},
	{"growing", "resize-stuck", "has 1Gi, and asks for 2Gi", func(s stage) []string {
		s.node("1", machine{}, 31)
		s.volumes(zoneA, "data")
		s.pod("app", "data")
		s.start("app", "data")
		s.patch(storagePath+"storageclasses/gp3", `{"allowVolumeExpansion": true}`)
		plane.Await(s, "the class to allow growth", func() bool {
			grown := map[string]any{"spec": map[string]any{"resources": map[string]any{"requests": map[string]any{"storage": "2Gi"}}}}
			_, err := plane.Request(http.MethodPatch, s.core("persistentvolumeclaims/data"), grown)
			return err == nil
		})
		s.event("PersistentVolumeClaim", "data", "VolumeResizeFailed",
			`resize volume "growing-data" by resizer "ebs.csi.aws.com" failed: volume "vol-1" in OPTIMIZING state, cannot currently modify`)
		return app
	}},
	{"corrupt", "mount-failed", "could not format", func(s stage) []string {
		failToAttach("")(s)
		s.event("Pod", "app", "FailedMount", `MountVolume.MountDevice failed for volume "corrupt-data" : could not format "/dev/nvme1n1"`)
		return app
	}},
	{"greedy", "not-ebs", "Insufficient cpu", func(s stage) []string {
		s.node("1", machine{}, 31)
		s.volumes(zoneA, "data")
		s.podWith("app", s.podSpec("", "64", "data"))
		s.refused("Insufficient cpu")
		return app
	}},
	{"struck-off", "volume-being-deleted", "which is Terminating", func(s stage) []string {
		failToAttach(`PersistentVolume "struck-off-data" is marked for deletion`)(s)
		s.remove(volumesPath + s.volumeOf("data"))
		return app
	}},
	{"pinned", "claim-pinned-to-node", "is meant for gone", func(s stage) []string {
		s.pinnedClaim("data")
		s.pod("app", "data")
		s.refused("nodes are available")
		return app
	}},
	{"early", "snapshot-not-ready", "is not Ready", failToProvision(newClaim+"gp3",
		"error getting handle for DataSource Type VolumeSnapshot by Name nightly: snapshot nightly is not Ready")},
	{"over-quota", "quota-exceeded", "VolumeLimitExceeded", failToProvision(newClaim+"gp3",
		"rpc error: code = Aborted desc = limit exceeded: operation error EC2: CreateVolume, api error VolumeLimitExceeded")},
	{"throttled", "api-throttled", "RequestLimitExceeded", failToAttach(attachFailed + "api error RequestLimitExceeded")},
	{"misplaced", "volume-zone-mismatch", "ZoneMismatch", failToAttach(attachFailed + "api error InvalidVolume.ZoneMismatch")},
	{"brimming", "volume-full", "of a path on the volume", func(s stage) []string {
		s.node("1", machine{}, 31)
		s.volumes(zoneA, "data")
		s.pod("app", "data")
		s.fill(s.start("app", "data"))
		return app
	}},
	{"clinging", "unmount-stuck", "volumesInUse", func(s stage) []string {
		node := s.node("1", machine{}, 31)
		s.volumes(zoneA, "data")
		s.pod("app", "data")
		pod := s.start("app", "data")
		s.patch(nodesPath+"/"+node+"/status", `{"status": {"volumesInUse": ["kubernetes.io/csi/ebs.csi.aws.com^vol-%s"]}}`, s.volumeOf("data"))
		plane.Send(s, http.MethodDelete, podPath(pod)+"?gracePeriodSeconds=1", nil)
		s.patch(podPath(pod)+"/status", `{"status": {"containerStatuses": [{"name": "app", "state": {"terminated": {"exitCode": 0}}}]}}`)
		// A dump takes its newest time for the present, and that must be past the pod's time to stop.
		time.Sleep(2 * time.Second)
		s.event("Pod", "app", "Killing", "Stopping container app")
		return app
	}},
	{"labelled", "mount-failed", "enforces SELinux", func(s stage) []string {
		failToAttach("")(s)
		s.patch(nodesPath+"/labelled-1/status", `{"status": {"nodeInfo": {"osImage": "Bottlerocket OS 1.44.0"}}}`)
		s.patch(s.core("pods/app/status"), `{"status": {"containerStatuses": [{"name": "app",
			"state": {"waiting": {"reason": "CreateContainerError", "message": "failed to reserve container name"}}}]}}`)
		return app
	}},
	{"strange", "unknown", "the moon is full", failToAttach(attachFailed + "the moon is full")},
}
