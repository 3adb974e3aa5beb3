package explain

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

const hangs = `"vol-data" stuck in attaching state for longer than 1m30s`

// held has another pod run with app's volume, on the node a2.
func (s *scene) held() *snapshot.Pod {
	s.place()
	s.node("a2", zoneA)
	return s.running("old", "a2", "data")
}

func afterVolumes(count int, failure string) func(*scene) {
	return func(s *scene) {
		s.fill(count)
		s.attaching(failure)
	}
}

var attachingCases = cases{
	{"a silent node", "node-lost", "Only once EC2 shows it stopped", func(s *scene) {
		s.started()
		s.silence(s.a, 3*time.Minute)
	}},
	{"a node that has just fallen silent", "fine", "", func(s *scene) {
		s.started()
		s.silence(s.a, time.Minute)
	}},
	{"evicted a moment ago", "node-lost", "no kubelet confirms", func(s *scene) {
		s.started()
		s.silence(s.a, 5*time.Minute)
		s.app.Deadline = ago(-30 * time.Second)
	}},
	{"an instance that is stopped", "node-lost", "it is safe to release", func(s *scene) {
		s.started()
		s.silence(s.a, time.Hour)
		s.askEC2(1).State = "stopped"
	}},
	{"an instance that is only stopping", "node-lost", "Only once EC2 shows it stopped", func(s *scene) {
		s.started()
		s.silence(s.a, time.Hour)
		s.askEC2(1).State = "stopping"
	}},
	{"an instance that EC2 does not know may be in another account", "node-lost", "Only once EC2 shows it stopped", func(s *scene) {
		s.started()
		s.silence(s.a, time.Hour)
		s.askEC2(1)
		s.EC2.Instances["i-a"] = nil
	}},
	{"an unready node whose kubelet reports", "fine", "", func(s *scene) {
		s.started()
		s.a.Ready = isFalse
	}},
	{"and starts no pod", "node-lost?", "Ready=False", func(s *scene) {
		s.attached()
		s.a.Ready = isFalse
	}},

	{"two pods, one claim", "attached-elsewhere", "a claim of its own", func(s *scene) { s.held() }},
	{"a rolling update", "attached-elsewhere", "Recreate", func(s *scene) {
		old := s.held()
		old.Owner, old.Labels = snapshot.Owner{Kind: cluster.Deployment, Name: "web"}, map[string]string{"pod-template-hash": "1"}
		s.app.Owner = old.Owner
	}},
	{"two replicas are no rollout", "attached-elsewhere", "a claim of its own", func(s *scene) {
		s.app.Owner = snapshot.Owner{Kind: cluster.Deployment, Name: "web"}
		s.held().Owner = s.app.Owner
	}},
	{"held by a dead node", "attached-elsewhere", "out-of-service", func(s *scene) {
		s.held().Deadline = ago(-time.Hour)
		s.silence(s.Nodes["a2"], time.Hour)
	}},
	{"held by a pod that does not end", "attached-elsewhere", "past its time", func(s *scene) { s.held().Deadline = longAgo }},
	{"held by no pod", "attached-elsewhere", "where no pod uses it", func(s *scene) { delete(s.Pods, s.held().Name) }},
	{"a detachment that hangs", "attached-elsewhere", "only once the instance is stopped", func(s *scene) {
		s.place()
		s.attachment("data", "b").Deleted = ago(time.Hour)
	}},
	{"an attachment that was given up", "unknown?", "must first finish detaching", func(s *scene) {
		s.attaching("").Deleted = ago(time.Hour)
	}},
	{"a detachment from the same node", "attached-elsewhere", "does not detach from a", func(s *scene) {
		a := s.attaching("")
		a.Attached, a.Deleted = true, ago(time.Hour)
	}},
	{"held outside the cluster", "attached-elsewhere", "attached on i-bastion", func(s *scene) {
		s.attaching("")
		s.askEC2(1)
		s.EC2.Volumes["vol-data"].Devices = []snapshot.Device{{Instance: "i-bastion", State: "attached"}}
	}},
	{"held by a node, when only EC2 and the node say so", "attached-elsewhere", "a claim of its own", func(s *scene) {
		s.held()
		s.Nodes["a2"].Attached = []string{"vol-data"}
		s.askEC2(1)
		s.EC2.Volumes["vol-data"].Devices = []snapshot.Device{{Instance: "i-a2", State: "attached"}}
		s.hide(snapshot.Attachments)
	}},
	{"a node that names no instance may be the holder itself", "unknown?", "", func(s *scene) {
		s.attaching("")
		s.askEC2(1)
		s.EC2.Volumes["vol-data"].Devices = []snapshot.Device{{Instance: "i-a", State: "attaching"}}
		s.a.Instance = ""
	}},
	{"attachments out of sight", "attached-elsewhere?", "Pod shop/old", func(s *scene) {
		s.held()
		s.says("FailedAttachVolume", `Multi-Attach error for volume "pv-data" Volume is already used by pod(s) old`)
		s.hide(snapshot.Attachments, snapshot.Nodes, snapshot.Volumes)
	}},
	{"an event of a move that is over", "unknown?", "", func(s *scene) {
		s.attaching("")
		s.says("FailedAttachVolume", `Multi-Attach error for volume "pv-data"`)
	}},
	{"a volume that several nodes may have", "unknown?", "", func(s *scene) {
		s.held()
		s.Volumes["pv-data"].Shared = true
	}},
	{"a claim for one pod", "attached-elsewhere", "ReadWriteOncePod", func(s *scene) {
		s.running("old", "a", "data")
		s.data.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}
	}},

	{"the slot too many", "no-physical-slot?", "limit of m5d.4xlarge to 17", afterVolumes(17, hangs)},
	{"with disks that do not show", "no-physical-slot?", "limit of m5d.4xlarge to 15", afterVolumes(15, hangs)},
	{"before any error", "no-physical-slot?", "add --aws", afterVolumes(17, "")},
	{"under Auto Mode", "no-physical-slot", "Auto Mode's limit cannot be set", func(s *scene) {
		afterVolumes(20, "AttachmentLimitExceeded")(s)
		s.Volumes["pv-data"].Driver = cluster.AutoModeProvisioner
		s.Registrations["a"][cluster.AutoModeProvisioner] = s.Registrations["a"][ebsDriver]
	}},
	{"EC2 refuses", "no-physical-slot", "to 17", afterVolumes(20, "AttachmentLimitExceeded")},
	{"a hang on a node that is nearly empty", "unknown?", "has 2 volumes attached", afterVolumes(2, hangs)},
	{"another error on a full node", "unknown?", "", afterVolumes(17, "InternalError")},
	{"EC2 counts no free slot", "no-physical-slot", "25 slots - 18 volumes - 7 further network interfaces = 0 free", func(s *scene) {
		afterVolumes(17, hangs)(s)
		s.askEC2(8)
	}},
	{"EC2 counts some", "unknown?", "= 6 free", func(s *scene) {
		afterVolumes(17, hangs)(s)
		s.askEC2(2)
	}},
	{"the CNI is held to one interface", "unknown?", "", func(s *scene) {
		afterVolumes(17, hangs)(s)
		s.Network.MaxENIs = 1
	}},
	{"a type that the catalog lacks", "no-physical-slot?", "lower the node's limit", func(s *scene) {
		afterVolumes(17, hangs)(s)
		s.a.Labels[corev1.LabelInstanceTypeStable] = "z9.large"
	}},
	{"the kubelet has failed the pod", "no-physical-slot", "", func(s *scene) {
		afterVolumes(17, "")(s)
		s.app.Phase, s.app.Reason = corev1.PodFailed, refusedByKubelet
	}},
	{"and its owner replaces it", "no concern", "", func(s *scene) {
		afterVolumes(17, "")(s)
		s.app.Phase, s.app.Reason, s.app.Owner.Kind = corev1.PodFailed, refusedByKubelet, cluster.StatefulSet
	}},

	{"more than advertised", "placed-before-limit", "given 25 volumes, and advertises 24", afterVolumes(24, "AttachmentLimitExceeded")},
	{"more than advertised, and far fewer attach", "placed-before-limit", "", func(s *scene) {
		afterVolumes(17, hangs)(s)
		s.limit("a", 17)
	}},
	{"more than advertised, for another reason", "volume-missing", "", afterVolumes(24, "InvalidVolume.NotFound")},

	{"a file system that does not mount", "mount-failed", "only once you have a snapshot", func(s *scene) {
		s.attached()
		s.says("FailedMount", `MountVolume.MountDevice failed for volume "pv-data" : could not format`)
	}},
	{"no device", "mount-failed", "does not show on the node", func(s *scene) {
		s.attached()
		s.says("FailedMount", `MountVolume.MountDevice failed for volume "pv-data" : Failed to find device path`)
	}},
	{"many files", "mount-failed", "OnRootMismatch", func(s *scene) {
		s.attached()
		s.says("VolumePermissionChangeInProgress", "Setting volume ownership for /var/lib/kubelet/pods/1/volumes/kubernetes.io~csi/pv-data/mount is taking longer")
	}},
	{"the failure of an earlier pod of that name", "unknown?", "No volume waits", func(s *scene) {
		s.attached()
		s.says("FailedMount", `MountVolume.MountDevice failed for volume "pv-data"`).UID = "old"
	}},
	{"a Secret that does not mount", "not-ebs", "not found", func(s *scene) {
		s.attached()
		s.says("FailedMount", `MountVolume.SetUp failed for volume "tls" : secret "tls" not found`)
	}},
	{"a Secret, and then the kubelet's time-out", "not-ebs", `secret "tls" not found`, func(s *scene) {
		s.attached()
		s.says("FailedMount", `MountVolume.SetUp failed for volume "tls" : secret "tls" not found`)
		s.says("FailedMount", "Unable to attach or mount volumes: unmounted volumes=[tls]: timed out")
	}},
	{"no address", "not-ebs", "assign an IP", func(s *scene) {
		s.attached()
		s.says("FailedCreatePodSandBox", "failed to assign an IP address to container")
	}},
	{"no address, after a mount that failed once", "not-ebs", "assign an IP", func(s *scene) {
		s.attached()
		s.says("FailedMount", `MountVolume.MountDevice failed for volume "pv-data" : Failed to find device path`)
		s.says("FailedCreatePodSandBox", "failed to assign an IP address to container")
	}},
	{"no image", "not-ebs", "ImagePullBackOff", func(s *scene) {
		s.attached()
		s.app.Mounted, s.app.Trouble = true, "app is in ImagePullBackOff"
	}},
	{"a slow init container", "fine", "", func(s *scene) {
		s.attached()
		s.app.Mounted = true
	}},
	{"a finalizer", "not-ebs", "example.com/backup", func(s *scene) {
		s.started()
		s.app.Deadline, s.app.Finalizers = longAgo, []string{"example.com/backup"}
	}},
	{"a finalizer on a pod that never had a node", "not-ebs", "example.com/backup", func(s *scene) {
		s.withoutPlugin("a")
		s.taint(s.a, cluster.StartupTaintKey)
		s.app.Deadline, s.app.Finalizers = longAgo, []string{"example.com/backup"}
	}},
	{"an in-tree volume in the pod", "volume-missing", "", func(s *scene) {
		a := s.attaching("InvalidVolume.NotFound")
		a.Volume, a.InlineID = "", "vol-old"
		s.app.Claims, s.app.InlineVolumes = nil, []string{"vol-old"}
	}},
}

func TestPodsThatHaveANode(t *testing.T) { attachingCases.run(t) }

func TestEC2IsNotAskedAboutANodeLocalVolume(t *testing.T) {
	s := newScene()
	s.claim("cache", zoneA)
	s.Volumes["pv-cache"].ID = "local-ebs://dev/xvdbz"
	s.app.Claims = append(s.app.Claims, "cache")
	if _, volumes := EC2Questions(s.input()); !slices.Equal(volumes, []string{"vol-data"}) {
		t.Errorf("EC2 is asked about %q", volumes)
	}
}
