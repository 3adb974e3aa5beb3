package kube

import (
	"reflect"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Manifests is a Set as a part of a unit.
type Manifests struct{ *Set }

// Parts returns what the sets declare together.
func (m Manifests) Parts(with ...cluster.Manifests) ([]cluster.Cluster, error) {
	if len(with) == 0 {
		return m.Set.Parts()
	}
	var all Set
	all.Join(m.Set)
	for _, other := range with {
		if other, isSet := other.(Manifests); isSet {
			all.Join(other.Set)
		}
	}
	return all.Parts()
}

// WithoutWorkloads returns the set less its workloads and claims, or nil if that leaves nothing.
func (m Manifests) WithoutWorkloads() cluster.Manifests {
	rest := *m.Set
	rest.rest.Workloads, rest.rest.Claims, rest.ownerships = nil, nil, nil
	if reflect.ValueOf(rest).IsZero() {
		return nil
	}
	return Manifests{&rest}
}
