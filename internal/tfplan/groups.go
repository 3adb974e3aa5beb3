package tfplan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/release"
)

// defaultInstanceType is what EKS gives a managed group that names none.
const defaultInstanceType = "t3.medium"

func (p *plan) readGroups() {
	tags, roles := p.readTags(), p.readGrants()
	for _, r := range p.managed(nodeGroup) {
		group := p.managedGroup(r)
		tags.addTo(&group, r)
		roles.addTo(&group, p.link(r, []string{"node_role_arn"}, iamRole, "arn"))
		part := p.partOf(r)
		part.Groups = append(part.Groups, group)
		// Where the cluster's own version is not shown, its nodes' is the least that it can be.
		if version, err := release.Parse(r.at("version").text()); err == nil && !p.showsCluster(part) {
			part.Versions.Kubernetes = cmp.Or(part.Versions.Kubernetes, version)
		}
	}
	for _, r := range p.managed(scalingGroup) {
		p.readScalingGroup(r, tags, roles)
	}
	for _, r := range p.managed(fargateProfile) {
		p.readFargateProfile(r)
	}
}

func (p *plan) managedGroup(r *resource) cluster.Group {
	g := cluster.Group{Place: p.place(r), Manager: cluster.EKS, ToolLabels: map[string]string{}}
	name := r.at("node_group_name").knownText()
	g.Name = cmp.Or(name, strings.TrimSuffix(r.at("node_group_name_prefix").knownText(), "-"), r.address)
	for label, text := range map[string]string{cluster.NodeGroupLabel: name, cluster.CapacityTypeLabel: r.at("capacity_type").knownText()} {
		if text != "" {
			g.ToolLabels[label] = text
		}
	}
	setSizes(&g, r.at("scaling_config"), "desired_size")
	p.setZones(&g, r, "subnet_ids")

	var whole bool
	if g.Labels, whole = r.at("labels").textMap(); !whole {
		g.Unknown |= cluster.Labels
	}
	for _, block := range r.at("taint").items() {
		effect, err := cluster.ParseEffect(block.at("effect").text())
		taint := corev1.Taint{Key: block.at("key").text(), Value: block.at("value").text(), Effect: effect}
		if err != nil || cluster.IsUnknown(taint.Key+taint.Value) {
			g.Unknown |= cluster.Taints
		} else {
			g.Taints = append(g.Taints, taint)
		}
	}
	if g.InstanceTypes, whole = r.at("instance_types").texts(); !whole && !r.leftToProvider("instance_types") {
		g.Unknown |= cluster.Types
	}
	if !r.leftToProvider("ami_type") {
		var err error
		if g.Image, err = attach.ParseImage(r.at("ami_type").text()); err != nil {
			g.Unknown |= cluster.Image
		}
	}

	if len(r.at("launch_template").items()) == 0 {
		p.setDefaultHopLimit(&g, r)
	} else {
		applyTemplates(&g, p.templatesOf(r, templateBlock))
	}
	if len(g.InstanceTypes) == 0 && !g.Unknown.Has(cluster.Types) {
		g.InstanceTypes = []string{defaultInstanceType}
	}
	return g
}

// setDefaultHopLimit follows the launch template that EKS makes itself, which keeps pods from metadata on AL2023.
func (p *plan) setDefaultHopLimit(g *cluster.Group, r *resource) {
	switch {
	case g.Unknown.Has(cluster.Image), r.leftToProvider("ami_type") && !release.EKSDefaultsToAL2023.In(p.partOf(r).Versions.Kubernetes):
		g.Unknown |= cluster.Metadata
	case g.Image.Family == attach.AL2023:
		g.HopLimit = 1
	default:
		g.HopLimit = 2
	}
}

func setSizes(g *cluster.Group, sizes value, desired string) {
	var known bool
	if g.Min, known = sizes.at("min_size").count(); !known {
		g.Unknown |= cluster.MinSize
	}
	if g.Max, known = sizes.at("max_size").count(); !known {
		g.Unknown |= cluster.MaxSize
	}
	if g.Start, known = sizes.at(desired).count(); !known {
		g.Start = g.Min
		g.Unknown |= cluster.StartSize
	}
}

// setZones finds the zones of the subnets that an argument lists.
func (p *plan) setZones(g *cluster.Group, r *resource, argument string) {
	ids, whole := r.at(argument).texts()
	var zones []string
	for _, id := range ids {
		zone := ""
		for _, found := range p.lookup(subnet, "id", id) {
			zone = cmp.Or(zone, found.at("availability_zone").knownText())
		}
		zones = append(zones, zone)
	}
	if !whole {
		zones = append(zones, tracedZones(r.trace([]string{argument}, subnet))...)
	}
	if len(zones) == 0 || slices.Contains(zones, "") {
		g.Unknown |= cluster.Zones
	}
	g.SetZones(slices.DeleteFunc(zones, func(zone string) bool { return zone == "" }))
}

// tracedZones returns the zones that a trail to subnets proves, and "" if there may be others.
func tracedZones(t trail) []string {
	zones := map[string]bool{}
	for _, r := range t.found {
		zones[r.at("availability_zone").knownText()] = true
	}
	if t.opaque || t.constant || len(zones) == 0 || t.some && len(zones) > 1 {
		return []string{""}
	}
	return slices.Collect(maps.Keys(zones))
}

func (p *plan) readFargateProfile(r *resource) {
	var selectors []cluster.FargateSelector
	for _, block := range r.at("selector").items() {
		// What is unknown may match anything.
		labels, _ := block.at("labels").textMap()
		selectors = append(selectors, cluster.FargateSelector{Namespace: cmp.Or(block.at("namespace").knownText(), "*"), Labels: labels})
	}
	part := p.partOf(r)
	part.Groups = append(part.Groups, cluster.NewFargate(cmp.Or(r.at("fargate_profile_name").knownText(), r.address), p.place(r), selectors))
}
