package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Live holds facts that only EC2 knows.
type Live struct {
	Region string
	// Offerings gives the zones in which each instance type is sold, and SubnetZones each subnet's zone.
	Offerings   map[string][]string
	SubnetZones map[string]string
}

// LiveQuestions returns the instance types and the subnet ids that the rules, where they are on, need EC2's word on.
func LiveQuestions(groups []cluster.Group, levels cluster.Levels) (types, subnets []string) {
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
	Title:   "None of a group's instance types is sold in its zone",
	Symptom: "Your requested instance type (m7i.large) is not supported in your requested Availability Zone (us-east-1e)",
	Why:     "Not every zone has every type. A group for one zone cannot fall back on another, so it never gets a node.",
	Fix:     "Add a type that the zone has, or leave the zone out.",
}

func checkOfferings(r *run) {
	for _, groups := range r.bySubject() {
		var bare []string
		for _, g := range groups {
			for _, zone := range g.Zones {
				if region := cluster.RegionOf(zone); region != r.Live.Region {
					r.report(g.subject(), claim{
						says: "cannot be checked against EC2 in " + r.Live.Region, level: cluster.Warning,
						detail: "The zones are in " + region + ".", fix: "Set region in the provider's aws block.",
					})
				} else if len(g.InstanceTypes) > 0 && !g.Unknown.Has(cluster.Types) && !r.isSold(g.InstanceTypes, zone) {
					bare = append(bare, zone)
				}
			}
		}
		if len(bare) > 0 {
			r.report(groups[0].subject(), claim{
				says: "would get no node in " + phrase.And(bare), fix: r.rule.Fix,
				detail: fmt.Sprintf("EC2 offers none of its types there: %s.", phrase.And(groups[0].InstanceTypes)),
			})
		}
	}
}

func (r *run) isSold(types []string, zone string) bool {
	return slices.ContainsFunc(types, func(name string) bool { return slices.Contains(r.Live.Offerings[name], zone) })
}

// bySubject gathers the zones of each pool.
func (r *run) bySubject() [][]group {
	var gathered [][]group
	for _, g := range r.groups {
		if last := len(gathered) - 1; last >= 0 && g.Pool != "" && gathered[last][0].Pool == g.Pool {
			gathered[last] = append(gathered[last], g)
		} else {
			gathered = append(gathered, []group{g})
		}
	}
	return gathered
}

var subnetZoneMismatch = Rule{
	ID: "subnet-zone-mismatch", Level: cluster.Error, check: checkSubnetZones, NeedsAWS: true, OfGroup: true,
	Title:   "A subnet is not in the zone that it is listed under",
	Symptom: volumeAffinityConflict,
	Why: "The group's name and the autoscaler's tags would say one zone while its nodes start in another. " +
		"The autoscaler then grows the wrong group for a pod whose volume is in either.",
	Fix: "Key subnets_by_zone by each subnet's own availability_zone.",
}

func checkSubnetZones(r *run) {
	for _, groups := range r.bySubject() {
		var misplaced []string
		for _, g := range groups {
			for _, zone := range g.Zones {
				for _, id := range g.Subnets[zone] {
					if actual, exists := r.Live.SubnetZones[id]; exists && actual != zone {
						misplaced = append(misplaced, fmt.Sprintf("%s is in %s, not %s", id, actual, zone))
					} else if !exists && cluster.RegionOf(zone) == r.Live.Region {
						// A subnet made in this apply can take a moment to appear.
						r.report(g.subject(), claim{
							says: "would use " + id + ", which EC2 does not know", level: cluster.Warning,
							detail: "Its zone could not be checked.", fix: "Check the id, and the account of the provider's aws block.",
						})
					}
				}
			}
		}
		if len(misplaced) > 0 {
			r.report(groups[0].subject(), claim{
				says: "would start nodes in the wrong zone", fix: r.rule.Fix,
				detail: phrase.And(misplaced) + ". The autoscaler would grow the wrong group, and pods with volumes would stay Pending.",
			})
		}
	}
}
