package schedule

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Pod is the part of a pod that decides where it fits. Any of its texts may be unknown.
// Its fields are set before it is first asked about.
type Pod struct {
	Namespace string
	Labels    map[string]string
	Requests  cluster.Resources
	// MayAskMore is set when some of its requests are not known.
	MayAskMore    bool
	Volumes       []*Volume
	IsTerminating bool

	nodeSelector map[string]string
	affinity     *corev1.Affinity
	tolerations  []corev1.Toleration
	constraints  []corev1.TopologySpreadConstraint
	priority     int32
	mayPreempt   bool

	selector    term
	terms       []term
	hasAffinity bool
	// These are worked out when first asked for.
	onPods     *terms
	knownNeeds []amount
	isVague    *bool
	knownKind  string
}

// A term's expressions are matched one by one, since any of them may ask about an undecided label.
type term []expression

type expression struct {
	corev1.NodeSelectorRequirement
	// opaque is set for what cannot be evaluated: an unknown key, or what is not valid.
	opaque bool
	// ofName is set where it is about the node's name, and no label.
	ofName bool
	// hasUnknownValue is set when Values holds only those that are known.
	hasUnknownValue bool
	namesZones      bool
}

// RequiredTerms returns the terms of a required node affinity, or nil.
func RequiredTerms(affinity *corev1.Affinity) []corev1.NodeSelectorTerm {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	if required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		return required.NodeSelectorTerms
	}
	return nil
}

// NewPod prepares a pod for matching against many nodes.
func NewPod(spec corev1.PodSpec) *Pod {
	required := RequiredTerms(spec.Affinity)
	pod := &Pod{
		nodeSelector: spec.NodeSelector, affinity: spec.Affinity, tolerations: spec.Tolerations,
		constraints: spec.TopologySpreadConstraints, terms: newTerms(required), hasAffinity: len(required) > 0,
		mayPreempt: spec.PreemptionPolicy == nil || *spec.PreemptionPolicy != corev1.PreemptNever,
	}
	if spec.Priority != nil {
		pod.priority = *spec.Priority
	}
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		pod.selector = append(pod.selector, newExpression(corev1.NodeSelectorRequirement{
			Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{spec.NodeSelector[key]},
		}))
	}
	return pod
}

// With returns a pod like this one with other volumes.
func (p *Pod) With(volumes []*Volume) *Pod {
	like := *p
	like.Volumes, like.knownKind, like.knownNeeds = volumes, "", nil
	return &like
}

func newTerms(written []corev1.NodeSelectorTerm) []term {
	var terms []term
	for _, source := range written {
		var compiled term
		for _, field := range source.MatchFields {
			compiled = append(compiled, expression{NodeSelectorRequirement: field, ofName: true})
		}
		for _, requirement := range source.MatchExpressions {
			e := newExpression(requirement)
			e.opaque = e.opaque || !e.hasUnknownValue && !isValid(requirement)
			compiled = append(compiled, e)
		}
		if len(compiled) > 0 { // an empty term matches nothing
			terms = append(terms, compiled)
		}
	}
	return terms
}

func newExpression(requirement corev1.NodeSelectorRequirement) expression {
	e := expression{NodeSelectorRequirement: requirement}
	e.opaque = cluster.IsUnknown(e.Key + string(e.Operator))
	e.namesZones = slices.Contains(cluster.ZoneLabels, e.Key)
	e.Values = slices.DeleteFunc(slices.Clone(e.Values), cluster.IsUnknown)
	e.hasUnknownValue = len(e.Values) < len(requirement.Values)
	return e
}

func isValid(requirement corev1.NodeSelectorRequirement) bool {
	_, err := nodeaffinity.NewNodeSelector(&corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{requirement}}},
	})
	return err == nil
}

// Selects matches the pod's node selector and required affinity.
func (p *Pod) Selects(node cluster.Node) verdict.Verdict {
	selected := p.selector.matches(node)
	if selected == verdict.No || !p.hasAffinity {
		return selected
	}
	return min(selected, matchesAny(p.terms, node))
}

func matchesAny(terms []term, node cluster.Node) verdict.Verdict {
	best := verdict.No
	for _, t := range terms {
		best = max(best, t.matches(node))
	}
	return best
}

