package schedule

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Term selects the pods that a pod must be near, keep away from or spread with.
type Term struct {
	// Key is the node label whose values are the domains.
	Key string

	requirements labels.Requirements
	// atMost is no without a selector, and maybe for one that holds unknown text.
	atMost            verdict.Verdict
	namespaces        []string
	namespaceSelector *metav1.LabelSelector
	knownAnchors      []label
}

// Spread is a topology spread that may be hard.
type Spread struct {
	*Term
	corev1.TopologySpreadConstraint
}

// IsKnown is false where the spread may be soft, or its skew is not known.
func (s Spread) IsKnown() bool {
	return !cluster.IsUnknown(string(s.WhenUnsatisfiable)) && s.MaxSkew > 0
}

func (s Spread) minDomains() int { return int(*cmp.Or(s.MinDomains, new(int32(1)))) }

// terms are those of one pod.
type terms struct {
	affinity, antiAffinity []*Term
	spreads                []Spread
}

// Affinity returns the terms of the pod's required affinity.
func (p *Pod) Affinity() []*Term { return p.termsOnPods().affinity }

// AntiAffinity returns the terms of the pod's required anti-affinity.
func (p *Pod) AntiAffinity() []*Term { return p.termsOnPods().antiAffinity }

// Spreads returns the pod's topology spreads, but for the soft ones.
func (p *Pod) Spreads() []Spread { return p.termsOnPods().spreads }

func (p *Pod) termsOnPods() *terms {
	if p.onPods != nil {
		return p.onPods
	}
	all := &terms{}
	if p.affinity != nil && p.affinity.PodAffinity != nil {
		all.affinity = list.Map(p.affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, p.newTerm)
	}
	if p.affinity != nil && p.affinity.PodAntiAffinity != nil {
		required := p.affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		all.antiAffinity = list.Map(required, p.newTerm)
	}
	for _, c := range p.constraints {
		if c.WhenUnsatisfiable != corev1.ScheduleAnyway {
			all.spreads = append(all.spreads, Spread{p.newTerm(corev1.PodAffinityTerm{
				TopologyKey: c.TopologyKey, LabelSelector: c.LabelSelector, MatchLabelKeys: c.MatchLabelKeys,
			}), c})
		}
	}
	p.onPods = all
	return all
}

func (p *Pod) newTerm(written corev1.PodAffinityTerm) *Term {
	t := &Term{Key: written.TopologyKey, namespaces: written.Namespaces, namespaceSelector: written.NamespaceSelector}
	if len(t.namespaces) == 0 && t.namespaceSelector == nil {
		t.namespaces = []string{p.Namespace}
	}
	if written.LabelSelector == nil {
		return t
	}
	selector := written.LabelSelector.DeepCopy()
	narrow := func(keys []string, operator metav1.LabelSelectorOperator) {
		for _, key := range keys {
			if value, has := p.Labels[key]; has {
				selector.MatchExpressions = append(selector.MatchExpressions,
					metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
			}
		}
	}
	narrow(written.MatchLabelKeys, metav1.LabelSelectorOpIn)
	narrow(written.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	t.atMost = verdict.Maybe
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		t.requirements, _ = parsed.Requirements()
		t.atMost = verdict.Yes
	}
	return t
}

// Selects tells whether the term is about a pod.
func (t *Term) Selects(pod *Pod) verdict.Verdict {
	selects := t.atMost
	for _, requirement := range t.requirements {
		value, has := pod.Labels[requirement.Key()]
		if cluster.IsUnknown(value) || !has && hasUnknown(maps.Keys(pod.Labels)) {
			selects = verdict.Maybe
		} else if !requirement.Matches(labels.Set(pod.Labels)) {
			return verdict.No
		}
	}
	return min(selects, t.reaches(pod.Namespace))
}

// reaches knows of a namespace's labels only the one with its name.
func (t *Term) reaches(namespace string) verdict.Verdict {
	switch {
	case slices.Contains(t.namespaces, namespace):
		return verdict.Yes
	case cluster.IsUnknown(namespace), slices.ContainsFunc(t.namespaces, cluster.IsUnknown):
		return verdict.Maybe
	case t.namespaceSelector == nil:
		return verdict.No
	}
	selector, err := metav1.LabelSelectorAsSelector(t.namespaceSelector)
	if err != nil {
		return verdict.Maybe
	}
	all := verdict.Yes
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if requirement.Key() != corev1.LabelMetadataName {
			all = verdict.Maybe
		} else if !requirement.Matches(labels.Set{corev1.LabelMetadataName: namespace}) {
			return verdict.No
		}
	}
	return all
}

// anchors returns labels of which each pod that the term selects has one.
func (t *Term) anchors() []label {
	if t.knownAnchors != nil {
		return t.knownAnchors
	}
	t.knownAnchors = []label{{}}
	for _, requirement := range t.requirements {
		if values := wantedValues(requirement); len(values) > 0 {
			t.knownAnchors = list.Map(values, func(value string) label { return label{requirement.Key(), value} })
			break
		}
	}
	return t.knownAnchors
}

// wantedValues is empty for a requirement that a pod can meet with a value that it does not list.
func wantedValues(requirement labels.Requirement) []string {
	if operator := requirement.Operator(); operator == selection.In || operator == selection.Equals {
		return requirement.Values().List()
	}
	return nil
}

// CountsOn tells whether the node is a domain of the spread. By default one that repels the pod is, and stays empty.
func (p *Pod) CountsOn(spread Spread, node cluster.Node) verdict.Verdict {
	const honor, ignore = corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore
	under := func(policy corev1.NodeInclusionPolicy, passes func(cluster.Node) verdict.Verdict) verdict.Verdict {
		switch policy {
		case ignore:
			return verdict.Yes
		case honor:
			return passes(node)
		}
		return max(passes(node), verdict.Maybe)
	}
	return min(under(*cmp.Or(spread.NodeAffinityPolicy, new(honor)), p.Selects),
		under(*cmp.Or(spread.NodeTaintsPolicy, new(ignore)), p.Tolerates))
}
