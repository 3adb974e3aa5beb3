package explain

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// load is what the scheduler counts on a node.
type load struct {
	// node is the node as Kubernetes' own matchers take it.
	node      *corev1.Node
	requested snapshot.Resources
	// mounted holds the driver of each volume of the node's pods, by the volume's key. Unmade volumes count too.
	mounted map[string]string
	// leftovers are the attachments of other volumes. They count whatever their status.
	leftovers []*snapshot.Attachment
	// used sums both, by driver.
	used map[string]int
}

func (v *view) loadOf(node *snapshot.Node) *load {
	if l := v.loads[node.Name]; l != nil {
		return l
	}
	l := &load{
		node:      &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}},
		requested: snapshot.Resources{}, mounted: map[string]string{}, used: map[string]int{},
	}
	for _, pod := range v.podsOn[node.Name] {
		l.requested[corev1.ResourcePods]++
		for name, amount := range pod.Requests {
			l.requested[name] += amount
		}
		for _, m := range v.mountsOf(pod) {
			l.mounted[m.key()] = m.driver
		}
	}
	for _, driver := range l.mounted {
		l.used[driver]++
	}
	for _, a := range v.attachmentsOn[node.Name] {
		if _, mounted := l.mounted[v.idOf(a)]; !mounted {
			l.leftovers = append(l.leftovers, a)
			l.used[a.Driver]++
		}
	}
	v.loads[node.Name] = l
	return l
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
