package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// EC2Questions returns the instance types and the subnet ids that the rules, where they are on, need EC2's word on.
func EC2Questions(groups []cluster.Group, levels cluster.Levels) (types, subnets []string) {
	for _, g := range groups {
		isOn := func(rule Rule) bool { return cmp.Or(g.Rules[rule.ID], levels[rule.ID]) != cluster.Off }
		for _, zone := range g.Zones {
			if isOn(typeNotOffered) {
				types = append(types, g.InstanceTypes...)
			}
			if isOn(subnetZoneMismatch) {
				subnets = append(subnets, g.Subnets[zone]...)
			}
		}
	}
	return types, subnets
}

var typeNotOffered = Rule{
	ID: "type-not-offered", Level: cluster.Error, check: checkOfferings, NeedsAWS: true, OfGroup: true,
	Title: "None of a group's instance types is sold in its zone",
	Symptom: "Your requested instance type (m7i.large) is not supported in your requested " +
		"Availability Zone (us-east-1e)",
	Why: "Not every zone has every type. " +
		"A group for one zone cannot fall back on another, so it never gets a node.",
	Fix: advise(leaveZoneOut, addsNodes.to("Add another group there, of a type that the zone has")),
}

var leaveZoneOut = restartsNothing.to("Leave out the group for that zone, unless the zone has volumes")

func checkOfferings(t *topology.Topology, out *output) {
	for _, groups := range t.GroupsByObject() {
		var bare []string
		for _, g := range groups {
			for _, zone := range g.Zones {
				isSold := func(name string) bool { return slices.Contains(t.EC2.Offerings[name], zone) }
				typesKnown := len(g.InstanceTypes) > 0 && !g.Unknown.Has(cluster.Types)
				if cluster.IsStandInZone(zone) {
					out.NotChecked(topology.MissingFor(g.Object(), "the source does not name its zones. Add a plan."))
				} else if region := cluster.RegionOf(zone); region != t.EC2.Region {
					out.At(cluster.OfZones).Report(g.Object(), finding.Finding{
						Message: "cannot be checked against EC2 in " + t.EC2.Region, Severity: cluster.Warning,
						Detail: "The zones are in " + region + ".",
						Fix:    advise(restartsNothing.to("Set %s", either(t, "AWS_REGION to "+region, "region in the provider's aws block"))),
					}, only("another region"))
				} else if typesKnown && !slices.ContainsFunc(g.InstanceTypes, isSold) {
					bare = append(bare, zone)
				}
			}
		}
		if len(bare) > 0 {
			f := finding.Finding{
				Message: "would get no node in " + phrase.And(bare),
				Detail:  fmt.Sprintf("EC2 offers none of its types there: %s.", phrase.And(groups[0].InstanceTypes)),
			}
			if groups[0].SpansZones() {
				f.Fix = advise(costOfDroppingTypes(groups[0]).to("Use a type that the zone has, or leave the zone out"))
			}
			out.At(cluster.OfTypes).Report(groups[0].Object(), f, because("not sold in", bare...))
		}
	}
}

var subnetZoneMismatch = Rule{
	ID: "subnet-zone-mismatch", Level: cluster.Error, check: checkSubnetZones, OfGroup: true,
	Title:   "A subnet is not in the zone that it is listed under",
	Symptom: volumeAffinityConflict,
	Why: "The group's name and the autoscaler's tags would say one zone while its nodes start in another. " +
		"The autoscaler then grows the wrong group for a pod whose volume is in either. " +
		"The provider asks EC2 for each subnet's zone if it has an aws block, and the command with --aws. " +
		"The command warns where the subnets are in the Terraform source, plan or state that it checks.",
	Fix: advise(needsGroup.to("Key subnets_by_zone by each subnet's own availability_zone, " +
		"in a pool of another name if this one has nodes")),
}

func checkSubnetZones(t *topology.Topology, out *output) {
	for _, groups := range t.GroupsByObject() {
		var misplaced []string
		grounds := Grounds{}
		for _, g := range groups {
			misplaced = append(misplaced, misplacedSubnets(t, g, out, grounds)...)
		}
		var severity cluster.Level
		if t.EC2 == nil {
			severity = cluster.Warning // a newer ground than the rule
		}
		fix := advise(needsGroup.to("List each subnet under its own zone"))
		if groups[0].Pool != "" {
			fix = out.rule.Fix
		}
		if len(misplaced) > 0 {
			out.At(cluster.OfZones).Report(groups[0].Object(), finding.Finding{
				Message: "would start nodes in the wrong zone", Severity: severity, Fix: fix,
				Detail: phrase.And(misplaced) + ". The autoscaler would grow the wrong group, " +
					"and pods with volumes would stay Pending.",
			}, grounds)
		}
	}
}

// misplacedSubnets describes the group's subnets that are in another zone, and adds them to the grounds.
// It warns of those that EC2 does not know.
func misplacedSubnets(t *topology.Topology, g *topology.Group, out *output, grounds Grounds) []string {
	var misplaced []string
	for _, zone := range slices.Sorted(maps.Keys(g.Subnets)) {
		for _, id := range g.Subnets[zone] {
			switch actual, exists := zoneOfSubnet(t, id); {
			case exists && cluster.SameZone(actual, zone) == verdict.Maybe:
				out.NotChecked(topology.MissingFor(g.Object(),
					"the source does not name the zones of its subnets. Add a plan."))
			case exists && actual != zone:
				misplaced = append(misplaced, fmt.Sprintf("%s is in %s, not %s", id, actual, zone))
				grounds.Add(only(actual + " listed as " + zone))
			case !exists && t.EC2 != nil && cluster.RegionOf(zone) == t.EC2.Region:
				// A subnet made in this apply can take a moment to appear.
				out.At(cluster.OfZones).Report(g.Object(), finding.Finding{
					Message: "would use " + id + ", which EC2 does not know", Severity: cluster.Warning,
					Detail: "Its zone could not be checked.",
					Fix:    advise(restartsNothing.to("Check the id, and which account the AWS credentials are for")),
				}, because("unknown", id))
			}
		}
	}
	return misplaced
}

// zoneOfSubnet returns a subnet's zone as EC2 gives it or, without that, as the input declares it.
func zoneOfSubnet(t *topology.Topology, id string) (zone string, isKnown bool) {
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
