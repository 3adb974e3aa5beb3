package placement

import (
	"path"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
)

// OnFargate tells whether the group is a Fargate profile that claims pods with this namespace and these labels.
// EKS then sends them there, whatever other nodes would take them.
func OnFargate(g *cluster.Group, namespace string, labels map[string]string) bool {
	return slices.ContainsFunc(g.Selectors, func(selector cluster.FargateSelector) bool {
		for key, value := range selector.Labels {
			if !hasLabel(labels, key, value) {
				return false
			}
		}
		return matchesWildcard(selector.Namespace, namespace)
	})
}

func hasLabel(labels map[string]string, keyPattern, valuePattern string) bool {
	for key, value := range labels {
		if matchesWildcard(keyPattern, key) && matchesWildcard(valuePattern, value) {
			return true
		}
	}
	return false
}

// matchesWildcard hides the slash of a label's prefix, at which path.Match would stop.
func matchesWildcard(pattern, text string) bool {
	matches, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(text, "/", " "))
	return matches
}
