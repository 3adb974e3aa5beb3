package csi

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/csi/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/release"
)

// computeLimits gives each type the lowest limit of the groups that use it.
func (g *generator) computeLimits(types catalog.Catalog) error {
	g.Limits = map[string]int{}
	g.rows = map[string]catalog.InstanceType{}
	var disksUnknown []string
	for _, node := range g.nodes {
		if !node.Group.NeedsPlugin() || node.Type.Name == "" {
			continue
		}
		machine := node.Attach(g.cluster.Network)
		machine.Headroom = g.Headroom
		if node.Group.Unknown.Has(cluster.Disks | cluster.Image) {
			machine.ExtraVolumes++
			disksUnknown = append(disksUnknown, node.Group.Subject())
		}
		// To the driver, 0 would mean no limit.
		limit := max(machine.Safe().Limit, 1)
		if lowest, seen := g.Limits[node.Type.Name]; !seen || limit < lowest {
			g.Limits[node.Type.Name], g.rows[node.Type.Name] = limit, node.Type
		}
	}
	if len(disksUnknown) > 0 && g.Strategy != ByDriver {
		slices.Sort(disksUnknown)
		g.warn(cluster.Place{}, "The disks of "+phrase.And(phrase.Quoted(slices.Compact(disksUnknown)))+" are not in the input",
			"Their limits allow for a second system disk, as Bottlerocket has. That wastes a slot on other images, and is too little "+
				"for a third disk. Add the EC2NodeClass to manifests or, for a launch template, describe the group in a node_group block.")
	}
	return g.applyOverrides(types)
}

func (g *generator) applyOverrides(types catalog.Catalog) error {
	overridden := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(g.Overrides)) {
		row, err := types.Lookup(name)
		if err != nil {
			return overridesPlace.Fault(err)
		}
		if first, repeated := overridden[row.Name]; repeated {
			return overridesPlace.Fault(fmt.Errorf("%q and %q are the same instance type", first, name))
		}
		overridden[row.Name] = name
		g.Limits[row.Name], g.rows[row.Name] = g.Overrides[name], row
	}
	return nil
}

// reserve sets aside, on every node, the slots that the worst type needs.
func (g *generator) reserve() error {
	if err := g.require("node." + chart.ReservedKey); err != nil {
		return err
	}
	if g.hasWindows() && !release.ChartPassesWindowsReserved.In(g.driver.ChartVersion()) {
		needed := release.ChartPassesWindowsReserved.Since()
		if g.driver.Installer == cluster.Addon {
			needed = release.DriverOfChart(needed)
		}
		return strategyPlace.Fault(fmt.Errorf(`limit_strategy "reserved" reaches Windows nodes from %s %s on. Upgrade, or use "per_type"`,
			g.driver.Installer, needed))
	}
	reserved := 0
	for name, limit := range g.Limits {
		// The driver's reserve includes the root volume, so it is never below 1.
		reserved = max(reserved, attach.DriverSlots(g.rows[name])-limit, 1)
	}
	for _, set := range g.render().DaemonSets {
		if own, _ := set.FixedReserve(); set.Path[0] == "node" {
			reserved = max(reserved, own)
		}
	}
	if reserved > 0 {
		g.values.Set(reserved, "node", chart.ReservedKey)
		g.cancelReserveBesideLimits()
	}
	return nil
}

// cancelReserveBesideLimits keeps the user's entries with a limit of their own from inheriting the reserve.
func (g *generator) cancelReserveBesideLimits() {
	entries := g.values.Map(chart.EntriesKey)
	for name := range entries {
		if entries.On(name, chart.LimitKey) && !entries.On(name, chart.ReservedKey) {
			entries.Set(-1, name, chart.ReservedKey)
		}
	}
}
