package terraform

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// setZones finds the zones of the subnets that an argument lists.
func (in *reader) setZones(g *cluster.Group, r *resource.Resource, argument string) {
	var zones []string
	needsTrace := false
	for _, id := range r.At(argument).Items() {
		zone := in.zoneOf(id.Identity())
		if zone == "" && id.IsHidden() {
			needsTrace = true
		} else {
			zones, g.Listed = append(zones, zone), append(g.Listed, cluster.Subnet{ID: id.Identity(), Zone: zone})
		}
	}
	if needsTrace {
		g.Listed = nil
	}
	in.listSubnets(g, r.At(argument), "")
	g.Origins.Set(cluster.OfZones, r.At(argument).Origin())
	if needsTrace {
		zones = append(zones, tracedZones(r.Config.Trace([]string{argument}, subnet))...)
	}
	if len(zones) == 0 || slices.Contains(zones, "") {
		g.Unknown |= cluster.Zones
	}
	g.SetZones(slices.DeleteFunc(zones, func(zone string) bool { return zone == "" }))
	g.InEveryZone = g.Unknown.Has(cluster.Zones) && len(g.Zones) < 2 && in.hasSubnetsOfCluster(r.At(argument))
}

// hasSubnetsOfCluster tells whether a list holds all subnets of some cluster. An Outpost is in one zone.
func (in *reader) hasSubnetsOfCluster(subnets resource.Value) bool {
	isHeld := func(c *resource.Resource) bool {
		ofCluster := c.At("vpc_config", "subnet_ids")
		if c.Type == resource.ModuleCall {
			ofCluster = cmp.Or(c.At("control_plane_subnet_ids"), c.At("subnet_ids"))
		}
		return c.At("manager").IsNull() && len(c.At("outpost_config").Items()) == 0 &&
			cluster.HasSubnetsOfCluster(subnets.Printable(), ofCluster.Printable())
	}
	return slices.ContainsFunc(slices.Concat(in.Managed(eksCluster), in.Managed(resource.ModuleCall)), isHeld)
}

// subnetWith returns a subnet of this or another state of the input whose zone is known, or nil.
func (in *reader) subnetWith(id string) *resource.Resource {
	hasZone := func(r *resource.Resource) bool { return r.At("availability_zone").KnownText() != "" }
	found := in.Lookup(subnet, "id", id)
	if !slices.ContainsFunc(found, hasZone) {
		found = in.otherSubnets(id)
	}
	if at := slices.IndexFunc(found, hasZone); at >= 0 {
		return found[at]
	}
	return nil
}

// zoneOf returns the zone of a subnet, or "" and a cause in zoneCauses.
func (in *reader) zoneOf(id string) string {
	if found := in.subnetWith(id); found != nil {
		return found.At("availability_zone").Text()
	}
	for _, found := range in.Lookup(subnet, "id", id) {
		if found.Code != nil {
			in.zoneCauses = append(in.zoneCauses, found.Code.Causes("availability_zone")...)
		}
	}
	if id != "" && !cluster.IsUnknown(id) {
		in.zoneCauses = append(in.zoneCauses, resource.Cause{
			Step: gap.Subnets, Reason: "Its subnets are not in the input: add the state that holds them.",
		})
	}
	return ""
}

// tracedZones returns the zones that a trail to subnets proves, and "" if there may be others.
func tracedZones(t resource.Trail) []string {
	zones := map[string]bool{}
	for _, r := range t.Found {
		zones[r.At("availability_zone").KnownText()] = true
	}
	if t.Opaque || t.Constant || len(zones) == 0 || t.Some && len(zones) > 1 {
		return []string{""}
	}
	return slices.Collect(maps.Keys(zones))
}

// keepAgreed leaves unknown whatever of the groups is otherwise in a region with more zones.
func (in *reader) keepAgreed(withMoreZones *reader) {
	others := map[string]cluster.Group{}
	for _, part := range withMoreZones.parts {
		for _, g := range part.Groups {
			others[g.Place.Address] = g
		}
	}
	cause := resource.Cause{Step: gap.Plan, Reason: "That depends on how many zones the region has."}
	for _, part := range in.parts {
		for i := range part.Groups {
			g := &part.Groups[i]
			if other, exists := others[g.Place.Address]; exists && !slices.Equal(other.Zones, g.Zones) {
				g.Unknown |= cluster.Zones
				in.record(g.Place.Address, cluster.Zones, cause)
			}
		}
		if len(withMoreZones.part(part.Name).Groups) > len(part.Groups) {
			part.AddNotRead(cause.Step, gap.Groups,
				"The code in %s makes groups for each zone of the region. Those of %d zones were checked.",
				in.folder, usualZones)
		}
	}
}
