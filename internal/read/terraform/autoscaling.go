package terraform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/userdata"
)

// scalingGroups leaves out those that may not exist. Where the input has a cluster, it names them.
func (in *reader) scalingGroups() []*resource.Resource {
	return slices.DeleteFunc(in.Managed(scalingGroup), func(r *resource.Resource) bool {
		if r.IsDoubtful && (r.IsOutline || len(in.All(eksCluster)) > 0) {
			in.doubt(r)
		}
		return r.IsDoubtful
	})
}

// readScalingGroup reads an Auto Scaling group that a tag, its launch template or the eks module ties to a cluster.
func (in *reader) readScalingGroup(r *resource.Resource, tags tagging, roles grants) {
	part := in.partOfScalingGroup(r, tags)
	if part == nil {
		return
	}
	g, exists := in.group(r, in.scalingGroup)
	if !exists {
		return
	}
	tags.addTo(&g, r)
	roles.addTo(&g, in.rolesOfTemplates(in.templatesOf(r, templateBlockOf(r))))
	part.Groups = append(part.Groups, g)
}

func (in *reader) partOfScalingGroup(r *resource.Resource, tags tagging) *cluster.Cluster {
	if declared, exists := in.moduleGroups[r.Address]; exists {
		return in.partOfCall(declared.call)
	}
	if r.IsOutline && !in.hasPlan {
		return in.partOf(r)
	}
	// A key with a stand-in for the cluster's name still ties the group to it.
	written := map[string]string{}
	for _, block := range slices.Concat(r.At("tag").Items(), tags.tags[r]) {
		written[block.At("key").PartialText()] = block.At("value").PartialText()
	}
	name := clusterNamedBy(written)
	if name == "" {
		name = clusterJoinedBy(in.templatesOf(r, templateBlockOf(r)))
	}
	switch {
	case name != "":
		return in.partNamed(name, r)
	case len(in.All(eksCluster)) > 0 && slices.ContainsFunc(slices.Collect(maps.Keys(written)), cluster.IsUnknown):
		const reason = "The tags of %s are not known yet, so it is not known whether it belongs to a cluster."
		in.addUnknown(in.part(""), gap.Groups, fmt.Sprintf(reason, r.Address), r, "tag")
	}
	return nil
}

// templateBlockOf returns the one of two blocks that a group has. The provider leaves the other unknown until apply.
func templateBlockOf(r *resource.Resource) templateReference {
	if plain := r.At("launch_template"); plain.IsHidden() || len(plain.Items()) == 0 {
		return mixedTemplateBlock
	}
	return templateBlock
}

func (in *reader) scalingGroup(r *resource.Resource) cluster.Group {
	g := cluster.Group{
		Name:  cmp.Or(r.At("name").KnownText(), strings.TrimSuffix(r.At("name_prefix").KnownText(), "-"), r.ShortName()),
		Place: r.Place, Manager: cluster.Self, Image: attach.Image{Family: attach.Custom},
		// User data is a program, which may set more of these than can be read from it.
		Unknown: cluster.Labels | cluster.Taints,
	}
	addTags(&g, r.At("tag").Items())
	setSizes(&g, r.Value, "desired_capacity")
	if r.LeftToProvider("desired_capacity") && !g.Unknown.Has(cluster.MinSize) {
		g.Unknown &^= cluster.StartSize
	}
	if zones, whole := r.At("availability_zones").Texts(); whole && len(zones) > 0 {
		g.SetZones(zones)
		g.Origins.Set(cluster.OfZones, r.At("availability_zones").Origin())
	} else {
		in.setZones(&g, r, "vpc_zone_identifier")
	}
	block := templateBlockOf(r)
	if block.id == mixedTemplateBlock.id {
		overrides := r.At("mixed_instances_policy", "launch_template", "override")
		for _, override := range overrides.Items() {
			placeTypes(&g, overrides, override.At("instance_type"))
			if instanceType := override.At("instance_type").KnownText(); instanceType != "" {
				g.InstanceTypes = append(g.InstanceTypes, instanceType)
			} else {
				g.Unknown |= cluster.Types
			}
		}
	}
	applyTemplates(&g, in.templatesOf(r, block))
	takeDefaultType(&g)
	return g
}

