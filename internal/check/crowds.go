package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// crowd is a set of workloads that are confined to groups which cannot hold them all.
type crowd struct {
	Workloads    []*topology.Workload
	Candidates   []*topology.Candidate
	Needed, Room int
	// Zone is set where it is their volumes that confine them, to that zone.
	Zone string
}

// crowdsAmong finds the crowds among workloads that each fit, on their own, into groups of a known size.
func crowdsAmong(t *topology.Topology, workloads []*topology.Workload) []crowd {
	var sets crowdSets
	for _, w := range workloads {
		sets.add(w, t.CandidatesFor(w), w.OwnVolumes())
	}
	return sets.overfull()
}

// zoneCrowds finds the zones that hold more volumes than the groups there can attach.
func zoneCrowds(t *topology.Topology, workloads []*topology.Workload) []crowd {
	byZone := map[string]*crowdSets{}
	counted := map[string]bool{}
	for _, w := range workloads {
		volumes := map[string]int{}
		for _, pod := range w.Pinned {
			for _, claim := range pod.Claims {
				if len(pod.Zones) == 1 && !counted[claim.Bound.Name] && w.RunsForGood() {
					counted[claim.Bound.Name] = true
					volumes[pod.Zones[0]]++
				}
			}
		}
		for zone, count := range volumes {
			isElsewhere := func(c *topology.Candidate) bool { return c.TakesIn(w, zone).Verdict == verdict.No }
			// A zone in which no group takes the pods is another fault.
			if there := slices.DeleteFunc(slices.Clone(t.CandidatesFor(w)), isElsewhere); len(there) > 0 {
				byZone[zone] = cmp.Or(byZone[zone], &crowdSets{})
				byZone[zone].add(w, there, count)
			}
		}
	}
	var crowds []crowd
	for _, zone := range slices.Sorted(maps.Keys(byZone)) {
		for _, crowd := range byZone[zone].overfull() {
			crowd.Zone = zone
			crowds = append(crowds, crowd)
		}
	}
	return crowds
}

// crowdSets gathers workloads by their candidates, since those with the same ones are confined together or not at all.
type crowdSets struct {
	sets         []*crowd
	byCandidates map[string]*crowd
}

func (s *crowdSets) add(w *topology.Workload, candidates []*topology.Candidate, volumes int) {
	// A Job waits for a slot, and gives it back.
	if w.Repeats || !w.RunsForGood() {
		return
	}
	if s.byCandidates == nil {
		s.byCandidates = map[string]*crowd{}
	}
	key := identify(candidates)
	if s.byCandidates[key] == nil {
		s.byCandidates[key] = &crowd{Candidates: candidates}
		s.sets = append(s.sets, s.byCandidates[key])
	}
	s.byCandidates[key].Workloads = append(s.byCandidates[key].Workloads, w)
	s.byCandidates[key].Needed += volumes
}

func (s *crowdSets) overfull() []crowd {
	var crowds []crowd
	for _, set := range s.sets {
		if crowd := confinedTo(set.Candidates, s.sets); crowd.Needed > crowd.Room {
			crowds = append(crowds, crowd)
		}
	}
	return crowds
}

func identify(candidates []*topology.Candidate) string {
	var key []byte
	for _, c := range candidates {
		key = fmt.Appendf(key, "%p %d ", c.Group, c.Most)
	}
	return string(key)
}

func confinedTo(candidates []*topology.Candidate, sets []*crowd) crowd {
	crowd := crowd{Candidates: candidates}
	limits := map[*topology.Group]int{}
	for _, c := range candidates {
		crowd.Room = min(crowd.Room+roomOf(c, 1, 0), topology.Unbounded)
		limits[c.Group] = c.Most
	}
	liesOutside := func(c *topology.Candidate) bool { return limits[c.Group] < c.Most }
	for _, set := range sets {
		if !slices.ContainsFunc(set.Candidates, liesOutside) {
			crowd.Workloads = append(crowd.Workloads, set.Workloads...)
			crowd.Needed += set.Needed
		}
	}
	return crowd
}
