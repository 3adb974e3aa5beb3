package cluster

import (
	"cmp"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Manager is what launches a group's nodes.
type Manager string

// The managers.
const (
	EKS       Manager = "eks"
	Self      Manager = "self"
	Kops      Manager = "kops"
	Karpenter Manager = "karpenter"
	AutoMode  Manager = "auto"
	Fargate   Manager = "fargate"
)

// DeclarableManagers are those that a user can name in managed_by.
var DeclarableManagers = []Manager{EKS, Self, Kops, Karpenter}

// Group is a set of nodes that are alike but for instance type and zone.
type Group struct {
	Name string
	// Pool names the ebsk8s_node_pool that the group is one zone of.
	Pool    string
	Place   Place
	Origins Origins
	Manager Manager
	// Declared is what the provider was told of a group that another resource makes, or nil.
	Declared *Declaration

	InstanceTypes []string
	// Requirements are Karpenter's. They narrow InstanceTypes or, without those, the whole catalog.
	Requirements []corev1.NodeSelectorRequirement
	// Limits are Karpenter's too. They rule out the types of which one node would exceed them.
	Limits karpenter.Limits
	Zones  []string
	// Listed are the subnets that the group lists, in their order, if their zones are known.
	Listed []Subnet
	// InEveryZone is set when the group takes all of the cluster's zones and those are not named.
	InEveryZone bool
	// Subnets lists, by the zone that they are said to be in, the subnet ids that are known.
	Subnets         map[string][]string
	Min, Max, Start int

	// Kubernetes is the version that the group states for itself, as it is written. Without one it follows the cluster.
	Kubernetes string
	// PicksImage is set when the image is one of its family that the user chose, and not the one that EKS publishes.
	PicksImage bool

	Image        attach.Image
	ExtraVolumes int
	// LaunchENIs are the interfaces that a template lists on the default network card, and ExtraENIs those on others.
	LaunchENIs, ExtraENIs int
	// ListsInterfaces is set when an EC2NodeClass names the network interfaces, whatever pods ask for.
	ListsInterfaces bool
	// HasAllEFAs is set when nodes may get an Elastic Fabric Adapter on each network card.
	HasAllEFAs  bool
	MaxPods     int
	HopLimit    int
	MetadataOff bool
	// MetadataDroppedBy names the switch, now false, without which the user's metadata options have no effect.
	MetadataDroppedBy string
	// TokensOptional lets pods fall back on IMDSv1, which the hop limit does not bind.
	TokensOptional bool

	// Labels are the user's; ToolLabels are added by whatever creates the group.
	Labels, ToolLabels map[string]string
	Taints             []corev1.Taint
	// StartupTaints are Karpenter's list of that name.
	StartupTaints []corev1.Taint
	// Tags are those of the Auto Scaling group.
	Tags map[string]string

	// MostVolumes gives, by type, the volumes on the fullest node. It is nil unless the group was seen running.
	MostVolumes map[string]int

	// IsObserved is set when the group was read from its nodes, and is declared nowhere in the input.
	IsObserved bool

	// Fate is set only where the cluster has a Before, and Turnover only on the groups of that.
	Fate     Fate
	Turnover Turnover
	// IsForced is set where a roll ends the pods that a budget keeps.
	IsForced bool
	// IsUnready is set where a NodePool's status says that it launches no node.
	IsUnready bool

	NoEBS        bool
	ControlPlane bool
	// VolumeRoles is set when the nodes' role lets them attach volumes. It is one of these.
	VolumeRoles []*iam.Role
	// Selectors are those of a Fargate profile.
	Selectors []FargateSelector

	// Rules override the cluster's levels for findings about this group.
	Rules   Levels
	Unknown Aspects
}

// FargateSelector picks pods by namespace and labels. Both may hold the wildcards * and ?.
type FargateSelector struct {
	Namespace string
	Labels    map[string]string
}

// NewAutoMode returns the nodes that EKS Auto Mode launches, of which nothing is known in advance.
func NewAutoMode(place Place) Group {
	return Group{Name: "Auto Mode", Place: place, Manager: AutoMode, Unknown: Types | Zones | Labels}
}

// NewFargate returns a Fargate profile.
func NewFargate(name string, place Place, selectors []FargateSelector) Group {
	return Group{Name: name, Place: place, Manager: Fargate, Selectors: selectors, Unknown: Types | Zones}
}

// Subject is the name under which findings about the group are reported.
func (g *Group) Subject() string { return cmp.Or(g.Place.Address, g.Pool, g.Name) }

var generatedSuffix = regexp.MustCompile(`-?[0-9a-f]{26}$`)

// Stem is the name without the suffix that Terraform adds to a prefix.
func (g *Group) Stem() string { return generatedSuffix.ReplaceAllString(g.Name, "") }

// IsAutoScalingGroup tells whether the group has a size, as opposed to launching nodes for pods.
func (g *Group) IsAutoScalingGroup() bool {
	return g.Manager == EKS || g.Manager == Self || g.Manager == Kops
}

// IsNodePool tells whether the group is a NodePool, of Karpenter or of Auto Mode.
func (g *Group) IsNodePool() bool {
	return g.Manager == Karpenter || g.Manager == AutoMode && g.ToolLabels[NodePoolLabel] != ""
}

// IsServerless tells whether AWS runs the nodes.
func (g *Group) IsServerless() bool { return g.Manager == AutoMode || g.Manager == Fargate }

// ForeignComputeTypes are the values of ComputeTypeLabel on nodes where the plugin cannot or need not run.
var ForeignComputeTypes = []string{"fargate", "auto", "hybrid"}

// NeedsPlugin tells whether pods on the group mount volumes through the driver.
func (g *Group) NeedsPlugin() bool {
	return !g.NoEBS && !g.IsServerless() && !slices.Contains(ForeignComputeTypes, g.Labels[ComputeTypeLabel])
}

// MayHaveNodes is false for a group that is held at size 0.
func (g *Group) MayHaveNodes() bool {
	return !g.IsAutoScalingGroup() || g.Max > 0 || g.Unknown.Has(MaxSize)
}

// MayStartWithNodes is false for a group that has no node until an autoscaler, which needs a node too, adds one.
func (g *Group) MayStartWithNodes() bool {
	return !g.IsAutoScalingGroup() || g.Start > 0 || g.Unknown.Has(StartSize)
}

// SpansZones tells whether the group is known to have nodes in several zones.
func (g *Group) SpansZones() bool { return len(g.Zones) > 1 || g.InEveryZone }

// LastingTaints returns the taints that keep pods off a node for good.
func (g *Group) LastingTaints() []corev1.Taint { return g.AnyNode().Taints() }

// StartupTaint returns the driver's start-up taint, if new nodes have it.
func (g *Group) StartupTaint() (corev1.Taint, bool) {
	for _, taint := range slices.Concat(g.StartupTaints, g.Taints) {
		if taint.Key == StartupTaintKey && taint.Effect != corev1.TaintEffectPreferNoSchedule {
			return taint, true
		}
	}
	return corev1.Taint{}, false
}

// SetZones records the group's zones, sorted and each once.
func (g *Group) SetZones(zones []string) {
	g.Zones = list.Distinct(zones)
}

// TakeEveryZone puts the group in all of the cluster's zones, which may not be named.
func (g *Group) TakeEveryZone(zones []string) {
	g.SetZones(zones)
	if len(zones) == 0 {
		g.InEveryZone = true
		g.Unknown |= Zones
	}
}

// AddInterface counts a network interface that nodes start with, on the card of this index.
func (g *Group) AddInterface(card int) {
	if card > 0 {
		g.ExtraENIs++
	} else {
		g.LaunchENIs++
	}
}

// TakeTypeOfEKS gives a managed group that names no instance type the one that EKS chooses.
func (g *Group) TakeTypeOfEKS() { g.InstanceTypes = []string{"t3.medium"} }

// TakeHopLimitOfEKS follows the launch template that EKS makes itself, which keeps pods from metadata on AL2023.
// A group that names no AMI type gets AL2 or AL2023, by the cluster's version.
func (g *Group) TakeHopLimitOfEKS(kubernetes release.Version) {
	switch {
	case g.Unknown.Has(Image), g.Image.Type == "" && !kubernetes.Known():
		g.Unknown |= Metadata
	case g.Image.Family != attach.AL2023, g.Image.Type == "" && !release.EKSDefaultsToAL2023.In(kubernetes):
		g.HopLimit = 2
	default:
		g.HopLimit = 1
	}
}

// SetMetadataOptions records EC2's HttpEndpoint and HttpTokens.
func (g *Group) SetMetadataOptions(endpoint, tokens string) {
	g.MetadataOff, g.TokensOptional = endpoint == "disabled", tokens == "optional"
}
