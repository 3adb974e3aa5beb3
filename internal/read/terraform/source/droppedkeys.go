package source

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// noteDroppedKeys finds the near misses among the keys that Terraform drops when it fits a value to a variable's type.
func (m *module) noteDroppedKeys(given *value.Node, kind cty.Type) {
	if kind.IsCollectionType() {
		for _, item := range given.Items {
			m.noteDroppedKeys(item, kind.ElementType())
		}
	}
	for _, field := range given.Fields {
		switch {
		case kind.IsMapType():
			m.noteDroppedKeys(field.Value, kind.ElementType())
		case !kind.IsObjectType():
		case kind.HasAttribute(field.Key):
			m.noteDroppedKeys(field.Value, kind.AttributeType(field.Key))
		default:
			if meant, isNear := phrase.NearMiss(field.Key, slices.Collect(maps.Keys(kind.AttributeTypes()))); isNear {
				found := cluster.Misspelling{Role: "key", Written: field.Key, Meant: meant, Place: m.call.place().From(field.Origin())}
				m.root.misspellings = append(m.root.misspellings, found)
			}
		}
	}
}

// Misspellings lists those in the arguments of the modules that make pools, as far as they have been evaluated.
func (r *Root) Misspellings() []cluster.Misspelling { return r.misspellings }
