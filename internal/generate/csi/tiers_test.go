package csi

import (
	"math/bits"
	"math/rand/v2"
	"testing"
)

const highestLimit = 7

// mostSlots tries every choice of limits for each set in turn. It returns a negative number if none serves all types.
func mostSlots(sets [][]int, most int) int {
	const impossible = -1_000_000
	if len(sets) == 0 {
		return 0
	}
	best := impossible
	for choice := range uint(1 << highestLimit) {
		if bits.OnesCount(choice) > most {
			continue
		}
		slots := mostSlots(sets[1:], most-bits.OnesCount(choice))
		for _, safe := range sets[0] {
			limit := bits.Len(choice & (1<<safe - 1))
			if limit == 0 {
				limit = impossible
			}
			slots += limit
		}
		best = max(best, slots)
	}
	return best
}

func TestTiersKeepAsManySlotsAsAnyChoice(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		sets := make([][]int, 1+random.IntN(2))
		for i := range sets {
			for range random.IntN(12) {
				sets[i] = append(sets[i], 1+random.IntN(highestLimit))
			}
		}
		most := 1 + random.IntN(5)
		chosen, enough := shareTiers(sets, most)
		want := mostSlots(sets, most)
		if enough != (want >= 0) {
			t.Fatalf("%v with %d limits: enough = %t", sets, most, enough)
		}
		slots, used := 0, 0
		for i, set := range sets {
			used += len(chosen[i].limits)
			for _, safe := range set {
				slots += chosen[i].limitFor(safe)
			}
		}
		if enough && (slots != want || used > most) {
			t.Errorf("%v with %d limits: %v keeps %d slots, want %d", sets, most, chosen, slots, want)
		}
	}
}
