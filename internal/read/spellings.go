package read

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// joinSpellings gives the objects of production to the cluster of prod, if they have no cluster of their own.
func joinSpellings(units []*unit) {
	for _, names := range cluster.StageSpellings {
		staged := unitsWhere(units, func(u *unit) bool { return len(u.label) > 0 && slices.Contains(names, u.label[0]) })
		defining := unitsWhere(staged, func(u *unit) bool { return len(u.names) > 0 })
		if len(defining) == 0 {
			continue
		}
		name := defining[0].label[0]
		isSpelledOtherwise := func(u *unit) bool { return u.label[0] != name }
		if slices.ContainsFunc(defining, isSpelledOtherwise) || areAlternatives(staged) {
			continue
		}
		for _, u := range staged {
			u.label = slices.Concat([]string{name}, u.label[1:])
		}
	}
}

// areAlternatives tells whether units under different names share a base, or declare the same thing.
func areAlternatives(units []*unit) bool {
	holders := map[string]string{}
	for _, u := range units {
		for _, key := range u.keys {
			if holder, isHeld := holders[key]; isHeld && holder != u.label[0] {
				return true
			}
			holders[key] = u.label[0]
		}
	}
	return false
}
