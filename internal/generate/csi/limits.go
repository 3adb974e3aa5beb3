package csi

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

// computeLimits gives each type the lowest limit of the groups that use it.
func (g *generator) computeLimits(types catalog.Catalog) error {
	g.Limits = map[string]int{}
	g.rows = map[string]catalog.InstanceType{}
	for _, group := range g.topology.Groups {
		if group.NeedsPlugin() {
			g.lowerLimitsFor(group)
		}
	}
	return g.applyOverrides(types)
}

func (g *generator) lowerLimitsFor(group *topology.Group) {
	disksUnknown := group.Unknown.Has(cluster.Disks | cluster.Image)
	for _, node := range group.Nodes {
		if !node.HasType() {
			continue
		}
		// The topology gives an unknown network the benefit of the doubt, which a limit must not.
		machine := node.Attach(g.cluster.Network)
		machine.Headroom = g.Headroom
		if disksUnknown {
			machine.ExtraVolumes++
		}
		if group.Unknown.Has(cluster.MaxPods) {
			machine.Network.ENIBound = attach.Hardware
		}
		// To the driver, 0 would mean no limit.
		limit := max(machine.Safe().Limit, 1)
		if lowest, seen := g.Limits[node.Type.Name]; !seen || limit < lowest {
			g.Limits[node.Type.Name] = limit
			g.rows[node.Type.Name] = *node.Type
		}
	}
	if disksUnknown && len(group.Types) > 0 && g.Decided() != ByDriver {
		g.notify(finding.DisksUnknown.About(group.Object(), "has disks that are not in the input",
			"The limits allow for a second system disk, as Bottlerocket has. "+
				"That wastes a slot on other images, and is too little for a third disk.",
			"Add the EC2NodeClass to manifests or, for a launch template, describe the group in a node_group block."))
	}
}

func (g *generator) applyOverrides(types catalog.Catalog) error {
	overridden := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(g.Overrides)) {
		row, err := types.Lookup(name)
		if err != nil {
			return overridesArgument.Place().Fault(err)
		}
		if first, repeated := overridden[row.Name]; repeated {
			return overridesArgument.Place().Fault(fmt.Errorf("%q and %q are the same instance type", first, name))
		}
		overridden[row.Name] = name
		if _, used := g.Limits[row.Name]; !used {
			g.warnOfUnusedOverride(row, g.Overrides[name])
		}
		g.Limits[row.Name], g.rows[row.Name] = g.Overrides[name], row
	}
	return nil
}

// warnOfUnusedOverride speaks up because the rules, which go by groups, never see this limit.
func (g *generator) warnOfUnusedOverride(row catalog.InstanceType, limit int) {
	safe := attach.Node{Type: row, Network: g.cluster.Network}.Safe().Limit
	object := cluster.Object{Kind: cluster.KindInstanceType, Name: row.Name, Place: overridesArgument.Place()}
	switch {
	case limit > safe:
		g.notify(finding.OverrideTooHigh.About(object,
			fmt.Sprintf("has an override of %d, above its safe limit of %d", limit, safe),
			"No group shown here uses that type. On a node that has it, a pod could hang in ContainerCreating.",
			"Lower or remove the override."))
	case g.cluster.ShowsAllNodes():
		g.notify(finding.OverrideUnused.About(object, "is in limit_overrides and in no group",
			"The override serves no node that is shown here.",
			"If you meant another type, correct the name. If groups elsewhere use this one, set partial = true."))
	}
}

// ownLimit returns what a source's own limit or reserve leaves a type, and cluster.NoLimit if it has neither.
func (g *generator) ownLimit(s source, name string) int {
	_, fixed := s.twins[0].FixedLimit()
	if _, reserves := s.twins[0].FixedReserve(); fixed || reserves {
		return topology.LimitOf(s.twins[0], s.driver, new(g.rows[name]), 0)
	}
	return cluster.NoLimit
}

// limitUnder returns a type's limit on the nodes of a source. The user's own may have a reason that we cannot see,
// so only an override loosens it.
func (g *generator) limitUnder(s source, name string) int {
	if g.overrides(name) {
		return g.Limits[name]
	}
	return min(g.Limits[name], g.ownLimit(s, name))
}
