package terraform

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// The provider's resources.
const (
	nodePool     = "ebsk8s_node_pool"
	csiAddon     = "ebsk8s_csi_addon"
	clusterCheck = "ebsk8s_cluster_check"
)

// readDeclarations reads what the provider's resources are told. They cannot see whether it is so.
func (in *reader) readDeclarations() {
	for _, r := range in.Managed(nodePool) {
		in.declarations = append(in.declarations, generate.DeclaredByPool(r.Printable(), r.Place)...)
	}
	in.generators = map[*resource.Resource]cluster.Generator{}
	for _, r := range in.Managed(csiAddon, clusterCheck) {
		told := generate.DeclaredByCluster(r.Printable(), r.Place)
		in.declarations = append(in.declarations, told.Groups...)
		if r.Type == csiAddon {
			in.generators[r] = told
		}
	}
}

// declarationOfTag returns the group for which asg_tags has the entry that an aws_autoscaling_group_tag is made from.
// A first plan has no other link between the two.
func (in *reader) declarationOfTag(r *resource.Resource) *cluster.Declaration {
	key, isEntry := strings.CutSuffix(r.ShortName(), generate.TagSeparator+r.At("tag", "key").Text())
	return cluster.Nearest(r.Address, list.Where(in.declarations, func(d cluster.Declaration) bool {
		return isEntry && d.Key == key
	}))
}

// linkGenerators gives each driver the ebsk8s_csi_addon whose values it has, or else the only one that there is.
func (in *reader) linkGenerators() {
	addons, drivers := in.Managed(csiAddon), 0
	for _, part := range in.parts {
		drivers += len(part.Drivers)
	}
	for _, part := range in.parts {
		for i := range part.Drivers {
			driver := &part.Drivers[i]
			installed := list.Where(addons, func(r *resource.Resource) bool { return hasValuesOf(driver, r) })
			switch {
			case len(installed) > 0:
				driver.Generated, driver.Generator = true, new(in.generators[nearestTo(driver, installed)])
				// No other tool has a word for this choice.
				part.Network.ENIBound = cmp.Or(part.Network.ENIBound, driver.Generator.Network.ENIBound)
			case len(addons) == 1 && drivers == 1:
				driver.Generator = new(in.generators[addons[0]])
				values := generatedValues(addons[0])
				driver.Generator.IsBypassed = values != nil && !values.HoldsUnknown() && !driver.ValuesUnknown
			}
		}
	}
}

// nearestTo prefers a resource in the driver's own module.
func nearestTo(driver *cluster.Driver, addons []*resource.Resource) *resource.Resource {
	return addons[max(0, slices.IndexFunc(addons, func(r *resource.Resource) bool {
		return r.Module != "" && strings.HasPrefix(driver.Place.Address, r.Module+".")
	}))]
}

// generatedValues is nil where they are sensitive or unknown.
func generatedValues(addon *resource.Resource) *value.Node {
	documents, err := addon.At("configuration_values").Documents()
	if err != nil || len(documents) != 1 || documents[0].IsUnknown() {
		return nil
	}
	return documents[0]
}

func hasValuesOf(driver *cluster.Driver, addon *resource.Resource) bool {
	values := generatedValues(addon)
	return values != nil && slices.ContainsFunc(driver.Values, func(file cluster.ValuesFile) bool {
		return reflect.DeepEqual(file.Root.Plain(), values.Plain())
	})
}
