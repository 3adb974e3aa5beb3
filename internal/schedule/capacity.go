package schedule

import (
	"sort"
)

// This file says where adding pods until Refuses objects would end, without adding them: the rules ask that of
// thousands of replicas, and of groups at their full size. A test holds each answer against Refuses.

// PodsWithin returns how many pods a limit has slots for, each with own volumes beside those that they share.
func PodsWithin(limit, own, shared int) int { return max(limit-shared, 0) / own }

// Domains are the zones or the nodes over which a workload is spread.
type Domains struct {
	// ByZone counts those that are sure to be there, and Most all that can come to be.
	ByZone map[string]int
	Most   int
	// HasClosed is set when one of them counts although it takes none of the pods.
	HasClosed bool
}

// MostPerDomain returns the most pods that the spread lets one domain come to have.
// pinned counts the pods that their volumes hold to each zone, and free the others.
func (s Spread) MostPerDomain(d Domains, pinned map[string]int, free int) int {
	if d.HasClosed || d.Most < s.minDomains() {
		return int(s.MaxSkew)
	}
	replicas := free
	for _, count := range pinned {
		replicas += count
	}
	// The free pods fill the emptiest domains first.
	isOutOfReach := func(level int) bool {
		needed := 0
		for zone, count := range d.ByZone {
			needed += max(level*count-pinned[zone], 0)
		}
		return needed > free
	}
	return sort.Search(replicas+1, isOutOfReach) - 1 + int(s.MaxSkew)
}
