package explain

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

const (
	zoneA, zoneB, zoneC = "us-east-1a", "us-east-1b", "us-east-1c"
	ebsDriver           = cluster.DriverProvisioner
)

var (
	now     = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	longAgo = ago(72 * time.Hour)
	isTrue  = snapshot.Condition{Status: "True", Since: longAgo}
	isFalse = snapshot.Condition{Status: "False", Since: longAgo}
)

func ago(d time.Duration) time.Time { return now.Add(-d) }

func named(name string) snapshot.Name { return snapshot.Name{Namespace: "shop", Name: name} }

// scene starts as a cluster with the nodes a and b, in those zones, and a working driver.
// The pod under test, app, has been without a node for 20 minutes. Its claim, data, has a volume in zone A.
type scene struct {
	*snapshot.Snapshot
	app        *snapshot.Pod
	data       *snapshot.Claim
	a, b       *snapshot.Node
	controller *snapshot.Pod
}

func newScene() *scene {
	s := &scene{Snapshot: snapshot.New()}
	s.Now = now
	s.Plugins = []cluster.Plugin{{Name: "ebs-csi-node"}}
	s.Classes["gp3"] = cluster.Class{Name: "gp3", Provisioner: ebsDriver, WaitsForPod: true, Parameters: map[string]string{}}
	s.a, s.b = s.node("a", zoneA), s.node("b", zoneB)
	s.controller = s.running("controller", "b")
	s.controller.Part = snapshot.Controller
	s.data = s.claim("data", zoneA)
	s.app = &snapshot.Pod{
		Name: named("app"), UID: "new", Created: ago(20 * time.Minute), Phase: corev1.PodPending, Claims: []string{"data"},
		Placement: &corev1.PodSpec{}, Requests: cluster.Resources{corev1.ResourceCPU: 1000},
	}
	s.Pods[s.app.Name] = s.app
	return s
}

func (s *scene) node(name, zone string) *snapshot.Node {
	s.Nodes[name] = &snapshot.Node{
		Name: name, Created: longAgo, Ready: isTrue, Instance: "i-" + name,
		Labels: map[string]string{
			corev1.LabelTopologyZone: zone, corev1.LabelHostname: name, corev1.LabelInstanceTypeStable: "m5d.4xlarge",
		},
		Allocatable: cluster.Resources{corev1.ResourceCPU: 2000, corev1.ResourcePods: 110},
	}
	s.limit(name, 24)
	s.running("plugin-"+name, name).Part = snapshot.NodePlugin
	return s.Nodes[name]
}

func (s *scene) limit(node string, count int) {
	s.Registrations[node] = map[string]snapshot.Registration{ebsDriver: {Limit: &count}}
}

func (s *scene) unregister(node string) { s.Registrations[node] = map[string]snapshot.Registration{} }

func (s *scene) withoutPlugin(node string) {
	s.unregister(node)
	delete(s.Pods, named("plugin-"+node))
}

func (s *scene) crash(pod string) {
	s.Pods[named(pod)].Ready = isFalse
	s.Pods[named(pod)].Trouble = "ebs-plugin is in CrashLoopBackOff"
}

