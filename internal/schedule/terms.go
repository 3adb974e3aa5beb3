package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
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
}

// Spread is a topology spread that may be hard.
type Spread struct {
	*Term
	corev1.TopologySpreadConstraint
}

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
		for _, written := range p.affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			all.affinity = append(all.affinity, p.newTerm(written))
		}
	}
	if p.affinity != nil && p.affinity.PodAntiAffinity != nil {
		for _, written := range p.affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			all.antiAffinity = append(all.antiAffinity, p.newTerm(written))
		}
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
	for i := range t.requirements {
		if !t.requirements[i].Matches(labels.Set(pod.Labels)) {
			return verdict.No
		}
	}
	return min(t.atMost, t.reaches(pod.Namespace))
}

// reaches knows of a namespace's labels only the one with its name.
func (t *Term) reaches(namespace string) verdict.Verdict {
	if isListed := slices.Contains(t.namespaces, namespace); isListed || t.namespaceSelector == nil {
		return verdict.Of(isListed)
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
	for _, requirement := range t.requirements {
		var anchors []label
		for _, value := range wantedValues(requirement) {
			anchors = append(anchors, label{requirement.Key(), value})
		}
		if anchors != nil {
			return anchors
		}
	}
	return []label{{}}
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
	counts := verdict.Yes
	if policy := spread.NodeAffinityPolicy; policy == nil || *policy == corev1.NodeInclusionPolicyHonor {
		counts = p.Selects(node)
	}
	if policy := spread.NodeTaintsPolicy; policy != nil && *policy == corev1.NodeInclusionPolicyHonor {
		counts = min(counts, p.Tolerates(node))
	}
	return counts
}
