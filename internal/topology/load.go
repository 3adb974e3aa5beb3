package topology

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Tenant is a workload with volumes whose pods may land on a group.
type Tenant struct {
	*Workload
	// alike is shared by the tenants that choose nodes alike.
	alike *Candidate
}

// TenantsOf lists the group's tenants, those with the most volumes first.
func (t *Topology) TenantsOf(g *Group) []Tenant {
	if t.tenants == nil {
		t.tenants = map[*Group][]Tenant{}
		mostFirst := func(a, b *Workload) int { return cmp.Compare(b.PossibleVolumes(), a.PossibleVolumes()) }
		for _, w := range slices.SortedStableFunc(slices.Values(t.Stateful()), mostFirst) {
			for _, c := range t.CandidatesFor(w) {
				t.tenants[c.Group] = append(t.tenants[c.Group], Tenant{w, c})
			}
		}
	}
	return t.tenants[g]
}

// host is an empty node of one kind.
type host struct {
	*Node
	room    map[corev1.ResourceName]schedule.Range
	selects map[*Candidate]bool
}

func newHost(n *Node) host {
	return host{n, schedule.Allocatable(n.Node, n.Of.network), map[*Candidate]bool{}}
}

// podsOf returns the most pods of a tenant that the node takes if it has no others.
func (h host) podsOf(w Tenant) int {
	if _, isAsked := h.selects[w.alike]; !isAsked {
		h.selects[w.alike] = slices.ContainsFunc(h.Zones, func(zone string) bool {
			return w.Placement.Fits(h.In(zone)) != verdict.No
		})
	}
	if !h.selects[w.alike] {
		return 0
	}
	return w.mostPodsWithin(h.room)
}

// TenantsOn lists the workloads with volumes that can land on any of these nodes of one group.
func (t *Topology) TenantsOn(nodes ...*Node) []*Workload {
	if len(nodes) == 0 || len(t.TenantsOf(nodes[0].Of)) == 0 {
		return nil
	}
	hosts := list.Map(nodes, newHost)
	var landing []*Workload
	last := 0 // a node that takes one is likely to take the next
	for _, w := range t.TenantsOf(nodes[0].Of) {
		for i := range hosts {
			if at := (last + i) % len(hosts); hosts[at].podsOf(w) > 0 {
				landing, last = append(landing, w.Workload), at
				break
			}
		}
	}
	return landing
}

// MostVolumesOn returns a number of volumes that no order of scheduling passes on a node, whatever limit it advertises.
// It counts no further than enough. Each resource gives a bound of its own: pods, CPU and memory. A bound is needed,
// since filling the node in one order proves nothing about another.
func (t *Topology) MostVolumesOn(n *Node, enough int) int {
	if len(t.TenantsOf(n.Of)) == 0 {
		return 0
	}
	h := newHost(n)
	for name := range h.room {
		enough = h.volumesWithin(name, t.cheapestFirst(n.Of, name), enough)
	}
	return enough
}

// costOf divides a pod's request evenly among its volumes.
func (w *Workload) costOf(name corev1.ResourceName) float64 {
	return float64(w.requestOf(name)) / float64(w.Possible.perPod())
}

func (t *Topology) cheapestFirst(g *Group, name corev1.ResourceName) []Tenant {
	if g.tenantsByCost == nil {
		g.tenantsByCost = map[corev1.ResourceName][]Tenant{}
	}
	if g.tenantsByCost[name] == nil {
		g.tenantsByCost[name] = slices.SortedStableFunc(slices.Values(t.TenantsOf(g)), func(a, b Tenant) int {
			return cmp.Compare(a.costOf(name), b.costOf(name))
		})
	}
	return g.tenantsByCost[name]
}

// volumesWithin fills one of the node's resources with the volumes that take least of it.
func (h host) volumesWithin(name corev1.ResourceName, cheapestFirst []Tenant, enough int) int {
	const rounding = 1e-6
	volumes, left := 0, float64(h.room[name].Most)
	counted := map[cluster.Object]bool{}
	for _, w := range cheapestFirst {
		cost := w.costOf(name)
		if volumes >= enough || cost > left+rounding {
			break
		}
		pods, before := h.podsOf(w), len(counted)
		if pods == 0 {
			continue
		}
		for _, claim := range w.Possible.Shared {
			counted[claim.Object()] = true
		}
		count := pods*w.Possible.Own + w.Possible.Unnamed + len(counted) - before
		if float64(count)*cost > left {
			count = int(left/cost + rounding)
		}
		volumes, left = volumes+count, max(left-float64(count)*cost, 0)
	}
	return min(volumes, enough)
}

func (w *Workload) requestOf(name corev1.ResourceName) int64 {
	if name == corev1.ResourcePods {
		return 1
	}
	return w.Placement.Requests[name]
}

func (w *Workload) mostPodsWithin(room map[corev1.ResourceName]schedule.Range) int {
	pods := int64(w.MostPodsIn("") + w.MostReplicas - w.Replicas)
	if w.KeepsApart() {
		pods = min(pods, 1)
	}
	for name, amount := range room {
		if request := w.requestOf(name); request > 0 {
			pods = min(pods, amount.Most/request)
		}
	}
	return int(pods)
}

// fewSlots is how near to its safe limit a running node must be for the limit to matter.
const fewSlots = 3

// RunsNearlyFull tells whether a running node of this kind is within a few slots of its safe limit.
func (n *Node) RunsNearlyFull() bool {
	inUse := n.Group.MostVolumes[n.Type.Name]
	return inUse > 0 && inUse >= n.Safe.Limit-fewSlots
}
