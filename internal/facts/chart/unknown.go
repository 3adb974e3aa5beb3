package chart

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Any value may be cluster.UnknownText, in place of a scalar, a list or a map. It spoils only what it decides.

func isUnknown(value any) bool {
	text, _ := value.(string)
	return cluster.IsUnknown(text)
}

func holdsUnknown(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if cluster.IsUnknown(key) || holdsUnknown(field) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, holdsUnknown)
	}
	return isUnknown(value)
}

// isUnknown tells whether the value at a path, or a map on the way to it, is unknown as a whole.
func (v Values) isUnknown(path ...string) bool {
	for depth := range path {
		if isUnknown(v.At(path[:depth+1]...)) {
			return true
		}
	}
	return false
}

// holdsUnknown is isUnknown, and also looks within the value.
func (v Values) holdsUnknown(path ...string) bool {
	return v.isUnknown(path...) || holdsUnknown(v.At(path...))
}

// noteUnknown says that the schema could not be held against some values. Names and ARNs, which any text suits, aside.
func (r *renderer) noteUnknown() {
	for _, key := range []string{"node", EntriesKey, "controller"} {
		component := r.user.Map(key).WithoutNulls()
		delete(component, "serviceAccount")
		for _, free := range []string{"extraVolumeTags", "k8sTagClusterId", "region", "podAnnotations"} {
			delete(component, free)
		}
		if r.user.isUnknown(key) || holdsUnknown(map[string]any(component)) {
			r.leaveUnjudged("Some of the driver's values are placeholders, or not known yet. " +
				"Supply them, or check again after apply.")
			return
		}
	}
}

// decodeUnknown reads a part of a pod's placement that holds unknown values, which package placement takes as maybe.
// Where one stands for more than a text, the whole part is unknown.
func decodeUnknown(value, target any) {
	if _, err := decodeStrictly(value, target); err == nil {
		return
	}
	const unknown = cluster.UnknownText
	switch target := target.(type) {
	case *map[string]string:
		*target = map[string]string{unknown: unknown}
	case **corev1.Affinity:
		*target = requiring(In(unknown, unknown))
	case *[]corev1.Toleration:
		*target = []corev1.Toleration{tolerateUnknown}
	case *[]corev1.TopologySpreadConstraint:
		*target = []corev1.TopologySpreadConstraint{{TopologyKey: unknown}}
	}
}

var tolerateUnknown = tolerateKey(cluster.UnknownText)

// isUnknownClass tells whether an element of storageClasses hides more than the values of single parameters.
func isUnknownClass(written Values) bool {
	return written.isUnknown("parameters") ||
		slices.ContainsFunc([]string{"name", "annotations", "metadata", "volumeBindingMode", "allowedTopologies"},
			func(key string) bool { return written.holdsUnknown(key) })
}
