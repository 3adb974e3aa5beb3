package terraform

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/userdata"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// templateReference is a block that names a launch template, and its arguments for that.
type templateReference struct {
	path     []string
	id, name string
}

var (
	templateBlock      = templateReference{[]string{"launch_template"}, "id", "name"}
	mixedTemplateBlock = templateReference{
		[]string{"mixed_instances_policy", "launch_template", "launch_template_specification"},
		"launch_template_id", "launch_template_name",
	}
)

func (t templateReference) to(argument string) []string {
	return slices.Concat(t.path, []string{argument})
}

// templatesOf returns the launch templates of which a group uses one.
// There are none if that one's contents are not in the input.
func (in *reader) templatesOf(r *resource.Resource, block templateReference) []*resource.Resource {
	id, name := block.to(block.id), block.to(block.name)
	found := in.Link(r, id, launchTemplate, "id")
	if len(found) == 0 {
		found = in.Link(r, name, launchTemplate, "name")
	}
	isDynamic := r.Config.Sets(id...) == verdict.Maybe && !r.At(block.path...).IsHidden()
	if len(found) == 0 && isDynamic && r.At(id...).IsUnknown() && r.At(name...).KnownText() == "" {
		found = in.soleNewTemplate(r.Module)
	}
	version := r.At(block.to("version")...)
	if slices.ContainsFunc(found, func(template *resource.Resource) bool { return !isLatest(version, template) }) {
		return nil
	}
	return found
}

// soleNewTemplate returns the launch template that is being created in a module, if there is only one.
func (in *reader) soleNewTemplate(module string) []*resource.Resource {
	found := slices.DeleteFunc(in.Managed(launchTemplate), func(r *resource.Resource) bool {
		return r.Module != module || !r.IsNew
	})
	if len(found) > 1 {
		return nil
	}
	return found
}

// isLatest tells whether a group gets a template's latest version, which is the only one that the input describes.
func isLatest(version resource.Value, template *resource.Resource) bool {
	if template.IsNew || version.Text() == "$Latest" {
		return true
	}
	if version.IsUnknown() {
		// It is the version that the plan adds, if the plan adds one.
		return template.At("latest_version").IsUnknown()
	}
	if version.Text() == "" || version.Text() == "$Default" {
		if template.At("update_default_version").Text() == "true" {
			return true
		}
		version = template.At("default_version")
	}
	return !version.IsHidden() && version.Text() == template.At("latest_version").Text()
}

// applyTemplates adds what a group's launch template says, if all those that it may have say the same.
func applyTemplates(g *cluster.Group, templates []*resource.Resource) {
	var agreed *cluster.Group
	for _, template := range templates {
		with := withTemplate(*g, template)
		if agreed != nil {
			with.Origins = agreed.Origins
		}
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
	g.Unknown |= cluster.Disks | cluster.Metadata | cluster.MaxPods | cluster.Labels | cluster.Taints
	if len(g.InstanceTypes) == 0 {
		g.Unknown |= cluster.Types
	}
	if g.Image.Type == "" || g.Image.Family == attach.Custom {
		g.Unknown |= cluster.Image
	}
}

func withTemplate(g cluster.Group, template *resource.Resource) cluster.Group {
	if instanceType := template.At("instance_type"); len(g.InstanceTypes) == 0 {
		if instanceType.IsHidden() {
			g.Unknown |= cluster.Types
		} else if instanceType.Text() != "" && (g.Manager == cluster.EKS || !g.Unknown.Has(cluster.Types)) {
			// EKS refuses a group that has types beside its template's.
			g.InstanceTypes = []string{instanceType.Text()}
			g.Unknown &^= cluster.Types
			placeTypes(&g, instanceType, instanceType)
		}
	}
	if template.At("image_id").Text() != "" && g.Image.Type == "" {
		g.Image = attach.Image{Family: attach.Custom}
		g.Origins.Set(cluster.OfImage, template.At("image_id").Origin())
	}
	applyUserData(&g, template)

	var devices []string
	for _, mapping := range template.At("block_device_mappings").Items() {
		switch device := mapping.At("device_name"); {
		case device.IsHidden(), mapping.At("ebs").IsHidden():
			g.Unknown |= cluster.Disks
		case len(mapping.At("ebs").Items()) > 0:
			devices = append(devices, device.Text())
		}
	}
	g.ExtraVolumes = g.Image.ExtraVolumes(devices)
	for _, attached := range template.At("network_interfaces").Items() {
		card := attached.At("network_card_index")
		index, _ := card.Count()
		g.AddInterface(index)
		if card.IsHidden() {
			g.Unknown |= cluster.Disks
		}
	}

	g.Origins.Set(cluster.OfDisks,
		cmp.Or(template.At("block_device_mappings").Origin(), template.At("network_interfaces").Origin()))

	metadata := template.At("metadata_options")
	g.SetMetadataOptions(metadata.At("http_endpoint").Text(), metadata.At("http_tokens").Text())
	// Without a hop limit, the account's or the image's default holds.
	g.HopLimit, _ = metadata.At("http_put_response_hop_limit").Count()
	deciding := "http_put_response_hop_limit"
	if g.MetadataOff {
		deciding = "http_endpoint"
	}
	g.Origins.Set(cluster.OfMetadata, cmp.Or(metadata.At(deciding).Origin(), metadata.Origin()))
	mayBeOff := template.SetsUnknown("metadata_options", "http_endpoint")
	mayTakeNoToken := template.SetsUnknown("metadata_options", "http_tokens")
	if !g.MetadataOff && (g.HopLimit == 0 || mayBeOff || mayTakeNoToken) {
		g.Unknown |= cluster.Metadata
	}
	return g
}

// applyUserData adds what a launch template's user data tells the kubelet.
func applyUserData(g *cluster.Group, template *resource.Resource) {
	script, isReadable := userDataOf(template)
	if !isReadable {
		userdata.MarkUnread(g)
		g.Unknown |= cluster.Labels | cluster.Taints
		return
	}
	userdata.Apply(g, script, template.At("user_data").Origin())
}

func userDataOf(template *resource.Resource) (script string, isReadable bool) {
	text, isEncoded := resource.DecodeBase64(template.At("user_data").PartialText())
	isCompressed := !utf8.ValidString(text)
	if !isEncoded || isCompressed || resource.ForAnything.Is(strings.TrimSpace(text)) {
		return "", false
	}
	// What is unknown within the text is to the shell as one of its own variables.
	return strings.Join(resource.SplitAtStandIns(text), "$UNKNOWN"), true
}
