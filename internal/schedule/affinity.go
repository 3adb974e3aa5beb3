package schedule

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// RequiredAffinity returns the terms of a required pod affinity, or nil.
func RequiredAffinity(affinity *corev1.Affinity) []corev1.PodAffinityTerm {
	if affinity == nil || affinity.PodAffinity == nil {
		return nil
	}
	return affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// RequiredAntiAffinity returns the terms of a required pod anti-affinity, or nil.
func RequiredAntiAffinity(affinity *corev1.Affinity) []corev1.PodAffinityTerm {
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return nil
	}
	return affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// SelectsPod matches a label selector. An absent or invalid one selects nothing.
func SelectsPod(selector *metav1.LabelSelector, podLabels map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(podLabels))
}

// HonoursSelector tells whether a spread counts only the nodes that the pod selects, as it does by default.
func HonoursSelector(spread corev1.TopologySpreadConstraint) bool {
	return spread.NodeAffinityPolicy == nil || *spread.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor
}

// HonoursTaints tells whether a spread leaves out the nodes that repel the pod. By default they count, and stay empty.
func HonoursTaints(spread corev1.TopologySpreadConstraint) bool {
	return spread.NodeTaintsPolicy != nil && *spread.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
}
