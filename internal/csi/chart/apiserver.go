package chart

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/placement"
)

// refusal returns why the API server would refuse a part of a pod's placement, or "".
// Helm renders all of these without complaint.
func refusal(part any) string {
	var fault string
	switch part := part.(type) {
	case *map[string]string:
		if faults := metavalidation.ValidateLabels(*part, field.NewPath("nodeSelector")); len(faults) > 0 {
			fault = faults.ToAggregate().Error()
		}
	case **corev1.Affinity:
		fault = affinityRefusal(*part)
	case *[]corev1.Toleration:
		fault = firstRefusal(*part, tolerationRefusal)
	case *[]corev1.TopologySpreadConstraint:
		fault = firstRefusal(*part, spreadRefusal)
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

func affinityRefusal(affinity *corev1.Affinity) string {
	if affinity != nil && affinity.NodeAffinity != nil {
		if required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
			if len(required.NodeSelectorTerms) == 0 {
				return "A required node affinity needs at least one term"
			}
			if _, err := nodeaffinity.NewNodeSelector(required); err != nil {
				return "In " + err.Error()
			}
		}
	}
	return firstRefusal(placement.RequiredAntiAffinity(affinity), func(term corev1.PodAffinityTerm) string {
		if term.TopologyKey == "" {
			return "the pod anti-affinity needs a topologyKey"
		}
		faults := metavalidation.ValidateLabelSelector(term.LabelSelector, metavalidation.LabelSelectorValidationOptions{}, field.NewPath("labelSelector"))
		if len(faults) > 0 {
			return faults[0].Error()
		}
		return ""
	})
}

func tolerationRefusal(t corev1.Toleration) string {
	_, knownEffect := cluster.EKSEffects[t.Effect]
	exists := t.Operator == corev1.TolerationOpExists
	switch {
	case t.Effect != "" && !knownEffect:
		return fmt.Sprintf("the effect must be NoSchedule, NoExecute or PreferNoSchedule, not %q", t.Effect)
	case !exists && t.Operator != "" && t.Operator != corev1.TolerationOpEqual:
		return fmt.Sprintf("the operator must be Equal or Exists, not %q", t.Operator)
	case exists && t.Value != "":
		return "the operator Exists takes no value"
	case !exists && t.Key == "":
		return "a toleration without a key needs the operator Exists"
	case t.Key != "" && len(validation.IsQualifiedName(t.Key)) > 0:
		return fmt.Sprintf("%q is not a valid key", t.Key)
	case t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute:
		return "tolerationSeconds needs the effect NoExecute"
	}
	return ""
}

func spreadRefusal(c corev1.TopologySpreadConstraint) string {
	switch {
	case c.MaxSkew < 1:
		return "maxSkew must be at least 1"
	case c.TopologyKey == "":
		return "topologyKey is missing"
	case c.WhenUnsatisfiable != corev1.DoNotSchedule && c.WhenUnsatisfiable != corev1.ScheduleAnyway:
		return "whenUnsatisfiable must be DoNotSchedule or ScheduleAnyway"
	}
	return ""
}
