package plan

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Provider has the settings that are written out. A plan holds only the references of the others.
func (r *record) Provider() *resource.Resource {
	if r.block == nil || r.root.providers[r.block.Provider] == nil {
		return nil
	}
	block := r.root.providers[r.block.Provider]
	var around []*module
	for in := r.in; in != nil; in = in.call.in {
		around = append(around, in)
	}
	slices.Reverse(around)
	depth := min(len(splitPath(block.InModule))/2, len(around)-1)
	provider := &record{instance: instance{in: around[depth], block: block}, root: r.root}
	settings := constants(block.decodedArguments())
	settings["alias"] = block.Alias
	provider.Value = resource.NewValue(nodeOf(settings, nil, nil))
	provider.Config = provider
	return &provider.Resource
}

func constants(arguments map[string]*tfjson.Expression) map[string]any {
	values := map[string]any{}
	for name, argument := range arguments {
		switch {
		case argument == nil || argument.ExpressionData == nil:
		case len(argument.NestedBlocks) > 0:
			values[name] = constants(argument.NestedBlocks[0])
		case len(argument.References) > 0:
			values[name] = value.UnknownText
		default:
			values[name] = argument.ConstantValue
		}
	}
	return values
}
