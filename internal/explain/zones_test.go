package explain

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

func stranded(s *scene) { s.Volumes["pv-data"].Zones = []string{zoneC} }

func (s *scene) hog(node string) {
	s.running("hog-"+node, node).Requests = cluster.Resources{corev1.ResourceCPU: 1500}
}

func (s *scene) avoidPeersOn(nodes ...string) {
	peers := map[string]string{"app": "db"}
	for _, node := range nodes {
		s.running("peer-"+node, node).Labels = peers
	}
	term := corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: peers}}
	s.app.Placement.Affinity = &corev1.Affinity{
		PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term}},
	}
}

var zoneCases = cases{
	{"an empty zone", "zone-has-no-node", "Groups at zero nodes cannot be seen", stranded},
	{"and an autoscaler that gives up", "zone-has-no-node", "max node group size", func(s *scene) {
		stranded(s)
		s.says("NotTriggerScaleUp", "pod didn't trigger scale-up: 1 max node group size reached")
	}},
	{"volumes in two zones", "zone-has-no-node", "in different zones", func(s *scene) {
		s.claim("wal", zoneB)
		s.app.Claims = append(s.app.Claims, "wal")
	}},
	{"a class for an empty zone", "zone-has-no-node", "can be made only in us-east-1c", func(s *scene) {
		s.unbind()
		inZone := []corev1.TopologySelectorLabelRequirement{{Key: cluster.DriverZoneLabel, Values: []string{zoneC}}}
		s.Classes["gp3"] = cluster.Class{
			Provisioner: ebsDriver, WaitsForPod: true, AllowedTopologies: []corev1.TopologySelectorTerm{{MatchLabelExpressions: inZone}},
		}
	}},
	{"nodes out of sight", "unknown?", "is in us-east-1a", func(s *scene) {
		s.scheduler("2 node(s) didn't match PersistentVolume's node affinity")
		s.hide(snapshot.Nodes)
	}},

	{"no CPU there", "zone-has-no-room", "Node a has too little left of cpu", func(s *scene) { s.hog("a") }},
	{"and no slot in the other zone", "zone-has-no-room", "", func(s *scene) {
		s.hog("a")
		s.limit("b", 0)
	}},
	{"a pod that has ended takes none", "unknown?", "", func(s *scene) {
		s.hog("a")
		s.Pods[named("hog-a")].Phase = corev1.PodSucceeded
	}},
	{"a taint there", "zone-has-no-room", "has the taint gpu:NoSchedule", func(s *scene) { s.taint(s.a, "gpu") }},
	{"cordoned", "zone-has-no-room", "is cordoned", func(s *scene) { s.a.Cordoned = true }},
	{"and the cure for that", "zone-has-no-room", "kubectl uncordon a", func(s *scene) { s.a.Cordoned = true }},
	{"under Karpenter", "zone-has-no-node", "a NodePool takes the pod", func(s *scene) {
		stranded(s)
		s.a.Labels[cluster.NodePoolLabel] = "default"
	}},
	{"dead", "zone-has-no-room", "is not ready", func(s *scene) { s.silence(s.a, time.Hour) }},
	{"a selector for another zone's nodes", "zone-has-no-room", "node selector", func(s *scene) {
		s.app.Placement.NodeSelector = map[string]string{corev1.LabelHostname: "b"}
	}},
	{"a peer there", "zone-has-no-room", "anti-affinity", func(s *scene) { s.avoidPeersOn("a") }},
	{"a peer there that repels it", "zone-has-no-room", "another pod's anti-affinity", func(s *scene) {
		s.avoidPeersOn("a")
		peer := s.Pods[named("peer-a")]
		s.app.Labels, s.app.Placement, peer.Placement = peer.Labels, &corev1.PodSpec{}, s.app.Placement
	}},
	{"a spread", "zone-has-no-room", "ruled out by the pod's topology spread", func(s *scene) {
		s.app.Labels = map[string]string{"app": "db"}
		s.running("peer", "a").Labels = s.app.Labels
		s.app.Placement.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, LabelSelector: metav1.SetAsLabelSelector(s.app.Labels),
		}}
	}},
	{"a rule that we cannot see", "zone-has-no-room?", "a rule between pods", func(s *scene) {
		s.scheduler("1 node(s) didn't match PersistentVolume's node affinity, 1 node(s) didn't match pod topology spread constraints")
	}},
	{"no CPU anywhere", "not-ebs", "Insufficient cpu", func(s *scene) {
		s.hog("a")
		s.hog("b")
		s.scheduler("2 Insufficient cpu. preemption: nothing")
	}},
	{"a peer everywhere", "not-ebs", "", func(s *scene) {
		s.avoidPeersOn("a", "b")
		s.scheduler("1 node(s) didn't match PersistentVolume's node affinity, 1 node(s) didn't match pod anti-affinity rules")
	}},
	{"a scheduling gate", "not-ebs", "gate", func(s *scene) {
		stranded(s)
		s.app.Placement.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/quota"}}
	}},
	{"another driver's claim that waits", "not-ebs", "of efs.csi.aws.com, has no volume", func(s *scene) {
		s.Classes["efs"] = cluster.Class{Provisioner: "efs.csi.aws.com"}
		s.Claims[named("files")] = &snapshot.Claim{Name: named("files"), Class: new("efs")}
		s.app.Claims = append(s.app.Claims, "files")
	}},

	{"full", "node-volume-limit", "holds 24 of 24, and the pod needs 1", func(s *scene) { s.fill(24) }},
	{"one short", "unknown?", "", func(s *scene) { s.fill(23) }},
	{"the pod's own leftover attachment counts against it", "node-volume-limit", "One is vol-data", func(s *scene) {
		s.fill(23)
		s.attachment("data", "a")
	}},
	{"a volume that is there already does not", "unknown?", "", func(s *scene) {
		s.fill(23)
		s.running("sibling", "a", "data")
	}},
	{"volumes that are being made count", "node-volume-limit", "holds 24 of 24", func(s *scene) {
		s.fill(23)
		s.Claims[named("new")] = &snapshot.Claim{Name: named("new"), Class: new("gp3"), SelectedNode: "a"}
		s.Pods[named("new")] = &snapshot.Pod{Name: named("new"), Claims: []string{"new"}}
	}},
	{"a node without a count has no limit", "unknown?", "", func(s *scene) {
		s.fill(40)
		s.Registrations["a"][ebsDriver] = snapshot.Registration{}
	}},
	{"a new claim, and every node full", "node-volume-limit", "Each node that would", func(s *scene) {
		s.unbind()
		s.fill(1)
		s.limit("a", 1)
		s.limit("b", 0)
	}},
	{"a needlessly low flag", "node-volume-limit", "--volume-attach-limit=3 is below the 17", func(s *scene) {
		s.fill(3)
		s.limit("a", 3)
		s.Plugins[0].Limit = new(3)
	}},
	{"limits out of sight", "node-volume-limit?", "exceed max volume count", func(s *scene) {
		s.scheduler("1 node(s) exceed max volume count")
		s.hide(snapshot.CSINodes)
	}},
}

