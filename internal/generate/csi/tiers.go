package csi

import "slices"

// tiers are a few limits, in rising order. A type gets the highest one that is safe for it.
type tiers struct {
	limits []int
	// slots is the sum of what the types get.
	slots int
}

// limitFor returns the highest limit that is no higher than the safe one.
func (t tiers) limitFor(safe int) int {
	at, found := slices.BinarySearch(t.limits, safe)
	if !found {
		at--
	}
	return t.limits[at]
}

// bestTiers returns the tiers that keep the most of these safe limits: with one limit, with two, and so on up to most.
// It ends sooner where each type has its own limit, and is empty without types.
func bestTiers(safe []int, most int) []tiers {
	sorted := slices.Sorted(slices.Values(safe))
	// A limit that is no type's own could be raised, so only those are candidates.
	candidates := slices.Compact(slices.Clone(sorted))
	below := make([]int, len(candidates))
	// from[i] is the best choice, with as many limits as so far, for the types from candidates[i] up.
	from := make([]tiers, len(candidates))
	for i, limit := range candidates {
		below[i], _ = slices.BinarySearch(sorted, limit)
		from[i] = tiers{[]int{limit}, limit * (len(sorted) - below[i])}
	}
	var best []tiers
	for range min(most, len(candidates)) {
		best = append(best, from[0])
		// Rising order leaves from[next] as it was in the last round.
		for i, limit := range candidates {
			for next := i + 1; next < len(candidates); next++ {
				if slots := limit*(below[next]-below[i]) + from[next].slots; slots > from[i].slots {
					from[i] = tiers{append([]int{limit}, from[next].limits...), slots}
				}
			}
		}
	}
	return best
}

// shareTiers spends at most this many limits on several sets of types, each of which needs one if it is not empty.
// Each further limit of a set gains less than the last, so taking the largest gain each time is best.
func shareTiers(sets [][]int, most int) (chosen []tiers, enough bool) {
	chosen = make([]tiers, len(sets))
	further := make([][]tiers, len(sets))
	left := most
	for i, safe := range sets {
		if options := bestTiers(safe, most); len(options) > 0 {
			chosen[i] = options[0]
			further[i] = options[1:]
			left--
		}
	}
	for range left {
		winner, largest := 0, 0
		for i, options := range further {
			if len(options) > 0 && options[0].slots-chosen[i].slots > largest {
				winner, largest = i, options[0].slots-chosen[i].slots
			}
		}
		if largest == 0 {
			break
		}
		chosen[winner] = further[winner][0]
		further[winner] = further[winner][1:]
	}
	return chosen, left >= 0
}
