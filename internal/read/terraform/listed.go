package terraform

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// listedZone returns the zone under which an ebsk8s_node_pool lists a subnet, or "".
func (in *reader) listedZone(id string) string {
	if in.listedZones == nil {
		in.listedZones = map[string]string{}
		for _, pool := range in.Managed(nodePool) {
			for _, zone := range pool.At("subnets_by_zone").Keys() {
				for _, listed := range pool.At("subnets_by_zone", zone).Items() {
					in.listedZones[listed.Identity()] = zone
				}
			}
		}
	}
	return in.listedZones[id]
}

// listSubnets files a group's subnets under the zones that they are said to be in, by the group or else by a pool.
func (in *reader) listSubnets(g *cluster.Group, ids resource.Value, statedZone string) {
	for _, id := range ids.Items() {
		found := in.subnetWith(id.Identity())
		if found == nil {
			continue
		}
		if zone := cmp.Or(statedZone, in.listedZone(id.Identity())); zone != "" {
			if g.Subnets == nil {
				g.Subnets = map[string][]string{}
			}
			declared := subnetOf(found)
			if !slices.Contains(g.Subnets[zone], declared.ID) {
				g.Subnets[zone] = append(g.Subnets[zone], declared.ID)
				in.subnets = append(in.subnets, declared)
			}
		}
	}
}

func subnetOf(r *resource.Resource) cluster.Subnet {
	return cluster.Subnet{ID: cmp.Or(r.At("id").KnownText(), r.Address), Zone: r.At("availability_zone").KnownText()}
}

// addSubnets records those that groups of this or another input may list.
func (in *reader) addSubnets() {
	for _, r := range in.All(subnet) {
		if declared := subnetOf(r); declared.ID != r.Address && declared.Zone != "" {
			in.subnets = append(in.subnets, declared)
		}
	}
	if len(in.subnets) > 0 && len(in.parts) == 0 {
		in.part("")
	}
	for _, part := range in.parts {
		part.Subnets = in.subnets
	}
}
