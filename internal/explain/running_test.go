package explain

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// with stages one thing, and then changes it.
func with(stage, change func(*scene)) func(*scene) {
	return func(s *scene) {
		stage(s)
		change(s)
	}
}

func crashing(s *scene) {
	s.started()
	s.app.Ready = isFalse
	s.app.Crash = &snapshot.Crash{Container: "db", ExitCode: 4, Restarts: 30, Ended: ago(time.Minute), Claims: s.app.Claims}
}

var outOfSpace = with(crashing, func(s *scene) { s.app.Crash.OutOfSpace, s.app.Crash.Named = true, "data" })

func (s *scene) addClaim(name string) {
	s.claim(name, zoneA)
	s.app.Claims = append(s.app.Claims, name)
	s.app.Crash.Claims = s.app.Claims
}

func relabelling(image string) func(*scene) {
	return func(s *scene) {
		s.attached()
		s.app.Mounted, s.app.Trouble, s.a.OSImage = true, "db is in CreateContainerError", image
		s.app.SlowCreation = "failed to reserve container name"
	}
}

func unmounting(s *scene) {
	s.started()
	s.app.Deadline, s.app.Stopped, s.a.InUse = longAgo, true, []string{"vol-data"}
}

func shunning(key string) func(*scene) {
	return func(s *scene) {
		labels := map[string]string{"app": "db"}
		s.running("peer", "a").Labels = labels
		s.app.Placement.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
				{TopologyKey: key, LabelSelector: &metav1.LabelSelector{MatchLabels: labels}},
			},
		}}
	}
}

// throttledSince follows a refusal that was last heard five minutes ago.
func throttledSince(since time.Duration) func(*scene) {
	return func(s *scene) {
		s.provisioning()
		s.event(snapshot.Claims, "data", "ProvisioningFailed", "VolumeLimitExceeded").Last = ago(5 * time.Minute)
		last := s.event(snapshot.Claims, "data", "ProvisioningFailed", throttled)
		last.First, last.Last = ago(since), now
	}
}

const attachTimesOut = "rpc error: " + timedOut + " desc = context deadline exceeded"

