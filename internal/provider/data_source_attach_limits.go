package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type attachLimitsDataSource struct{ lookup }

type attachLimitsModel struct {
	limitOptionsModel
	InstanceTypes types.List  `tfsdk:"instance_types"`
	MinLimit      types.Int64 `tfsdk:"min_limit"`
	Limits        types.Map   `tfsdk:"limits"`
	Minimum       types.Int64 `tfsdk:"minimum"`
}

func (*attachLimitsDataSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_attach_limits"
}

func (*attachLimitsDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = limitSchema("The safe limits of many instance types at once, for about the cost of one lookup.", map[string]schema.Attribute{
		"instance_types": schema.ListAttribute{
			Optional: true, ElementType: types.StringType, Validators: notEmpty,
			MarkdownDescription: "Names, or globs such as `m7i.*`. By default, the whole catalog. What a glob matches can grow with a new release, " +
				"so don't feed the result to a managed group's `instance_types`, where a change replaces the group.",
		},
		"min_limit": count(0, "Leaves out the types whose limit is below this."),
		"limits":    limitsOutput("Each type's safe limit, which is 0 if no slot is safe."),
		"minimum":   numberOutput("The lowest of `limits`: the one limit that suits them all."),
	})
}

func (d *attachLimitsDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m attachLimitsModel
	in := reader{ctx, &resp.Diagnostics}
	in.diags.Append(req.Config.Get(ctx, &m)...)
	patterns := in.texts(m.InstanceTypes, path.Root("instance_types"))
	node, rows := m.node(in), d.catalogFor(in, patterns)
	if !in.ok() {
		return
	}
	if m.InstanceTypes.IsNull() {
		patterns = []string{"*"}
	}
	limits := map[string]int{}
	for i, pattern := range patterns {
		matched, err := rows.Match(pattern)
		if err != nil {
			in.fail(path.Root("instance_types").AtListIndex(i), err)
		}
		for _, node.Type = range matched {
			if limit := node.Safe().Limit; limit >= number(m.MinLimit) {
				limits[node.Type.Name] = limit
			}
		}
	}
	if in.ok() && len(limits) == 0 {
		in.invalid(path.Root("min_limit"), fmt.Sprintf("none of these types has a limit of %d or more", number(m.MinLimit)))
	}
	if in.ok() {
		m.Limits, m.Minimum = numberMap(limits), numberValue(slices.Min(slices.Collect(maps.Values(limits))))
		in.diags.Append(resp.State.Set(ctx, m)...)
	}
}
