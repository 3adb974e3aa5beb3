package read

import (
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// form joins units into clusters. Alternatives are never in one: each is checked with what they have in common.
func form(units []*unit, isOneCluster bool) ([]cluster.Cluster, error) {
	var names []string
	for _, u := range units {
		u.summarize()
		names = append(names, u.names...)
	}
	label(units, isOneCluster)
	isCommon := func(u *unit) bool { return len(u.label) == 0 }
	labels := variantsOf(units)
	if len(labels) == 0 {
		parts, err := partsOf(units)
		return cluster.Assemble(parts), err
	}
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < 2 {
		return formVariants(units, labels)
	}

	// Beside several clusters, there is no telling which of them an object without a label goes to.
	clusters, err := formVariants(unitsWhere(units, func(u *unit) bool { return !isCommon(u) }), labels)
	if err != nil {
		return nil, err
	}
	common, err := partsOf(unitsWhere(units, isCommon))
	return cluster.AssembleBeside(clusters, common), err
}

// variantsOf returns the labels that begin no other.
func variantsOf(units []*unit) [][]string {
	var labels [][]string
	for _, u := range units {
		isOuter := func(other *unit) bool { return len(other.label) > len(u.label) && u.isIn(other.label) }
		if len(u.label) > 0 && !slices.ContainsFunc(units, isOuter) {
			labels = append(labels, u.label)
		}
	}
	slices.SortFunc(labels, slices.Compare)
	return slices.CompactFunc(labels, slices.Equal)
}

func formVariants(units []*unit, labels [][]string) ([]cluster.Cluster, error) {
	var all []cluster.Cluster
	for _, label := range labels {
		members := unitsWhere(units, func(u *unit) bool { return u.isIn(label) })
		parts, err := partsOf(members)
		if err != nil {
			return nil, err
		}
		families := map[string]bool{}
		for _, u := range members {
			families[u.family] = true
		}
		// One of a set of alternatives may go with this variant, under another name than this variant's.
		unmatched := unitsWhere(units, func(u *unit) bool {
			return !families[u.family] && len(u.names) == 0 && (len(u.label) < 2 || u.label[0] == label[0])
		})
		for _, c := range cluster.Assemble(parts) {
			c.Variant = strings.Join(label, "/")
			for _, u := range unmatched {
				c.MayHave(u.content)
			}
			// Without a cluster or a CNI of its own, it may be a stray part of a variant that has one.
			isStray := c.Name == "" && len(c.Groups) > 0 && c.Network == attach.Network{}
			if isStray && slices.ContainsFunc(units, (*unit).addsNetwork) {
				c.NetworkUnknown = true
			}
			all = append(all, c)
		}
	}
	return all, nil
}
