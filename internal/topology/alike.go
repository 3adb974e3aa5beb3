package topology

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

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

// setLimits records what each node advertises to the scheduler, where one plugin with known settings runs there.
func (t *Topology) setLimits() {
	for _, g := range t.Groups {
		for _, n := range g.Nodes {
			n.limit = Unbounded
			if len(n.Runs) != 1 || len(n.MayRun) > 0 || n.Runs[0].SettingsUnknown {
				continue
			}
			if _, fixed := n.Runs[0].FixedLimit(); fixed || n.HasType() {
				n.limit = max(t.Advertises(Running{n, n.Runs[0]}), 1)
			}
		}
	}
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
