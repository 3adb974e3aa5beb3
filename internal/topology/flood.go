package topology

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Flood is what the scheduler can place on one new node while it does not know the node's limit.
type Flood struct {
	Volumes   int
	Workloads int
	// Missing says why the pods may ask for more than was counted, or is nil.
	Missing Missing
}

// room is what a node has left for pods.
type room struct{ milliCPU, memoryBytes, pods int64 }

// largestNode gives each resource at its greatest among the group's types. What is not known is no bound.
func (g *Group) largestNode() room {
	if g.largest != (room{}) {
		return g.largest
	}
	for n := range g.All() {
		if n.Type.VCPUs == 0 {
			g.largest = room{Unbounded * 1000, Unbounded << 20, Unbounded}
			break
		}
		g.largest.milliCPU = max(g.largest.milliCPU, int64(n.Type.VCPUs)*1000)
		g.largest.memoryBytes = max(g.largest.memoryBytes, int64(n.Type.MemoryMiB)<<20)
		g.largest.pods = max(g.largest.pods, int64(n.MaxPods))
	}
	return g.largest
}

// take places up to so many pods, and returns how many fit.
func (r *room) take(pods int, requests cluster.Requests) int {
	fitting := min(int64(pods), r.pods)
	if requests.MilliCPU > 0 {
		fitting = min(fitting, r.milliCPU/requests.MilliCPU)
	}
	if requests.MemoryBytes > 0 {
		fitting = min(fitting, r.memoryBytes/requests.MemoryBytes)
	}
	r.pods -= fitting
	r.milliCPU -= fitting * requests.MilliCPU
	r.memoryBytes -= fitting * requests.MemoryBytes
	return int(fitting)
}

// share is the part of the node that a pod takes for each of its volumes, by its scarcest resource.
func (r room) share(w *Workload) float64 {
	scarcest := max(
		1/float64(r.pods),
		float64(w.Requests.MilliCPU)/float64(r.milliCPU),
		float64(w.Requests.MemoryBytes)/float64(r.memoryBytes),
	)
	return scarcest / float64(w.VolumesPerPod())
}

// FloodOf fills one of the group's nodes with pods of these workloads, the least demanding first.
func (g *Group) FloodOf(workloads ...*Workload) Flood {
	node := g.largestNode()
	workloads = slices.SortedStableFunc(slices.Values(workloads), func(a, b *Workload) int {
		return cmp.Compare(node.share(a), node.share(b))
	})
	var worst Flood
	for _, zone := range g.Nodes[0].Zones {
		if flood := fill(node, zone, workloads); flood.Volumes > worst.Volumes {
			worst = flood
		}
	}
	return worst
}

func fill(node room, zone string, workloads []*Workload) Flood {
	var flood Flood
	counted := map[namespacedName]bool{}
	for _, w := range workloads {
		pods := w.podsIn(zone)
		if len(w.Own) == 0 || w.keepsApart(corev1.LabelHostname) || w.keepsApart(corev1.LabelTopologyZone) {
			pods = min(pods, 1)
		}
		placed := node.take(pods, w.Requests)
		if placed == 0 {
			continue
		}
		flood.Workloads++
		flood.Volumes += placed*len(w.Own) + w.InlineVolumes
		for _, claim := range w.Shared {
			if name := (namespacedName{claim.Namespace, claim.Name}); !counted[name] {
				counted[name] = true
				flood.Volumes++
			}
		}
		if w.Requests.Unknown {
			flood.Missing = flood.Missing.With(MissingFor(w.Object(),
				"what its pods request is not known, and so how many share a node. Check again once it is."))
		}
	}
	return flood
}

// Exceeds tells whether the flood holds more volumes than a limit.
func (f Flood) Exceeds(limit int) Answer {
	if f.Volumes <= limit {
		return no
	}
	return yes.unless(f.Missing)
}
