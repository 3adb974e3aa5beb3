package generate

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/nodepool"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/eksmodule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func perZone(arguments []*value.Node) (*value.Node, error) {
	groups, subnetsByZone := arguments[0], arguments[1]
	var r reader
	subnets := r.subnets(argument{subnetsByZone, cluster.ArgumentNamed("subnets_by_zone")})
	r.failWithin(argument{}, nodepool.ValidateSubnets(subnets))
	if !r.ok() {
		return nil, &ArgumentError{Position: 1, Err: r.faults[0]}
	}
	// A group's own subnets decide in which zones it has a copy.
	awaitsSubnets := slices.ContainsFunc(groups.Entries(), func(group value.Field) bool {
		own := group.Value.At("subnet_ids")
		return !group.Value.IsUnknown() && own != nil && (own.HoldsUnknown() || subnetsByZone.HoldsUnknown())
	})
	if groups.IsUnknown() || subnetsByZone.IsUnknown() || awaitsSubnets {
		return unknown(), nil
	}
	copies, err := eksmodule.PerZone(groups, subnets)
	if err != nil {
		return nil, &ArgumentError{Position: 0, Err: err}
	}
	split := fields{}
	for _, zoned := range copies {
		attributes := fields{}
		for _, field := range groups.At(zoned.From).Entries() {
			attributes[field.Key] = field.Value
		}
		for key, override := range zoned.Overrides {
			attributes[key] = text(override)
		}
		attributes["subnet_ids"] = subnetsByZone.At(zoned.Zone)
		if zoned.Subnets != nil {
			attributes["subnet_ids"] = textList(zoned.Subnets)
		}
		split[zoned.Key] = unless(zoned.Overrides == nil, object(attributes))
	}
	return object(split), nil
}
