package terraform

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

func (in *reader) readGroups() {
	tags, roles := in.readTags(), in.readGrants()
	for _, r := range in.certain(nodeGroup) {
		group, exists := in.group(r, in.managedGroup)
		if !exists {
			continue
		}
		tags.addTo(&group, r)
		roles.addTo(&group, in.Link(r, []string{"node_role_arn"}, iamRole, "arn"))
		part := in.partOf(r)
		part.Groups = append(part.Groups, group)
		// Where the cluster's own version is not shown, its nodes' is the least that it can be.
		if version, err := release.Parse(r.At("version").Text()); err == nil && !in.showsCluster(part) {
			part.Versions.Kubernetes = cmp.Or(part.Versions.Kubernetes, version)
		}
	}
	for _, r := range in.scalingGroups() {
		in.readScalingGroup(r, tags, roles)
	}
	for _, r := range in.certain(fargateProfile) {
		in.readFargateProfile(r)
	}
}

// group reads a group from its resource or, for the eks module's, from the arguments that declare it.
func (in *reader) group(r *resource.Resource, read func(*resource.Resource) cluster.Group) (cluster.Group, bool) {
	if r.IsOutline && !in.hasPlan {
		g, exists := in.declaredGroup(r)
		if !exists {
			reason := fmt.Sprintf("%s was not read, as its settings are not known.", r.Place)
			in.addUnknown(in.partOf(r), gap.Groups, reason, r)
		}
		g.Declared = cluster.DeclarationOf(&g, in.declarations)
		return g, exists
	}
	g := read(r)
	in.explainGroup(g, nil, append(in.templatesOf(r, templateBlock), r)...)
	in.settleGroup(&g, r)
	g.Declared = cluster.DeclarationOf(&g, in.declarations)
	return g, true
}

func (in *reader) managedGroup(r *resource.Resource) cluster.Group {
	g := cluster.Group{Place: r.Place, Manager: cluster.EKS, ToolLabels: map[string]string{}}
	name := r.At("node_group_name").KnownText()
	g.Name = cmp.Or(name, strings.TrimSuffix(r.At("node_group_name_prefix").KnownText(), "-"), r.ShortName())
	capacity := r.At("capacity_type").KnownText()
	if r.LeftToProvider("capacity_type") {
		capacity = cluster.OnDemand
	}
	for label, text := range map[string]string{cluster.NodeGroupLabel: name, cluster.CapacityTypeLabel: capacity} {
		if text != "" {
			g.ToolLabels[label] = text
		}
	}
	setSizes(&g, r.At("scaling_config"), "desired_size")
	in.setZones(&g, r, "subnet_ids")

	var whole bool
	if g.Labels, whole = r.At("labels").TextMap(); !whole {
		g.Unknown |= cluster.Labels
	}
	for _, block := range r.At("taint").Items() {
		effect, err := cluster.ParseEffect(block.At("effect").Text())
		taint := corev1.Taint{Key: block.At("key").Text(), Value: block.At("value").Text(), Effect: effect}
		if err != nil || cluster.IsUnknown(taint.Key+taint.Value) {
			g.Unknown |= cluster.Taints
		} else {
			g.Taints = append(g.Taints, taint)
			g.Origins.Set(cluster.OfTaint(taint.Key), block.At("key").Origin())
		}
	}
	if g.InstanceTypes, whole = r.At("instance_types").Texts(); !whole && !r.LeftToProvider("instance_types") {
		g.Unknown |= cluster.Types
	}
	placeTypes(&g, r.At("instance_types"), r.At("instance_types").Items()...)
	g.Origins.Set(cluster.OfLabels, r.At("labels").Origin())
	g.Origins.Set(cluster.OfTaints, r.At("taint").Origin())
	g.Origins.Set(cluster.OfImage, r.At("ami_type").Origin())
	g.Kubernetes = r.At("version").KnownText()
	if !r.LeftToProvider("ami_type") {
		var err error
		if g.Image, err = attach.ParseImage(r.At("ami_type").Text()); err != nil {
			g.Unknown |= cluster.Image
		}
	}

	if len(r.At("launch_template").Items()) == 0 {
		g.TakeHopLimitOfEKS(in.partOf(r).Versions.Kubernetes)
	} else {
		applyTemplates(&g, in.templatesOf(r, templateBlock))
	}
	takeDefaultType(&g)
	return g
}

// placeTypes records where a group's types are written, as a whole and each.
func placeTypes(g *cluster.Group, all resource.Value, each ...resource.Value) {
	g.Origins.Set(cluster.OfTypes, all.Origin())
	for _, name := range each {
		if !name.IsHidden() {
			g.Origins.Set(cluster.OfType(name.Text()), name.Origin())
		}
	}
}

func takeDefaultType(g *cluster.Group) {
	switch {
	case len(g.InstanceTypes) > 0 || g.Unknown.Has(cluster.Types):
	case g.Manager == cluster.EKS:
		g.TakeTypeOfEKS()
	default:
		g.Unknown |= cluster.Types
	}
}

func setSizes(g *cluster.Group, sizes resource.Value, desired string) {
	g.Origins.Set(cluster.OfMinSize, sizes.At("min_size").Origin())
	g.Origins.Set(cluster.OfMaxSize, sizes.At("max_size").Origin())
	var known bool
	if g.Min, known = sizes.At("min_size").Count(); !known {
		g.Unknown |= cluster.MinSize
	}
	if g.Max, known = sizes.At("max_size").Count(); !known {
		g.Unknown |= cluster.MaxSize
	}
	if g.Start, known = sizes.At(desired).Count(); !known {
		g.Start = g.Min
		g.Unknown |= cluster.StartSize
	}
}

func (in *reader) readFargateProfile(r *resource.Resource) {
	var selectors []cluster.FargateSelector
	for _, block := range r.At("selector").Items() {
		selector := cluster.FargateSelector{Namespace: block.At("namespace").Text(), Labels: map[string]string{}}
		labels := block.At("labels")
		if labels.IsHidden() {
			selector.Labels[cluster.UnknownText] = cluster.UnknownText
		}
		for _, key := range labels.Keys() {
			selector.Labels[key] = labels.At(key).Text()
		}
		selectors = append(selectors, selector)
	}
	name := cmp.Or(r.At("fargate_profile_name").KnownText(), r.ShortName())
	part := in.partOf(r)
	part.Groups = append(part.Groups, cluster.NewFargate(name, r.Place, selectors))
}
