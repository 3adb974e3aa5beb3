package explain

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

const probeFails = "Liveness probe failed: HTTP probe failed with statuscode: 500"

func failingProbe(s *scene) {
	s.attaching("")
	s.crash("controller")
	s.event(snapshot.Pods, "controller", "Unhealthy", probeFails)
}

var driverCases = cases{
	{"a taint that the plugin does not tolerate", "node-plugin-missing", "taint db:NoSchedule", func(s *scene) {
		s.provisioning()
		s.withoutPlugin("a")
		s.taint(s.a, "db")
	}},
	{"a selector that leaves the node out", "node-plugin-missing", "No DaemonSet of the node plugin selects", func(s *scene) {
		s.attaching("")
		s.withoutPlugin("a")
		s.Plugins[0].Pod.NodeSelector = map[string]string{"pool": "web"}
	}},
	{"no driver at all", "node-plugin-missing", "not installed", func(s *scene) {
		s.provisioning()
		s.withoutPlugin("a")
		s.Plugins = nil
	}},
	{"Fargate", "node-plugin-missing", "Fargate profile", func(s *scene) {
		s.unbind()
		s.says("FailedScheduling", "Pod not supported on Fargate: volumes not supported: data not supported because: PVC data not bound")
	}},
	{"an Auto Mode node", "node-plugin-missing", "compute type auto", func(s *scene) {
		s.provisioning()
		s.withoutPlugin("a")
		s.a.Labels[cluster.ComputeTypeLabel] = "auto"
	}},
	{"an Auto Mode volume on an ordinary node", "node-plugin-missing", "only Auto Mode's nodes", func(s *scene) {
		s.attaching("")
		s.Volumes["pv-data"].Driver = cluster.AutoModeProvisioner
	}},
	{"a zone label that only the plugin adds", "node-plugin-missing", "CSINode a does not list", func(s *scene) {
		s.withoutPlugin("a")
		s.Plugins[0].Pod.NodeSelector = map[string]string{"pool": "web"}
		inZone := corev1.NodeSelectorRequirement{Key: cluster.DriverZoneLabel, Operator: "In", Values: []string{zoneA}}
		s.Volumes["pv-data"].Affinity = &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{inZone}}},
		}
	}},

	{"a plugin that crashes", "node-plugin-down", "kubectl logs -n shop plugin-a", func(s *scene) {
		s.attaching("")
		s.unregister("a")
		s.crash("plugin-a")
	}},
	{"a plugin that crashed after it registered", "node-plugin-down", "CrashLoopBackOff", func(s *scene) {
		s.attached()
		s.crash("plugin-a")
	}},
	{"which does not keep a volume from attaching", "volume-missing", "", func(s *scene) {
		s.attaching("InvalidVolume.NotFound")
		s.crash("plugin-a")
	}},
	{"nor a running pod from running", "fine", "", func(s *scene) {
		s.started()
		s.crash("plugin-a")
	}},
	{"but keeps a deleted one from going", "node-plugin-down", "", func(s *scene) {
		s.started()
		s.app.Deadline = longAgo
		s.crash("plugin-a")
	}},
	{"a plugin whose pod finds no room", "node-plugin-down", "has no pod of the node plugin", func(s *scene) {
		s.attaching("")
		s.withoutPlugin("a")
	}},
	{"DaemonSets out of sight", "node-plugin-down?", "", func(s *scene) {
		s.attaching("")
		s.withoutPlugin("a")
		s.hide(snapshot.DaemonSets)
	}},
	{"nodes out of sight, and the attacher's word", "node-plugin-down?", "does not contain driver", func(s *scene) {
		s.place()
		s.says("FailedAttachVolume", `AttachVolume.Attach failed for volume "pv-data" : CSINode a does not contain driver ebs.csi.aws.com`)
		s.hide(snapshot.Nodes, snapshot.CSINodes, snapshot.Attachments)
	}},
	{"a start-up taint that stays", "node-plugin-down", "only once the CSINode shows a count", func(s *scene) {
		s.taint(s.a, cluster.StartupTaintKey)
	}},
	{"a tainted node beside one that is merely full", "node-plugin-down", "", func(s *scene) {
		s.taint(s.node("a2", zoneA), cluster.StartupTaintKey)
		s.a.Allocatable[corev1.ResourceCPU] = 0
	}},
	{"an error from before the plugin registered", "unknown?", "", func(s *scene) {
		s.attaching("CSINode a does not contain driver ebs.csi.aws.com")
	}},

	{"no role", "controller-credentials", "Pod Identity or IRSA", func(s *scene) { s.provisioning("no EC2 IMDS role found") }},
	{"a role that falls short", "controller-credentials", "trust policy", func(s *scene) {
		s.attaching("api error UnauthorizedOperation")
		s.controller.HasRole = true
	}},
	{"a detachment that EC2 refuses", "controller-credentials", "The VolumeAttachment on b", func(s *scene) {
		s.place()
		old := s.attachment("data", "b")
		old.Deleted, old.DetachError = longAgo, "UnauthorizedOperation"
	}},
	{"time-outs without a role", "controller-credentials?", "reaches IMDS", func(s *scene) { s.provisioning(timedOut) }},
	{"time-outs with one", "unknown?", "reaches EC2 and STS", func(s *scene) {
		s.provisioning(timedOut)
		s.controller.HasRole = true
	}},
	{"time-outs in turn with a refusal", "controller-credentials", "WebIdentityErr", func(s *scene) {
		s.provisioning("WebIdentityErr: failed to retrieve credentials", timedOut)
	}},
	{"a health check that fails without a role", "controller-credentials?", probeFails, failingProbe},
	{"and with one", "controller-down", "Failed health check", func(s *scene) {
		failingProbe(s)
		s.controller.HasRole = true
	}},

	{"scaled to nothing", "controller-down", "--replicas=2", func(s *scene) {
		s.provisioning()
		delete(s.Pods, s.controller.Name)
		s.Controllers[named("ebs-csi-controller")] = 0
	}},
	{"in a dump without kube-system", "controller-down?", "without -A", func(s *scene) {
		s.provisioning()
		delete(s.Pods, s.controller.Name)
	}},
	{"where one has answered", "request-invalid", "", func(s *scene) {
		s.provisioning("rpc error: code = InvalidArgument desc = Invalid parameter key tpye for CreateVolume")
		delete(s.Pods, s.controller.Name)
	}},
	{"without a node", "controller-down", "controller.tolerations", func(s *scene) {
		s.attaching("")
		s.controller.Node, s.controller.Ready = "", snapshot.Condition{}
	}},
	{"a detachment that waits for it", "controller-down", "", func(s *scene) {
		s.place()
		s.attachment("data", "b").Deleted = longAgo
		s.crash("controller")
	}},
	{"one replica of two is enough", "unknown?", "", func(s *scene) {
		s.provisioning()
		s.crash("controller")
		s.running("second", "a").Part = snapshot.Controller
	}},
	{"a pod that does not need it yet", "zone-has-no-node", "", func(s *scene) {
		s.crash("controller")
		s.Volumes["pv-data"].Zones = []string{zoneC}
	}},
	{"its namespace out of sight", "unknown?", "", func(s *scene) {
		s.provisioning()
		s.hide(snapshot.Pods)
	}},
	{"Auto Mode has none", "unknown?", "", func(s *scene) {
		s.provisioning()
		s.data.Provisioner = cluster.AutoModeProvisioner
		s.Classes["gp3"] = cluster.Class{Provisioner: s.data.Provisioner, WaitsForPod: true}
		s.Registrations["a"] = map[string]snapshot.Registration{cluster.AutoModeProvisioner: {}}
		delete(s.Pods, s.controller.Name)
	}},
}

func TestTheDriver(t *testing.T) { driverCases.run(t) }
