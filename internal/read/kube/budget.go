package kube

import (
	"cmp"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// budget reads a PodDisruptionBudget. No rule needs one, so what cannot be read of it is left for a drain to say.
func (r *reader) budget(node *value.Node) {
	var written struct {
		Metadata struct{ Generation int }
		Spec     struct {
			Selector                     *metav1.LabelSelector
			MinAvailable, MaxUnavailable *string
			UnhealthyPodEvictionPolicy   policyv1.UnhealthyPodEvictionPolicyType
		}
		Status struct{ ObservedGeneration, DisruptionsAllowed, CurrentHealthy, DesiredHealthy int }
	}
	var decoder value.Decoder
	err := decoder.Decode(node, "", &written)
	spec, status := written.Spec, written.Status
	b := cluster.Budget{
		Namespace: cmp.Or(node.TextAt("metadata", "namespace"), defaultNamespace), Name: node.TextAt("metadata", "name"),
		Selector: spec.Selector, EvictsUnready: spec.UnhealthyPodEvictionPolicy == policyv1.AlwaysAllow,
		MinAvailable: countOrPercent(spec.MinAvailable), MaxUnavailable: countOrPercent(spec.MaxUnavailable),
	}
	_, ofSelector := metav1.LabelSelectorAsSelector(b.Selector)
	_, ofNumber := intstr.GetScaledValueFromIntOrPercent(cmp.Or(b.MinAvailable, b.MaxUnavailable, new(intstr.IntOrString)), 1, true)
	b.IsUnknown = cmp.Or(err, ofSelector, ofNumber) != nil || len(decoder.Misspellings) > 0 || node.At("spec").HoldsUnknown()
	if status.ObservedGeneration >= max(written.Metadata.Generation, 1) {
		b.Status = &cluster.BudgetStatus{
			DisruptionsAllowed: status.DisruptionsAllowed, CurrentHealthy: status.CurrentHealthy, DesiredHealthy: status.DesiredHealthy,
		}
	}
	r.Part.Budgets = append(r.Part.Budgets, b)
}
