package check

import "slices"

// byChance lists the rules whose fault waits for an outage, a scale-up or a full node, the likeliest first.
// ofNoPod lists those whose fault stops no pod by itself.
var (
	byChance = []string{
		groupSpansZones.ID, startupTaintMissing.ID, attachCountDrifts.ID, driverMiscounts.ID, noVolumeSlots.ID,
		mixedInstanceSizes.ID, singleInstanceType.ID,
	}
	ofNoPod = []string{karpenterDaemonSetOverhead.ID, inputMisspelled.ID, valuesIgnored.ID}
)

// RankByHarm orders findings of one level. It is 0 for a rule whose fault stops pods in everyday work, and greater
// for those that do less harm.
func RankByHarm(rule string) int { return slices.Index(slices.Concat(byChance, ofNoPod), rule) + 1 }
