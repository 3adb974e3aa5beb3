package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/placement"
)

// namesOneHost tells whether the pod may run on just one node, which it names.
func namesOneHost(pod corev1.PodSpec) bool {
	terms := placement.RequiredTerms(pod.Affinity)
	return pod.NodeName != "" || pod.NodeSelector[corev1.LabelHostname] != "" ||
		len(terms) == 1 && slices.ContainsFunc(slices.Concat(terms[0].MatchExpressions, terms[0].MatchFields), func(e corev1.NodeSelectorRequirement) bool {
			return (e.Key == corev1.LabelHostname || e.Key == "metadata.name") && e.Operator == corev1.NodeSelectorOpIn && len(e.Values) == 1
		})
}

// perHost returns the workloads, by index, that each of these terms on kubernetes.io/hostname selects.
func perHost(terms []corev1.PodAffinityTerm, namespace string, demands []demand) [][]int {
	var selections [][]int
	for _, term := range terms {
		if term.TopologyKey != corev1.LabelHostname || term.NamespaceSelector != nil {
			continue
		}
		var selected []int
		for i, other := range demands {
			inReach := slices.Contains(term.Namespaces, other.Namespace) || len(term.Namespaces) == 0 && other.Namespace == namespace
			if inReach && placement.SelectsPod(term.LabelSelector, other.Labels) {
				selected = append(selected, i)
			}
		}
		selections = append(selections, selected)
	}
	return selections
}

func (d demand) follows(demands []demand) [][]int {
	if d.Pod.Affinity == nil || d.Pod.Affinity.PodAffinity == nil {
		return nil
	}
	return perHost(d.Pod.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, d.Namespace, demands)
}

// gatheredWith returns how many volumes are forced onto the one node that the workload must run on, or 0 if it is free.
// Pods that follow a set of leaders share a node when those are one pod, or all follow each other.
func gatheredWith(d demand, demands []demand) int {
	most := 0
	if namesOneHost(d.Pod) {
		most = d.total()
	}
	for _, leaders := range d.follows(demands) {
		followsThem := func(other demand) bool {
			return slices.ContainsFunc(other.follows(demands), func(theirs []int) bool { return slices.Equal(theirs, leaders) })
		}
		onePod := len(leaders) == 1 && demands[leaders[0]].Replicas == 1
		if len(leaders) == 0 || !onePod && slices.ContainsFunc(leaders, func(i int) bool { return !followsThem(demands[i]) }) {
			continue
		}
		volumes, shared := 0, 0
		for i, other := range demands {
			if slices.Contains(leaders, i) || followsThem(other) {
				// Workloads may share the same claims, so only the largest set of those is certain.
				volumes, shared = volumes+other.Replicas*other.own, max(shared, other.shared)
			}
		}
		most = max(most, volumes+shared)
	}
	return most
}
