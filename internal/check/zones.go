package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

func whereNodesAre(t *topology.Topology) string {
	if zones := t.ServedZones(); len(zones) > 0 {
		return "The groups are in " + phrase.And(zones) + "."
	}
	return "No group mounts volumes."
}

var volumeZoneUnserved = Rule{
	ID: "volume-zone-unserved", Level: cluster.Error, check: checkVolumeZones,
	Title:   "A volume is in a zone where no group can have a node",
	Symptom: volumeAffinityConflict,
	Why: "A volume stays in the zone where it was made. " +
		"Once the last group has left that zone, its pod has nowhere to run.",
	Fix: advise(addsNodes.to("Add a group in that zone"), moveVolume),
}

func checkVolumeZones(t *topology.Topology, out *output) {
	isStranded := func(volume cluster.Volume) bool { return !volume.Released && out.Holds(hasNodeFor(t, volume).Not()) }
	stranded, zonesOf := list.Where(t.Volumes, isStranded), func(v cluster.Volume) string { return phrase.And(v.Zones) }
	for _, volumes := range list.Group(stranded, zonesOf) {
		names := slices.Sorted(slices.Values(list.Map(volumes, cluster.Volume.Label)))
		f := finding.Finding{
			Message: "would have no node in " + zonesOf(volumes[0]),
			Detail: fmt.Sprintf("%s A volume attaches only in its own zone. "+
				"That strands %s, whose pods would stay Pending: %s.",
				whereNodesAre(t), phrase.Count(len(names), "volume"), phrase.And(names)),
		}
		for _, volume := range volumes {
			out.At(cluster.OfZones).Report(volume.Object(), f, because("no node in", volume.Zones...))
		}
	}
}

var singleInstanceType = Rule{
	ID: "single-instance-type", Level: cluster.Note, check: checkSingleType,
	Title: "A zone's only group for some pods has one instance type",
	Symptom: "Could not launch On-Demand Instances. InsufficientInstanceCapacity - We currently do not have " +
		"sufficient m5.large capacity in the Availability Zone you requested",
	Why: "A pod with a volume cannot move to another zone. If its only group there has one type, " +
		"one shortage of that type strands it.",
	Fix: advise(addsNodes.to("Add a group of another type beside it, with the same zone, labels and taints").
		but("none until they are needed, at a minimum size of 0")),
}

func checkSingleType(t *topology.Topology, out *output) {
	for _, g := range t.VolumeGroups() {
		if len(g.Types) == 1 {
			f := finding.Finding{
				Message: "would depend on " + g.Types[0].Name + " alone",
				Detail: "No other type takes the same pods in the same zone, " +
					"so one shortage would strand their volumes.",
				Condition: "It matters when that type is sold out.",
			}
			if g.Manager == cluster.Karpenter {
				f.Fix = advise(restartsNothing.to("Allow a second instance type in the pool's requirements").
					but("Karpenter may then consolidate onto it"))
			}
			out.AtType(g.Types[0].Name).Judge(g.Object(), hangsOnOneType(t, g), f, because("only", g.Types[0].Name))
		}
	}
}

// hangsOnOneType tells whether the group has one instance type, and in some zone no other type takes its pods.
func hangsOnOneType(t *topology.Topology, g *topology.Group) topology.Answer {
	if len(g.Types) != 1 || g.Unknown.Has(cluster.Types) {
		return topology.No
	}
	isOtherType := func(n *topology.Node) bool { return n.Type != g.Types[0] }
	for _, n := range g.Nodes {
		for _, zone := range n.Zones {
			isAlternative := func(other *topology.Group) bool {
				sharesZone := zone == "" || slices.Contains(other.Zones, zone) || other.MayBeIn(zone)
				return sharesZone && slices.ContainsFunc(other.Nodes, isOtherType)
			}
			if !t.AnyTakesPodsOf(g, isAlternative) {
				return topology.Yes.Unless(t.LacksNodes())
			}
		}
	}
	return topology.No
}

// hasNodeFor tells whether a group can have a node in the volume's zone.
func hasNodeFor(t *topology.Topology, volume cluster.Volume) topology.Answer {
	if len(volume.Zones) == 0 || slices.ContainsFunc(volume.Zones, cluster.IsZoneID) {
		return topology.UnsureOf(volume.Object(), "the name of its zone is not in the input. Add its nodeAffinity.")
	}
	return t.Serves(volume.Zones)
}
