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
		"which is why kOps 1.24 to 1.27 leaves the second replica Pending on a cluster with one worker.",
	Fix: advise(
		restartsController.to("Let the controller tolerate the taint, or make its spreading or anti-affinity soft").
			but("it shares nodes that were set aside, or its replicas share one"),
		addsNodes.to("Start with another untainted node"),
	),
}

func checkControllerFits(t *topology.Topology, out *output) {
	switch shortfall, runs := controllerRuns(t); runs.Verdict {
	case verdict.Maybe:
		out.NotChecked(runs.Missing)
	case verdict.No:
		f, obstacle, keys := whyUnscheduled(shortfall)
		f.At = placeOfValue(&t.Driver, []string{"controller"}, keys...)
		if t.Driver.Installer == cluster.ByKops {
			f.Fix = kopsAdvice(t.Cluster.Versions.Kops, shortfall.Replicas)
		}
		grounds := measured("replicas pending for "+obstacle, shortfall.Replicas-shortfall.Placed)
		if shortfall.Placed == 0 {
			grounds.Add(only("no replica"))
		}
		out.Report(t.Driver.ControllerObject(), f, grounds)
	}
}

// whyUnscheduled also returns the keys of the controller's values that may be at fault.
func whyUnscheduled(s shortfall) (f finding.Finding, obstacle string, keys []string) {
	switch {
	case s.Hosts == 0:
		f.Detail = "No group starts with a node."
		f.Fix = advise(addsNodes.to("Give one group a desired size of at least 1"))
		obstacle = "nodes"
	case s.Selected == 0:
		f.Detail = "Its nodeSelector and affinity match no node that is there at the start."
		f.Fix = advise(restartsController.to("Widen them"), addsNodes.to("Start a Linux group that they match"))
		obstacle, keys = "selectors", []string{"nodeSelector", "affinity"}
	case s.Open == 0:
		f.Detail = fmt.Sprintf("Every node there at the start has a taint that it does not tolerate, such as %s of %q.",
			describeTaints(s.Taints), s.Tainted.Subject())
		f.Fix = advise(
			restartsController.to("Put a toleration in controller.tolerations, and repeat the chart's defaults there").
				but("it runs on nodes that were set aside"),
			addsNodes.to("Add an untainted group"),
		)
		obstacle, keys = "taints", []string{"tolerations"}
	default:
		f.Detail = fmt.Sprintf("Its required anti-affinity or hard spreading leaves no more room on the %s open to "+
			"it. A tainted node counts as an empty spreading domain.", phrase.Count(s.Open, "node"))
		f.Fix = advise(
			restartsController.to("Set nodeTaintsPolicy: Honor, make the constraint soft, or lower "+
				"controller.replicaCount").but("one node's loss may stop every replica"),
			addsNodes.to("Add a node that takes it"),
		)
		obstacle, keys = "spreading", []string{"topologySpreadConstraints", "affinity", "replicaCount"}
	}
	if s.Placed == 0 {
		f.Message = "would have no node to run on"
		f.Detail += " No volume would be created or attached."
	} else {
		f.Message = fmt.Sprintf("would run %d of its %d replicas", s.Placed, s.Replicas)
		f.Detail += " The rest would stay Pending, and the installation would never become healthy."
	}
	return f, obstacle, keys
}

func kopsAdvice(kops release.Version, replicas int) string {
	cures := []cure{addsNodes.to("Add an untainted worker")}
	if cured := release.KopsAlwaysRunsTwoOnWorkers[0].Until; replicas > 1 && !kops.AtLeast(cured) {
		cures = append(cures, replacesNodes.to("Upgrade to kOps %s, "+
			"which runs one replica unless there are several control-plane groups", cured))
	}
	return advise(cures...)
}

// shortfall says why some replicas of the controller find no node.
type shortfall struct {
	Replicas, Placed int
	// Hosts counts the nodes that are there at the start, Selected those that its selectors match,
	// and Open those of them whose taints it tolerates.
	Hosts, Selected, Open int
	// Tainted is a selected group, and Taints what keeps the controller off it, where no node is open.
	Tainted *cluster.Group
	Taints  []corev1.Taint
}

