package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/planning"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// schemaVersion is that of all three resources. To raise it, add a state upgrader and keep testdata/state passing.
const schemaVersion = 1

// logical is a resource with nothing behind it. It fills its outputs in ModifyPlan, so that they are known in the
// first plan, where a data source would be put off until apply.
// Planning runs again at apply with every value known, and all that remains is to keep that plan.
type logical struct {
	typeName string
	schema   schema.Schema
	facts    *facts
}

func (l *logical) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = l.typeName
}

func (l *logical) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = l.schema
}

func (l *logical) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	l.facts = factsFrom(req.ProviderData)
}

// ValidateConfig reports malformed input, which needs no provider configuration. It would repeat any warning.
func (l *logical) ValidateConfig(
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	factsFrom(nil).reporting(ctx, &resp.Diagnostics).evaluate(generate.Resources[l.typeName], req.Config.Raw, nil)
}

func (l *logical) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	prior, _ := treeOf(req.State.Raw)
	if req.Plan.Raw.IsNull() {
		diagnose(&resp.Diagnostics, generate.RemovalHazards(prior))
		return
	}
	prior = prior.At()
	result := l.facts.reporting(ctx, &resp.Diagnostics).evaluate(generate.Resources[l.typeName], req.Config.Raw, prior)
	tflog.Debug(ctx, "computed the resource", map[string]any{
		"diagnostics": len(result.Findings), "final": req.Config.Raw.IsFullyKnown(),
	})
	diagnose(&resp.Diagnostics, result.Findings)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Plan.Raw = withOutputs(req.Config.Raw, result.Outputs)
	if prior != nil && isOnlyUpgraded(req.State.Raw, resp.Plan.Raw, prior, result.Outputs) {
		resp.Plan.Raw = req.State.Raw
	}
}

// isOnlyUpgraded tells whether a plan differs from the state in nothing but what a newer release writes otherwise.
func isOnlyUpgraded(state, plan tftypes.Value, prior, outputs *value.Node) bool {
	before := attributesOf(backfilled(state, prior)) // the refresh may have been skipped
	for name, planned := range attributesOf(plan) {
		if !planning.IsReworded(name, prior, outputs) && !planned.Equal(before[name]) {
			return false
		}
	}
	return true
}

// evaluate works out a configuration, runs the rules on it, and reports its faults.
func (f reportingFacts) evaluate(
	run func(generate.Request) generate.Result, config tftypes.Value, prior *value.Node,
) planning.Outcome {
	arguments, faults := treeOf(config)
	outcome := planning.Outcome{Faults: faults}
	if len(faults) == 0 {
		outcome = planning.Judge(run(generate.Request{Arguments: arguments, Prior: prior, Facts: f}), f.EC2)
	}
	refuse(f.diags, outcome.Faults)
	return outcome
}

func (*logical) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (*logical) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (*logical) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (*logical) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
