package generate

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Backfill returns the outputs of an ebsk8s_csi_addon that not every release wrote, as its state implies them.
// It is empty for any other state, and for one that has just been moved from an ebsk8s_cluster_check.
func Backfill(state *value.Node) map[string]string {
	values := cmp.Or(state.TextAt("sensitive_configuration_values"), state.TextAt("configuration_values"))
	if values == "" {
		return nil
	}
	// The first release had no strategy output, and per_type as its default.
	strategy := cmp.Or(state.TextAt("strategy"), state.TextAt("limit_strategy"), string(csi.PerType))
	return map[string]string{"strategy": strategy, "sensitive_configuration_values": values}
}

// lastApply returns what the state of an ebsk8s_csi_addon says runs now.
func lastApply(state *value.Node) csi.Applied {
	outputs := Backfill(state)
	last := csi.Applied{Strategy: csi.Strategy(outputs["strategy"])}
	if documents, _ := value.Parse(outputs["sensitive_configuration_values"]); len(documents) > 0 {
		last.Values, _ = documents[0].Plain().(map[string]any)
	}
	return last
}

// gistKeys gives, for each output that holds sentences, the attributes that tell its elements apart.
var gistKeys = map[string][]string{
	"findings":    {"rule", "severity", "subject"},
	"not_checked": {"rule"},
}

// IsReworded tells whether an output names the same rules and subjects as it does in state, whatever its sentences.
// That alone is no reason to plan a change, or every release would change every resource.
func IsReworded(name string, prior, outputs *value.Node) bool {
	keys, hasSentences := gistKeys[name]
	before, after := prior.At(name), outputs.At(name)
	if !hasSentences || before == nil || after.HoldsUnknown() {
		return false
	}
	return slices.Equal(gistOf(before, keys), gistOf(after, keys))
}

func gistOf(list *value.Node, keys []string) []string {
	var gist []string
	for _, element := range list.Elements() {
		line := ""
		for _, key := range keys {
			line += element.TextAt(key) + "\n"
		}
		gist = append(gist, line)
	}
	slices.Sort(gist)
	return slices.Compact(gist)
}
