package topology

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Shortfall says why some replicas of the controller find no node.
type Shortfall struct {
	Replicas, Placed int
	// Hosts counts the nodes that are there at the start, Selected those that its selectors match,
	// and Open those of them whose taints it tolerates.
	Hosts, Selected, Open int
	// Tainted is a selected group, and Taints what keeps the controller off it, where no node is open.
	Tainted *cluster.Group
	Taints  []corev1.Taint
}

// ControllerRuns tells whether the nodes that are there at the start take every replica of the controller.
func (t *Topology) ControllerRuns() (Shortfall, Answer) {
	if t.Driver.Assumed && len(t.PluginGroups()) == 0 {
		return Shortfall{}, yes
	}
	if unknown := t.Driver.lacksController(); unknown != nil || t.Driver.Deployed.Controller == nil {
		return Shortfall{}, yes.unless(unknown)
	}
	controllers := t.possibleControllers()
	var shortfalls []Shortfall
	var doubts Missing
	for _, controller := range controllers {
		shortfall, runs := t.tryController(controller)
		doubts = doubts.With(runs.Missing)
		if runs.Verdict == verdict.No {
			shortfalls = append(shortfalls, shortfall)
		}
	}
	switch {
	case len(shortfalls) == 0:
		return Shortfall{}, yes.unless(doubts)
	case t.lacksNodes() != nil:
		return Shortfall{}, maybe(doubts.With(t.lacksNodes()))
	case len(shortfalls) < len(controllers):
		return Shortfall{}, maybe(doubts.With(missingKops))
	case t.Driver.Assumed && !t.Cluster.DefaultValues:
		return Shortfall{}, maybe(missing("With default values no node would take the controller, " +
			"but the input shows no driver. Supply its version or values."))
	}
	return shortfalls[0], no
}

// possibleControllers allows for every kOps that could run the cluster, when its version is not stated.
func (t *Topology) possibleControllers() []*cluster.Controller {
	versions := t.Cluster.Versions
	if t.Driver.Installer != cluster.ByKops || versions.Kops.Known() {
		return []*cluster.Controller{t.Driver.Deployed.Controller}
	}
	// No kOps runs a Kubernetes newer than itself.
	oldest := cmp.Or(versions.Kubernetes, release.Must("0.0"))
	controllers := []*cluster.Controller{t.renderKops(oldest).Controller}
	for _, version := range release.KopsTurningPoints {
		if version.After(oldest) {
			controllers = append(controllers, t.renderKops(version).Controller)
		}
	}
	return controllers
}

var missingControllerPlacement = missing("Whether the controller finds a place hangs on labels, taints or zones " +
	"that the input does not settle. State those.")

func (t *Topology) tryController(controller *cluster.Controller) (Shortfall, Answer) {
	pod := schedule.NewPod(controller.Pod)
	pod.Namespace, pod.Labels = t.Driver.namespace(), controller.Labels
	onFargate := t.controllerOnFargate(controller)
	var starting schedule.Cluster
	for _, g := range t.Groups {
		if g.IsAutoScalingGroup() {
			g.start(&starting, pod, controller.Replicas)
		} else if g.Manager != cluster.Fargate && g.Takes(pod) != verdict.No {
			return Shortfall{}, yes // it launches nodes as pods need them
		}
	}
	hosts, outcome := starting.Nodes, starting.Try(pod, controller.Replicas)
	isSure := func(h *schedule.Node) bool {
		return !h.Group.Unknown.Has(cluster.StartSize) && pod.Fits(h.Node) == verdict.Yes
	}
	runs := yes
	switch {
	case !outcome.Certain:
		runs = maybe(missingControllerPlacement)
	case outcome.Placed < controller.Replicas:
		runs = no
	case !slices.ContainsFunc(hosts, isSure):
		runs = maybe(missing("The size of the groups that take the controller is not known. " +
			"State their desired or minimum size."))
	}
	return shortfallOf(pod, hosts, controller.Replicas, outcome.Placed), onFargate.Answer.Or(runs)
}

func shortfallOf(pod *schedule.Pod, hosts []*schedule.Node, replicas, placed int) Shortfall {
	shortfall := Shortfall{Replicas: replicas, Placed: placed, Hosts: len(hosts)}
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

// start adds the group's first nodes, spread over its zones, each of the type that suits the pod best.
// Their room is left open, as the controller's priority class lets it evict other pods.
func (g *Group) start(c *schedule.Cluster, pod *schedule.Pod, replicas int) {
	type host struct {
		cluster.Node
		plugins []*Plugin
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

// TaintsAgainst returns the taints that leave a controller with no node at the start. It is nil if one may take it.
func (t *Topology) TaintsAgainst(controller *cluster.Controller) []corev1.Taint {
	if t.lacksNodes() != nil || t.controllerOnFargate(controller).Verdict != verdict.No {
		return nil
	}
	pod := schedule.NewPod(controller.Pod)
	var taints []corev1.Taint
	for _, g := range t.Groups {
		switch {
		case g.Manager == cluster.Fargate || !g.MayStartWithNodes() || g.isSelectedBy(pod) == verdict.No:
		case pod.Tolerates(g.AnyNode()) != verdict.No:
			return nil
		default:
			taints = append(taints, g.LastingTaints()...)
		}
	}
	return taints
}