func clusterNamedBy(tags map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		for _, prefix := range []string{"kubernetes.io/cluster/", "k8s.io/cluster/"} {
			if name, ok := strings.CutPrefix(key, prefix); ok {
				return name
			}
		}
		name, ok := strings.CutPrefix(key, "k8s.io/cluster-autoscaler/")
		if ok && name != "enabled" && !strings.Contains(name, "/") {
			return name
		}
	}
	return cmp.Or(tags["eks:cluster-name"], tags["KubernetesCluster"])
}

// clusterJoinedBy returns the cluster that a launch template's user data joins, or that its instances are tagged for.
func clusterJoinedBy(templates []*resource.Resource) string {
	for _, template := range templates {
		script, _ := userDataOf(template)
		if name := cmp.Or(userdata.Cluster(script), clusterNamedBy(instanceTagsOf(template))); name != "" {
			return name
		}
	}
	return ""
}

// instanceTagsOf leaves out the tags that say "shared", which much beside a cluster's nodes has.
func instanceTagsOf(template *resource.Resource) map[string]string {
	tags := map[string]string{}
	for _, specification := range template.At("tag_specifications").Items() {
		if specification.At("resource_type").Text() != "instance" {
			continue
		}
		for _, tag := range specification.At("tags").Printable().Entries() {
			if tag.Value.Text != "shared" {
				tags[tag.Key] = tag.Value.Text
			}
		}
	}
	return tags
}

// tagging is what the aws_autoscaling_group_tag resources add to groups.
type tagging struct {
	tags map[*resource.Resource][]resource.Value
	// doubtful holds the groups that may get other tags too. With untraced, any may.
	doubtful map[*resource.Resource]bool
	untraced bool
	// declared holds the tags that are known only to be made from asg_tags, by the group that has them there.
	declared map[declaredName][]resource.Value
}

type declaredName struct{ by, key string }

func nameOfDeclared(d *cluster.Declaration) declaredName { return declaredName{d.By.Address, d.Key} }

func (in *reader) readTags() tagging {
	byName := map[string][]*resource.Resource{}
	for _, r := range in.Managed(nodeGroup) {
		name := r.At("resources", "autoscaling_groups", "name").Identity()
		byName[name] = append(byName[name], r)
	}
	for _, r := range in.Managed(scalingGroup) {
		name := r.At("name").Identity()
		byName[name] = append(byName[name], r)
	}
	all := tagging{
		tags: map[*resource.Resource][]resource.Value{}, doubtful: map[*resource.Resource]bool{},
		declared: map[declaredName][]resource.Value{},
	}
	for _, r := range in.Managed(scalingGroupTag) {
		name := r.At("autoscaling_group_name")
		target := resource.Trail{Found: byName[name.PartialText()]}
		if name.IsHidden() && len(target.Found) == 0 {
			target = r.Config.Trace([]string{"autoscaling_group_name"}, nodeGroup, scalingGroup)
		}
		var declared *cluster.Declaration
		if name.AwaitsApply() && (target.Opaque || len(target.Found) > 1) {
			declared = in.declarationOfTag(r)
		}
		switch {
		case declared != nil:
			all.declared[nameOfDeclared(declared)] = append(all.declared[nameOfDeclared(declared)], r.At("tag").Items()...)
		case target.Opaque:
			all.untraced = true
		case len(target.Found) == 1 && !r.IsDoubtful:
			all.tags[target.Found[0]] = append(all.tags[target.Found[0]], r.At("tag").Items()...)
		default:
			for _, group := range target.Found {
				all.doubtful[group] = true
			}
		}
	}
	return all
}

func (t tagging) addTo(g *cluster.Group, r *resource.Resource) {
	addTags(g, t.tags[r])
	if g.Declared != nil {
		addTags(g, t.declared[nameOfDeclared(g.Declared)])
	}
	if t.untraced || t.doubtful[r] || g.Declared == nil && len(t.declared) > 0 {
		g.Unknown |= cluster.Tags
	}
}

func addTags(g *cluster.Group, blocks []resource.Value) {
	if g.Tags == nil {
		g.Tags = map[string]string{}
	}
	for _, block := range blocks {
		g.Origins.Set(cluster.OfTags, cmp.Or(g.Origins.Of(cluster.OfTags), block.Origin()))
		if key, text := block.At("key").Text(), block.At("value").Text(); cluster.IsUnknown(key + text) {
			g.Unknown |= cluster.Tags
		} else {
			g.Tags[key] = text
		}
	}
}
