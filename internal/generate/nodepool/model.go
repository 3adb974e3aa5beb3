package nodepool

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Group returns valid nodes as one group of the cluster model, with these Auto Scaling group tags.
// What is not stated is unknown, and a group without zones is in all.
func (n Nodes) Group(place cluster.Place, tags map[string]string) cluster.Group {
	image, _ := attach.ParseImage(n.AMIType)
	group := cluster.Group{
		Name: n.Name, Place: place, Manager: n.ManagedBy, Image: image, Rules: n.Rules,
		InstanceTypes: slices.DeleteFunc(slices.Clone(n.InstanceTypes), cluster.IsUnknown),
		Labels:        maps.Clone(n.Labels), Tags: tags,
		Taints: slices.DeleteFunc(slices.Clone(n.Taints), func(t corev1.Taint) bool {
			return cluster.IsUnknown(t.ToString())
		}),
		Min: valueOr(n.MinSize, 0), Max: valueOr(n.MaxSize, 0), Start: valueOr(cmp.Or(n.DesiredSize, n.MinSize), 0),
		ExtraVolumes: n.ExtraVolumes, MaxPods: n.MaxPods, HopLimit: n.HopLimit, NoEBS: n.NoEBS,
		Unknown: n.Unknown | cluster.NodeRole,
	}
	maps.DeleteFunc(group.Labels, func(_, value string) bool { return cluster.IsUnknown(value) })
	for aspect, unstated := range map[cluster.Aspects]bool{
		cluster.MinSize: n.MinSize == nil, cluster.MaxSize: n.MaxSize == nil,
		cluster.StartSize: n.MinSize == nil && n.DesiredSize == nil, cluster.Metadata: n.HopLimit == 0,
	} {
		if unstated {
			group.Unknown |= aspect
		}
	}
	if zones := slices.DeleteFunc(slices.Clone(n.Zones), cluster.IsUnknown); n.Unknown.Has(cluster.Zones) {
		group.SetZones(zones)
	} else {
		group.TakeEveryZone(zones)
	}

	switch n.ManagedBy {
	case cluster.Karpenter:
		group.StartupTaints = n.startupTaint()
		group.Requirements = n.capacityRequirement()
		return group
	case cluster.EKS:
		group.ToolLabels = map[string]string{cluster.NodeGroupLabel: n.Name}
		if n.CapacityType != "" && !cluster.IsUnknown(n.CapacityType) {
			group.ToolLabels[cluster.CapacityTypeLabel] = n.CapacityType
		}
	case cluster.Kops:
		group.Tags = cluster.TemplateTags(group.Labels, group.Taints) // kOps derives these itself
		maps.Copy(group.Tags, tags)
	}
	group.Taints = append(group.Taints, n.startupTaint()...)
	return group
}

// Groups returns a resolved pool as groups of the cluster model.
func (p Pool) Groups(place cluster.Place) []cluster.Group {
	if p.ManagedBy == cluster.Karpenter || p.Unknown.Has(cluster.Zones) {
		group := p.Group(place, nil)
		group.Pool, group.Subnets = p.Name, p.knownSubnets(p.Zones...)
		return []cluster.Group{group}
	}
	groups := make([]cluster.Group, len(p.Zones))
	for i, zone := range p.Zones {
		nodes := p.Nodes
		nodes.Name, nodes.Zones = p.GroupName(zone), []string{zone}
		groups[i] = nodes.Group(place, p.TemplateTags(zone))
		groups[i].Pool, groups[i].Subnets = p.Name, p.knownSubnets(zone)
		if p.ManagedBy == cluster.EKS {
			// Whatever creates the group may add a suffix to its name, as terraform-aws-modules/eks does.
			groups[i].ToolLabels[cluster.NodeGroupLabel] += cluster.UnknownText
		}
	}
	return groups
}

func (p Pool) knownSubnets(zones ...string) map[string][]string {
	subnets := map[string][]string{}
	for _, zone := range zones {
		subnets[zone] = slices.DeleteFunc(slices.Clone(p.Subnets[zone]), func(subnet string) bool {
			return !isSubnetID(subnet)
		})
	}
	return subnets
}
