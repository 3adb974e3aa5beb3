package check

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var controllerUnschedulable = Rule{
	ID: "controller-unschedulable", Level: cluster.Error, check: checkControllerFits, quotesValues: true,
	Title: "The nodes there at the start cannot take every replica of the controller",
	Symptom: "0/2 nodes are available: 1 node(s) didn't match pod topology spread constraints, " +
		"1 node(s) had untolerated taint(s).\n" +
		"timed out waiting for external-attacher of ebs.csi.aws.com CSI driver to attach volume\n" +
		"waiting for EKS Add-On create: timeout while waiting for state to become 'ACTIVE' (last state: 'DEGRADED')",
	Why: "The controller creates and attaches every volume. It tolerates only CriticalAddonsOnly " +
		"and NoExecute taints, and no longer those once a list of your own replaces the default. " +
		"A tainted node still counts as an empty domain for spreading, " +
		"which is why kOps 1.24 to 1.27 leaves the second replica Pending on a cluster with one worker. " +
		"Nodes whose max pods leaves it no room give a warning. Its requests for CPU and memory are not checked.",
	Fix: advise(
		restartsController.to("Let the controller tolerate the taint, or make its spreading or anti-affinity soft").
			but("it shares nodes that were set aside, or its replicas share one"),
		addsNodes.to("Start with another untainted node"),
	),
}

func checkControllerFits(t *topology.Topology, out *output) {
	if t.Driver.Assumed && len(t.PluginGroups()) == 0 {
		return
	}
	if unknown := t.Driver.LacksController(); unknown != nil || t.Driver.Deployed.Controller == nil {
		out.NotChecked(unknown)
		return
	}
	controllers := possibleControllers(t)
	var failed []trial
	var doubts topology.Missing
	for _, controller := range controllers {
		trial, runs := tryController(t, controller)
		if doubts = doubts.With(runs.Missing); runs.Verdict == verdict.No {
			failed = append(failed, trial)
		}
	}
	switch {
	case len(failed) == 0:
		out.NotChecked(doubts)
	case t.LacksNodes() != nil:
		out.NotChecked(doubts.With(t.LacksNodes()))
	case len(failed) < len(controllers):
		out.NotChecked(doubts.With(topology.MissingKops))
	case t.Driver.Assumed && !t.Cluster.DefaultValues:
		out.NotChecked(topology.Lacking("With default values no node would take the controller, " +
			"but the input shows no driver. Supply its version or values."))
	default:
		failed[0].report(t, out)
	}
}

// trial is what becomes of the controller's replicas on the nodes that are there at the start.
type trial struct {
	pod              *schedule.Pod
	hosts            []*schedule.Node
	replicas, placed int
	// lacksRoom is set where all would be placed, if the nodes took any number of pods.
	lacksRoom bool
}

func (s trial) report(t *topology.Topology, out *output) {
	f, obstacle, keys := s.whyUnscheduled()
	grounds := measured("replicas pending for "+obstacle, s.replicas-s.placed)
	if s.placed == 0 {
		f.Message = "would have no node to run on"
		f.Detail += " No volume would be created or attached."
		grounds.Add(only("no replica"))
	} else {
		f.Message = fmt.Sprintf("would run %d of its %d replicas", s.placed, s.replicas)
		f.Detail += " The rest would stay Pending, and the installation would never become healthy."
	}
	f.At = placeOfValue(&t.Driver, []string{"controller"}, keys...)
	if t.Driver.Installer == cluster.ByKops {
		f.Fix = kopsAdvice(t.Cluster.Versions.Kops, s.replicas)
	}
	out.CuredBy(s.cures(t)...).Report(t.Driver.ControllerObject(), f, grounds)
}

