package topology

import (
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// MissingZoneNames stands for zones that source takes from a data source.
var MissingZoneNames = Lacking("The verdict depends on the names of zones that are known only at apply. " +
	"Write the names out, or check a state.")

// IsIn tells whether the group can have a node in a zone.
func (g *Group) IsIn(zone string) Answer {
	switch among := cluster.AmongZones(zone, g.Zones); {
	case among == verdict.Yes:
		return Yes
	case among == verdict.Maybe:
		return Maybe(MissingZoneNames)
	case g.MayBeIn(zone):
		return Maybe(g.Lacks(cluster.Zones))
	}
	return No
}

// Serves tells whether a pod with a volume can have a node in any of the zones.
func (t *Topology) Serves(zones []string) Answer {
	var doubts Missing
	for _, g := range t.VolumeGroups() {
		isIn := AnyOf(list.Map(zones, g.IsIn))
		if isIn.Verdict == verdict.Yes {
			return Yes
		}
		doubts = doubts.With(isIn.Missing)
	}
	return No.Unless(t.LacksNodes()).Unless(doubts)
}

// ServedZones lists, sorted, the zones in which volumes are known to find a node.
func (t *Topology) ServedZones() []string {
	return list.Distinct(slices.Concat(list.Map(t.VolumeGroups(), func(g *Group) []string { return g.Zones })...))
}

// Zone sums up what one zone has, and what it hangs on.
type Zone struct {
	Name string
	// Volumes counts those that exist there.
	Volumes int
	// Groups may have a node for a volume there, and Types are the distinct instance types of those.
	Groups []*Group
	Types  []string
	// Open is set where something unknown may add a group or a type.
	Open bool
}

// Zones lists, sorted, the named zones that have a group or a volume.
func (t *Topology) Zones() []Zone {
	volumes := map[string]int{}
	for _, g := range t.Groups {
		for _, zone := range g.Zones {
			volumes[zone] = 0
		}
	}
	for _, volume := range t.Volumes {
		if len(volume.Zones) == 1 && !volume.Released {
			volumes[volume.Zones[0]]++
		}
	}
	var zones []Zone
	for _, name := range slices.Sorted(maps.Keys(volumes)) {
		zone := Zone{Name: name, Volumes: volumes[name], Open: t.LacksNodes() != nil}
		for _, g := range t.VolumeGroups() {
			isIn := g.IsIn(name).Verdict
			if zone.Open = zone.Open || isIn == verdict.Maybe; isIn == verdict.Yes {
				zone.Groups, zone.Types = append(zone.Groups, g), append(zone.Types, TypeNames(g.Nodes)...)
				zone.Open = zone.Open || g.Unknown.Has(cluster.Types)
			}
		}
		zone.Types = list.Distinct(zone.Types)
		zones = append(zones, zone)
	}
	return zones
}
