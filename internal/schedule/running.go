package schedule

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// Observe returns a running cluster's nodes, sorted by name, with the pods and volumes that the scheduler counts there.
func Observe(s *snapshot.Snapshot) *Cluster {
	return ObserveAs(s, func(pod *snapshot.Pod) *Pod { return PodOf(s, pod) })
}

// ObserveAs is Observe for a caller that makes the pods.
func ObserveAs(s *snapshot.Snapshot, podOf func(*snapshot.Pod) *Pod) *Cluster {
	c, byName := &Cluster{}, map[string]*Node{}
	for _, name := range slices.Sorted(maps.Keys(s.Nodes)) {
		byName[name] = c.observeNode(s.Nodes[name], s.Registrations[name])
	}
	for _, pod := range s.Pods {
		if n := byName[s.Destination(pod)]; n != nil && !pod.HasEnded() {
			n.Add(podOf(pod))
		}
	}
	for _, a := range s.Attachments {
		if n := byName[a.Node]; n != nil {
			n.attach(a.Driver, s.IDOf(a))
		}
	}
	return c
}

func (c *Cluster) observeNode(node *snapshot.Node, drivers map[string]snapshot.Registration) *Node {
	own := &cluster.Group{Labels: node.Labels, Taints: node.Taints}
	n := c.NewNode(cluster.Node{Name: node.Name, Group: own, Type: &catalog.InstanceType{}, Zone: node.Zone()})
	n.IsCordoned = node.Cordoned
	n.Allocatable, n.Limits = map[corev1.ResourceName]Range{}, map[string]Range{}
	for name, amount := range node.Allocatable {
		n.Allocatable[name] = Exactly(amount)
	}
	for driver, registration := range drivers {
		if registration.Limit != nil {
			n.Limits[driver] = Exactly(int64(*registration.Limit))
		}
	}
	return n
}

// PodOf returns a pod of a running cluster, with its volumes.
func PodOf(s *snapshot.Snapshot, pod *snapshot.Pod) *Pod {
	p := &Pod{}
	if pod.Placement != nil {
		p = NewPod(*pod.Placement)
	}
	p.Namespace, p.Labels, p.Requests, p.IsTerminating = pod.Namespace, pod.Labels, pod.Requests, pod.IsDeleted()
	for _, m := range s.MountsOf(pod) {
		if !slices.ContainsFunc(p.Volumes, func(v *Volume) bool { return v.Key == m.Key() && v.Driver == m.Driver }) {
			volume := &Volume{Key: m.Key(), Driver: m.Driver, Zones: m.Zones(), Affinity: m.Affinity()}
			p.Volumes = append(p.Volumes, volume)
		}
	}
	return p
}
