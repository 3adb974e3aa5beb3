package topology

import (
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// PinnedPod stands for pods of a workload that their volumes hold to a zone.
type PinnedPod struct {
	// Count is 1 for a replica with volumes of its own, and else the number of those that have only the shared ones.
	Count int
	// Claims are bound to volumes in named zones. There is at least one.
	Claims []Claim
	// Zones lists those that all of the volumes can be used in. It is empty where they have none in common.
	Zones []string
}

func hasNamedZone(claim Claim) bool {
	isUnnamed := func(zone string) bool { return cluster.IsZoneID(zone) || cluster.IsUnknown(zone) }
	return claim.Bound != nil && len(claim.Bound.Zones) > 0 && !slices.ContainsFunc(claim.Bound.Zones, isUnnamed)
}

func (w *Workload) pin() {
	shared := list.Where(w.Shared, hasNamedZone)
	byOrdinal := map[int][]Claim{}
	for _, claim := range w.numbered {
		if hasNamedZone(claim.Claim) {
			byOrdinal[claim.ordinal] = append(byOrdinal[claim.ordinal], claim.Claim)
		}
	}
	for _, ordinal := range slices.Sorted(maps.Keys(byOrdinal)) {
		w.Pinned = append(w.Pinned, newPinnedPod(1, slices.Concat(byOrdinal[ordinal], shared)))
	}
	if others := w.Replicas - len(byOrdinal); others > 0 && len(shared) > 0 {
		w.Pinned = append(w.Pinned, newPinnedPod(others, shared))
	}
}

func newPinnedPod(count int, claims []Claim) PinnedPod {
	zones := schedule.CommonZones(list.Map(claims, func(claim Claim) []string { return claim.Bound.Zones }))
	return PinnedPod{Count: count, Claims: claims, Zones: zones}
}

// PodsByZone counts the pods that are held to one zone, and those that are free to go elsewhere.
func (w *Workload) PodsByZone() (pinned map[string]int, free int) {
	pinned, free = map[string]int{}, w.Replicas
	for _, pod := range w.Pinned {
		if len(pod.Zones) == 1 {
			pinned[pod.Zones[0]] += pod.Count
			free -= pod.Count
		}
	}
	return pinned, free
}

// MostPodsIn returns the most pods of the workload that can be in a zone. An empty zone stands for any.
func (w *Workload) MostPodsIn(zone string) int {
	if len(w.Pinned) == 0 {
		return w.Replicas
	}
	pinned, free := w.PodsByZone()
	most := 0
	for own, count := range pinned {
		if zone == "" || cluster.SameZone(own, zone) != verdict.No {
			most = max(most, count)
		}
	}
	return most + free
}

// TakesIn tells whether the group can have a node in a zone that takes the workload's pods.
func (g *Group) TakesIn(w *Workload, zone string) Answer {
	isIn := g.IsIn(zone)
	if isIn.Verdict == verdict.No {
		return No
	}
	selected := verdict.No
	for _, part := range g.alikeTo(w.Placement) {
		node := part.Node
		if node.Zone == "" || cluster.SameZone(node.Zone, zone) != verdict.No {
			node.Zone = zone
			selected = max(selected, w.Placement.Selects(node))
		}
	}
	const unsettled = "whether a node in the zone of its volumes takes it depends on " +
		"labels or taints that the input leaves unknown. State those."
	return isIn.And(Doubting(min(selected, w.Placement.Tolerates(g.AnyNode())), MissingFor(w.Object(), unsettled)))
}
