package topology

import (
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
