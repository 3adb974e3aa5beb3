package terraform

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/source"
)

// noteExposed records the sensitive values that an ebsk8s_csi_addon would print. The provider cannot: Terraform does
// not tell it what is sensitive.
func (in *reader) noteExposed() {
	isSensitive := func(cause resource.Cause) bool { return cause.Step == gap.KeepSecretsApart }
	for _, r := range in.Managed(csiAddon) {
		if in.hasPlan && r.At("configuration_values").IsNull() && in.installsOnlyPlainValues() &&
			!r.At("sensitive_configuration_values").IsNull() {
			in.part("").AddNotRead(gap.Fix, gap.Nothing, "%s "+source.NullOutput, r.Place)
		}
		for _, name := range []string{"values", "vpc_cni_values"} {
			exposed := slices.ContainsFunc(r.At(name).SensitiveItems(), resource.Value.IsSensitive)
			if !in.hasPlan && r.At(name).HoldsHidden() {
				exposed = slices.ContainsFunc(r.Code.Causes(name), isSensitive)
			}
			if exposed {
				part := in.part("")
				part.Exposed = append(part.Exposed, cluster.Object{Kind: cluster.KindArgument, Name: name, Place: r.PlaceOf(name)})
			}
		}
	}
}

// installsOnlyPlainValues tells whether there is a driver, and none has values that are sensitive or may be.
func (in *reader) installsOnlyPlainValues() bool {
	var drivers []cluster.Driver
	for _, part := range in.parts {
		drivers = append(drivers, part.Drivers...)
	}
	mayBeSensitive := func(driver cluster.Driver) bool { return driver.Sensitive || driver.ValuesUnknown }
	return len(drivers) > 0 && !slices.ContainsFunc(drivers, mayBeSensitive)
}
