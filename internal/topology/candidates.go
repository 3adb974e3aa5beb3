package topology

import (
	"cmp"
	"encoding/json"
	"slices"
	"sort"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Candidate is a group that may take a workload's pods and mount their volumes.
type Candidate struct {
	*Group
	// Least and Most are the lowest and the highest limit among the nodes that do.
	Least, Most int
	parts       []*alikeNodes
	// median is 0 until it is asked for.
	median int
}

// CandidatesFor lists the groups that may take the workload. Workloads that choose nodes alike share the list.
func (t *Topology) CandidatesFor(w *Workload) []*Candidate {
	wishes := w.wishes()
	if candidates, asked := t.candidates[wishes]; asked {
		return candidates
	}
	var candidates []*Candidate
	for _, g := range t.VolumeGroups() {
		if c := g.candidateFor(w); len(c.parts) > 0 {
			candidates = append(candidates, c)
		}
	}
	t.candidates[wishes] = candidates
	return candidates
}

// wishes is equal for workloads that the same nodes suit.
func (w *Workload) wishes() string {
	classes := list.Map(slices.Concat(w.Own, w.Shared), func(claim Claim) string {
		return strings.Join(ClassNames(claim.Classes), " ")
	})
	text, _ := json.Marshal([]any{ // these types always encode
		w.Pod.NodeSelector, schedule.RequiredTerms(w.Pod.Affinity), w.Pod.Tolerations, list.Distinct(classes),
	})
	return string(text)
}

func (g *Group) candidateFor(w *Workload) *Candidate {
	c := &Candidate{Group: g, Least: Unbounded}
	if w.Placement.Fits(g.AnyNode()) == verdict.No {
		return c
	}
	claims := slices.Concat(w.Own, w.Shared)
	for _, part := range g.alikeTo(w.Placement) {
		refuses := func(claim Claim) bool { return !claim.canBeMadeFor(part.Node) }
		if w.Placement.Selects(part.Node) != verdict.No && !slices.ContainsFunc(claims, refuses) {
			c.parts = append(c.parts, part)
			c.Least = min(c.Least, part.limits[0])
			c.Most = max(c.Most, part.limits[len(part.limits)-1])
		}
	}
	return c
}

// UsualLimit is the limit that a new node is likely to have. That is the lowest, but for Karpenter the median:
// a broad pool allows a few odd types with hardly a slot, which it seldom launches.
func (c *Candidate) UsualLimit() int {
	if c.Manager != cluster.Karpenter {
		return c.Least
	}
	below := func(limit int) int {
		count := 0
		for _, part := range c.parts {
			count += sort.SearchInts(part.limits, limit)
		}
		return count
	}
	if c.median == 0 {
		half := below(Unbounded+1) / 2
		c.median = c.Least + sort.Search(c.Most-c.Least, func(step int) bool { return below(c.Least+step+1) > half })
	}
	return c.median
}

// Unbounded stands for a limit that is not known, or for the room of a group without a size.
const Unbounded = cluster.NoLimit

// alikeNodes are nodes of one group and zone that agree in all the labels that some pod asks about.
type alikeNodes struct {
	// Node is any one of them.
	cluster.Node
	// limits holds, sorted, what each advertises.
	limits []int
}

// alikeTo divides the group's nodes so that a pod need be matched with only one of each part.
// Pods that ask about the same labels share the division.
func (g *Group) alikeTo(pod *schedule.Pod) []*alikeNodes {
	keys := pod.Asks(g.AnyNode())
	asked := strings.Join(keys, " ")
	if parts, divided := g.partitions[asked]; divided {
		return parts
	}
	var parts []*alikeNodes
	type zoneAndLabels struct{ zone, labels string }
	byLikeness := map[zoneAndLabels]*alikeNodes{}
	for _, n := range g.Nodes {
		for _, zone := range n.Zones {
			likeness := zoneAndLabels{zone, labelsOf(n.In(zone), keys)}
			part := byLikeness[likeness]
			if part == nil {
				part = &alikeNodes{Node: n.In(zone)}
				byLikeness[likeness] = part
				parts = append(parts, part)
			}
			part.limits = append(part.limits, n.limit)
		}
	}
	for _, part := range parts {
		slices.Sort(part.limits)
	}
	g.partitions[asked] = parts
	return parts
}

// KindsFor returns one of each kind of the group's nodes that a pod can tell apart.
func (g *Group) KindsFor(pod *schedule.Pod) []cluster.Node {
	return list.Map(g.alikeTo(pod), func(part *alikeNodes) cluster.Node { return part.Node })
}

// isSelectedBy tells whether a pod's selector and affinity match any of the group's nodes.
func (g *Group) isSelectedBy(pod *schedule.Pod) verdict.Verdict {
	if whole := pod.Selects(g.AnyNode()); whole != verdict.Maybe {
		return whole
	}
	return slices.Max(list.Map(g.KindsFor(pod), pod.Selects))
}

// Takes tells whether a pod can be scheduled on any of the group's nodes, other pods aside.
func (g *Group) Takes(pod *schedule.Pod) verdict.Verdict {
	return min(g.isSelectedBy(pod), pod.Tolerates(g.AnyNode()))
}

// LargestNodes returns the nodes with the most CPU, the most memory and the most pods. One of unknown type may be any.
func (g *Group) LargestNodes() []*Node {
	if g.largest != nil {
		return g.largest
	}
	for _, size := range []func(*Node) int{
		func(n *Node) int { return cmp.Or(n.Type.VCPUs, Unbounded) },
		func(n *Node) int { return n.Type.MemoryMiB },
		func(n *Node) int { return n.MaxPods },
	} {
		largest := slices.MaxFunc(g.Nodes, func(a, b *Node) int { return cmp.Compare(size(a), size(b)) })
		if !slices.Contains(g.largest, largest) {
			g.largest = append(g.largest, largest)
		}
	}
	return g.largest
}
