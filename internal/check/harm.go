package check

import "slices"

// lessHarmful lists the rules whose fault does not stop pods in everyday work, the worst first.
var lessHarmful = []string{
	// These wait for an outage, a scale-up or a full node.
	groupSpansZones.ID, startupTaintMissing.ID, attachCountDrifts.ID, driverMiscounts.ID, noVolumeSlots.ID,
	mixedInstanceSizes.ID, singleInstanceType.ID,
	// These stop no pod by themselves.
	karpenterDaemonSetOverhead.ID, inputMisspelled.ID, valuesIgnored.ID,
}

// RankByHarm orders findings of one level. It is 0 for a rule whose fault stops pods in everyday work, and greater
// for those that do less harm.
func RankByHarm(rule string) int { return slices.Index(lessHarmful, rule) + 1 }
