package topology

import (
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// MissingZoneNames stands for zones that source takes from a data source.
var MissingZoneNames = Lacking("The verdict hangs on the names of zones that are known only at apply. " +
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
		for _, zone := range zones {
			isIn := g.IsIn(zone)
			if isIn.Verdict == verdict.Yes {
				return Yes
			}
			doubts = doubts.With(isIn.Missing)
		}
	}
	if doubts != nil {
		return Maybe(doubts)
	}
	return No.Unless(t.LacksNodes())
}

// ServedZones lists, sorted, the zones in which volumes are known to find a node.
func (t *Topology) ServedZones() []string {
	var zones []string
	for _, g := range t.VolumeGroups() {
		zones = append(zones, g.Zones...)
	}
	slices.Sort(zones)
	return slices.Compact(zones)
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
			zone.add(g)
		}
		slices.Sort(zone.Types)
		zone.Types = slices.Compact(zone.Types)
		zones = append(zones, zone)
	}
	return zones
}

func (z *Zone) add(g *Group) {
	switch g.IsIn(z.Name).Verdict {
	case verdict.Maybe:
		z.Open = true
	case verdict.Yes:
		z.Groups = append(z.Groups, g)
		z.Open = z.Open || g.Unknown.Has(cluster.Types)
		for _, row := range g.Types {
			z.Types = append(z.Types, row.Name)
		}
	}
}
