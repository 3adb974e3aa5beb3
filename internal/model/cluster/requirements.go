package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Satisfies matches a requirement against a label's value, or against its absence.
func Satisfies(value string, has bool, requirement corev1.NodeSelectorRequirement) bool {
	return karpenter.Satisfies(value, verdict.Of(has), requirement) == verdict.Yes
}

// IsAboutZones tells whether a label holds a zone's name or its id.
func IsAboutZones(key string) bool { return key == ZoneIDLabel || slices.Contains(ZoneLabels, key) }

// requiredLabel returns a label for which a Karpenter pool leaves one value.
func (g *Group) requiredLabel(key string) (string, bool) {
	if g.Manager != Karpenter {
		return "", false
	}
	for _, requirement := range g.Requirements {
		if requirement.Key == key && requirement.Operator == corev1.NodeSelectorOpIn && len(requirement.Values) == 1 {
			return requirement.Values[0], true
		}
	}
	return g.Name, key == NodePoolLabel
}

func (g *Group) mayChoose(key string) bool {
	return slices.ContainsFunc(g.Requirements, func(requirement corev1.NodeSelectorRequirement) bool {
		return requirement.Key == key && requirement.Operator != corev1.NodeSelectorOpDoesNotExist
	})
}

// MayBeIn tells whether the group's zones are unknown and could include this one.
func (g *Group) MayBeIn(zone string) bool {
	rulesOut := func(requirement corev1.NodeSelectorRequirement) bool {
		return slices.Contains(ZoneLabels, requirement.Key) && !Satisfies(zone, true, requirement)
	}
	return g.Unknown.Has(Zones) && !slices.ContainsFunc(g.Requirements, rulesOut)
}
