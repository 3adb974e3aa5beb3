package topology

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Obstacle is what keeps a plugin from the disks and network interfaces of its node.
type Obstacle int

// The obstacles.
const (
	NoObstacle Obstacle = iota
	HopLimitTooLow
	EndpointDisabled
	IMDSDisabled
	IMDSNotListed
	KubernetesFirst
	LabelerNotRunning
)

// Metadata is what a plugin learns of its node. The plugin takes the first of its sources that works.
type Metadata struct {
	// Starts tells whether any source works. If none does, the plugin exits.
	Starts Answer
	// SeesDevices tells whether that source shows the node's disks and interfaces.
	// If not, the plugin assumes one of each.
	SeesDevices Answer
	// Obstacle is the one to fix first where it does not.
	Obstacle Obstacle
}

// MetadataOf tells what a plugin learns on a group's nodes.
func (t *Topology) MetadataOf(g *Group, p *Plugin) Metadata {
	if known, asked := g.metadata[p]; asked {
		return known
	}
	if p.SettingsUnknown {
		unknown := Maybe(t.Driver.MissingValues())
		return Metadata{Starts: unknown, SeesDevices: unknown}
	}
	m := Metadata{Starts: No, SeesDevices: No}
	sources := p.Sources()
	for i, source := range sources {
		works, obstacle := t.sourceWorks(g, p, source)
		m.Starts = m.Starts.Or(works)
		m.SeesDevices = m.SeesDevices.Or(works.And(Certain(source != cluster.FromKubernetes)))
		m.Obstacle = cmp.Or(m.Obstacle, obstacle)
		if source != cluster.FromKubernetes {
			continue
		}
		// The API server always answers, so no later source is tried.
		if slices.Contains(sources[i:], cluster.FromIMDS) {
			m.Obstacle = cmp.Or(m.Obstacle, KubernetesFirst)
		}
		break
	}
	m.Obstacle = cmp.Or(m.Obstacle, IMDSNotListed)
	g.metadata[p] = m
	return m
}

func (t *Topology) sourceWorks(g *Group, p *Plugin, source cluster.MetadataSource) (Answer, Obstacle) {
	switch {
	case source == cluster.FromIMDS && p.IMDSDisabled:
		return No, IMDSDisabled
	case source == cluster.FromIMDS && g.MetadataOff:
		return No, EndpointDisabled
	case source == cluster.FromIMDS:
		return t.reachesIMDS(g, p.Pod.HostNetwork), HopLimitTooLow
	case source == cluster.FromLabeler:
		return t.runsLabeler(), LabelerNotRunning
	}
	return Yes, NoObstacle
}

func (t *Topology) runsLabeler() Answer {
	controller := t.Driver.Deployed.Controller
	if controller == nil {
		return Unsure("The plugin relies on the metadata labeler, " +
			"and the controller that would run it is not in the input.")
	}
	return Certain(controller.RunsLabeler).Unless(t.Driver.LacksController())
}

// hopsNeeded is the hop limit at which pods are sure to reach instance metadata.
// An overlay network can add a hop: Cilium's does (cilium/cilium#25232).
func (t *Topology) hopsNeeded() int {
	if t.Cluster.Network.CNI == attach.Overlay || t.Cluster.NetworkUnknown {
		return 3
	}
	return 2
}

// reachesIMDS tells whether a pod on the group's nodes can reach the instance metadata service.
func (t *Topology) reachesIMDS(g *Group, hostNetwork bool) Answer {
	switch {
	case g.MetadataOff:
		return No
	case hostNetwork, g.TokensOptional:
		return Yes
	case g.Unknown.Has(cluster.Metadata):
		return Maybe(g.Lacks(cluster.Metadata))
	case g.HopLimit >= t.hopsNeeded():
		return Yes
	case g.HopLimit <= 1:
		return No
	case t.Cluster.NetworkUnknown:
		return Maybe(MissingNetwork)
	}
	return UnsureOf(g.Object(), "behind an overlay network, "+
		"a hop limit of 2 may not let pods reach instance metadata. Run the plugin with hostNetwork, which only "+
		"restarts it.")
}
