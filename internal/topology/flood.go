package topology

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
)

// Flood is what the scheduler can place on one new node while it does not know the node's limit.
type Flood struct {
	// Volumes are sure to fit, as those of so many Workloads. Most counts those that may fit too.
	Volumes, Workloads, Most int
	// Missing says why those may not.
	Missing Missing
}

// largestNodes returns the nodes with the most CPU, the most memory and the most pods. One of unknown type may be any.
func (g *Group) largestNodes() []*Node {
	if g.largest != nil {
		return g.largest
	}
	all := slices.Collect(g.All())
	for _, size := range []func(*Node) int{
		func(n *Node) int { return cmp.Or(n.Type.VCPUs, Unbounded) },
		func(n *Node) int { return n.Type.MemoryMiB },
		func(n *Node) int { return n.MaxPods },
	} {
		largest := slices.MaxFunc(all, func(a, b *Node) int { return cmp.Compare(size(a), size(b)) })
		if !slices.Contains(g.largest, largest) {
			g.largest = append(g.largest, largest)
		}
	}
	return g.largest
}

// shareOf is the part of a node that a pod takes for each of its volumes, by its scarcest resource.
func shareOf(n *Node, w *Workload) float64 {
	scarcest := max(
		1/float64(n.MaxPods),
		float64(w.Requests.MilliCPU)/1000/float64(cmp.Or(n.Type.VCPUs, Unbounded)),
		float64(w.Requests.MemoryBytes>>20)/float64(cmp.Or(n.Type.MemoryMiB, Unbounded)),
	)
	return scarcest / float64(w.VolumesPerPod())
}

// FloodOf fills one of the group's nodes with pods of these workloads, the least demanding first.
func (t *Topology) FloodOf(g *Group, workloads ...*Workload) Flood {
	zones := g.Nodes[0].Zones
	if !slices.ContainsFunc(workloads, func(w *Workload) bool { return len(w.Pinned) > 0 }) {
		zones = zones[:1]
	}
	var worst Flood
	for _, n := range g.largestNodes() {
		workloads = slices.SortedStableFunc(slices.Values(workloads), func(a, b *Workload) int {
			return cmp.Compare(shareOf(n, a), shareOf(n, b))
		})
		for _, zone := range zones {
			flood := fill(t.Launch(&schedule.Cluster{}, n, zone), workloads)
			if flood.Volumes > worst.Volumes {
				worst.Volumes, worst.Workloads = flood.Volumes, flood.Workloads
			}
			if flood.Most > worst.Most {
				worst.Most, worst.Missing = flood.Most, flood.Missing
			}
		}
	}
	return worst
}

// mostPods ends the filling of a node whose max pods is not known.
const mostPods = 1000

// fill heeds only what the pods do to each other. Their group takes them, and the cluster has further nodes.
func fill(node *schedule.Node, workloads []*Workload) Flood {
	const crowding = schedule.NoRoom | schedule.Shunned | schedule.Repelled
	var flood Flood
	counted := map[namespacedName]bool{}
	for _, w := range workloads {
		pods := min(w.podsIn(node.Zone), mostPods)
		if len(w.Own) == 0 {
			pods = min(pods, 1)
		}
		before := flood.Volumes
		for i := range pods {
			refusal := node.Refuses(w.Placement)
			if refusal.Sure&crowding != 0 {
				break
			}
			node.Add(w.Placement)
			volumes := len(w.Own)
			if i == 0 {
				volumes += w.InlineVolumes + newlyCounted(w.Shared, counted)
			}
			if flood.Most += volumes; refusal.Possible&schedule.NoRoom == 0 {
				flood.Volumes += volumes
			} else if w.Requests.Unknown || flood.Missing == nil {
				flood.Missing = flood.Missing.With(lacksRoom(node.Group, w))
			}
		}
		if flood.Volumes > before {
			flood.Workloads++
		}
	}
	return flood
}

func newlyCounted(claims []Claim, counted map[namespacedName]bool) int {
	before := len(counted)
	for _, claim := range claims {
		counted[namespacedName{claim.Namespace, claim.Name}] = true
	}
	return len(counted) - before
}

func lacksRoom(g *cluster.Group, w *Workload) Missing {
	if w.Requests.Unknown {
		return MissingFor(w.Object(),
			"what its pods request is not known, and so how many share a node. Check again once it is.")
	}
	return MissingFor(g.Object(), "how many pods with volumes fit on a new node depends on what it has left for "+
		"them, which only a running node shows. Give the group the start-up taint, and that does not matter.")
}

// Exceeds tells whether the flood holds more volumes than a limit.
func (f Flood) Exceeds(limit int) Answer {
	switch {
	case f.Volumes > limit:
		return yes
	case f.Most > limit:
		return maybe(f.Missing)
	}
	return no
}
