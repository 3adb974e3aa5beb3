package cluster

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// Resources holds amounts of CPU in thousandths, and of anything else in units.
type Resources map[corev1.ResourceName]int64

// ResourcesOf converts quantities. It returns nil for none.
func ResourcesOf(list corev1.ResourceList) Resources {
	if len(list) == 0 {
		return nil
	}
	all := make(Resources, len(list))
	for name, quantity := range list {
		all[name] = quantity.Value()
		if name == corev1.ResourceCPU {
			all[name] = quantity.MilliValue()
		}
	}
	return all
}

// RequestsOf returns what the scheduler sets aside for a pod.
// It first gives the pod's containers the API server's default: a limit without a request is the request too.
func RequestsOf(pod *corev1.Pod) Resources {
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			if stated := &containers[i].Resources; len(stated.Limits) > 0 {
				requests := maps.Clone(stated.Limits)
				maps.Copy(requests, stated.Requests)
				stated.Requests = requests
			}
		}
	}
	return ResourcesOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{UseStatusResources: true}))
}
