package planning

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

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
