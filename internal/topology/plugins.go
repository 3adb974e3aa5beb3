package topology

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Plugin is a DaemonSet of the node plugin, ready for matching.
type Plugin struct {
	cluster.Plugin
	Placement *schedule.Pod
}

// Plugins says which DaemonSets land on a node. Nodes that are alike share one.
type Plugins struct {
	// Runs lists those that stay on the node, and MayRun those for which that depends on something unknown.
	Runs, MayRun []*Plugin
	// Evicted lists those that land there and are evicted in time, whereupon their DaemonSets send them back.
	Evicted []*Plugin
}

var noPlugins = &Plugins{}

// assignPlugins matches the DaemonSets once for each kind of node that they can tell apart.
func (t *Topology) assignPlugins() {
	var keys []string
	for _, p := range t.Driver.Plugins {
		keys = append(keys, p.Placement.Keys()...)
	}
	keys = list.Distinct(keys)
	mindsZones := slices.ContainsFunc(keys, func(key string) bool {
		return key == corev1.LabelTopologyRegion || slices.Contains(cluster.ZoneLabels, key)
	})
	type kind struct{ group, instanceType, zone string }
	matched := map[kind]*Plugins{}
	for _, g := range t.Groups {
		if mindsZones {
			g.splitByZone()
		}
		k := kind{group: t.likeness(g, keys)}
		for _, n := range g.Nodes {
			if k.instanceType = n.Type.Name; mindsZones {
				k.zone = n.Zone
			}
			if matched[k] == nil {
				matched[k] = t.pluginsOn(n.Node)
			}
			n.Plugins = matched[k]
		}
	}
}

// likeness is equal for groups between which no plugin makes a difference, instance type and zone aside.
func (t *Topology) likeness(g *Group, keys []string) string {
	var text strings.Builder
	text.WriteString(string(g.Manager) + labelsOf(g.AnyNode(), keys))
	for _, p := range t.Driver.Plugins {
		fmt.Fprint(&text, p.Placement.Tolerates(g.AnyNode()), len(p.Placement.EvictedBy(g.AnyNode())) > 0)
	}
	for _, key := range keys {
		// A label of the user's wins over the type's, where a requirement does not.
		_, own := g.Labels[key]
		fmt.Fprint(&text, own)
	}
	return text.String()
}

// labelsOf is equal for nodes that agree in these labels.
func labelsOf(node cluster.Node, keys []string) string {
	var text strings.Builder
	for _, key := range keys {
		value, has := node.Label(key)
		text.WriteString(has.String())
		text.WriteString(value)
		text.WriteByte(0)
	}
	return text.String()
}

func (g *Group) splitByZone() {
	var split []*Node
	for _, n := range g.Nodes {
		for _, zone := range n.Zones {
			inZone := *n
			inZone.Zone, inZone.Zones = zone, []string{zone}
			split = append(split, &inZone)
		}
	}
	g.Nodes = split
}

func (t *Topology) pluginsOn(node cluster.Node) *Plugins {
	plugins := &Plugins{}
	for _, p := range t.Driver.Plugins {
		fits := p.Placement.Fits(node)
		stays := fits != verdict.No && p.Placement.Stays(node) != verdict.No
		switch {
		case fits == verdict.Yes && stays:
			plugins.Runs = append(plugins.Runs, p)
		case fits == verdict.Yes:
			plugins.Evicted = append(plugins.Evicted, p)
		case stays:
			plugins.MayRun = append(plugins.MayRun, p)
		}
	}
	return plugins
}

// LacksPlacement says why it is not certain which plugins run on the node. It is nil where that is certain.
func (t *Topology) LacksPlacement(n *Node) Missing {
	if len(n.MayRun) == 0 {
		return t.Driver.LacksPlugins()
	}
	asked := n.MayRun[0].Placement.Asks(n.Node)
	if len(asked) > 0 && !t.Driver.Sensitive {
		return MissingFor(n.Group.Object(), fmt.Sprintf(
			"the plugin selects nodes by %s, which the input does not resolve. "+
				"State the group's labels.", phrase.And(asked)))
	}
	if unsettled := n.Of.Lacks(cluster.Labels | cluster.Taints); unsettled != nil {
		return unsettled
	}
	return MissingFor(n.Group.Object(), "the plugin selects nodes by something that is known only once they run.")
}

// Running is a plugin on a node of a known type.
type Running struct {
	*Node
	Plugin *Plugin
}

// RunningOn lists the plugins with known settings that are certain to run on the group, and says what hides others.
func (t *Topology) RunningOn(g *Group) ([]Running, Missing) {
	if unknown := t.Driver.LacksPlugins(); unknown != nil {
		return nil, unknown
	}
	running := make([]Running, 0, len(g.Nodes))
	var hidden Missing
	for _, n := range g.Nodes {
		hidden = hidden.With(t.LacksPlacement(n))
		if !n.HasType() {
			hidden = hidden.With(n.Inexact())
			continue
		}
		for _, p := range n.Runs {
			if p.SettingsUnknown {
				hidden = hidden.With(t.Driver.MissingValues())
			} else {
				running = append(running, Running{n, p})
			}
		}
	}
	return running, hidden
}
