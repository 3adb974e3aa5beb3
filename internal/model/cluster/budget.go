package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Budget is a PodDisruptionBudget.
type Budget struct {
	Namespace, Name string
	// Selector is nil where it selects no pod.
	Selector                     *metav1.LabelSelector
	MinAvailable, MaxUnavailable *intstr.IntOrString
	// EvictsUnready is set for the unhealthyPodEvictionPolicy AlwaysAllow.
	EvictsUnready bool
	// Status is nil unless the budget is in a cluster, and its controller has seen this version of it.
	Status *BudgetStatus
	// IsUnknown is set when its selector or its number could not be read.
	IsUnknown bool
}

// BudgetStatus is what the eviction API goes by.
type BudgetStatus struct{ DisruptionsAllowed, CurrentHealthy, DesiredHealthy int }

// StatusWith returns the status that the budget has, or else the one that it would get with so many pods.
func (b Budget) StatusWith(pods, healthy int) BudgetStatus {
	if b.Status != nil {
		return *b.Status
	}
	desired, _ := intstr.GetScaledValueFromIntOrPercent(b.MinAvailable, pods, true)
	if unavailable, err := intstr.GetScaledValueFromIntOrPercent(b.MaxUnavailable, pods, true); err == nil {
		desired = max(pods-unavailable, 0)
	} else if b.MinAvailable == nil {
		return BudgetStatus{CurrentHealthy: healthy} // with neither number, the controller expects no pod and allows nothing
	}
	return BudgetStatus{DisruptionsAllowed: max(healthy-desired, 0), CurrentHealthy: healthy, DesiredHealthy: desired}
}

// Object returns the budget as an object.
func (b Budget) Object() Object {
	return Object{Kind: "PodDisruptionBudget", Namespace: b.Namespace, Name: b.Name}
}
