package tfplan

import (
	"reflect"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
)

// templateReference is a block that names a launch template, and its arguments for that.
type templateReference struct {
	path     []string
	id, name string
}

var (
	templateBlock      = templateReference{[]string{"launch_template"}, "id", "name"}
	mixedTemplateBlock = templateReference{
		[]string{"mixed_instances_policy", "launch_template", "launch_template_specification"}, "launch_template_id", "launch_template_name",
	}
)

func (t templateReference) to(argument string) []string {
	return slices.Concat(t.path, []string{argument})
}

// templatesOf returns the launch templates of which a group uses one, or none if that one's contents are not in the input.
func (p *plan) templatesOf(r *resource, block templateReference) []*resource {
	id, name := block.to(block.id), block.to(block.name)
	found := p.link(r, id, launchTemplate, "id")
	if len(found) == 0 {
		found = p.link(r, name, launchTemplate, "name")
	}
	dynamic := r.block != nil && r.block.argument(id...) == nil && r.block.argument(name...) == nil
	if len(found) == 0 && dynamic && !r.at(block.path...).hidden() && r.at(id...).isUnknown() && r.at(name...).knownText() == "" {
		found = soleNewTemplate(r.in)
	}
	version := r.at(block.to("version")...)
	if slices.ContainsFunc(found, func(template *resource) bool { return !isLatest(version, template) }) {
		return nil
	}
	return found
}

// soleNewTemplate returns the launch template that is being created in a module, if there is only one.
func soleNewTemplate(in *module) []*resource {
	var found []*resource
	for _, instances := range in.resources {
		for _, r := range instances {
			if r.kind == launchTemplate && r.created {
				found = append(found, r)
			}
		}
	}
	if len(found) > 1 {
		return nil
	}
	return found
}

// isLatest tells whether a group gets a template's latest version, which is the only one that the input describes.
func isLatest(version value, template *resource) bool {
	if template.created || version.isUnknown() || version.text() == "$Latest" {
		return true
	}
	if version.text() == "" || version.text() == "$Default" {
		if template.at("update_default_version").text() == "true" {
			return true
		}
		version = template.at("default_version")
	}
	return !version.hidden() && version.text() == template.at("latest_version").text()
}

// applyTemplates adds what a group's launch template says, if all those that it may have say the same.
func applyTemplates(g *cluster.Group, templates []*resource) {
	var agreed *cluster.Group
	for _, template := range templates {
		with := withTemplate(*g, template)
		if agreed != nil && !reflect.DeepEqual(*agreed, with) {
			agreed = nil
			break
		}
		agreed = &with
	}
	if agreed != nil {
		*g = *agreed
		return
	}
	g.Unknown |= cluster.Disks | cluster.Metadata | cluster.MaxPods
	if len(g.InstanceTypes) == 0 {
		g.Unknown |= cluster.Types
	}
	if g.Image.Type == "" || g.Image.Family == attach.Custom {
		g.Unknown |= cluster.Image | cluster.Labels | cluster.Taints
	}
}

func withTemplate(g cluster.Group, template *resource) cluster.Group {
	if instanceType := template.at("instance_type"); len(g.InstanceTypes) == 0 {
		if instanceType.hidden() {
			g.Unknown |= cluster.Types
		} else if instanceType.text() != "" && (g.Manager == cluster.EKS || !g.Unknown.Has(cluster.Types)) {
			// EKS refuses a group that has types beside its template's.
			g.InstanceTypes = []string{instanceType.text()}
			g.Unknown &^= cluster.Types
		}
	}
	if template.at("image_id").text() != "" && g.Image.Type == "" {
		g.Image = attach.Image{Family: attach.Custom}
	}
	applyUserData(&g, template.at("user_data"))

	var devices []string
	for _, mapping := range template.at("block_device_mappings").items() {
		switch device := mapping.at("device_name"); {
		case device.hidden():
			g.Unknown |= cluster.Disks
		case len(mapping.at("ebs").items()) > 0:
			devices = append(devices, device.text())
		}
	}
	g.ExtraVolumes = g.Image.ExtraVolumes(devices)
	// Interfaces on the default card are among those that the limit allows for already.
	for _, attached := range template.at("network_interfaces").items() {
		if card, _ := attached.at("network_card_index").count(); card > 0 {
			g.ExtraENIs++
		}
	}

	metadata := template.at("metadata_options")
	g.MetadataOff = metadata.at("http_endpoint").text() == "disabled"
	g.TokensOptional = metadata.at("http_tokens").text() == "optional"
	// Without a hop limit, the account's or the image's default holds.
	if g.HopLimit, _ = metadata.at("http_put_response_hop_limit").count(); g.HopLimit == 0 && !g.MetadataOff {
		g.Unknown |= cluster.Metadata
	}
	return g
}