// controllerRuns tells whether the nodes that are there at the start take every replica of the controller.
func controllerRuns(t *topology.Topology) (shortfall, topology.Answer) {
	if t.Driver.Assumed && len(t.PluginGroups()) == 0 {
		return shortfall{}, topology.Yes
	}
	if unknown := t.Driver.LacksController(); unknown != nil || t.Driver.Deployed.Controller == nil {
		return shortfall{}, topology.Yes.Unless(unknown)
	}
	controllers := possibleControllers(t)
	var shortfalls []shortfall
	var doubts topology.Missing
	for _, controller := range controllers {
		shortfall, runs := tryController(t, controller)
		doubts = doubts.With(runs.Missing)
		if runs.Verdict == verdict.No {
			shortfalls = append(shortfalls, shortfall)
		}
	}
	switch {
	case len(shortfalls) == 0:
		return shortfall{}, topology.Yes.Unless(doubts)
	case t.LacksNodes() != nil:
		return shortfall{}, topology.Maybe(doubts.With(t.LacksNodes()))
	case len(shortfalls) < len(controllers):
		return shortfall{}, topology.Maybe(doubts.With(topology.MissingKops))
	case t.Driver.Assumed && !t.Cluster.DefaultValues:
		return shortfall{}, topology.Unsure("With default values no node would take the controller, " +
			"but the input shows no driver. Supply its version or values.")
	}
	return shortfalls[0], topology.No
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

var missingControllerPlacement = topology.Lacking("Whether the controller finds a place hangs on " +
	"labels, taints or zones that the input does not settle. State those.")

func tryController(t *topology.Topology, controller *cluster.Controller) (shortfall, topology.Answer) {
	pod := schedule.NewPod(controller.Pod)
	pod.Namespace, pod.Labels = t.Driver.RunsIn(), controller.Labels
	onFargate := t.ControllerOnFargate(controller)
	var starting schedule.Cluster
	for _, g := range t.Groups {
		if g.IsAutoScalingGroup() {
			addFirstNodes(g, &starting, pod, controller.Replicas)
		} else if g.Manager != cluster.Fargate && g.Takes(pod) != verdict.No {
			return shortfall{}, topology.Yes // it launches nodes as pods need them
		}
	}
	hosts, outcome := starting.Nodes, starting.Try(pod, controller.Replicas)
	isSure := func(h *schedule.Node) bool {
		return !h.Group.Unknown.Has(cluster.StartSize) && pod.Fits(h.Node) == verdict.Yes
	}
	runs := topology.Yes
	switch {
	case !outcome.Certain:
		runs = topology.Maybe(missingControllerPlacement)
	case outcome.Placed < controller.Replicas:
		runs = topology.No
	case !slices.ContainsFunc(hosts, isSure):
		runs = topology.Unsure("The size of the groups that take the controller is not known. " +
			"State their desired or minimum size.")
	}
	return shortfallOf(pod, hosts, controller.Replicas, outcome.Placed), onFargate.Answer.Or(runs)
}

func shortfallOf(pod *schedule.Pod, hosts []*schedule.Node, replicas, placed int) shortfall {
	shortfall := shortfall{Replicas: replicas, Placed: placed, Hosts: len(hosts)}
	for _, host := range hosts {
		if pod.Selects(host.Node) == verdict.No {
			continue
		}
		shortfall.Selected++
		if pod.Fits(host.Node) != verdict.No {
			shortfall.Open++
		} else if shortfall.Tainted == nil {
			shortfall.Tainted = host.Node.Group
			shortfall.Taints = pod.BlockedBy(host.Node)
		}
	}
	return shortfall
}

// addFirstNodes adds the group's first nodes, spread over its zones, each of the type that suits the pod best.
// Their room is left open, as the controller's priority class lets it evict other pods.
func addFirstNodes(g *topology.Group, c *schedule.Cluster, pod *schedule.Pod, replicas int) {
	type host struct {
		cluster.Node
		plugins []*topology.Plugin
	}
	var perZone []host
	for n := range g.All() {
		for _, zone := range n.Zones {
			h := host{n.In(zone), n.Runs}
			at := slices.IndexFunc(perZone, func(other host) bool { return other.Zone == zone })
			if at < 0 {
				perZone = append(perZone, h)
			} else if pod.Fits(h.Node) > pod.Fits(perZone[at].Node) {
				perZone[at] = h
			}
		}
	}
	// Beyond these, more nodes change nothing.
	const spareHosts, mostReplicas = 8, 100
	count := len(perZone) * (min(replicas, mostReplicas) + spareHosts)
	if !g.Unknown.Has(cluster.StartSize) {
		count = max(min(count, g.Start), 0)
	}
	// With fewer nodes than zones, Auto Scaling may pick the zones that suit.
	slices.SortStableFunc(perZone, func(a, b host) int { return cmp.Compare(pod.Fits(b.Node), pod.Fits(a.Node)) })
	for i := range count {
		h := perZone[i%len(perZone)]
		n := c.NewNode(h.Node)
		for _, p := range h.plugins {
			n.Add(p.Placement)
		}
	}
}
