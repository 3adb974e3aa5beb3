package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/aws"
)

// facts is what the provider's configuration gives to resources and data sources.
type facts struct {
	catalog catalog.Catalog
	// aws is nil without an aws block.
	aws *aws.Client
	// These are set while a block holds something that is unknown until apply.
	catalogPending, awsPending bool
}

// factsFrom reads a Configure request's data, which is nil while Terraform only validates.
func factsFrom(providerData any) *facts {
	if f, configured := providerData.(*facts); configured {
		return f
	}
	return &facts{catalog: catalog.Embedded(), catalogPending: true}
}

// reportingFacts is the generate.Facts of one request, to whose diagnostics it adds its failures.
type reportingFacts struct {
	*facts
	ctx   context.Context
	diags *diag.Diagnostics
}

func (f *facts) reporting(ctx context.Context, diags *diag.Diagnostics) reportingFacts {
	return reportingFacts{f, ctx, diags}
}

// Catalog adds those of the named types that only EC2 knows.
func (f reportingFacts) Catalog(names []string) (catalog.Catalog, bool) {
	missing := f.catalog.Lacks(names)
	switch {
	case f.catalogPending, f.awsPending && len(missing) > 0:
		tflog.Debug(f.ctx, "instance facts wait for the provider's configuration")
		return f.catalog, false
	case f.aws == nil || len(missing) == 0:
		return f.catalog, true
	}
	rows, err := f.aws.InstanceTypes(f.ctx, missing)
	extended, rowErr := f.catalog.With(rows...)
	if err = errors.Join(err, rowErr); err != nil {
		f.diags.AddError("Cannot look up instance types in EC2", sentence(err.Error()))
	}
	return extended, err == nil
}

// EC2 asks only for the rules that are on, so that switching one off also gets past a missing permission.
func (f reportingFacts) EC2(groups []cluster.Group, levels cluster.Levels) *cluster.EC2Facts {
	if f.aws == nil {
		return nil
	}
	names, subnets := check.EC2Questions(groups, levels)
	if len(names)+len(subnets) == 0 {
		return nil
	}
	ec2, err := f.aws.Zones(f.ctx, names, subnets)
	if err != nil {
		f.diags.AddError("Cannot check zones against EC2", sentence(err.Error())+
			"\n\nTo go on without EC2, remove the provider's aws block, or switch off type-not-offered and "+
			"subnet-zone-mismatch in rules.")
		return nil
	}
	return ec2
}
