package topology

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Group is a node group with the nodes that it can have.
type Group struct {
	*cluster.Group
	// Types lists the known instance types that it may launch, in their order.
	Types []*catalog.InstanceType
	// Nodes has one node for each type. Only where a plugin chooses by zone has it one for each type and zone.
	Nodes []*Node

	network attach.Network
	// isPaused is set for a pool that can launch no type.
	isPaused bool
	// openRequirements lists the keys of Karpenter's requirements and limits that the catalog cannot
	// judge for some type.
	openRequirements []string
	// inexact and inexactIfShared say what could lower the safe limit: of any type, and of one whose slots are shared.
	inexact, inexactIfShared Missing
	LacksMaxPods             Missing
	partitions               map[string][]*alikeNodes
	largest                  []*Node
	metadata                 map[*Plugin]Metadata
	tenantsByCost            map[corev1.ResourceName][]Tenant
}

// Node stands for the nodes of one type in Zones, which get the same plugins and the same limit.
type Node struct {
	// Node is the one in the first of Zones.
	cluster.Node
	// Zones holds "" for zones that are not known.
	Zones []string
	// Launched is maybe where a requirement that the catalog cannot judge may rule the type out.
	Launched verdict.Verdict
	// Safe holds the safe limit or, where some input is unknown, the highest that it could be.
	Safe attach.Breakdown
	// MaxPods is the kubelet's setting, or else the default for the type.
	MaxPods int
	// Addresses is how many pods the VPC CNI can serve, or Unbounded.
	Addresses int
	*Plugins

	Of *Group
	// limit is what the node advertises, or Unbounded.
	limit int
}

func (t *Topology) resolveGroup(declared *cluster.Group, launcher *launcher) (*Group, error) {
	g := &Group{Group: t.withEFAs(declared), network: t.Cluster.Network}
	g.metadata = map[*Plugin]Metadata{}
	g.partitions = map[string][]*alikeNodes{}
	g.inexact = g.Lacks(cluster.Disks | cluster.Image)
	g.inexactIfShared = g.inexact
	g.LacksMaxPods = g.Lacks(cluster.MaxPods)
	if g.network.ENIBound == attach.MaxPods {
		g.inexactIfShared = g.Lacks(cluster.Disks | cluster.Image | cluster.MaxPods)
	}
	if t.Cluster.NetworkUnknown {
		g.network = attach.Network{CNI: attach.Overlay} // the best case
		g.inexactIfShared = MissingNetwork
	}
	zones := slices.Clone(g.Zones)
	if len(zones) == 0 || g.Unknown.Has(cluster.Zones) {
		zones = append(zones, "")
	}
	if err := launcher.addNodes(g, zones); err != nil {
		return nil, declared.Place.Fault(err)
	}
	g.Types = list.Map(g.Nodes, func(n *Node) *catalog.InstanceType { return n.Type })
	if len(g.Types) == 0 || g.Unknown.Has(cluster.Types) {
		g.addNode(g.AnyNode().Type, verdict.Yes, zones)
	}
	return g, nil
}

func (g *Group) addNode(row *catalog.InstanceType, launched verdict.Verdict, zones []string) {
	n := &Node{
		Node: cluster.Node{Group: g.Group, Type: row, Zone: zones[0]}, Zones: zones,
		Launched: launched, Plugins: noPlugins, Of: g,
	}
	machine := n.Attach(g.network)
	n.Safe = machine.Safe()
	n.MaxPods = machine.Pods()
	n.Addresses = Unbounded
	if addresses, bounded := machine.AddressablePods(); bounded {
		n.Addresses = addresses
	}
	g.Nodes = append(g.Nodes, n)
}

// In returns the node in one of its zones.
func (n *Node) In(zone string) cluster.Node {
	return cluster.Node{Group: n.Group, Type: n.Type, Zone: zone}
}

// Launch adds a new node of this kind to a cluster, with its allocatable resources and its DaemonSets' pods.
// It has no limit yet, as its plugin has still to report one.
func (t *Topology) Launch(c *schedule.Cluster, n *Node, zone string) *schedule.Node {
	launched := c.NewNode(n.In(zone))
	launched.Allocatable = schedule.Allocatable(launched.Node, n.Of.network)
	for _, p := range n.Runs {
		launched.Add(p.Placement)
	}
	for _, w := range t.daemonSets {
		if fits := w.Placement.Fits(launched.Node); !w.Repeats && fits == verdict.Yes {
			launched.Add(w.Placement)
		} else if !w.Repeats && fits == verdict.Maybe {
			launched.MayAdd(w.Placement)
		}
	}
	return launched
}

// Inexact says what could make the node's safe limit lower than Safe has it. It is nil where Safe is exact.
func (n *Node) Inexact() Missing {
	g := n.Of
	switch {
	case !n.HasType() && g.Unknown.Has(cluster.Types):
		return g.Lacks(cluster.Types)
	case !n.HasType():
		return MissingFor(g.Object(), "no instance type in the catalog meets the requirements. "+
			"Add the types to the catalog.")
	case n.Type.Kind == catalog.Shared:
		return g.inexactIfShared
	}
	return g.inexact
}

// Lacks says which of these aspects of the group the input does not resolve. It is nil where it resolves all.
func (g *Group) Lacks(aspects cluster.Aspects) Missing {
	unknown := g.Unknown & aspects
	if unknown == 0 {
		return nil
	}
	reason := "the input does not resolve the " + phrase.And(unknown.Names()) + "."
	return Missing{{Object: g.Object(), Aspects: unknown, Reason: reason}}
}

// MostNodes is the group's full size, or Unbounded.
func (g *Group) MostNodes() int {
	if !g.IsAutoScalingGroup() || g.Unknown.Has(cluster.MaxSize) {
		return Unbounded
	}
	return g.Max
}

// CanGrow tells whether the group gets further nodes when pods wait.
func (g *Group) CanGrow() Answer {
	if !g.IsAutoScalingGroup() {
		return Yes
	}
	return Certain(g.Max > g.Min).Unless(g.Lacks(cluster.MinSize | cluster.MaxSize))
}

// Launches tells whether the group can come to have one of these nodes, and returns those that a message may name.
func (g *Group) Launches(nodes []*Node) ([]*Node, Answer) {
	sure := list.Where(nodes, func(n *Node) bool { return n.Launched == verdict.Yes })
	switch {
	case len(nodes) == 0:
		return nil, No
	case len(sure) > 0:
		return sure, Yes
	case len(TypeNames(nodes)) == len(g.Types):
		return nodes, Yes // whichever it launches is among them
	}
	return nil, UnsureOf(g.Object(), fmt.Sprintf("some types would fail, but the catalog cannot tell whether "+
		"%s rules them out. Name the instance types or families in the requirements.", phrase.And(g.openRequirements)))
}

// TypeNames lists, sorted, the known types of the nodes.
func TypeNames(nodes []*Node) []string {
	return list.Distinct(list.Map(list.Where(nodes, (*Node).HasType), func(n *Node) string { return n.Type.Name }))
}
