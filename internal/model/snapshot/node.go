package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Node is a Node.
type Node struct {
	Name string
	// Place is where a dump has it.
	Place   cluster.Place
	Created time.Time
	Labels  map[string]string
	Taints  []corev1.Taint
	// Instance is the EC2 instance's id, or empty.
	Instance    string
	Cordoned    bool
	Deleted     bool
	Ready       Condition
	Allocatable cluster.Resources
	// OSImage and Kubelet are as the node reports them, such as "Bottlerocket OS 1.50.0" and "v1.34.1-eks-113cf36".
	OSImage, Kubelet string
	// Attached holds the ids of the EBS volumes that its status lists.
	Attached []string
	// InUse holds the ids of those that its kubelet has mounted, or is about to.
	InUse []string
}

// Registration is a driver's entry in a CSINode.
type Registration struct {
	// Limit is the number of volumes that the node advertises. It is nil where there is no limit.
	Limit *int
}

// Zone returns the node's zone, or "".
func (n *Node) Zone() string {
	for _, key := range cluster.ZoneLabels {
		if zone := n.Labels[key]; zone != "" {
			return zone
		}
	}
	return ""
}

// InstanceType returns the name of the node's instance type, or "".
func (n *Node) InstanceType() string {
	return cmp.Or(n.Labels[corev1.LabelInstanceTypeStable], n.Labels[corev1.LabelInstanceType])
}

// ComputeType is fargate, auto or hybrid on a node where the driver's plugin cannot or need not run.
func (n *Node) ComputeType() string { return n.Labels[cluster.ComputeTypeLabel] }

// IsAutoMode tells whether EKS Auto Mode runs the node.
func (n *Node) IsAutoMode() bool { return n.ComputeType() == string(cluster.AutoMode) }

// leavingTaints are put on a node by what is about to terminate it.
var leavingTaints = []string{
	"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption", corev1.TaintNodeOutOfService,
}

// IsLeaving tells whether the node is about to be terminated.
func (n *Node) IsLeaving() bool {
	return n.Deleted || slices.ContainsFunc(n.Taints, func(taint corev1.Taint) bool {
		return slices.Contains(leavingTaints, taint.Key) || strings.HasPrefix(taint.Key, "aws-node-termination-handler/")
	})
}

// IsOpen tells whether the node takes new pods.
func (n *Node) IsOpen() bool { return n.Ready.IsTrue() && !n.Cordoned && !n.IsLeaving() }

// Image returns the family of the node's machine image.
func (n *Node) Image() attach.Image {
	switch name := n.OSImage; {
	case n.Labels[corev1.LabelOSStable] == "windows":
		return attach.Image{Family: attach.Windows}
	case strings.HasPrefix(name, "Bottlerocket"):
		return attach.Image{Family: attach.Bottlerocket}
	case strings.HasPrefix(name, "Amazon Linux 2023"):
		return attach.Image{Family: attach.AL2023}
	case name == "Amazon Linux 2":
		return attach.Image{Family: attach.AL2}
	}
	return attach.Image{Family: attach.Custom}
}

// HasSELinux tells whether the node's image is one that enforces SELinux: Bottlerocket, as in Auto Mode, or Red Hat's.
func (n *Node) HasSELinux() bool {
	return n.Image().Family == attach.Bottlerocket || n.IsAutoMode() ||
		strings.Contains(n.OSImage, "CoreOS") || strings.HasPrefix(n.OSImage, "Red Hat")
}

// MachineOf returns the node as the limit's arithmetic sees it, and whether the catalog has its type.
func (s *Snapshot) MachineOf(node *Node, types catalog.Catalog) (attach.Node, bool) {
	if len(types.Lacks([]string{node.InstanceType()})) > 0 {
		return attach.Node{}, false
	}
	row, err := types.Lookup(node.InstanceType())
	machine := attach.Node{
		Type: row, Image: node.Image(), Network: s.Network, MaxPods: int(node.Allocatable[corev1.ResourcePods]),
	}
	if instance := s.InstanceOf(node); instance != nil {
		machine.ExtraVolumes = max(s.ForeignDisks(node, instance)-machine.Image.Disks(), 0)
	}
	return machine, err == nil
}

// Region returns the region of the nodes, or "".
func (s *Snapshot) Region() string {
	if regions := s.ofNodes(func(n *Node) string { return cluster.RegionOf(n.Zone()) }); len(regions) > 0 {
		return regions[0]
	}
	return ""
}

// InstanceIDs lists the nodes' EC2 instances.
func (s *Snapshot) InstanceIDs() []string {
	return s.ofNodes(func(n *Node) string { return n.Instance })
}

// InstanceTypes lists the nodes' instance types.
func (s *Snapshot) InstanceTypes() []string { return s.ofNodes((*Node).InstanceType) }

// ofNodes returns the values that the nodes have for something, sorted and each once.
func (s *Snapshot) ofNodes(valueOf func(*Node) string) []string {
	values := list.Distinct(list.Map(slices.Collect(maps.Values(s.Nodes)), valueOf))
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}
