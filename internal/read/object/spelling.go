package object

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// What a misspelled word stands as.
const (
	RoleKey         = "key"
	RoleKind        = "kind"
	RoleVersion     = "API version"
	RoleProvisioner = "provisioner"
	RoleAddon       = "add-on"
)

// Misspelled records a word that stands for another.
func (r *Reader) Misspelled(at value.Origin, role, written, meant string) {
	found := cluster.Misspelling{Role: role, Written: written, Meant: meant, Place: r.Place.From(at)}
	if !cluster.IsUnknown(written) && !slices.Contains(r.Part.Misspellings, found) {
		r.Part.Misspellings = append(r.Part.Misspellings, found)
	}
}

// Spell records a word that is a near miss of one of these names, and tells whether it is.
func (r *Reader) Spell(at value.Origin, role, written string, names ...string) bool {
	meant, near := phrase.NearMiss(written, names)
	if near {
		r.Misspelled(at, role, written, meant)
	}
	return near
}

// SpellKeys looks among the keys of a map, which are otherwise the user's own.
func (r *Reader) SpellKeys(node *value.Node, names ...string) {
	for _, field := range node.Entries() {
		r.Spell(field.Origin(), RoleKey, field.Key, names...)
	}
}

// OriginOf returns that of a key of the object, or else the object's.
func (r *Reader) OriginOf(path ...string) value.Origin {
	if field, ok := r.Object.Field(path...); ok {
		return field.Origin()
	}
	return r.Object.Origin
}