// cures open the least tainted group to the controller, or else ask for no more replicas than run.
func (s trial) cures(t *topology.Topology) (cures []cure) {
	if t.Driver.Installer == cluster.ByKops || t.Driver.Observed != nil {
		return nil
	}
	var closed [][]corev1.Taint
	for _, h := range s.hosts {
		if taints := s.pod.BlockedBy(h.Node); len(taints) > 0 && s.pod.Selects(h.Node) != verdict.No {
			closed = append(closed, taints)
		}
	}
	if len(closed) > 0 {
		fewest := slices.MinFunc(closed, func(a, b []corev1.Taint) int { return len(a) - len(b) })
		cures = append(cures, restartsController.to("Tolerate it").but("it runs on nodes that were set aside").
			by(tolerationsFor(t, fewest, "controller", "tolerations")...))
	}
	if s.placed > 0 {
		cures = append(cures, setValue(t, restartsController, "Lower", s.placed, "controller", "replicaCount").
			but("it keeps only the replicas that have a node"))
	}
	return cures
}

// whyUnscheduled also returns the keys of the controller's values that may be at fault.
func (s trial) whyUnscheduled() (f finding.Finding, obstacle string, keys []string) {
	selected := list.Where(s.hosts, func(h *schedule.Node) bool { return s.pod.Selects(h.Node) != verdict.No })
	open := list.Where(selected, func(h *schedule.Node) bool { return s.pod.Fits(h.Node) != verdict.No })
	switch {
	case len(s.hosts) == 0:
		f.Detail = "No group starts with a node."
		f.Fix = advise(addsNodes.to("Give one group a desired size of at least 1"))
		return f, "nodes", nil
	case len(selected) == 0:
		f.Detail = "Its nodeSelector and affinity match no node that is there at the start."
		f.Fix = advise(restartsController.to("Widen controller.nodeSelector and controller.affinity"), addsNodes.to("Start a Linux group that they match"))
		return f, "selectors", []string{"nodeSelector", "affinity"}
	case len(open) == 0:
		f.Detail = fmt.Sprintf("Every node there at the start has a taint that it does not tolerate, such as %s of %q.",
			describeTaints(s.pod.BlockedBy(selected[0].Node)), selected[0].Group.Subject())
		f.Fix = advise(
			restartsController.to("Put a toleration in controller.tolerations, and repeat the chart's defaults there").
				but("it runs on nodes that were set aside"),
			addsNodes.to("Add an untainted group"),
		)
		return f, "taints", []string{"tolerations"}
	case s.lacksRoom:
		f.Severity = cluster.Warning // a newer ground than the rule
		f.Detail = fmt.Sprintf("Beside the CNI, kube-proxy and the plugin, max pods leaves no more room on the %s "+
			"open to it.", phrase.Count(len(open), "node"))
		f.Fix = advise(addsNodes.to("Start with another node, or with a group of a larger type"))
		return f, "max pods", []string{"replicaCount"}
	}
	f.Detail = fmt.Sprintf("Its required anti-affinity or hard spreading leaves no more room on the %s open to "+
		"it. A tainted node counts as an empty spreading domain.", phrase.Count(len(open), "node"))
	f.Fix = advise(
		restartsController.to("Set nodeTaintsPolicy: Honor in controller.topologySpreadConstraints, "+
			"make the constraint soft, or lower controller.replicaCount").but("one node's loss may stop every replica"),
		addsNodes.to("Add a node that takes it"),
	)
	return f, "spreading", []string{"topologySpreadConstraints", "affinity", "replicaCount"}
}

func kopsAdvice(kops release.Version, replicas int) string {
	cures := []cure{addsNodes.to("Add an untainted worker")}
	if cured := release.KopsAlwaysRunsTwoOnWorkers[0].Until; replicas > 1 && !kops.AtLeast(cured) {
		cures = append(cures, replacesNodes.to("Upgrade to kOps %s, "+
			"which runs one replica unless there are several control-plane groups", cured))
	}
	return advise(cures...)
}

