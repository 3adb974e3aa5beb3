package generate

import (
	"cmp"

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
