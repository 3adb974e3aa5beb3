package topology

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Slots says what becomes of the attachment slots of one node.
type Slots struct {
	// System is what its own disks take, and Interfaces what its network interfaces can come to take.
	System, Interfaces int
	// Safe is what is left for pods, of which InUse are taken.
	Safe, InUse int
	// Advertised is the most that the scheduler is told, or 0 where that is not known.
	Advertised int
	// Follows is set where the plugin lowers its count as interfaces arrive, so that a high one does no harm.
	Follows bool
	// Inexact is set where something unknown may make Safe lower.
	Inexact bool
}

// Beyond counts the slots that are advertised and not safe.
func (s Slots) Beyond() int {
	if s.Follows {
		return 0
	}
	return max(s.Advertised-s.Safe, 0)
}

// TypeSlots holds the instance types of a group whose slots are alike.
type TypeSlots struct {
	Slots
	Types []string
}

// SlotsOf returns the slots of each type that the group is sure to launch, with the fewest safe ones first.
func (t *Topology) SlotsOf(g *Group) []TypeSlots {
	evenShare := t.evenShare(g)
	slotsOf := func(n *Node) Slots {
		slots := t.SlotsOn(n)
		if slots.InUse = evenShare; g.MostVolumes != nil {
			slots.InUse = g.MostVolumes[n.Type.Name]
		}
		return slots
	}
	launched, _ := g.Launches(g.Nodes)
	all := list.Map(list.Group(list.Where(launched, (*Node).HasType), slotsOf), func(alike []*Node) TypeSlots {
		return TypeSlots{slotsOf(alike[0]), slices.Compact(list.Map(alike, func(n *Node) string { return n.Type.Name }))}
	})
	slices.SortStableFunc(all, func(a, b TypeSlots) int { return cmp.Compare(a.Safe, b.Safe) })
	return all
}

// SlotsOn returns the slots of an empty node.
func (t *Topology) SlotsOn(n *Node) Slots {
	slots := Slots{
		System: n.Safe.SystemVolumes, Interfaces: n.Safe.InterfaceSlots + n.Safe.AboveCeiling,
		Safe: n.Safe.Limit, Inexact: n.Inexact() != nil,
	}
	if n.limit == Unbounded {
		return slots
	}
	slots.Advertised = n.limit
	r := Running{n, n.Runs[0]}
	if _, fixed := r.Plugin.FixedLimit(); !fixed && !r.ReservesTooFew() {
		slots.Follows = t.CorrectsCount(r).Verdict == verdict.Yes && n.limit-n.Safe.InterfaceSlots <= n.Safe.Limit
	}
	return slots
}

// evenShare divides, among the nodes that the group starts with, the volumes of the workloads that only it takes.
func (t *Topology) evenShare(g *Group) int {
	if !g.IsAutoScalingGroup() || g.Start <= 0 {
		return 0
	}
	// The zones of a pool share its workloads.
	isOther := func(c *Candidate) bool { return c.Object() != g.Object() }
	volumes, nodes := 0, 0
	for _, w := range t.Workloads {
		candidates := t.CandidatesFor(w)
		if w.RunsForGood() && !w.Repeats && len(candidates) > 0 && !slices.ContainsFunc(candidates, isOther) {
			volumes += w.Volumes()
		}
	}
	for _, other := range t.Groups {
		if other.Place == g.Place && other.Object() == g.Object() {
			nodes += other.Start
		}
	}
	return (volumes + nodes - 1) / nodes
}
