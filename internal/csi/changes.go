package csi

import (
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Outcome is what one plan produced, as far as the next one compares itself with it.
type Outcome struct {
	Limits    map[string]int
	CNIValues string
}

// Hazards warns when limits rise on the strength of a CNI setting that running nodes have not had.
func Hazards(before, after Outcome) []Warning {
	risen := slices.DeleteFunc(slices.Sorted(maps.Keys(before.Limits)), func(name string) bool { return after.Limits[name] <= before.Limits[name] })
	if len(risen) == 0 || before.CNIValues == after.CNIValues {
		return nil
	}
	return []Warning{{
		Place:   cluster.Place{File: "network"},
		Summary: "The limit of " + phrase.And(risen) + " rises on a CNI setting that running nodes may lack",
		Detail: "The CNI detaches no network interface when its settings change, so a running node can have fewer free slots than the new limit. " +
			"Change the CNI and replace the nodes first. If you have, go on.",
	}}
}
