package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// schemaVersion is that of all three resources. To raise it, add a state upgrader and keep testdata/state passing.
const schemaVersion = 1

// logical is embedded by the resources, none of which has anything behind it. Each fills its outputs in ModifyPlan,
// so that they are known in the first plan, where a data source would be put off until apply.
// Planning runs again at apply with every value known, and all that remains is to keep that plan.
type logical struct{ facts *facts }

func (l *logical) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	l.facts = factsFrom(req.ProviderData)
}

func (*logical) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (*logical) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (*logical) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (*logical) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
