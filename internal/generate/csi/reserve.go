package csi

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// reserve sets aside, on every node, the slots that the worst type needs.
func (g *generator) reserve() error {
	if err := g.requireReserve(); err != nil {
		return err
	}
	if len(g.Limits) == 0 {
		return nil
	}
	reserved := g.neededReserve()
	for _, s := range g.sources() {
		if !s.isDefault() {
			continue
		}
		own, reserves := s.twins[0].FixedReserve()
		if limit, fixed := s.twins[0].FixedLimit(); fixed && !reserves {
			g.lowerOwnLimit(limit)
			return nil
		}
		reserved = max(reserved, own)
	}
	g.values.Set(reserved, "node", chart.ReservedKey)
	g.cancelReserveBesideLimits()
	return nil
}

// lowerOwnLimit serves all types with one limit. The plugin refuses a reserve beside the user's limit,
// and a reserve in its place would give some types more.
func (g *generator) lowerOwnLimit(own int) {
	lowest := slices.Min(slices.Collect(maps.Values(g.Limits)))
	for name := range g.Limits {
		g.Limits[name] = min(own, lowest)
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(g.Overrides)), func(limit int) bool { return limit > own }) {
		g.notify(finding.OptionIgnored.About(overridesArgument.Object(),
			`cannot go above the limit in values under the strategy "reserved"`,
			"One DaemonSet serves all types there.", "Raise that limit, or choose another strategy."))
	}
	if own <= lowest {
		return
	}
	setLimit(g.values.Map("node"), chart.Effective(g.driver, g.values).Map("node"), lowest)
	g.notify(finding.LimitReplaced.About(g.driver.Key("node"),
		fmt.Sprintf("has a limit that is lowered to %d for all instance types", lowest),
		`Under the strategy "reserved" one DaemonSet serves all types, so its limit must suit the worst.`,
		"Remove the limit from values. A reserve then takes its place, which leaves larger types more slots."))
}

func (g *generator) requireReserve() error {
	if err := g.require("node." + chart.ReservedKey); err != nil {
		return err
	}
	if g.hasWindows() && !release.ChartPassesWindowsReserved.In(g.driver.ChartVersion()) {
		needed := release.ChartPassesWindowsReserved.Since()
		if g.driver.Installer == cluster.Addon {
			needed = release.DriverOfChart(needed)
		}
		return strategyArgument.Place().Fault(fmt.Errorf(
			`limit_strategy "reserved" reaches Windows nodes from %s %s on. Upgrade, or use "per_type"`,
			g.driver.Installer, needed))
	}
	return nil
}

// neededReserve includes the root volume, so it is never below 1.
func (g *generator) neededReserve() int {
	reserved, driver := 1, g.render().Version
	for name, limit := range g.Limits {
		reserved = max(reserved, attach.SlotsCountedBy(driver, g.rows[name])-limit)
	}
	return reserved
}

// cancelReserveBesideLimits keeps the user's entries with a limit of their own from inheriting the reserve.
func (g *generator) cancelReserveBesideLimits() {
	for _, s := range g.sources() {
		entry := g.values.Map(s.path...)
		if _, fixed := s.twins[0].FixedLimit(); fixed && !s.isDefault() && !entry.On(chart.ReservedKey) {
			entry.Set(-1, chart.ReservedKey)
		}
	}
}