func (t term) matches(node cluster.Node) verdict.Verdict {
	all := verdict.Yes
	for i := range t {
		all = min(all, t[i].matches(node))
		if all == verdict.No {
			break
		}
	}
	return all
}

func (e *expression) matches(node cluster.Node) verdict.Verdict {
	switch {
	case e.opaque, e.ofName && !node.IsRunning():
		return verdict.Maybe
	case e.ofName:
		return verdict.Of(cluster.Satisfies(node.Name, true, e.NodeSelectorRequirement))
	}
	value, has := node.Label(e.Key)
	if has == verdict.Maybe && value != "" && !e.hasUnknownValue && !e.namesAnyFrom(value) {
		has = verdict.Yes // however the value ends, the outcome is the same
	}
	mayBeTheUnknownValue := e.hasUnknownValue && has == verdict.Yes && !slices.Contains(e.Values, value)
	mayBeTheStandIn := e.namesZones && !node.IsRunning() && cluster.AmongZones(value, e.Values) == verdict.Maybe
	// Whatever fills in the value may label the nodes too.
	mayGetTheLabel := e.hasUnknownValue && has == verdict.No && e.Operator == corev1.NodeSelectorOpIn
	if has == verdict.Maybe || mayBeTheUnknownValue || mayBeTheStandIn || mayGetTheLabel {
		return verdict.Maybe
	}
	return verdict.Of(cluster.Satisfies(value, has == verdict.Yes, e.NodeSelectorRequirement))
}

func (e *expression) namesAnyFrom(start string) bool {
	return slices.ContainsFunc(e.Values, func(value string) bool { return strings.HasPrefix(value, start) })
}

// Keys lists, sorted, the labels that the pod selects by.
func (p *Pod) Keys() []string {
	var keys []string
	for _, e := range slices.Concat(p.selector, slices.Concat(p.terms...)) {
		if !e.opaque && !e.ofName {
			keys = append(keys, e.Key)
		}
	}
	return list.Distinct(keys)
}

// Asks lists, sorted, the labels that the pod selects by and that the node may or may not have.
func (p *Pod) Asks(node cluster.Node) []string {
	return slices.DeleteFunc(p.Keys(), func(key string) bool {
		_, has := node.Label(key)
		return has != verdict.Maybe
	})
}

// Fits is the part of Node.Refuses that no other pod and no volume bears on: selectors and taints.
func (p *Pod) Fits(node cluster.Node) verdict.Verdict {
	if selected := p.Selects(node); selected != verdict.No {
		return min(selected, p.Tolerates(node))
	}
	return verdict.No
}

// Stays tells whether the pod can be scheduled on the node and is not evicted later.
func (p *Pod) Stays(node cluster.Node) verdict.Verdict {
	if len(p.EvictedBy(node)) > 0 {
		return verdict.No
	}
	return p.Fits(node)
}

// NamedHost is the one node that a pod may run on.
type NamedHost struct {
	// ByLabel is set where Name is the node's kubernetes.io/hostname, which need not be its name.
	ByLabel bool
	Name    string
}

// HostOf returns the node that a pod names, if it may run on no other.
func HostOf(spec corev1.PodSpec) (host NamedHost, isNamed bool) {
	if spec.NodeName != "" {
		return NamedHost{Name: spec.NodeName}, true
	}
	if name := spec.NodeSelector[corev1.LabelHostname]; name != "" {
		return NamedHost{ByLabel: true, Name: name}, true
	}
	terms := RequiredTerms(spec.Affinity)
	if len(terms) != 1 {
		return NamedHost{}, false
	}
	for _, e := range slices.Concat(terms[0].MatchExpressions, terms[0].MatchFields) {
		byLabel := e.Key == corev1.LabelHostname
		if (byLabel || e.Key == "metadata.name") && e.Operator == corev1.NodeSelectorOpIn && len(e.Values) == 1 {
			return NamedHost{ByLabel: byLabel, Name: e.Values[0]}, true
		}
	}
	return NamedHost{}, false
}

// Differs tells whether two hosts are sure to be different nodes.
func (h NamedHost) Differs(other NamedHost) bool {
	return h.ByLabel == other.ByLabel && h.Name != other.Name && !cluster.IsUnknown(h.Name+other.Name)
}
