package check

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

// flood is what the scheduler can place on one new node while it does not know the node's limit.
type flood struct {
	// Volumes are sure to fit, as those of so many Workloads. Most counts those that may fit too.
	Volumes, Workloads, Most int
	// Missing says why those may not.
	Missing topology.Missing
}

// shareOf is the part of a node that a pod takes for each of its volumes, by its scarcest resource.
func shareOf(n *topology.Node, w *topology.Workload) float64 {
	scarcest := max(
		1/float64(n.MaxPods),
		float64(w.Requests.MilliCPU)/1000/float64(cmp.Or(n.Type.VCPUs, topology.Unbounded)),
		float64(w.Requests.MemoryBytes>>20)/float64(cmp.Or(n.Type.MemoryMiB, topology.Unbounded)),
	)
	return scarcest / float64(w.VolumesPerPod())
}

// floodOf fills one of the group's nodes with pods of these workloads, the least demanding first.
func floodOf(t *topology.Topology, g *topology.Group, workloads ...*topology.Workload) flood {
	zones := g.Nodes[0].Zones
	if !slices.ContainsFunc(workloads, func(w *topology.Workload) bool { return len(w.Pinned) > 0 }) {
		zones = zones[:1]
	}
	var worst flood
	for _, n := range g.LargestNodes() {
		workloads = slices.SortedStableFunc(slices.Values(workloads), func(a, b *topology.Workload) int {
			return cmp.Compare(shareOf(n, a), shareOf(n, b))
		})
		for _, zone := range zones {
			flood := fillNode(t.Launch(&schedule.Cluster{}, n, zone), workloads)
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

// fillNode heeds only what the pods do to each other. Their group takes them, and the cluster has further nodes.
func fillNode(node *schedule.Node, workloads []*topology.Workload) flood {
	const crowding = schedule.NoRoom | schedule.Shunned | schedule.Repelled
	var flood flood
	counted := map[cluster.Object]bool{}
	for _, w := range workloads {
		pods := min(w.MostPodsIn(node.Zone), mostPods)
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
			if flood.Most += volumes; refusal.Possible&crowding == 0 {
				flood.Volumes += volumes
			} else if refusal.Possible&schedule.NoRoom == 0 {
				flood.Missing = flood.Missing.With(topology.MissingFor(w.Object(),
					"whether an anti-affinity keeps its pods apart is not known. Check again once it is."))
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

func newlyCounted(claims []topology.Claim, counted map[cluster.Object]bool) int {
	before := len(counted)
	for _, claim := range claims {
		counted[claim.Object()] = true
	}
	return len(counted) - before
}

func lacksRoom(g *cluster.Group, w *topology.Workload) topology.Missing {
	if w.Requests.Unknown {
		return topology.MissingFor(w.Object(),
			"what its pods request is not known, and so how many share a node. Check again once it is.")
	}
	return topology.MissingFor(g.Object(), "how many pods with volumes fit on a new node depends on what it has "+
		"left for them, which only a running node shows. Give the group the start-up taint, and that does not matter.")
}

// exceeds tells whether the flood holds more volumes than a limit.
func (f flood) exceeds(limit int) topology.Answer {
	return topology.Doubting(schedule.Range{Least: int64(f.Volumes), Most: int64(f.Most)}.Reaches(int64(limit)+1), f.Missing)
}
