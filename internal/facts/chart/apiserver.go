package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// refusal returns why the API server would refuse a part of a pod's placement, or "".
// Helm renders all of these without complaint.
func refusal(part any) string {
	var fault string
	switch part := part.(type) {
	case *map[string]string:
		fault = firstFault(metavalidation.ValidateLabels(*part, field.NewPath("nodeSelector")))
	case **corev1.Affinity:
		fault = affinityRefusal(*part)
	case *[]corev1.Toleration:
		fault = firstRefusal(*part, tolerationRefusal)
	case *[]corev1.TopologySpreadConstraint:
		fault = cmp.Or(firstRefusal(*part, spreadRefusal), repeatedSpread(*part))
	}
	// The library's messages end in a regular expression, which helps nobody.
	fault, _, _ = strings.Cut(fault, " (e.g. ")
	return fault
}

func firstRefusal[T any](items []T, refuse func(T) string) string {
	for i, item := range items {
		if fault := refuse(item); fault != "" {
			return fmt.Sprintf("In element %d, %s", i, fault)
		}
	}
	return ""
}

// firstFault sorts, since the library reports the faults of a map in no fixed order.
func firstFault(faults field.ErrorList) string {
	if len(faults) == 0 {
		return ""
	}
	for _, fault := range faults {
		fault.BadValue = field.OmitValueType{} // it may be a secret
	}
	return slices.MinFunc(faults, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) }).Error()
}

func affinityRefusal(affinity *corev1.Affinity) string {
	if affinity == nil {
		return ""
	}
	nodes := cmp.Or(affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := requiredNodesRefusal(nodes.RequiredDuringSchedulingIgnoredDuringExecution)
	preferred := firstRefusal(nodes.PreferredDuringSchedulingIgnoredDuringExecution, preferredNodesRefusal)
	return cmp.Or(
		within("the required node affinity", required),
		within("the preferred node affinity", preferred),
		podAffinityRefusal("pod affinity", affinity.PodAffinity),
		podAffinityRefusal("pod anti-affinity", (*corev1.PodAffinity)(affinity.PodAntiAffinity)),
	)
}

func podAffinityRefusal(name string, affinity *corev1.PodAffinity) string {
	if affinity == nil {
		return ""
	}
	required := firstRefusal(affinity.RequiredDuringSchedulingIgnoredDuringExecution, podTermRefusal)
	preferred := firstRefusal(affinity.PreferredDuringSchedulingIgnoredDuringExecution, preferredPodsRefusal)
	return cmp.Or(within("the required "+name, required), within("the preferred "+name, preferred))
}

func within(part, fault string) string {
	if rest, inElement := strings.CutPrefix(fault, "In "); inElement {
		return "In " + part + ", " + rest
	}
	return fault
}

func requiredNodesRefusal(required *corev1.NodeSelector) string {
	if required == nil {
		return ""
	}
	if len(required.NodeSelectorTerms) == 0 {
		return "A required node affinity needs at least one term"
	}
	termRefusal := func(term corev1.NodeSelectorTerm) string { return nodeTermRefusal(term, true) }
	return firstRefusal(required.NodeSelectorTerms, termRefusal)
}

func preferredNodesRefusal(term corev1.PreferredSchedulingTerm) string {
	return cmp.Or(weightRefusal(term.Weight), nodeTermRefusal(term.Preference, false))
}

func preferredPodsRefusal(term corev1.WeightedPodAffinityTerm) string {
	return cmp.Or(weightRefusal(term.Weight), podTermRefusal(term.PodAffinityTerm))
}

func weightRefusal(weight int32) string {
	if weight < 1 || weight > 100 {
		return "the weight must be from 1 to 100"
	}
	return ""
}

// nodeTermRefusal is laxer than the scheduler's parser, as the API server is: Gt and Lt may have any one value,
// and only a required term's values must be valid for a label.
func nodeTermRefusal(term corev1.NodeSelectorTerm, required bool) string {
	for _, e := range term.MatchExpressions {
		if fault := cmp.Or(keyRefusal(e.Key), operatorRefusal(e)); fault != "" {
			return fault
		}
		for _, value := range e.Values {
			if required && len(validation.IsValidLabelValue(value)) > 0 {
				return "a value is not valid for the label " + e.Key
			}
		}
	}
	for _, e := range term.MatchFields {
		listed := e.Operator == corev1.NodeSelectorOpIn || e.Operator == corev1.NodeSelectorOpNotIn
		namesOne := len(e.Values) == 1 && len(validation.IsDNS1123Subdomain(e.Values[0])) == 0
		if e.Key != metav1.ObjectNameField || !listed || !namesOne {
			return "matchFields takes only metadata.name, with In or NotIn and one node's name"
		}
	}
	return ""
}

func operatorRefusal(e corev1.NodeSelectorRequirement) string {
	var fits bool
	var takes string
	switch e.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		fits, takes = len(e.Values) > 0, "at least one value"
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		fits, takes = len(e.Values) == 0, "no values"
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		fits, takes = len(e.Values) == 1, "one value"
	default:
		return "the operator must be In, NotIn, Exists, DoesNotExist, Gt or Lt"
	}
	if !fits {
		return fmt.Sprintf("the operator %s for %s takes %s", e.Operator, e.Key, takes)
	}
	return ""
}

