// Package slots counts the attachment slots of a running cluster's nodes. It is pure.
package slots

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Count is a number of slots. The zero value is unknown.
type Count struct {
	// N is the least that it can be, unless it is known.
	N       int
	IsKnown bool
}

func (c Count) plus(other Count) Count { return Count{c.N + other.N, c.IsKnown && other.IsKnown} }

// Figures are those of a node or of a zone.
type Figures struct {
	// Used is what the scheduler holds against Advertised. Safe is what the hardware can always attach.
	Used, Advertised, Safe Count
	// Free is what Used leaves of the lower of the two limits. A node that is past it has a negative number.
	Free Count
}

// Node is a running node.
type Node struct {
	// All but the name are empty where the node does not show them.
	Name, Zone, InstanceType, Group string
	// IsOpen is set when it takes new pods.
	IsOpen bool
	// HasNoSlots is set for Fargate and hybrid nodes, to which no EBS volume attaches.
	HasNoSlots bool
	Figures

	// mostFree bounds Free by what is known.
	mostFree int
}

// HasFree tells whether at least so many slots are free. One known limit may be enough to say no.
func (n Node) HasFree(slots int) verdict.Verdict {
	return min(verdict.Of(n.mostFree >= slots), max(verdict.Of(n.Free.IsKnown), verdict.Maybe))
}

// Zone adds up its nodes that have slots. Only those that take new pods add to Free, and none takes from it.
type Zone struct {
	Name  string
	Nodes int
	Figures
}

// Survey is a cluster's slots.
type Survey struct {
	// Nodes has the fullest first, and Zones is sorted by name.
	Nodes []Node
	Zones []Zone
	// Unseen lists the kinds that bear on a figure and were not read. Doubts names the nodes that lack something else.
	Unseen []snapshot.Unseen
	Doubts map[Doubt][]string
}

// Doubt is why a figure of a node is unknown, or may be too high.
type Doubt uint8

// The doubts.
const (
	NoLimit Doubt = iota
	UnknownType
	NoType
	AutoMode
	NoSlots
	// Disks leaves the figures known: they hold for a node with only its image's disks.
	Disks
)

// bearing holds the kinds from which the figures come. The DaemonSets have the CNI's settings.
var bearing = []snapshot.Kind{
	snapshot.CSINodes, snapshot.Pods, snapshot.Claims, snapshot.Volumes, snapshot.Classes, snapshot.Attachments,
	snapshot.DaemonSets,
}

// Validate refuses a cluster of which no node was read, as an empty survey would pass any test.
func Validate(s *snapshot.Snapshot) error {
	if s.Nodes[""] != nil {
		return errors.New("A node has no name. Give the dump as kubectl prints it.")
	} else if len(s.Nodes) > 0 {
		return nil
	}
	for _, unseen := range s.Unseen {
		if unseen.Kind == snapshot.Nodes {
			return errors.New("No node was read. " + unseen.Reason + " " + unseen.Step.String())
		}
	}
	return errors.New("The cluster has no node, and so no slots.")
}

// Take surveys the nodes.
func Take(s *snapshot.Snapshot, types catalog.Catalog) Survey {
	survey := Survey{
		Unseen: list.Where(s.Unseen, func(u snapshot.Unseen) bool { return slices.Contains(bearing, u.Kind) }),
		Doubts: map[Doubt][]string{},
	}
	vague := withUntracedClaims(s)
	for _, load := range schedule.Observe(s).Nodes {
		node := s.Nodes[load.Name]
		n := Node{
			Name: node.Name, Zone: node.Zone(), InstanceType: node.InstanceType(), IsOpen: node.IsOpen(), mostFree: math.MaxInt,
		}
		if group := s.GroupOf(node); !group.IsMadeUp {
			n.Group = cmp.Or(group.Name, string(group.Manager))
		}
		doubt := func(d Doubt) { survey.Doubts[d] = append(survey.Doubts[d], node.Name) }
		if n.HasNoSlots = !node.IsAutoMode() && slices.Contains(cluster.ForeignComputeTypes, node.ComputeType()); n.HasNoSlots {
			doubt(NoSlots)
		} else {
			n.Used, n.Advertised = used(s, node, load), advertised(s, node, doubt)
			n.Used.IsKnown = n.Used.IsKnown && !vague[node.Name]
			n.Safe = safe(s, node, types, doubt)
			n.subtract()
		}
		survey.Nodes = append(survey.Nodes, n)
	}
	slices.SortStableFunc(survey.Nodes, func(a, b Node) int {
		return cmp.Or(cmp.Compare(a.mostFree, b.mostFree), cmp.Compare(b.Used.N, a.Used.N))
	})
	survey.Zones = zonesOf(survey.WithSlots())
	return survey
}

// WithSlots returns the nodes to which EBS volumes can attach.
func (s Survey) WithSlots() []Node {
	return list.Where(s.Nodes, func(n Node) bool { return !n.HasNoSlots })
}

// Below names the nodes that have fewer free slots than this, and those of which that cannot be told.
func (s Survey) Below(slots int) (sure, possible []string) {
	for _, n := range s.WithSlots() {
		switch n.HasFree(slots) {
		case verdict.No:
			sure = append(sure, n.Name)
		case verdict.Maybe:
			possible = append(possible, n.Name)
		}
	}
	return sure, possible
}

func (n *Node) subtract() {
	for _, limit := range []Count{n.Advertised, n.Safe} {
		if limit.IsKnown {
			n.mostFree = min(n.mostFree, limit.N-n.Used.N)
		}
	}
	if n.Used.IsKnown && n.Advertised.IsKnown && n.Safe.IsKnown {
		n.Free = Count{n.mostFree, true}
	}
}

func zonesOf(nodes []Node) []Zone {
	zones := map[string]Zone{}
	for _, n := range nodes {
		z, seen := zones[n.Zone]
		if none := (Count{IsKnown: true}); !seen {
			z = Zone{Name: n.Zone, Figures: Figures{none, none, none, none}}
		}
		z.Nodes++
		z.Used, z.Advertised, z.Safe = z.Used.plus(n.Used), z.Advertised.plus(n.Advertised), z.Safe.plus(n.Safe)
		if n.IsOpen {
			z.Free = z.Free.plus(Count{max(n.Free.N, 0), n.Free.IsKnown})
		}
		zones[n.Zone] = z
	}
	return slices.SortedFunc(maps.Values(zones), func(a, b Zone) int { return cmp.Compare(a.Name, b.Name) })
}
