package generate

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Catalog returns the embedded catalog with the instance_type blocks among the provider's arguments.
// It is of use only if those are known.
func Catalog(arguments *value.Node) (catalog.Catalog, []*cluster.InputError) {
	var r reader
	extended := catalog.Embedded()
	seen := map[string]bool{}
	for _, block := range r.items(argument{node: arguments}.at("instance_type")) {
		row := r.instanceType(block)
		switch {
		case block.node.HoldsUnknown() || !r.ok():
		case seen[row.Name]:
			r.failf(block, "%s has two instance_type blocks", row.Name)
		default:
			seen[row.Name] = true
			next, err := extended.With(row)
			r.fail(block, err)
			if err == nil {
				extended = next
			}
		}
	}
	return extended, r.faults
}

func (r *reader) instanceType(block argument) catalog.InstanceType {
	return catalog.InstanceType{
		Name:         catalog.Normalize(r.text(block.at("name"))),
		Kind:         choice(r, block.at("attachment_kind"), catalog.Kinds),
		Slots:        r.count(block.at("slots"), 1),
		MaxENIs:      r.count(block.at("max_enis"), 1),
		IPv4PerENI:   r.count(block.at("ipv4_per_eni"), 1),
		Architecture: catalog.Architectures[choice(r, block.at("architecture"), sortedKeys(catalog.Architectures))],
	}
}
