package cluster

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
)

// Labels that tell kinds of node apart.
const (
	ComputeTypeLabel  = "eks.amazonaws.com/compute-type"
	NodeGroupLabel    = "eks.amazonaws.com/nodegroup"
	CapacityTypeLabel = "eks.amazonaws.com/capacityType"
	ControlPlaneLabel = "node-role.kubernetes.io/control-plane"
	NodePoolLabel     = "karpenter.sh/nodepool"
)

// Node stands for all the nodes that a group can have of one instance type in one zone.
type Node struct {
	Group *Group
	// Type has no name, and Zone is empty, where the group's are unknown.
	Type catalog.InstanceType
	Zone string
	// Object holds the labels that the node is known to have.
	Object *corev1.Node
}

// Nodes returns every kind of node that the group can have.
func (g *Group) Nodes(types catalog.Catalog) ([]Node, error) {
	rows, err := g.resolveTypes(types)
	if err != nil {
		return nil, g.Place.Fault(err)
	}
	if len(rows) == 0 || g.Unknown.Has(Types) {
		rows = append(rows, catalog.InstanceType{})
	}
	zones := slices.Clone(g.Zones)
	if len(zones) == 0 || g.Unknown.Has(Zones) {
		zones = append(zones, "")
	}
	byZone := make([]map[string]string, len(zones))
	for i, zone := range zones {
		byZone[i] = zoneLabels(zone)
	}
	nodes := make([]Node, 0, len(rows)*len(zones))
	for _, row := range rows {
		labels := g.labelsOf(row)
		for i, zone := range zones {
			node := Node{Group: g, Type: row, Zone: zone, Object: &corev1.Node{}}
			node.Object.Labels = maps.Clone(labels)
			maps.Copy(node.Object.Labels, byZone[i])
			nodes = append(nodes, node)
		}
	}
	return nodes, nil
}

func zoneLabels(zone string) map[string]string {
	if zone == "" {
		return nil
	}
	labels := map[string]string{corev1.LabelTopologyRegion: RegionOf(zone)}
	for _, key := range ZoneLabels {
		labels[key] = zone
	}
	return labels
}

func (g *Group) labelsOf(row catalog.InstanceType) map[string]string {
	const usualCount = 24
	labels := make(map[string]string, usualCount)
	labels[corev1.LabelOSStable], labels["beta.kubernetes.io/os"] = g.Image.OS(), g.Image.OS()
	if g.IsServerless() {
		labels[ComputeTypeLabel] = string(g.Manager)
	}
	if g.Manager == Karpenter {
		maps.Copy(labels, g.requiredLabels())
	}
	if row.Name != "" {
		maps.Copy(labels, g.typeLabels(row))
	}
	maps.Copy(labels, g.ToolLabels)
	maps.Copy(labels, g.Labels)
	return labels
}

// Every node has these labels, so where the model has no value the value is unknown.
var universalLabels = append([]string{
	corev1.LabelHostname, corev1.LabelArchStable, corev1.LabelInstanceTypeStable, corev1.LabelInstanceType,
	corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion, ZoneIDLabel, "beta.kubernetes.io/arch",
}, ZoneLabels...)

// labelOwners says which managers set labels under a prefix. No other node has one.
var labelOwners = map[string][]Manager{
	"eks.amazonaws.com": {EKS, AutoMode, Fargate},
	"karpenter.k8s.aws": {Karpenter},
	"karpenter.sh":      {Karpenter, AutoMode},
	"kops.k8s.io":       {Kops},
}

// Undecided tells whether the node may have a label, with some value, that Object lacks.
func (n Node) Undecided(key string) bool {
	if _, has := n.Object.Labels[key]; has || key == ComputeTypeLabel {
		return false
	}
	prefix, _, _ := strings.Cut(key, "/")
	if owners, owned := labelOwners[prefix]; owned {
		return slices.Contains(owners, n.Group.Manager)
	}
	return n.Group.Unknown.Has(Labels) || slices.Contains(universalLabels, key) || n.Group.mayChoose(key)
}

// Attach returns the node as the limit's arithmetic sees it.
func (n Node) Attach(network attach.Network) attach.Node {
	g := n.Group
	network.ExtraENIs += g.ExtraENIs
	return attach.Node{
		Type: n.Type, Image: g.Image, Network: network, ExtraVolumes: g.ExtraVolumes, MaxPods: g.MaxPods,
		PodsCappedByEKS: g.Manager == EKS && g.Image.Family != attach.Custom && g.Image.Type != attach.CustomType,
	}
}
