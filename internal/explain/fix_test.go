package explain

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

const (
	inUse       = "api error VolumeInUse: vol-data is already attached to an instance"
	retainsData = `kubectl patch pv/pv-data -p '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}'`
)

func restored(age time.Duration) func(*scene) {
	return func(s *scene) {
		s.attaching("InvalidVolume.NotFound")
		s.Volumes["pv-data"].Restore, s.Volumes["pv-data"].Created = "nightly", ago(age)
	}
}

// remade has the claim be a new one, beside the volume of an earlier one.
func (s *scene) remade() {
	s.unbind()
	s.data.UID, s.Volumes["pv-data"].Released = "uid-new", true
}

func refusedWith(text string) func(*scene) {
	return func(s *scene) {
		s.provisioning(text)
		s.controller.HasRole = true
	}
}

func waitingPlugin(why string) func(*scene) {
	return func(s *scene) {
		s.attaching("")
		s.unregister("a")
		plugin := s.Pods[named("plugin-a")]
		plugin.Node, plugin.Ready, plugin.Scheduled.Message = "", isFalse, why
		onlyA := []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{"a"}}}
		plugin.Placement = &corev1.PodSpec{Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: onlyA}}},
		}}}
	}
}

// cureCases are those in which the obvious advice would do harm.
var cureCases = cases{
	{"a deleted volume", "volume-being-deleted", "create -f pv-pv-data.yaml!kubectl delete", func(s *scene) {
		s.attaching(`PersistentVolume "pv-data" is marked for deletion`)
		s.Volumes["pv-data"].Deleted = true
	}},
	{"and a deleted claim", "volume-being-deleted", "stop no pod yet!claimRef", func(s *scene) {
		s.Volumes["pv-data"].Deleted, s.data.Deleted = true, true
	}},
	{"a deleted volume that is attached is not the cause", "not-ebs", "", func(s *scene) {
		s.attached()
		s.says("FailedCreatePodSandBox", "no address")
		s.Volumes["pv-data"].Deleted = true
	}},
	{"a deleted claim, held by a pod that has ended", "volume-missing", "delete -n shop pod/backup", func(s *scene) {
		s.data.Deleted = true
		s.running("backup", "a", "data").Phase = corev1.PodSucceeded
	}},
	{"whose other claim is deleted too", "volume-missing", "patch pv/pv-wal --type=json", func(s *scene) {
		s.data.Deleted, s.claim("wal", zoneA).Deleted = true, true
		s.running("old", "a", "data", "wal")
	}},
	{"a deleted claim that never had a volume", "volume-missing", "It has no volume!Retain", func(s *scene) {
		s.unbind()
		s.data.Deleted = true
	}},
	{"a neighbour's deleted claim on a dead node", "node-lost", "patch pv/pv-other-0 -p", func(s *scene) {
		s.started()
		s.fill(1)
		s.Claims[named("other-0")].Deleted = true
		s.silence(s.a, time.Hour)
	}},
	{"a claim that was made again", "volume-missing", `"uid":"uid-new"!Create that class`, func(s *scene) {
		s.remade()
		s.data.Class = new("gone")
	}},
	{"and waits for another reason", "controller-credentials", "a new one would be empty", func(s *scene) {
		s.remade()
		s.provisioning("UnauthorizedOperation")
	}},
	{"to be filled from a snapshot", "no-storage-class", "as this one has VolumeSnapshot nightly!claimRef", func(s *scene) {
		s.remade()
		s.data.Class, s.data.Source = new("gone"), "VolumeSnapshot nightly"
	}},
	{"beside another claim's old volume", "no-storage-class", "!claimRef", func(s *scene) {
		s.remade()
		s.data.Class, s.Volumes["pv-data"].Claim = new("gone"), named("other")
	}},
	{"two earlier volumes", "volume-missing", "Set VOLUME_NAME!pv/pv-data", func(s *scene) {
		s.remade()
		s.data.Class = nil
		s.Volumes["older"] = &snapshot.Volume{Name: "older", Driver: ebsDriver, Claim: s.data.Name, Released: true}
	}},
	{"a claim for another's volume", "volume-missing", "Leave the volume and its claimRef alone!kubectl", func(s *scene) {
		s.data.Phase, s.data.UID = corev1.ClaimPending, "uid-new"
	}},
	{"a StatefulSet's templates", "no-storage-class", "--cascade=orphan", func(s *scene) {
		ofClass(new("gp4"))(s)
		s.app.Owner.Kind = cluster.StatefulSet
	}},
	{"a young restore", "volume-missing", "Velero's role!Recycle Bin", restored(time.Hour)},
	{"an old one", "volume-missing", "Recycle Bin!Velero", restored(72 * time.Hour)},

	{"held by another cluster", "attached-elsewhere", "Leave it attached!detach", func(s *scene) { s.attaching(inUse) }},
	{"held by a node behind Kubernetes' back", "attached-elsewhere", "--instance-id i-b --region us-east-1!--force", func(s *scene) {
		s.attaching(inUse)
		s.askEC2(1)
		s.EC2.Volumes["vol-data"].Devices = []snapshot.Device{{Instance: "i-b", State: "attached"}}
	}},
	{"held through another PersistentVolume", "attached-elsewhere", "Leave the other pod running!drain", func(s *scene) {
		s.place()
		s.claim("original", zoneA)
		s.Volumes["pv-original"].ID = "vol-data"
		s.running("old", s.node("a2", zoneA).Name, "original")
	}},
	{"held where pods are out of sight", "attached-elsewhere?", "Leave it attached!drain", func(s *scene) {
		s.held()
		s.hide(snapshot.Pods)
	}},
	{"held by a Node that is gone", "attached-elsewhere", "delete volumeattachment/data@z!drain", func(s *scene) {
		s.place()
		s.attachment("data", "z").Attached = true
	}},
	{"detaching from one", "attached-elsewhere", "Only once EC2 shows the volume as available!drain", func(s *scene) {
		s.place()
		s.attachment("data", "z").Deleted = longAgo
	}},
	{"detached, says EC2", "attached-elsewhere", "leave the node alone!drain", func(s *scene) {
		s.place()
		s.attachment("data", "b").Deleted = longAgo
		s.askEC2(1)
	}},
	{"a detachment that is throttled", "api-throttled", "!drain", func(s *scene) {
		s.place()
		old := s.attachment("data", "b")
		old.Deleted, old.DetachError = longAgo, throttled
	}},
	{"an unready node", "node-lost?", "force nothing!out-of-service", func(s *scene) {
		s.attached()
		s.a.Ready = isFalse
	}},
	{"many silent nodes", "node-lost", "2 nodes are silent", func(s *scene) {
		s.started()
		s.silence(s.a, time.Hour)
		s.silence(s.b, time.Hour)
	}},

	{"a zone's only node", "no-physical-slot?", "first add a node!cordon", afterVolumes(17, hangs)},
	{"one of two", "no-physical-slot?", "kubectl cordon a", func(s *scene) {
		afterVolumes(17, hangs)(s)
		s.node("a2", zoneA)
	}},
	{"one of two, where the other is leaving", "no-physical-slot?", "!cordon", func(s *scene) {
		afterVolumes(17, hangs)(s)
		s.node("a2", zoneA).Deleted = true
	}},
	{"a cordoned node that is being deleted", "zone-has-no-room", "is being deleted!uncordon", func(s *scene) {
		s.a.Cordoned, s.a.Deleted = true, true
	}},
	{"a pod with an ephemeral volume", "placed-before-limit", "data and all", func(s *scene) {
		afterVolumes(24, "AttachmentLimitExceeded")(s)
		s.app.HasEphemeralClaim = true
	}},
	{"more than an empty node takes", "node-volume-limit", "type with more slots!Add a node", func(s *scene) {
		s.claim("wal", zoneA)
		s.app.Claims = append(s.app.Claims, "wal")
		s.limit("a", 1)
	}},
	{"a group at its maximum", "node-volume-limit", "at its maximum size", func(s *scene) {
		s.fill(24)
		s.says("NotTriggerScaleUp", "pod didn't trigger scale-up: 1 max node group size reached")
	}},

	{"the organization's deny", "controller-credentials", "your organization!Attach",
		refusedWith("UnauthorizedOperation: ... with an explicit deny in a service control policy")},
	{"a boundary", "controller-credentials", "does not override!Attach",
		refusedWith("UnauthorizedOperation: ... because no permissions boundary allows the ec2:CreateVolume action")},
	{"no agent", "controller-credentials", "eks-pod-identity-agent!Attach",
		refusedWith("failed to refresh cached credentials, dial tcp 169.254.170.23:80: i/o timeout")},
	{"sidecars that exit", "controller-credentials", "Keep the statements!Attach", func(s *scene) {
		refusedWith("")(s)
		s.crash("controller")
		s.controller.FailedCheck = "Failed health check: AccessDenied: Not authorized to perform sts:AssumeRoleWithWebIdentity"
	}},
	{"for want of a network", "controller-down", "no such host", func(s *scene) {
		refusedWith("")(s)
		s.crash("controller")
		s.controller.FailedCheck = "Failed health check: no such host"
	}},
	{"a time-out on a node's role that works", "unknown?", "", func(s *scene) {
		s.provisioning(timedOut)
		s.fill(1)
		s.data.Created = ago(20 * time.Minute)
		s.Attachments["other-0@a"].Created = s.data.Created
	}},
	{"a plugin behind an old guard", "node-plugin-down", "delete -n shop pod/plugin-a",
		waitingPlugin("1 node(s) didn't satisfy existing pods anti-affinity rules")},
	{"a plugin without room", "node-plugin-down", "Insufficient memory!delete", waitingPlugin("1 Insufficient memory")},
	{"a scheduler that waits for the plugin", "node-plugin-down", "CrashLoopBackOff", func(s *scene) {
		s.scheduler("1 ebs.csi.aws.com CSI driver is not installed on the node, 1 node(s) didn't match PersistentVolume's node affinity")
		s.unregister("a")
		s.crash("plugin-a")
	}},
	{"XFS", "mount-failed", "only volumes that are formatted afterwards", func(s *scene) {
		s.attached()
		s.says("FailedMount", `MountVolume.MountDevice failed for volume "pv-data" : wrong fs type, bad option, bad superblock`)
	}},

	{"a snapshot under way", "snapshot-not-ready", "Keep the claim!delete", func(s *scene) {
		s.provisioning("error getting handle for DataSource Type VolumeSnapshot by Name nightly: snapshot nightly is not Ready")
	}},
	{"a snapshot that is gone", "request-invalid", "the claim's source exists", func(s *scene) {
		s.provisioning(`Could not create volume "pvc-1": source was not found`)
	}},
	{"a quota", "quota-exceeded", "Keep the claim", func(s *scene) { s.provisioning("api error MaxIOPSLimitExceeded") }},
	{"a chosen node that is gone", "claim-pinned-to-node", "selected-node-", func(s *scene) {
		s.provisioning(`failed to get target node: node "z" not found`)
		s.data.SelectedNode = "z"
	}},
	{"a volume without a zone", "volume-zone-mismatch", `["us-east-1b"]!pvc/`, func(s *scene) {
		s.attaching("InvalidVolume.ZoneMismatch")
		s.Volumes["pv-data"].Zones = nil
		s.askEC2(1)
		s.EC2.Volumes["vol-data"].Zone = zoneB
	}},
	{"whose declaration would undo it", "volume-zone-mismatch", "Retain", func(s *scene) {
		s.attaching("InvalidVolume.ZoneMismatch")
		s.Volumes["pv-data"].Zones = nil
	}},
	{"and with a wrong one", "volume-zone-mismatch", "Set ZONE", func(s *scene) { s.attaching("InvalidVolume.ZoneMismatch") }},
}