func podTermRefusal(term corev1.PodAffinityTerm) string {
	if term.TopologyKey == "" {
		return "topologyKey is missing"
	}
	for _, namespace := range term.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return "a namespace is not a valid name"
		}
	}
	keys := slices.Concat(term.MatchLabelKeys, term.MismatchLabelKeys)
	if len(keys) > 0 && term.LabelSelector == nil {
		return "matchLabelKeys and mismatchLabelKeys need a labelSelector"
	}
	for _, key := range term.MatchLabelKeys {
		if slices.Contains(term.MismatchLabelKeys, key) {
			return key + " is in both matchLabelKeys and mismatchLabelKeys"
		}
	}
	return cmp.Or(
		keyRefusal(append(keys, term.TopologyKey)...),
		selectorRefusal("labelSelector", term.LabelSelector),
		selectorRefusal("namespaceSelector", term.NamespaceSelector),
	)
}

func keyRefusal(keys ...string) string {
	for _, key := range keys {
		if len(validation.IsQualifiedName(key)) > 0 {
			return "a key is not valid for a label"
		}
	}
	return ""
}

func selectorRefusal(name string, selector *metav1.LabelSelector) string {
	options := metavalidation.LabelSelectorValidationOptions{}
	return firstFault(metavalidation.ValidateLabelSelector(selector, options, field.NewPath(name)))
}

func tolerationRefusal(t corev1.Toleration) string {
	_, knownEffect := cluster.EKSEffects[t.Effect]
	exists := t.Operator == corev1.TolerationOpExists
	switch {
	case t.Effect != "" && !knownEffect:
		return "the effect must be NoSchedule, NoExecute or PreferNoSchedule"
	case !exists && t.Operator != "" && t.Operator != corev1.TolerationOpEqual:
		return "the operator must be Equal or Exists"
	case exists && t.Value != "":
		return "the operator Exists takes no value"
	case !exists && t.Key == "":
		return "a toleration without a key needs the operator Exists"
	case t.Key != "" && keyRefusal(t.Key) != "":
		return keyRefusal(t.Key)
	case len(validation.IsValidLabelValue(t.Value)) > 0:
		return "the value is not valid for a label"
	case t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute:
		return "tolerationSeconds needs the effect NoExecute"
	}
	return ""
}

func spreadRefusal(c corev1.TopologySpreadConstraint) string {
	isPolicy := func(policy *corev1.NodeInclusionPolicy) bool {
		return policy == nil ||
			*policy == corev1.NodeInclusionPolicyHonor || *policy == corev1.NodeInclusionPolicyIgnore
	}
	switch {
	case c.MaxSkew < 1:
		return "maxSkew must be at least 1"
	case c.TopologyKey == "":
		return "topologyKey is missing"
	case c.WhenUnsatisfiable != corev1.DoNotSchedule && c.WhenUnsatisfiable != corev1.ScheduleAnyway:
		return "whenUnsatisfiable must be DoNotSchedule or ScheduleAnyway"
	case c.MinDomains != nil && (*c.MinDomains < 1 || c.WhenUnsatisfiable != corev1.DoNotSchedule):
		return "minDomains must be at least 1, and needs DoNotSchedule"
	case !isPolicy(c.NodeTaintsPolicy) || !isPolicy(c.NodeAffinityPolicy):
		return "nodeTaintsPolicy and nodeAffinityPolicy must be Honor or Ignore"
	}
	return cmp.Or(keyRefusal(c.MatchLabelKeys...), selectorRefusal("labelSelector", c.LabelSelector))
}

func repeatedSpread(constraints []corev1.TopologySpreadConstraint) string {
	seen := map[string]bool{}
	return firstRefusal(constraints, func(c corev1.TopologySpreadConstraint) string {
		pair := fmt.Sprintf("%s with %s", c.TopologyKey, c.WhenUnsatisfiable)
		if seen[pair] {
			return pair + " comes a second time"
		}
		seen[pair] = true
		return ""
	})
}
