package resource

import "slices"

// Set is the resources of one plan, state or root module.
type Set struct {
	// IsPartial is set for a plan that failed or was limited to some resources.
	IsPartial bool
	// Changed holds what a plan updates or destroys, as it was before. It is nil for source.
	Changed *Set

	load    func(resourceType string) []*Resource
	byType  map[string][]*Resource
	indexes map[indexKey]map[string][]*Resource
}

type indexKey struct{ resourceType, attribute string }

// NewSet returns a set that loads each type when it is first asked for, as most of a large input is of no interest.
func NewSet(load func(resourceType string) []*Resource) *Set {
	return &Set{load: load, byType: map[string][]*Resource{}, indexes: map[indexKey]map[string][]*Resource{}}
}

// All returns the resources and data sources of a type.
func (s *Set) All(resourceType string) []*Resource {
	found, loaded := s.byType[resourceType]
	if !loaded {
		found = s.load(resourceType)
		s.byType[resourceType] = found
	}
	return found
}

// Managed returns the resources of these types, without data sources.
func (s *Set) Managed(types ...string) []*Resource {
	var managed []*Resource
	for _, resourceType := range types {
		managed = append(managed, s.All(resourceType)...)
	}
	return slices.DeleteFunc(managed, func(r *Resource) bool { return r.IsData })
}

// Lookup returns the resources and data sources of a type whose attribute has this Value.Identity.
func (s *Set) Lookup(resourceType, attribute, identity string) []*Resource {
	key := indexKey{resourceType, attribute}
	index, built := s.indexes[key]
	if !built {
		index = map[string][]*Resource{}
		for _, r := range s.All(resourceType) {
			if own := r.At(attribute).Identity(); own != "" {
				index[own] = append(index[own], r)
			}
		}
		s.indexes[key] = index
	}
	return index[identity]
}

// Link returns the resources of a type that the argument at a path may name by this attribute. It is one of them.
// There are none when it names something that is not in the input, or cannot be traced.
func (s *Set) Link(from *Resource, path []string, resourceType, attribute string) []*Resource {
	argument := from.At(path...)
	found := s.Lookup(resourceType, attribute, argument.Identity())
	if len(found) == 0 && argument.IsUnknown() {
		// A constant beside the resources cannot be what made the argument unknown.
		if trail := from.Config.Trace(path, resourceType); !trail.Opaque {
			found = trail.Found
		}
	}
	region := from.At("region").KnownText()
	return slices.DeleteFunc(slices.Clone(found), func(r *Resource) bool {
		other := r.At("region").KnownText()
		return r.IsData || region != "" && other != "" && other != region
	})
}
