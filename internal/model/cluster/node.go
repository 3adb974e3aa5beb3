package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Labels that tell kinds of node apart.
const (
	ComputeTypeLabel  = "eks.amazonaws.com/compute-type"
	NodeGroupLabel    = "eks.amazonaws.com/nodegroup"
	CapacityTypeLabel = "eks.amazonaws.com/capacityType"
	ControlPlaneLabel = "node-role.kubernetes.io/control-plane"
	NodePoolLabel     = "karpenter.sh/nodepool"
	EksctlGroupLabel  = "alpha.eksctl.io/nodegroup-name"
	KopsGroupLabel    = "kops.k8s.io/instancegroup"

	betaOSLabel   = "beta.kubernetes.io/os"
	betaArchLabel = "beta.kubernetes.io/arch"
)

// The values of CapacityTypeLabel.
const (
	OnDemand      = "ON_DEMAND"
	Spot          = "SPOT"
	CapacityBlock = "CAPACITY_BLOCK"
)

// TypeLabels lists the labels that hold the name of a node's instance type.
var TypeLabels = []string{corev1.LabelInstanceTypeStable, corev1.LabelInstanceType}

// Node stands for all the nodes that a group can have of one instance type in one zone, or for one that runs.
type Node struct {
	// Name is set for a node that runs. Its Group then holds that node's own labels and taints, all of them.
	Name  string
	Group *Group
	// Type has no name, and Zone is empty, where they are not known.
	Type *catalog.InstanceType
	Zone string
}

var unknownType = &catalog.InstanceType{}

// AnyNode stands for every node of the group. A label that follows from the type or the zone is undecided on it.
func (g *Group) AnyNode() Node { return Node{Group: g, Type: unknownType} }

// IsRunning tells a node that was observed from one that a group can come to have.
func (n Node) IsRunning() bool { return n.Name != "" }

// Taints returns those that keep pods off. A node that is yet to come is taken as it is once it has started.
func (n Node) Taints() []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(n.Group.Taints), func(taint corev1.Taint) bool {
		return taint.Effect == corev1.TaintEffectPreferNoSchedule || !n.IsRunning() && IsTransient(taint)
	})
}

// HasType tells whether the node's instance type is known.
func (n Node) HasType() bool { return n.Type.Name != "" }

// Label returns a label's value, and whether the node has it. With maybe, it may have any value or none,
// unless a value is returned: the node then has the label, and that is how its value begins.
func (n Node) Label(key string) (string, verdict.Verdict) {
	if n.IsRunning() {
		value, has := n.Group.Labels[key]
		return value, verdict.Of(has)
	}
	if value, has := n.zoneLabel(key); has {
		return known(value)
	}
	if value, has := n.Group.Labels[key]; has {
		return known(value)
	}
	if value, has := n.Group.ToolLabels[key]; has {
		if start, hasSuffix := strings.CutSuffix(value, UnknownText); hasSuffix && key == NodeGroupLabel {
			return start, verdict.Maybe
		}
		return known(value)
	}
	if value, has := n.typeLabel(key); has != verdict.Maybe {
		return value, has
	}
	if value, has := n.Group.impliedLabel(key); has {
		return known(value)
	}
	if n.Group.mayHaveLabel(key) {
		return "", verdict.Maybe
	}
	return "", verdict.No
}

func known(value string) (string, verdict.Verdict) {
	if IsUnknown(value) {
		return "", verdict.Maybe
	}
	return value, verdict.Yes
}

func (n Node) zoneLabel(key string) (string, bool) {
	switch {
	case n.Zone == "":
		return "", false
	case key == corev1.LabelTopologyRegion:
		return RegionOf(n.Zone), !IsStandInZone(n.Zone)
	}
	return n.Zone, slices.Contains(ZoneLabels, key)
}

// typeLabel answers maybe for a label that the instance type does not resolve.
func (n Node) typeLabel(key string) (string, verdict.Verdict) {
	switch {
	case !n.HasType():
	case slices.Contains(TypeLabels, key):
		return n.Type.Name, verdict.Yes
	case (key == corev1.LabelArchStable || key == betaArchLabel) && n.Type.Architecture != "":
		return string(n.Type.Architecture), verdict.Yes
	case n.Group.Manager == Karpenter:
		return karpenter.Label(n.Type, key)
	}
	return "", verdict.Maybe
}

// impliedLabel returns a label that follows from the group's image, manager or requirements.
func (g *Group) impliedLabel(key string) (string, bool) {
	if value, required := g.requiredLabel(key); required {
		return value, true
	}
	switch key {
	case corev1.LabelOSStable, betaOSLabel:
		return g.Image.OS(), true
	case ComputeTypeLabel:
		return string(g.Manager), g.IsServerless()
	}
	return "", false
}

// Every node has these labels, so where the model has no value the value is unknown.
var universalLabels = append([]string{
	corev1.LabelHostname, corev1.LabelArchStable, corev1.LabelInstanceTypeStable, corev1.LabelInstanceType,
	corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion, ZoneIDLabel, betaArchLabel,
}, ZoneLabels...)

// IsOnEveryNode tells whether a node has the label even where its value is not known.
func IsOnEveryNode(key string) bool { return slices.Contains(universalLabels, key) }

// labelOwners says which managers set labels under a prefix. No other node has one.
var labelOwners = map[string][]Manager{
	"eks.amazonaws.com": {EKS, AutoMode, Fargate},
	"karpenter.k8s.aws": {Karpenter},
	"karpenter.sh":      {Karpenter, AutoMode},
	"kops.k8s.io":       {Kops},
}

// mayHaveLabel is for a label whose value the input does not give.
func (g *Group) mayHaveLabel(key string) bool {
	if key == ComputeTypeLabel {
		return false
	}
	prefix, _, _ := strings.Cut(key, "/")
	if owners, owned := labelOwners[prefix]; owned {
		return slices.Contains(owners, g.Manager)
	}
	return g.Unknown.Has(Labels) || IsOnEveryNode(key) || g.mayChoose(key)
}

// Attach returns the node as the limit's arithmetic sees it.
func (n Node) Attach(network attach.Network) attach.Node {
	g := n.Group
	network.ExtraENIs += g.ExtraENIs
	if g.HasAllEFAs {
		network.ExtraENIs += karpenter.FurtherEFAs(n.Type)
	}
	customImage := g.Image.Family == attach.Custom || g.Image.Type == attach.CustomType
	return attach.Node{
		Type: *n.Type, Image: g.Image, Network: network, ExtraVolumes: g.ExtraVolumes, MaxPods: g.MaxPods,
		LaunchENIs: g.LaunchENIs, PodsCappedByEKS: g.Manager == EKS && !customImage,
	}
}
