package snapshot

import (
	"cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// groupLabels name a node's group. A node may have several, of which the first counts.
var groupLabels = []struct {
	key     string
	manager cluster.Manager
}{
	{cluster.NodePoolLabel, cluster.Karpenter},
	{cluster.NodeGroupLabel, cluster.EKS},
	{cluster.EksctlGroupLabel, cluster.Self},
	{cluster.KopsGroupLabel, cluster.Kops},
}

// Group is the one that a running node is of. Those of Auto Mode and Fargate have no name.
type Group struct {
	Manager cluster.Manager
	Name    string
	// IsMadeUp is set for nodes that name no group, and are gathered by type and zone.
	IsMadeUp bool
}

// GroupOf goes by the node's labels, or else by what EC2 said.
func (s *Snapshot) GroupOf(node *Node) Group {
	if manager := cluster.Manager(node.ComputeType()); manager == cluster.AutoMode || manager == cluster.Fargate {
		return Group{Manager: manager}
	}
	for _, label := range groupLabels {
		if name := node.Labels[label.key]; name != "" {
			return Group{Manager: label.manager, Name: name}
		}
	}
	if instance := s.InstanceOf(node); instance != nil && instance.AutoScalingGroup != "" {
		return Group{Manager: cluster.Self, Name: instance.AutoScalingGroup}
	}
	name := cmp.Or(node.InstanceType(), "other") + " nodes in " + cmp.Or(node.Zone(), "no zone")
	return Group{Manager: cluster.Self, Name: name, IsMadeUp: true}
}
