package csi

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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
	switch {
	case limit > safe:
		g.warn(overridesPlace, fmt.Sprintf("The override of %d for %s is above its safe limit of %d", limit, row.Name, safe),
			"No group shown here uses that type. On a node that has it, a pod could hang in ContainerCreating. Lower or remove the override.")
	case g.cluster.ShowsAllNodes():
		g.warn(overridesPlace, "No group uses "+row.Name+", which limit_overrides names",
			"If you meant another type, correct the name. If groups elsewhere use this one, set partial = true.")
	}
}

// warnOfRaisedLimits speaks up where an entry replaces a stricter setting of the user's, which may have had a reason.
func (g *generator) warnOfRaisedLimits(s source, served []string) {
	raised := slices.DeleteFunc(slices.Clone(served), func(name string) bool {
		own, fixed := s.twins[0].FixedLimit()
		if reserved, reserves := s.twins[0].FixedReserve(); !fixed {
			own, fixed = attach.Advertised(g.rows[name], reserved), reserves
		}
		return !fixed || own >= g.Limits[name]
	})
	if len(raised) > 0 {
		g.warn(g.driver.PlaceOf(s.path...), fmt.Sprintf("The limit of %s would be higher than your values under %s make it", phrase.And(raised), strings.Join(s.path, ".")),
			"A generated entry replaces your volumeAttachLimit or reservedVolumeAttachments there. If that allowed for disks or interfaces, "+
				"declare them in extra_volumes, extra_enis or headroom. Otherwise remove it from values.")
	}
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
