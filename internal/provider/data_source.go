package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
)

// lookup is a data source.
type lookup struct {
	typeName string
	schema   schema.Schema
	facts    *facts
}

func (l *lookup) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = l.typeName
}

func (l *lookup) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = l.schema
}

func (l *lookup) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	l.facts = factsFrom(req.ProviderData)
}

func (l *lookup) ValidateConfig(
	ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse,
) {
	factsFrom(nil).reporting(ctx, &resp.Diagnostics).evaluate(generate.DataSources[l.typeName], req.Config.Raw, nil)
}

// Read fails where a resource would wait, since a data source cannot return an unknown value.
func (l *lookup) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	result := l.facts.reporting(ctx, &resp.Diagnostics).evaluate(generate.DataSources[l.typeName], req.Config.Raw, nil)
	switch {
	case resp.Diagnostics.HasError():
	case result.Outputs.HoldsUnknown():
		resp.Diagnostics.AddError("The provider's configuration is not known yet",
			"This lookup needs the provider's instance_type or aws block, which holds a value that is known only "+
				"after apply. Use known values there, or give the data source a depends_on for what they come from.")
	default:
		resp.State.Raw = withOutputs(req.Config.Raw, result.Outputs)
	}
}
