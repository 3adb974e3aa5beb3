package topology

import (
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var missingZoneNames = missing("The verdict hangs on the names of zones that are known only at apply. " +
	"Write the names out, or check a state.")

// IsIn tells whether the group can have a node in a zone.
func (g *Group) IsIn(zone string) Answer {
	switch among := cluster.AmongZones(zone, g.Zones); {
	case among == verdict.Yes:
		return yes
	case among == verdict.Maybe:
		return maybe(missingZoneNames)
	case g.MayBeIn(zone):
		return maybe(g.Lacks(cluster.Zones))
	}
	return no
}

// Serves tells whether a pod with a volume can have a node in any of the zones.
func (t *Topology) Serves(zones []string) Answer {
	var doubts Missing
	for _, g := range t.VolumeGroups() {
		for _, zone := range zones {
			isIn := g.IsIn(zone)
			if isIn.Verdict == verdict.Yes {
				return yes
			}
			doubts = doubts.With(isIn.Missing)
		}
	}
	if doubts != nil {
		return maybe(doubts)
	}
	return no.unless(t.lacksNodes())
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

// HasSeveralZones tells whether pods with volumes can have nodes in more than one zone.
func (t *Topology) HasSeveralZones() Answer {
	groups := t.VolumeGroups()
	spans := func(g *Group) bool { return g.SpansZones() || g.IsServerless() }
	if len(t.ServedZones()) > 1 || slices.ContainsFunc(groups, spans) {
		return yes
	}
	if unlisted := t.lacksNodes(); unlisted != nil {
		return maybe(unlisted)
	}
	var doubts Missing
	for _, g := range groups {
		doubts = append(doubts, g.Lacks(cluster.Zones)...)
	}
	return no.unless(doubts)
}

// SpansZonesAlone tells whether an Auto Scaling group spans zones, and in some of them
// no Auto Scaling group of that one zone takes the same pods.
func (t *Topology) SpansZonesAlone(g *Group) Answer {
	if !g.SpansZones() {
		return no.unless(g.Lacks(cluster.Zones))
	}
	isUncovered := func(zone string) bool {
		return !t.anyTakesPodsOf(g, func(other *Group) bool {
			isOnlyThere := slices.Equal(other.Zones, []string{zone}) && !other.Unknown.Has(cluster.Zones)
			return other.IsAutoScalingGroup() && isOnlyThere
		})
	}
	return certain(g.InEveryZone || slices.ContainsFunc(g.Zones, isUncovered))
}

// HangsOnOneType tells whether the group has one instance type, and in some zone no other type takes its pods.
func (t *Topology) HangsOnOneType(g *Group) Answer {
	if len(g.Types) != 1 || g.Unknown.Has(cluster.Types) {
		return no
	}
	isOtherType := func(n Node) bool { return n.Type != g.Types[0] }
	for n := range g.All() {
		for _, zone := range n.Zones {
			isAlternative := func(other *Group) bool {
				sharesZone := zone == "" || slices.Contains(other.Zones, zone) || other.MayBeIn(zone)
				return sharesZone && slices.ContainsFunc(other.Nodes, isOtherType)
			}
			if !t.anyTakesPodsOf(g, isAlternative) {
				return yes.unless(t.lacksNodes())
			}
		}
	}
	return no
}

// HasNodeFor tells whether a group can have a node in the volume's zone.
func (t *Topology) HasNodeFor(volume cluster.Volume) Answer {
	if len(volume.Zones) == 0 || slices.ContainsFunc(volume.Zones, cluster.IsZoneID) {
		return maybe(MissingFor(volume.Object(), "the name of its zone is not in the input. Add its nodeAffinity."))
	}
	return t.Serves(volume.Zones)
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
		zone := Zone{Name: name, Volumes: volumes[name], Open: t.lacksNodes() != nil}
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

// ZoneOfSubnet returns a subnet's zone as EC2 gives it or, without that, as the input declares it.
func (t *Topology) ZoneOfSubnet(id string) (zone string, isKnown bool) {
	if t.EC2 != nil && t.EC2.SubnetZones[id] != "" {
		return t.EC2.SubnetZones[id], true
	}
	for _, subnet := range t.Cluster.Subnets {
		if subnet.ID == id {
			return subnet.Zone, true
		}
	}
	return "", false
}
