package whatif

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

const capacityTypeLabel = "karpenter.sh/capacity-type"

// offer stands for the nodes that a group can add in one zone.
type offer struct {
	group *group
	// Node is any of them. Its labels have what Karpenter would choose for a pod.
	cluster.Node
	// isSure is false where the group may not be in that zone.
	isSure bool
	// kinds has the types in the order in which they are tried.
	kinds  []*topology.Node
	blanks map[*topology.Node]*node
}

func (w *World) offersOf(g *group) (offers []*offer) {
	if g.next == nil {
		return nil
	}
	kinds := w.inOrderOfLaunch(g)
	for _, zone := range w.zones {
		isThere := func(n *node) bool { return n.Zone == zone && g.turnover() == "" }
		isSure := slices.Contains(g.next.Zones, zone) || g.next.InEveryZone || g.next.Manager == cluster.AutoMode && g.next.MayBeIn(zone) ||
			g.next.MayBeIn(zone) && slices.ContainsFunc(g.nodes, isThere)
		// Of nodes that name no group, nothing suggests that their like comes elsewhere.
		if !isSure && (!g.next.MayBeIn(zone) || g.next.IsObserved && g.next.IsAutoScalingGroup()) {
			continue
		}
		inZone := list.Where(kinds, func(n *topology.Node) bool { return slices.Contains(n.Zones, zone) || slices.Contains(n.Zones, "") })
		for _, capacityType := range capacityTypesOf(g.next.Group) {
			labels := map[string]string{corev1.LabelHostname: "a new node"}
			if capacityType != "" {
				labels[capacityTypeLabel] = capacityType
			}
			if g.next.Manager == cluster.AutoMode {
				labels[cluster.AutoModeZoneLabel] = zone
			}
			o := &offer{group: g, Node: g.next.AnyNode(), isSure: isSure, kinds: inZone, blanks: map[*topology.Node]*node{}}
			o.Group, o.Zone = withLabels(o.Group, labels), zone
			offers = append(offers, o)
		}
	}
	return offers
}

func withLabels(g *cluster.Group, more map[string]string) *cluster.Group {
	own := *g
	own.Labels = map[string]string{}
	maps.Copy(own.Labels, g.Labels)
	maps.Copy(own.Labels, more)
	return &own
}

func capacityTypesOf(g *cluster.Group) []string {
	for _, requirement := range g.Requirements {
		if requirement.Key == capacityTypeLabel && requirement.Operator == corev1.NodeSelectorOpIn {
			return requirement.Values
		}
	}
	return []string{""}
}

// inOrderOfLaunch has an Auto Scaling group's types as they are listed. Karpenter is taken to prefer the largest of
// those that it runs, and then the smallest that will do.
func (w *World) inOrderOfLaunch(g *group) []*topology.Node {
	if g.next.IsAutoScalingGroup() {
		return g.next.Nodes
	}
	runs := map[string]bool{}
	for _, n := range g.nodes {
		runs[n.instanceType] = true
	}
	rank := func(n *topology.Node) int {
		if runs[n.Type.Name] && n.HasType() {
			return -n.Type.MemoryMiB
		}
		return cmp.Or(n.Type.MemoryMiB, topology.Unbounded)
	}
	return slices.SortedStableFunc(slices.Values(g.next.Nodes), func(a, b *topology.Node) int {
		return cmp.Or(cmp.Compare(b.Launched, a.Launched), cmp.Compare(rank(a), rank(b)))
	})
}

// blank returns a new node of one kind with its DaemonSets' pods, in a cluster of its own.
func (w *World) blank(o *offer, kind *topology.Node) *node {
	if n := o.blanks[kind]; n != nil {
		return n
	}
	n := &node{instanceType: kind.Type.Name, group: o.group}
	if sibling := o.group.sibling(kind); sibling != nil {
		w.copySibling(n, kind.In(o.Zone), sibling)
	} else {
		n.Node = w.Launch(&schedule.Cluster{}, kind, o.Zone)
		w.equip(n, kind)
	}
	n.Group, o.blanks[kind] = o.Group, n
	return n
}

// sibling returns the running node that shows best what a new one will be like, or nil.
func (g *group) sibling(kind *topology.Node) *node {
	alike := list.Where(g.nodes, func(n *node) bool { return n.instanceType == kind.Type.Name && kind.HasType() })
	if len(alike) == 0 || g.turnover() != "" {
		return nil
	}
	// The plugin of a node that has just started is not there yet.
	slots := func(n *node) int64 { return max(n.Limits[ebsDrivers[0]].Least, n.Limits[ebsDrivers[1]].Least) }
	return slices.MaxFunc(alike, func(a, b *node) int { return cmp.Compare(slots(a), slots(b)) })
}

func (w *World) copySibling(n *node, kind cluster.Node, sibling *node) {
	n.Node = new(schedule.Cluster).NewNode(kind)
	n.Allocatable, n.Limits, n.overstates = maps.Clone(sibling.Allocatable), sibling.Limits, sibling.overstates
	for name := range w.running.resources {
		n.Allocatable[name] = sibling.Allocatable[name]
	}
	for _, resident := range sibling.Pods() {
		if w.running.isOfDaemon[resident] {
			n.Add(resident)
		}
	}
}

// equip gives a node of which none runs its devices and its safe slots.
func (w *World) equip(n *node, kind *topology.Node) {
	if w.running != nil {
		for name := range w.running.resources {
			_, isStated := n.Allocatable[name]
			if count, isKnown := karpenter.Capacity(kind.Type, name); isKnown && !isStated {
				n.Allocatable[name] = schedule.Exactly(count)
			}
		}
	}
	slots, limit := w.SlotsOn(kind), schedule.Range{Least: 1, Most: cluster.NoLimit}
	if kind.HasType() {
		limit = schedule.Exactly(int64(min(slots.Safe, cmp.Or(slots.Advertised, slots.Safe))))
	}
	n.Limits = map[string]schedule.Range{ebsDrivers[0]: {}, ebsDrivers[1]: {}}
	switch lacksPlugin := len(kind.Runs)+len(kind.MayRun) == 0 && w.Driver.LacksPlugins() == nil; {
	case kind.Of.Manager == cluster.AutoMode:
		n.Limits[cluster.AutoModeProvisioner] = limit
	case !lacksPlugin:
		n.Limits[cluster.DriverProvisioner] = limit
	}
	if slots.Beyond() > 0 {
		n.overstates = ebsDrivers[:1]
	}
}

// takes tells whether the offer has a node for the pod at all, which is quick to ask before its types are.
func (o *offer) takes(p *pod) bool {
	isElsewhere := func(v *schedule.Volume) bool {
		return v.IsInZoneOf(o.Node) == verdict.No || v.Reaches(o.Node) == verdict.No
	}
	return !slices.ContainsFunc(p.Volumes, isElsewhere) && p.Fits(o.Node) != verdict.No
}
