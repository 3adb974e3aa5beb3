package karpenter

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Limits holds the most of each resource that a pool's nodes may have together. It is nil where that is not known.
type Limits map[corev1.ResourceName]*resource.Quantity

// Pool is what narrows the instance types of a NodePool.
type Pool struct {
	Requirements []corev1.NodeSelectorRequirement
	Limits       Limits
	// Architecture is set where the image runs on only one.
	Architecture catalog.Architecture
}

// Launches tells whether the pool can launch the type. With maybe, it lists, sorted, the keys of the requirements
// and limits that leave it open. Requirements that no type decides, such as zones, are passed over.
func (p Pool) Launches(t *catalog.InstanceType) (launches verdict.Verdict, open []string) {
	if needsDedicatedHost(t) || !p.hasImageFor(t) {
		return verdict.No, nil
	}
	launches = verdict.Yes
	judge := func(key string, answer verdict.Verdict) {
		launches = min(launches, answer)
		if answer == verdict.Maybe {
			open = append(open, key)
		}
	}
	for _, requirement := range p.Requirements {
		if IsTypeLabel(requirement.Key) {
			value, has := Label(t, requirement.Key)
			judge(requirement.Key, Satisfies(value, has, requirement))
		}
	}
	for resource, limit := range p.Limits {
		judge(string(resource), staysWithin(t, resource, limit))
	}
	if launches != verdict.Maybe {
		return launches, nil
	}
	slices.Sort(open)
	return launches, slices.Compact(open)
}

// needsDedicatedHost marks Macs and the metal high-memory types. Karpenter launches nothing onto such a host.
func needsDedicatedHost(t *catalog.InstanceType) bool {
	return strings.HasPrefix(t.Name, "mac") || strings.HasPrefix(t.Name, "u-") && isMetal(t)
}

func (p Pool) hasImageFor(t *catalog.InstanceType) bool {
	return p.Architecture == "" || t.Architecture == "" || t.Architecture == p.Architecture
}

// Satisfies tells whether a label, as Label returns it, meets a requirement.
func Satisfies(value string, has verdict.Verdict, requirement corev1.NodeSelectorRequirement) verdict.Verdict {
	switch operator := requirement.Operator; {
	case operator == corev1.NodeSelectorOpExists:
		return has
	case operator == corev1.NodeSelectorOpDoesNotExist:
		return has.Not()
	case has == verdict.Maybe:
		return verdict.Maybe
	case operator == corev1.NodeSelectorOpIn:
		return min(has, isAmong(value, requirement.Values))
	case operator == corev1.NodeSelectorOpNotIn:
		return min(has, isAmong(value, requirement.Values)).Not()
	}
	return min(has, compares(value, requirement))
}

func isAmong(value string, values []string) verdict.Verdict {
	if slices.Contains(values, value) {
		return verdict.Yes
	}
	if slices.ContainsFunc(values, isUnknown) {
		return verdict.Maybe
	}
	return verdict.No
}

func isUnknown(text string) bool { return strings.Contains(text, value.UnknownText) }

// Comparisons are Karpenter's operators on numbers. It has two more than Kubernetes.
var Comparisons = map[corev1.NodeSelectorOperator]func(value, bound int) bool{
	"Gt":  func(value, bound int) bool { return value > bound },
	"Gte": func(value, bound int) bool { return value >= bound },
	"Lt":  func(value, bound int) bool { return value < bound },
	"Lte": func(value, bound int) bool { return value <= bound },
}

func compares(value string, requirement corev1.NodeSelectorRequirement) verdict.Verdict {
	compare, known := Comparisons[requirement.Operator]
	bound, err := strconv.Atoi(strings.Join(requirement.Values, ","))
	if !known || err != nil {
		return verdict.Maybe
	}
	number, err := strconv.Atoi(value)
	return verdict.Of(err == nil && compare(number, bound))
}