func TestCures(t *testing.T) { cureCases.run(t) }

// Whatever the cause, no step that can let go of a bound claim comes before the one that keeps its volume.
func TestRetainComesFirst(t *testing.T) {
	letsGo := regexp.MustCompile(`delete -n shop pvc/data|finalizers":null}}'\nCreate`)
	for _, c := range allCases {
		for _, isDeleted := range []bool{false, true} {
			s := newScene()
			c.stage(s)
			s.data.Deleted = s.data.Deleted || isDeleted
			for _, stuck := range Explain(s.input()).Stuck {
				if s.Claims[s.data.Name] == nil || s.data.Volume == "" || len(s.app.Claims) == 0 {
					continue
				}
				before, _, retains := strings.Cut(stuck.Fix.String(), retainsData)
				if letsGo.MatchString(before) || s.data.Deleted && (!retains || strings.Count(before, "\n") > 1) {
					t.Errorf("%s:\n%s", c.name, stuck.Fix)
				}
			}
		}
	}
}

func TestEveryCommandGoesToTheClusterThatWasAsked(t *testing.T) {
	for _, c := range allCases {
		s := newScene()
		c.stage(s)
		input := s.input()
		input.KubectlFlags = []string{"--context=my prod"}
		for _, stuck := range Explain(input).Stuck {
			fix := stuck.Fix.String()
			if fix == "" || strings.Count(fix, "kubectl ") != strings.Count(fix, "kubectl '--context=my prod' ") {
				t.Errorf("%s:\n%s", c.name, fix)
			}
		}
	}
}

func TestTheShellGetsEachWordAsItIs(t *testing.T) {
	line := command("printf", "[%s]", "it's $HOME; `id`", theZone, `{"a":"`+theZone+`"}`, "'"+theZone+"'")
	output, err := exec.Command("sh", "-c", "ZONE='a b'; "+line).Output()
	if want := "[it's $HOME; `id`][a b][{\"a\":\"a b\"}]['a b']"; err != nil || string(output) != want {
		t.Errorf("%s gives %s, %v", line, output, err)
	}
	if output, err := exec.Command("sh", "-c", "unset ZONE; "+line).Output(); err == nil {
		t.Errorf("without the variable it gives %s", output)
	}
}
