package topology

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Capacity compares what a workload needs with what its nodes offer.
type Capacity struct {
	Candidates []*Candidate
	// Largest is the highest limit of a node that takes it, and Room how many of its own volumes all of them hold.
	Largest, Room int
	// Missing says why those mean nothing, or is nil.
	Missing Missing
}

// CapacityFor measures the groups that may take a workload, at their full size.
func (t *Topology) CapacityFor(w *Workload) Capacity {
	if unknown := t.Driver.LacksPlugins(); unknown != nil {
		return Capacity{Missing: unknown}
	}
	if unlisted := t.lacksNodes(); unlisted != nil {
		return Capacity{Missing: unlisted}
	}
	capacity := Capacity{Candidates: t.CandidatesFor(w)}
	for _, c := range capacity.Candidates {
		capacity.Largest = max(capacity.Largest, c.Most)
		capacity.Room = min(capacity.Room+c.Room(len(w.Own), w.sharedVolumes()), Unbounded)
	}
	switch {
	case len(capacity.Candidates) == 0:
		capacity.Missing = MissingFor(w.Object(),
			"no group takes its pods and can mount its volumes. Check its selector, tolerations and storage class.")
	case capacity.Largest == Unbounded:
		capacity.Missing = MissingFor(w.Object(),
			"the limit of a node that takes its pods is not known, as under Auto Mode or without instance types.")
	}
	return capacity
}

// Crowd is a set of workloads that are confined to groups which cannot hold them all.
type Crowd struct {
	Workloads    []*Workload
	Candidates   []*Candidate
	Needed, Room int
	// Zone is set where it is their volumes that confine them, to that zone.
	Zone string
}

// Crowds finds the crowds among workloads that each fit, on their own, into groups of a known size.
func (t *Topology) Crowds(workloads []*Workload) []Crowd {
	var sets crowdSets
	for _, w := range workloads {
		sets.add(w, t.CandidatesFor(w), w.OwnVolumes())
	}
	return sets.overfull()
}

// ZoneCrowds finds the zones that hold more volumes than the groups there can attach.
func (t *Topology) ZoneCrowds(workloads []*Workload) []Crowd {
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
			isElsewhere := func(c *Candidate) bool { return c.takesIn(w, zone).Verdict == verdict.No }
			// A zone in which no group takes the pods is another fault.
			if there := slices.DeleteFunc(slices.Clone(t.CandidatesFor(w)), isElsewhere); len(there) > 0 {
				byZone[zone] = cmp.Or(byZone[zone], &crowdSets{})
				byZone[zone].add(w, there, count)
			}
		}
	}
	var crowds []Crowd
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
	sets         []*Crowd
	byCandidates map[string]*Crowd
}

func (s *crowdSets) add(w *Workload, candidates []*Candidate, volumes int) {
	// A Job waits for a slot, and gives it back.
	if w.Repeats || !w.RunsForGood() {
		return
	}
	if s.byCandidates == nil {
		s.byCandidates = map[string]*Crowd{}
	}
	key := identify(candidates)
	if s.byCandidates[key] == nil {
		s.byCandidates[key] = &Crowd{Candidates: candidates}
		s.sets = append(s.sets, s.byCandidates[key])
	}
	s.byCandidates[key].Workloads = append(s.byCandidates[key].Workloads, w)
	s.byCandidates[key].Needed += volumes
}

func (s *crowdSets) overfull() []Crowd {
	var crowds []Crowd
	for _, set := range s.sets {
		if crowd := confinedTo(set.Candidates, s.sets); crowd.Needed > crowd.Room {
			crowds = append(crowds, crowd)
		}
	}
	return crowds
}

func identify(candidates []*Candidate) string {
	var key []byte
	for _, c := range candidates {
		key = fmt.Appendf(key, "%p %d ", c.Group, c.Most)
	}
	return string(key)
}

func confinedTo(candidates []*Candidate, sets []*Crowd) Crowd {
	crowd := Crowd{Candidates: candidates}
	limits := map[*Group]int{}
	for _, c := range candidates {
		crowd.Room = min(crowd.Room+c.Room(1, 0), Unbounded)
		limits[c.Group] = c.Most
	}
	liesOutside := func(c *Candidate) bool { return limits[c.Group] < c.Most }
	for _, set := range sets {
		if !slices.ContainsFunc(set.Candidates, liesOutside) {
			crowd.Workloads = append(crowd.Workloads, set.Workloads...)
			crowd.Needed += set.Needed
		}
	}
	return crowd
}
