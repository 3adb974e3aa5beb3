package plan

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// changed returns the resources that the plan updates, replaces or destroys, as they were before.
func (d *document) changed(file string) *resource.Set {
	changes := map[string]bool{}
	for _, c := range d.ResourceChanges {
		if slices.Contains(c.Change.Actions, "delete") || slices.Contains(c.Change.Actions, "update") {
			changes[c.Address] = true
		}
	}
	records := slices.DeleteFunc(d.PriorState.Values.records(), func(r *record) bool { return !changes[r.Address] })
	return newRoot(file, configuration{}, records).set
}
