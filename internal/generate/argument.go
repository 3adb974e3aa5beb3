package generate

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// argument is an argument or a part of one, with the path that leads to it. Its node is nil if it is not set.
type argument struct {
	node *value.Node
	path *cluster.Argument
}

// at returns an argument of a resource or a block. Each argument of an unknown block is unknown.
func (v argument) at(name string) argument { return argument{v.node.At(name), v.path.AtName(name)} }

// block returns a single block.
func (v argument) block(name string) argument {
	block := v.at(name)
	if block.is(value.List) {
		items := block.node.Items
		block.node = nil
		if len(items) > 0 {
			block.node = items[0]
		}
	}
	return block
}

func (v argument) isSet() bool { return v.node != nil && v.node.Kind != value.Null }

func (v argument) is(kind value.Kind) bool { return v.node != nil && v.node.Kind == kind }

// isUnknown is for the value as a whole. A list or a map may be known and hold unknown values.
func (v argument) isUnknown() bool { return v.node.IsUnknown() }

func (v argument) isEmpty() bool { return len(v.node.Elements())+len(v.node.Entries()) == 0 }

// known tells whether these arguments hold nothing unknown, at any depth.
func (v argument) known(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return v.at(name).node.HoldsUnknown() })
}

// name is how a message calls the value.
func (v argument) name() string { return cmp.Or(v.path.String(), "the argument") }

func (v argument) place() cluster.Place { return v.path.Place() }
