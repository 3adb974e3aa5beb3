package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/attach"
)

type attachLimitDataSource struct{ lookup }

type attachLimitModel struct {
	limitOptionsModel
	InstanceType      types.String `tfsdk:"instance_type"`
	Limit             types.Int64  `tfsdk:"limit"`
	AttachmentKind    types.String `tfsdk:"attachment_kind"`
	Slots             types.Int64  `tfsdk:"slots"`
	SystemVolumes     types.Int64  `tfsdk:"system_volumes"`
	NetworkInterfaces types.Int64  `tfsdk:"network_interfaces"`
	DriverDefault     types.Int64  `tfsdk:"driver_default"`
	Explanation       types.String `tfsdk:"explanation"`
}

func (*attachLimitDataSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_attach_limit"
}

func (*attachLimitDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = limitSchema("How many EBS volumes a node of one instance type can always attach for its pods.", map[string]schema.Attribute{
		"instance_type":      schema.StringAttribute{Required: true, MarkdownDescription: "The type, such as `m5d.4xlarge`, in any letter case."},
		"limit":              numberOutput("The safe limit, or 0 if no slot is safe. Never pass 0 to the driver, where it means no limit."),
		"attachment_kind":    textOutput("`shared` if network interfaces take slots too, else `dedicated` or `xen`."),
		"slots":              numberOutput("The type's attachment slots, after its instance disks, accelerators and first network interface."),
		"system_volumes":     numberOutput("The image's disks and `extra_volumes`."),
		"network_interfaces": numberOutput("The most network interfaces that the node can come to have, the first included."),
		"driver_default":     numberOutput("What the driver advertises by itself while one network interface is attached."),
		"explanation":        textOutput("The sum in words, its assumptions, and what would raise the limit."),
	})
}

func (d *attachLimitDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m attachLimitModel
	in := reader{ctx, &resp.Diagnostics}
	in.diags.Append(req.Config.Get(ctx, &m)...)
	node, rows := m.node(in), d.catalogFor(in, []string{m.InstanceType.ValueString()})
	if !in.ok() {
		return
	}
	var err error
	if node.Type, err = rows.Lookup(m.InstanceType.ValueString()); err != nil {
		in.fail(path.Root("instance_type"), err)
		return
	}
	safe := node.Safe()
	m.Limit, m.Slots = numberValue(safe.Limit), numberValue(safe.Slots)
	m.SystemVolumes, m.NetworkInterfaces = numberValue(safe.SystemVolumes), numberValue(safe.Interfaces)
	m.DriverDefault = numberValue(attach.Advertised(node.Type, safe.SystemVolumes))
	m.AttachmentKind, m.Explanation = textValue(string(node.Type.Kind)), textValue(node.Explain())
	in.diags.Append(resp.State.Set(ctx, m)...)
}
