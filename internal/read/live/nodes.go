package live

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

func (c *collector) node(node *corev1.Node) {
	n := &snapshot.Node{
		Name: node.Name, Place: c.at, Created: c.saw(node.CreationTimestamp),
		Labels: node.Labels, Taints: node.Spec.Taints, Cordoned: node.Spec.Unschedulable,
		Deleted:     node.DeletionTimestamp != nil,
		Allocatable: cluster.ResourcesOf(node.Status.Allocatable),
		OSImage:     node.Status.NodeInfo.OSImage, Kubelet: node.Status.NodeInfo.KubeletVersion,
	}
	if id := lastSegment(node.Spec.ProviderID); strings.HasPrefix(id, "i-") {
		n.Instance = id
	}
	for _, condition := range node.Status.Conditions {
		c.saw(condition.LastHeartbeatTime)
		if condition.Type == corev1.NodeReady {
			n.Ready = snapshot.Condition{
				Status: string(condition.Status), Reason: condition.Reason, Since: c.saw(condition.LastTransitionTime),
			}
		}
	}
	for _, volume := range node.Status.VolumesAttached {
		n.Attached = appendID(n.Attached, volume.Name)
	}
	for _, name := range node.Status.VolumesInUse {
		n.InUse = appendID(n.InUse, name)
	}
	c.Nodes[n.Name] = n
}

// appendID takes a name such as kubernetes.io/csi/ebs.csi.aws.com^vol-0bb1ee9c59905421f, and skips other drivers'.
func appendID(ids []string, name corev1.UniqueVolumeName) []string {
	if _, id, _ := strings.Cut(string(name), "^"); strings.HasPrefix(id, "vol-") {
		return append(ids, id)
	}
	return ids
}

func (c *collector) csiNode(node *storagev1.CSINode) {
	drivers := map[string]snapshot.Registration{}
	for _, driver := range node.Spec.Drivers {
		var registration snapshot.Registration
		if driver.Allocatable != nil && driver.Allocatable.Count != nil {
			registration.Limit = new(int(*driver.Allocatable.Count))
		}
		drivers[driver.Name] = registration
	}
	c.Registrations[node.Name] = drivers
}
