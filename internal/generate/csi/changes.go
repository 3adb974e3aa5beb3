package csi

import (
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// Outcome is what one plan produced, as far as the next one compares itself with it.
type Outcome struct {
	Options
	Limits map[string]int
}

// Hazards warns when a safe limit rises, since running nodes are still as they were described before.
func Hazards(before, after Outcome) []finding.Finding {
	if after.Strategy == ByDriver {
		return nil
	}
	risen := slices.DeleteFunc(slices.Sorted(maps.Keys(before.Limits)), func(name string) bool {
		return before.overrides(name) || after.overrides(name) || after.Limits[name] <= before.Limits[name] ||
			after.Limits[name]+after.Headroom <= before.Limits[name]+before.Headroom
	})
	var hazards []finding.Finding
	for _, name := range risen {
		object := cluster.Object{Kind: cluster.KindInstanceType, Name: name}
		hazards = append(hazards, finding.LimitRises.About(object,
			"gets a higher limit, and running nodes may not have the slots",
			"A node keeps its disks and network interfaces when a launch template or the CNI's settings change.",
			"Make that change and replace the nodes first. If you have, go on."))
	}
	return hazards
}

func (o Options) overrides(instanceType string) bool {
	for name := range o.Overrides {
		if catalog.Normalize(name) == instanceType {
			return true
		}
	}
	return false
}