var runningCases = cases{
	{"a full volume", "volume-full", `allowVolumeExpansion":true!kubectl delete`, outOfSpace},
	{"of a class that grows", "volume-full", "patch -n shop pvc/data!allowVolumeExpansion",
		with(outOfSpace, func(s *scene) { s.Expandable["gp3"] = true })},
	{"of a class that is gone", "volume-full", "class is gone", with(outOfSpace, func(s *scene) { clear(s.Classes) })},
	{"of no class", "volume-full", "Take a snapshot!kubectl", with(outOfSpace, func(s *scene) { s.data.Class = new("") })},
	{"of a StatefulSet", "volume-full", "--cascade=orphan", with(outOfSpace, func(s *scene) { s.app.Owner.Kind = cluster.StatefulSet })},
	{"that grows already", "volume-full", "Wait for the volume!SIZE", with(outOfSpace, func(s *scene) {
		s.data.Resize = &snapshot.Resize{Since: now}
	})},
	{"and fails to", "resize-stuck", "Service Quotas", with(outOfSpace, func(s *scene) {
		s.data.Resize = &snapshot.Resize{Error: "api error VolumeModificationSizeLimitExceeded"}
	})},
	{"in an init container", "volume-full", "", with(outOfSpace, func(s *scene) {
		s.app.Phase, s.app.Trouble = corev1.PodPending, "init is in CrashLoopBackOff"
	})},
	{"one of two, and no word on which", "volume-full?", "Set CLAIM", with(outOfSpace, func(s *scene) {
		s.addClaim("logs")
		s.app.Crash.Named = ""
	})},
	{"another driver's volume is full", "fine", "", with(outOfSpace, func(s *scene) {
		s.addClaim("files")
		s.Volumes["pv-files"].Driver, s.app.Crash.Named = "efs.csi.aws.com", "files"
	})},
	{"a database that recovers", "fine", "", with(outOfSpace, func(s *scene) {
		s.app.Crash.Restarted, s.app.Crash.Ended = true, ago(6*time.Minute)
	})},
	{"CloudNativePG", "volume-full", "pvc/data-wal!pvc/data ", with(crashing, func(s *scene) {
		s.addClaim("data-wal")
		s.app.Labels = map[string]string{postgresLabel: "pg"}
	})},
	{"a probe says so", "volume-full?", "which disk", with(crashing, func(s *scene) { s.says("Unhealthy", "").OutOfSpace = true })},
	{"another program's exit code 4", "fine", "", crashing},

	{"labelling on Bottlerocket", "mount-failed?", "local_t", relabelling("Bottlerocket OS 1.44.0")},
	{"on OpenShift", "mount-failed?", "MountOption!local_t", relabelling("Red Hat Enterprise Linux CoreOS 9.6")},
	{"in Auto Mode", "mount-failed?", "cannot be configured!node.selinux", with(relabelling("Bottlerocket (EKS Auto)"), func(s *scene) {
		s.a.Labels[cluster.ComputeTypeLabel] = "auto"
	})},
	{"a slow runtime without SELinux", "not-ebs", "", relabelling("Amazon Linux 2023")},

	{"a volume that does not unmount", "unmount-stuck?", "Do not force!kubectl", unmounting},
	{"while a container runs", "unknown?", "", with(unmounting, func(s *scene) { s.app.Stopped = false })},
	{"that has unmounted", "unknown?", "", with(unmounting, func(s *scene) { s.a.InUse = nil })},
	{"that a neighbour mounts too", "unknown?", "", with(unmounting, func(s *scene) { s.running("other", "a", "data") })},
	{"and keeps the next pod waiting", "attached-elsewhere", "Do not force", func(s *scene) {
		old := s.held()
		old.Deadline, old.Stopped, s.Nodes["a2"].InUse = longAgo, true, []string{"vol-data"}
	}},

	{"a check of the file system", "mount-failed?", "cut a repair", func(s *scene) {
		s.attached()
		s.says("FailedMount", `MountVolume.MountDevice failed for volume "pv-data" : `+attachTimesOut)
	}},
	{"a file system that fails to grow", "resize-stuck", "Do not restart the pod", func(s *scene) {
		s.started()
		s.data.Resize = &snapshot.Resize{OnNode: true, Error: "Could not resize volume"}
	}},
	{"a time-out after a refusal", "api-throttled", "", func(s *scene) {
		s.attaching(attachTimesOut)
		s.says("FailedAttachVolume", `AttachVolume.Attach failed for volume "pv-data" : rpc error: `+throttled)
	}},
	{"throttling in turn with a quota", "quota-exceeded", "", throttledSince(10 * time.Minute)},
	{"once the quota was raised", "api-throttled", "", throttledSince(3 * time.Minute)},
	{"of an earlier attachment", "unknown?", "hides throttling", func(s *scene) {
		s.attaching(attachTimesOut).Created = ago(5 * time.Minute)
		s.says("FailedAttachVolume", `AttachVolume.Attach failed for volume "pv-data" : rpc error: `+throttled)
		s.says("FailedAttachVolume", `AttachVolume.Attach failed for volume "pv-data" : `+attachTimesOut).Last = now
	}},
	{"a long message", "unknown?", "message: ... the cause", func(s *scene) {
		filler := strings.Repeat("and so on ", 100)
		s.attaching(filler + "Encoded authorization failure message: " + strings.Repeat("x", 900) + " the cause " + filler)
	}},
	{"an instance that EC2 does not know", "unknown?", "does not know the node's instance!snapshot", func(s *scene) {
		s.attaching(`rpc error: code = NotFound desc = Volume "vol-data" not found`)
	}},
	{"no way to STS", "controller-credentials", "Leave the role as it is!trust policy",
		refusedWith("failed to retrieve credentials, operation error STS: AssumeRoleWithWebIdentity, dial tcp: i/o timeout")},
	{"a volume made by hand", "controller-credentials", "only tagged volumes", func(s *scene) {
		s.attaching("UnauthorizedOperation")
		s.controller.HasRole = true
	}},
	{"a time-out beside a volume that was just made", "unknown?", "", func(s *scene) {
		s.provisioning(timedOut)
		s.claim("other", zoneA)
		s.data.Created, s.Volumes["pv-other"].Created, s.Volumes["pv-other"].Provisioned = longAgo, longAgo, true
	}},
	{"a claim with a selector", "request-invalid", "Go on only for an empty volume", func(s *scene) {
		s.provisioning("claim Selector is not supported")
	}},
	{"a shared PersistentVolume", "access-mode-unsupported", "patch pv/pv-data!delete", func(s *scene) {
		s.attaching("rpc error: code = InvalidArgument desc = Volume capability not supported")
	}},
	{"an older driver's time-outs", "controller-credentials?", "", func(s *scene) { s.provisioning(gaveUp, timedOut) }},
	{"a pod that went round the scheduler", "claim-pinned-to-node", "selected-node=a", func(s *scene) {
		s.unbind()
		s.place()
	}},
	{"no class and no driver", "no-storage-class", "Install the add-on", with(ofClass(nil), func(s *scene) {
		s.Plugins, s.controller.Namespace = nil, "kube-system"
	})},
	{"a volume of another region", "zone-has-no-node", "Copy a snapshot of it to us-east-1!Add a node", func(s *scene) {
		s.Volumes["pv-data"].Zones = []string{"us-west-2a"}
	}},
	{"a peer in the zone", "zone-has-no-room", "anti-affinity rules out the whole zone!Add a node", shunning(corev1.LabelTopologyZone)},
	{"a peer on the node", "zone-has-no-room", "Add a node!whole zone", shunning(corev1.LabelHostname)},
	{"a full node that is being deleted", "no-physical-slot?", "takes no new pods!cordon", with(afterVolumes(17, hangs), func(s *scene) {
		s.node("a2", zoneA)
		s.a.Deleted = true
	})},
}

func TestPodsThatGotFurther(t *testing.T) { runningCases.run(t) }
