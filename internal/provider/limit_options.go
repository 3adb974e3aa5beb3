package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
)

// limitOptionsModel holds the arguments that both data sources have.
type limitOptionsModel struct {
	AMIType      types.String `tfsdk:"ami_type"`
	ExtraVolumes types.Int64  `tfsdk:"extra_volumes"`
	MaxPods      types.Int64  `tfsdk:"max_pods"`
	Headroom     types.Int64  `tfsdk:"headroom"`
	Network      types.Object `tfsdk:"network"`
}

const (
	amiTypeDescription  = "An EKS AMI type such as `AL2023_x86_64_STANDARD`, or a family: `AL2023`, `AL2`, `Bottlerocket` (two disks), `Windows` or `Custom`."
	headroomDescription = "Slots to leave free, beyond what the sum requires. Default 0."
)

func limitSchema(description string, own map[string]schema.Attribute) schema.Schema {
	return schema.Schema{
		MarkdownDescription: description,
		Blocks:              map[string]schema.Block{"network": networkBlock},
		Attributes: with(map[string]schema.Attribute{
			"ami_type":      text(amiTypeDescription + " Default `AL2023`."),
			"extra_volumes": count(0, "EBS volumes beside the image's own that the driver does not manage, such as a launch template's further disks."),
			"max_pods":      count(1, "The kubelet's max pods. It matters only with `eni_bound = \"max_pods\"`. By default, what the type's addresses allow."),
			"headroom":      count(0, headroomDescription),
		}, own),
	}
}

// node returns the node that the options describe, still without a type.
func (m limitOptionsModel) node(in reader) attach.Node {
	image, err := attach.ParseImage(m.AMIType.ValueString())
	if err != nil {
		in.fail(path.Root("ami_type"), err)
	}
	return attach.Node{
		Image: image, Network: in.network(m.Network),
		ExtraVolumes: number(m.ExtraVolumes), MaxPods: number(m.MaxPods), Headroom: number(m.Headroom),
	}
}

// lookup is embedded by both data sources.
type lookup struct{ facts *facts }

func (l *lookup) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	l.facts = factsFrom(req.ProviderData)
}

// catalogFor fails where a resource would wait, since a data source cannot return an unknown value.
func (l *lookup) catalogFor(in reader, names []string) catalog.Catalog {
	rows, ready := l.facts.catalogFor(in, names)
	if !ready && in.ok() {
		in.diags.AddError("The provider's configuration is not known yet",
			"This lookup needs the provider's instance_type or aws block, which holds a value that is known only after apply. "+
				"Use known values there, or give the data source a depends_on for what they come from.")
	}
	return rows
}
