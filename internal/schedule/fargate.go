package schedule

import (
	"path"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// OnFargate tells whether the group is a Fargate profile that claims pods with this namespace and these labels.
// EKS then sends them there, whatever other nodes would take them.
func OnFargate(g *cluster.Group, namespace string, labels map[string]string) verdict.Verdict {
	best := verdict.No
	for _, selector := range g.Selectors {
		all := matchesWildcard(selector.Namespace, namespace)
		for key, value := range selector.Labels {
			all = min(all, hasLabel(labels, key, value))
		}
		best = max(best, all)
	}
	return best
}

func hasLabel(labels map[string]string, keyPattern, valuePattern string) verdict.Verdict {
	best := verdict.No
	if cluster.IsUnknown(keyPattern) {
		best = verdict.Maybe // it may stand for no label at all
	}
	for key, value := range labels {
		best = max(best, min(matchesWildcard(keyPattern, key), matchesWildcard(valuePattern, value)))
	}
	return best
}

// matchesWildcard hides the slash of a label's prefix, at which path.Match would stop.
func matchesWildcard(pattern, text string) verdict.Verdict {
	if pattern != "*" && cluster.IsUnknown(pattern+text) {
		return verdict.Maybe
	}
	matches, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(text, "/", " "))
	return verdict.Of(matches)
}
