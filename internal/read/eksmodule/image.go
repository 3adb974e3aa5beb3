package eksmodule

import (
	"cmp"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/userdata"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// platforms gives the family for each value of platform, which chose the user data's format before ami_type did.
var platforms = map[string]attach.Family{
	"linux": attach.AL2, "al2023": attach.AL2023, "bottlerocket": attach.Bottlerocket, "windows": attach.Windows,
}

// namedImage returns the image of ami_type. It has no Type where the choice is left to EKS.
func (r *groupReader) namedImage() attach.Image {
	written := r.setting("ami_type")
	if !r.isManaged() {
		written = r.settingSince(V20, "ami_type")
	}
	name := r.text(written, cluster.Image)
	if name == "" && r.Version >= V21 {
		name = "AL2023_x86_64_STANDARD"
	}
	image, err := attach.ParseImage(name)
	if err != nil {
		r.refuse(written, "an AMI type of EKS, such as AL2023_x86_64_STANDARD", cluster.Image)
	}
	return image
}

// userDataFamily returns the family for which the module writes user data.
func (r *groupReader) userDataFamily() attach.Family {
	if image := r.namedImage(); r.Version >= V20 && image.Type != "" && image.Family != attach.Custom {
		return image.Family
	}
	if family, named := platforms[r.text(r.settingBefore(V21, "platform"), cluster.Image)]; named {
		return family
	}
	return attach.AL2
}

func (r *groupReader) readImage(maker templateMaker) {
	g := &r.group
	id := r.setting("ami_id")
	r.place(cluster.OfImage, id, r.setting("ami_type"), r.settingBefore(V21, "platform"))
	g.Kubernetes = cmp.Or(
		r.text(r.settingSince(V21, "kubernetes_version"), 0), r.text(r.settingBefore(V21, "cluster_version"), 0))
	hasOwnImage := r.text(id, 0) != ""
	// Up to v20 the module asks whether ami_id is "", so that a null too makes it drop ami_type.
	dropsType := hasOwnImage || id.is(value.Null) && !r.Version.isTyped()
	switch {
	case !r.isManaged():
		g.Image = attach.Image{Family: r.customFamily()}
	case hasOwnImage && maker == byModule:
		g.Image = attach.Image{Family: r.customFamily(), Type: attach.CustomType}
	case !dropsType:
		g.Image = r.namedImage()
	}
}

// customFamily tells what can be told of an image by the user data that it is given.
func (r *groupReader) customFamily() attach.Family {
	if family := r.userDataFamily(); family == attach.Bottlerocket || family == attach.Windows {
		return family
	}
	return attach.Custom
}

// fromUserData is what user data can tell the kubelet.
const fromUserData = cluster.MaxPods | cluster.Labels | cluster.Taints

func (r *groupReader) readUserData() {
	g := &r.group
	if r.text(r.setting("user_data_template_path"), 0) != "" {
		userdata.MarkUnread(&g.Group)
		return
	}
	if r.SkipsUserData && g.Image.Family != attach.Custom {
		return
	}
	var text strings.Builder
	var origin value.Origin
	for _, part := range r.userDataParts() {
		written := r.text(part, 0)
		text.WriteString(written + "\n")
		if written != "" && (origin.Line == 0 || userdata.TellsKubelet(written)) {
			origin = part.origin()
		}
	}
	userdata.Apply(&g.Group, text.String(), origin)
	if cluster.IsUnknown(text.String()) {
		r.markPending(fromUserData)
		g.Pending |= g.Unknown & cluster.Image
	}
}

// userDataParts returns the settings that reach the user data. The module ignores those for other families.
func (r *groupReader) userDataParts() []argument {
	bootstraps := true
	if r.isManaged() {
		bootstraps, _ = r.flag(r.setting("enable_bootstrap_user_data"), false, fromUserData)
	}
	switch family := r.userDataFamily(); {
	case family == attach.Bottlerocket:
		return []argument{r.setting("bootstrap_extra_args")}
	case family == attach.AL2023 && bootstraps:
		return append(r.cloudInitParts("cloudinit_pre_nodeadm"), r.cloudInitParts("cloudinit_post_nodeadm")...)
	case family == attach.AL2023:
		return r.cloudInitParts("cloudinit_pre_nodeadm")
	case bootstraps:
		return []argument{
			r.setting("pre_bootstrap_user_data"), r.setting("bootstrap_extra_args"),
			r.setting("post_bootstrap_user_data"),
		}
	}
	return []argument{r.setting("pre_bootstrap_user_data")}
}

func (r *groupReader) cloudInitParts(key string) []argument {
	parts := r.settingSince(V20, key)
	if parts.isUnknown() {
		return []argument{parts}
	}
	return list.Map(r.parts(parts, value.List, 0), func(part argument) argument { return part.at("content") })
}