// possibleControllers allows for every kOps that could run the cluster, when its version is not stated.
func possibleControllers(t *topology.Topology) []*cluster.Controller {
	versions := t.Cluster.Versions
	if t.Driver.Installer != cluster.ByKops || versions.Kops.Known() {
		return []*cluster.Controller{t.Driver.Deployed.Controller}
	}
	// No kOps runs a Kubernetes newer than itself.
	oldest := cmp.Or(versions.Kubernetes, release.Must("0.0"))
	controllers := []*cluster.Controller{t.RenderKops(oldest).Controller}
	for _, version := range release.KopsTurningPoints {
		if version.After(oldest) {
			controllers = append(controllers, t.RenderKops(version).Controller)
		}
	}
	return controllers
}

// tryController tells whether the nodes that are there at the start take every replica.
func tryController(t *topology.Topology, controller *cluster.Controller) (trial, topology.Answer) {
	s := trial{pod: schedule.NewPod(controller.Pod), replicas: controller.Replicas}
	s.pod.Namespace, s.pod.Labels = t.Driver.RunsIn(), controller.Labels
	var starting schedule.Cluster
	for _, g := range t.Groups {
		if g.IsAutoScalingGroup() {
			s.addFirstNodes(g, &starting)
		} else if g.Manager != cluster.Fargate && g.Takes(s.pod) != verdict.No {
			return s, topology.Yes // it launches nodes as pods need them
		}
	}
	outcome := starting.Try(s.pod, s.replicas)
	// The controller's priority class lets it evict all but the pods that every node needs.
	if s.hosts = starting.Nodes; outcome.Certain && outcome.Placed == s.replicas && t.Cluster.Network.UsesVPCCNI() {
		for _, h := range s.hosts {
			if h.HasType() && !h.Group.Unknown.Has(cluster.MaxPods) && !t.Cluster.NetworkUnknown {
				const cniAndKubeProxy = 2
				pods := h.Attach(t.Cluster.Network).Pods() - cniAndKubeProxy
				h.Allocatable = map[corev1.ResourceName]schedule.Range{corev1.ResourcePods: schedule.Exactly(int64(pods))}
			}
		}
		outcome, s.lacksRoom = starting.Try(s.pod, s.replicas), true
	}
	isSure := func(h *schedule.Node) bool {
		return !h.Group.Unknown.Has(cluster.StartSize) && s.pod.Fits(h.Node) == verdict.Yes
	}
	runs := topology.Yes
	switch s.placed = outcome.Placed; {
	case !outcome.Certain:
		runs = topology.Unsure("Whether the controller finds a place depends on " +
			"labels, taints or zones that the input leaves unknown. State those.")
	case s.placed < s.replicas:
		runs = topology.No
	case !slices.ContainsFunc(s.hosts, isSure):
		runs = topology.Unsure("The size of the groups that take the controller is not known. " +
			"State their desired or minimum size.")
	}
	_, onFargate := t.ControllerOnFargate(controller)
	return s, onFargate.Or(runs)
}

// addFirstNodes adds the group's first nodes, spread over its zones, each of the type that suits the pod best.
func (s trial) addFirstNodes(g *topology.Group, c *schedule.Cluster) {
	type host struct {
		cluster.Node
		of *topology.Node
	}
	var all []host
	for _, n := range g.Nodes {
		all = append(all, list.Map(n.Zones, func(zone string) host { return host{n.In(zone), n} })...)
	}
	bestFirst := func(a, b host) int {
		return cmp.Or(cmp.Compare(s.pod.Fits(b.Node), s.pod.Fits(a.Node)), cmp.Compare(b.of.MaxPods, a.of.MaxPods))
	}
	// With fewer nodes than zones, Auto Scaling may pick the zones that suit.
	slices.SortStableFunc(all, bestFirst)
	byZone := list.Group(all, func(h host) string { return h.Zone })
	// Beyond these, more nodes change nothing.
	const spareHosts, mostReplicas = 8, 100
	count := len(byZone) * (min(s.replicas, mostReplicas) + spareHosts)
	if !g.Unknown.Has(cluster.StartSize) {
		count = max(min(count, g.Start), 0)
	}
	for i := range count {
		best := byZone[i%len(byZone)][0]
		n := c.NewNode(best.Node)
		for _, p := range best.of.Runs {
			n.Add(p.Placement)
		}
	}
}
