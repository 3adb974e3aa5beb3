package explain

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// leftoversOn returns the node's attachments of volumes that no pod there uses.
func (v *view) leftoversOn(node *snapshot.Node) []*snapshot.Attachment {
	load := v.loadOf(node)
	return where(v.attachmentsOn[node.Name], func(a *snapshot.Attachment) bool { return !load.Mounts(v.IDOf(a)) })
}

// limitOf returns how many volumes of a driver a node advertises. Without a limit the scheduler places any number.
func (v *view) limitOf(node *snapshot.Node, driver string) (int, bool) {
	limit := v.Registrations[node.Name][driver].Limit
	if limit == nil {
		return 0, false
	}
	return *limit, true
}

// attachedTo counts the volumes of a driver that are attached to a node.
func (v *view) attachedTo(node *snapshot.Node, driver string) int {
	attached := where(v.attachmentsOn[node.Name], func(a *snapshot.Attachment) bool {
		return a.Attached && a.Driver == driver
	})
	return max(len(attached), len(node.Attached))
}
