package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
)

type clusterCheckResource struct{ logical }

func (*clusterCheckResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_cluster_check"
}

func (*clusterCheckResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Version: schemaVersion, Attributes: clusterAttributes, Blocks: clusterBlocks,
		MarkdownDescription: "Checks node groups, driver values, storage classes and workloads against each other, and fails the plan on what would " +
			"leave pods stuck. It generates nothing. `ebsk8s_csi_addon` runs the same rules, so you need only one of the two.",
	}
}

func (*clusterCheckResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var m clusterModel
	in := reader{ctx, &resp.Diagnostics}
	if in.diags.Append(req.Config.Get(ctx, &m)...); in.ok() {
		m.validate(in, false)
	}
}

func (r *clusterCheckResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	var m clusterModel
	in := reader{ctx, &resp.Diagnostics}
	in.diags.Append(req.Config.Get(ctx, &m)...)
	m.forgetReport()
	c := m.cluster(in, false)
	if c.IsEmpty() && req.Config.Raw.IsFullyKnown() {
		in.diags.AddWarning("There is nothing to check", "The arguments hold no node group, driver values, or manifest of a kind that the rules read. "+
			"manifests takes the text of files, as from file(), and not their paths.")
	}
	if rows, ready := r.facts.catalogFor(in, c.InstanceTypes()); ready && in.ok() {
		m.check(in, r.facts, c, rows, req.Config.Raw.IsFullyKnown())
	}
	in.diags.Append(resp.Plan.Set(ctx, m)...)
}

// validate reports malformed input, which needs no provider configuration.
func (m clusterModel) validate(in reader, installs bool) {
	m.cluster(in, installs)
	in.levels(m.Rules, path.Root("rules"))
}

func (m *clusterModel) forgetReport() {
	m.Findings, m.NotChecked = types.ListUnknown(findingType), types.ListUnknown(gapType)
}

// check runs the rules, and shows at once what they find in the known part of the input.
// The outputs wait until the input is final, since they must not change at apply.
func (m *clusterModel) check(in reader, f *facts, c *cluster.Cluster, rows catalog.Catalog, final bool) {
	if m.Rules.IsUnknown() {
		return
	}
	levels := in.levels(m.Rules, path.Root("rules"))
	report, err := check.Run(check.Input{Cluster: c, Catalog: rows, Levels: levels, Live: f.liveFor(in, c.Groups, levels)})
	if err != nil {
		in.fail(path.Empty(), err)
		return
	}
	tflog.Debug(in.ctx, "checked the cluster", map[string]any{
		"groups": len(c.Groups), "findings": len(report.Findings), "not_checked": len(report.NotChecked), "final": final,
	})
	in.diagnose(report)
	if final {
		m.setReport(report)
	}
}
