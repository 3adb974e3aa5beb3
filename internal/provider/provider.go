// Package provider is the Terraform side of ebsk8s: it decodes arguments, calls the core, and encodes the results.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

type ebsk8s struct{ version string }

// New returns the provider's constructor.
func New(version string) func() provider.Provider {
	return func() provider.Provider { return &ebsk8s{version} }
}

func (p *ebsk8s) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "ebsk8s", p.version
}

func (*ebsk8s) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return &nodePoolResource{} },
		func() resource.Resource { return &csiAddonResource{} },
		func() resource.Resource { return &clusterCheckResource{} },
	}
}

func (*ebsk8s) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		func() datasource.DataSource { return &attachLimitDataSource{} },
		func() datasource.DataSource { return &attachLimitsDataSource{} },
	}
}

func (*ebsk8s) Functions(context.Context) []func() function.Function {
	return []func() function.Function{
		func() function.Function { return attachLimitFunction{} },
		func() function.Function { return eksctlNodeGroups },
		func() function.Function { return kopsInstanceGroups },
		func() function.Function { return karpenterNodePool },
	}
}