func (s *scene) taint(node *snapshot.Node, key string) {
	node.Taints = append(node.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
}

func (s *scene) silence(node *snapshot.Node, since time.Duration) {
	node.Ready = snapshot.Condition{Status: "Unknown", Since: ago(since)}
	s.taint(node, corev1.TaintNodeUnreachable)
}

func (s *scene) claim(name, zone string) *snapshot.Claim {
	s.Volumes["pv-"+name] = &snapshot.Volume{
		Name: "pv-" + name, ID: "vol-" + name, Driver: ebsDriver, Zones: []string{zone},
		Claim: named(name), ClaimUID: "uid-" + name,
	}
	s.Claims[named(name)] = &snapshot.Claim{Name: named(name), UID: "uid-" + name, Class: new("gp3"), Volume: "pv-" + name, Phase: corev1.ClaimBound}
	return s.Claims[named(name)]
}

// running adds a pod that runs, with its volumes attached.
func (s *scene) running(name, node string, claims ...string) *snapshot.Pod {
	s.Pods[named(name)] = &snapshot.Pod{
		Name: named(name), Created: longAgo, Node: node, Phase: corev1.PodRunning, Ready: isTrue, Mounted: true, Claims: claims,
	}
	for _, claim := range claims {
		s.attachment(claim, node).Attached = true
	}
	return s.Pods[named(name)]
}

// fill runs pods with this many volumes on node a.
func (s *scene) fill(volumes int) {
	for i := range volumes {
		name := fmt.Sprint("other-", i)
		s.claim(name, zoneA)
		s.running(name, "a", name)
	}
}

func (s *scene) attachment(claim, node string) *snapshot.Attachment {
	name := claim + "@" + node
	s.Attachments[name] = &snapshot.Attachment{Name: name, Driver: ebsDriver, Node: node, Volume: "pv-" + claim, Created: longAgo}
	return s.Attachments[name]
}

// place gives app node a.
func (s *scene) place() { s.app.Node, s.app.Placement = "a", nil }

// attaching has app wait for its volume, with this error if any.
func (s *scene) attaching(failure string) *snapshot.Attachment {
	s.place()
	a := s.attachment("data", "a")
	a.AttachError = failure
	return a
}

func (s *scene) attached() { s.attaching("").Attached = true }

func (s *scene) started() {
	s.attached()
	s.app.Phase, s.app.Mounted = corev1.PodRunning, true
}

func (s *scene) unbind() { s.data.Volume, s.data.Phase = "", corev1.ClaimPending }

// provisioning has app wait for a new volume on node a, after these failures, the oldest first.
func (s *scene) provisioning(failures ...string) {
	s.unbind()
	s.data.SelectedNode, s.data.Provisioner = "a", ebsDriver
	for _, failure := range failures {
		s.event(snapshot.Claims, "data", "ProvisioningFailed", failure)
	}
}

func (s *scene) scheduler(says string) {
	s.app.Scheduled = snapshot.Condition{Status: "False", Reason: corev1.PodReasonUnschedulable, Message: says}
}

// event adds one that is newer than all before it.
func (s *scene) event(kind snapshot.Kind, name, reason, text string) *snapshot.Event {
	last := ago(10*time.Minute - time.Duration(len(s.Events))*time.Second)
	s.Events = append(s.Events, snapshot.Event{Kind: kind, Object: named(name), Reason: reason, Message: text, Last: last})
	return &s.Events[len(s.Events)-1]
}

func (s *scene) says(reason, text string) *snapshot.Event {
	return s.event(snapshot.Pods, "app", reason, text)
}

// hide takes kinds out of sight.
func (s *scene) hide(kinds ...snapshot.Kind) {
	for _, kind := range kinds {
		s.Unseen = append(s.Unseen, snapshot.Unseen{Kind: kind})
		switch kind {
		case snapshot.Nodes:
			clear(s.Nodes)
		case snapshot.CSINodes:
			clear(s.Registrations)
		case snapshot.Classes:
			clear(s.Classes)
		case snapshot.Volumes:
			clear(s.Volumes)
		case snapshot.Attachments:
			clear(s.Attachments)
		case snapshot.DaemonSets:
			s.Plugins = nil
		case snapshot.Pods:
			s.Pods = map[snapshot.Name]*snapshot.Pod{s.app.Name: s.app}
		}
	}
}

// askEC2 has EC2 show node a with its root disk, its attached volumes and this many interfaces.
func (s *scene) askEC2(interfaces int) *snapshot.Instance {
	instance := &snapshot.Instance{State: "running", Interfaces: interfaces, Devices: []snapshot.Device{{Volume: "vol-root"}}}
	for _, a := range s.Attachments {
		if a.Node == "a" && a.Attached {
			instance.Devices = append(instance.Devices, snapshot.Device{Volume: s.Volumes[a.Volume].ID, State: "attached"})
		}
	}
	s.EC2 = &snapshot.EC2{
		Region: "us-east-1", Instances: map[string]*snapshot.Instance{"i-a": instance},
		Volumes: map[string]*snapshot.Disk{"vol-data": {State: "available"}},
	}
	return instance
}

func (s *scene) input() Input {
	return Input{Snapshot: s.Snapshot, Catalog: catalog.Embedded(), MinAge: DefaultMinAge, Only: s.app.Name}
}

// outcome returns app's cause, with "?" if it is inferred, or "waiting", "fine" or "no concern"; and all that is said.
func (s *scene) outcome() (verdict, text string) {
	switch result := Explain(s.input()); {
	case len(result.Waiting) > 0:
		return "waiting", result.Waiting[0].Reason
	case result.Pods == 0:
		return "no concern", ""
	case len(result.Stuck) == 0:
		return "fine", ""
	default:
		stuck := result.Stuck[0]
		for _, step := range stuck.Fix {
			if step.HasVariables != strings.Contains(strings.Join(step.Commands, " "), `"${`) {
				return "wrong about its variables", step.Text
			}
		}
		verdict = stuck.Cause.ID
		if stuck.Inferred {
			verdict += "?"
		}
		return verdict, strings.Join(append([]string{stuck.Summary, stuck.Fix.String()}, stuck.Evidence...), "\n")
	}
}

type cases []struct {
	name, want string
	// says is a part of the summary, the fix or the evidence. What follows a "!" must be in none of them.
	says  string
	stage func(*scene)
}

func (all cases) run(t *testing.T) {
	for _, c := range all {
		t.Run(c.name, func(t *testing.T) {
			s := newScene()
			c.stage(s)
			got, text := s.outcome()
			says, avoids, _ := strings.Cut(c.says, "!")
			if got != c.want || !strings.Contains(text, says) || avoids != "" && strings.Contains(text, avoids) {
				t.Errorf("want %s with %q, got %s:\n%s", c.want, c.says, got, text)
			}
		})
	}
}