func TestPodsThatSeekANode(t *testing.T) { zoneCases.run(t) }

func TestPodsThatDifferInOneThingShareNoSurvey(t *testing.T) {
	s := newScene()
	s.hog("a")
	for name, change := range map[string]func(*snapshot.Pod){
		"like":      func(*snapshot.Pod) {},
		"small":     func(p *snapshot.Pod) { p.Requests = nil },
		"selective": func(p *snapshot.Pod) { p.Placement = &corev1.PodSpec{NodeSelector: map[string]string{"no": "node"}} },
		"yonder":    func(*snapshot.Pod) { s.claim("yonder", zoneB) },
	} {
		pod := *s.app
		pod.Name, pod.Claims = named(name), []string{s.claim(name, zoneA).Name.Name}
		change(&pod)
		s.Pods[pod.Name] = &pod
	}
	input := s.input()
	input.Only = snapshot.Name{}
	var got []string
	for _, stuck := range Explain(input).Stuck {
		got = append(got, stuck.Pod.Name+" "+stuck.Cause.ID)
	}
	want := []string{"app zone-has-no-room", "like zone-has-no-room", "selective not-ebs", "small unknown", "yonder unknown"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPatience(t *testing.T) {
	cases{
		{"a new pod", "waiting", "made progress in the last 2 min", func(s *scene) {
			stranded(s)
			s.app.Created = ago(119 * time.Second)
		}},
		{"two minutes", "zone-has-no-node", "", func(s *scene) {
			stranded(s)
			s.app.Created = ago(2 * time.Minute)
		}},
		{"an old pod, just placed", "waiting", "", func(s *scene) {
			s.attaching("")
			s.app.Scheduled.Since = ago(time.Minute)
		}},
		{"an old pod, whose volume was just asked for", "waiting", "", func(s *scene) {
			s.provisioning()
			s.event(snapshot.Claims, "data", "ExternalProvisioning", "Waiting").First = ago(time.Minute)
		}},
		{"a move: the old pod stops", "waiting", "shutting down", func(s *scene) { s.held().Deadline = ago(-time.Minute) }},
		{"a move: the volume detaches", "waiting", "", func(s *scene) {
			s.place()
			s.attachment("data", "b").Deleted = ago(time.Minute)
		}},
		{"a move: it attaches", "waiting", "", func(s *scene) { s.attaching("").Created = ago(time.Minute) }},
		{"a move: it mounts", "waiting", "", func(s *scene) {
			s.attached()
			s.says("SuccessfulAttachVolume", `AttachVolume.Attach succeeded for volume "pv-data"`).Last = now
		}},
		{"a pod that takes long to stop", "waiting", "time to stop", func(s *scene) {
			s.started()
			s.app.Deadline = ago(-time.Hour)
		}},
		{"a node's first minute", "waiting", "only just started", func(s *scene) {
			stranded(s)
			node := s.node("c", zoneC)
			node.Created = ago(time.Minute)
			s.withoutPlugin("c")
			s.taint(node, cluster.StartupTaintKey)
			s.taint(node, corev1.TaintNodeNotReady)
		}},
		{"a new node in the wrong zone", "zone-has-no-node", "", func(s *scene) {
			stranded(s)
			s.node("b2", zoneB).Created = now
		}},
		{"a scale-up", "waiting", "autoscaler", func(s *scene) {
			stranded(s)
			s.app.Created = ago(5 * time.Minute)
			s.says("TriggeredScaleUp", "pod triggered scale-up")
		}},
		{"scale-ups that never help", "zone-has-no-node", "triggered scale-up", func(s *scene) {
			stranded(s)
			s.says("TriggeredScaleUp", "pod triggered scale-up").Last = now
		}},
		{"a node that vanished between two lists", "waiting", "just gone", func(s *scene) {
			s.attaching("")
			delete(s.Nodes, "a")
		}},
		{"a pod that has ended", "no concern", "", func(s *scene) { s.app.Phase = corev1.PodSucceeded }},
	}.run(t)
}

var allCases = slices.Concat(claimCases, driverCases, attachingCases, zoneCases, cureCases, runningCases)

func TestEveryCauseHasCases(t *testing.T) {
	found := map[string]bool{}
	for _, c := range allCases {
		found[strings.TrimSuffix(c.want, "?")] = true
	}
	guide := harness.ReadFile(t, filepath.Join(harness.Root(), "templates", "guides", "stuck.md.tmpl"))
	for _, cause := range Causes {
		if !found[cause.ID] || !strings.Contains(guide, "| `"+cause.ID+"` |") {
			t.Errorf("%s lacks a case, or a row in the guide", cause.ID)
		}
	}
}

// Whatever is out of sight, a pod is never declared fine, and no cause is stated as certain in place of the true one.
func TestNothingIsConcludedFromWhatIsOutOfSight(t *testing.T) {
	kinds := []snapshot.Kind{
		snapshot.Nodes, snapshot.CSINodes, snapshot.Classes, snapshot.Volumes, snapshot.Attachments, snapshot.DaemonSets, snapshot.Pods,
	}
	for _, c := range allCases {
		for _, kind := range kinds {
			s := newScene()
			c.stage(s)
			isWaiting := s.app.Phase == corev1.PodPending && !s.app.Mounted && c.want != "no concern"
			s.hide(kind)
			got, text := s.outcome()
			isSound := got == strings.TrimSuffix(c.want, "?") || strings.HasSuffix(got, "?") || got == "waiting" || !isWaiting && got == "fine"
			if !isSound {
				t.Errorf("%s, without %s: %s in place of %s\n%s", c.name, kind, got, c.want, text)
			}
		}
	}
}
