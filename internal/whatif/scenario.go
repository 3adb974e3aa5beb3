package whatif

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Scenario is all that happens at once.
type Scenario struct {
	// Zones, Types and Groups are lost: their nodes go without warning, and no new one comes of them.
	Zones, Types, Groups []string
	// Drains names nodes and groups, whose pods are evicted.
	Drains []string
	// Plan adds what the input's plan does.
	Plan bool
}

// IsEmpty tells whether nothing happens.
func (s Scenario) IsEmpty() bool { return s.String() == "" }

func (s Scenario) String() string {
	var parts []string
	if s.Plan {
		parts = []string{"apply the plan"}
	}
	for i, names := range [][]string{s.Zones, s.Types, s.Groups, s.Drains} {
		if len(names) > 0 {
			parts = append(parts, [...]string{"lose zone ", "lose type ", "lose group ", "drain "}[i]+phrase.Some(names))
		}
	}
	return strings.Join(parts, ", ")
}

// way is how a node goes.
type way int

const (
	stays way = iota
	// A node that is drained stays, cordoned. One that is rolled is drained and then replaced.
	drained
	rolled
	lost
)

func (s Scenario) wayOf(n *node) way {
	g := n.group
	switch turnover := g.turnover(); {
	case g == nil:
		return stays
	case slices.Contains(s.Zones, n.Zone), slices.Contains(s.Types, n.instanceType), g.isAmong(s.Groups):
		return lost
	// Karpenter always evicts, and EKS only when it updates a group. One that it deletes gets five minutes.
	case s.Plan && turnover != "" && (g.prior.IsNodePool() || turnover == cluster.Rolls && g.prior.Manager == cluster.EKS):
		return rolled
	case s.Plan && turnover != "":
		return lost
	case slices.Contains(s.Drains, n.name), g.isAmong(s.Drains):
		return drained
	}
	return stays
}

// allows tells whether nodes of an offer can still come. A group that is drained is meant to have none.
func (s Scenario) allows(o *offer) bool {
	return !slices.Contains(s.Zones, o.Zone) && !o.group.isAmong(s.Groups) && !o.group.isAmong(s.Drains)
}

func (g *group) isAmong(names []string) bool {
	return len(names) > 0 && slices.ContainsFunc(g.names, func(name string) bool { return slices.Contains(names, name) })
}

// Loses tells whether a scenario names this group as lost.
func (w *World) Loses(s Scenario, next *topology.Group) bool {
	return slices.ContainsFunc(w.groups, func(g *group) bool { return g.next == next && g.isAmong(s.Groups) })
}

// nameGroups gives each group the names that it answers to: its own, as declared and as its nodes have it, and its pool's.
func (w *World) nameGroups() {
	for _, g := range w.groups {
		g.names = []string{g.name}
		for _, n := range g.nodes {
			g.names = append(g.names, w.snapshot.GroupOf(w.snapshot.Nodes[n.name]).Name)
		}
		if g.prior != nil {
			g.names = append(g.names, g.prior.Stem())
		}
		if g.next != nil {
			g.names = append(g.names, g.next.Name, g.next.Stem(), g.next.Pool)
		}
		g.names = list.Where(list.Distinct(g.names), func(name string) bool { return name != "" })
	}
}

// Names lists what a scenario can name in this cluster.
func (w *World) Names() (all Scenario) {
	all.Zones = w.zones
	for _, g := range w.groups {
		all.Groups = append(all.Groups, g.names...)
		for _, n := range g.nodes {
			all.Types, all.Drains = append(all.Types, n.instanceType), append(all.Drains, n.name)
		}
		if g.next != nil {
			for _, row := range g.next.Types {
				all.Types = append(all.Types, row.Name)
			}
		}
	}
	all.Drains = append(all.Drains, all.Groups...)
	return all
}

// Within returns the scenario with only the names that a cluster has.
func (s Scenario) Within(names Scenario) Scenario {
	among := func(asked, known []string) []string {
		return list.Where(asked, func(name string) bool { return slices.Contains(known, name) })
	}
	s.Zones, s.Types = among(s.Zones, names.Zones), among(s.Types, names.Types)
	s.Groups, s.Drains = among(s.Groups, names.Groups), among(s.Drains, names.Drains)
	return s
}

// Validate refuses a name that none of the clusters has, as its loss would seem harmless.
func (s Scenario) Validate(worlds []*World) error {
	var known [4][]string
	for _, w := range worlds {
		names := w.Names()
		for i, more := range [][]string{names.Zones, names.Types, names.Groups, names.Drains} {
			known[i] = append(known[i], more...)
		}
	}
	for i, asked := range [][]string{s.Zones, s.Types, s.Groups, s.Drains} {
		names := list.Where(list.Distinct(known[i]), func(name string) bool { return name != "" })
		for _, name := range asked {
			if slices.Contains(names, name) {
				continue
			}
			hint := phrase.DidYouMean(name, names)
			if hint == "" && len(names) > 0 {
				hint = " It has " + phrase.And(names) + "."
			}
			return fmt.Errorf("The cluster has no %s %q.%s", [...]string{"zone", "instance type", "group", "node or group"}[i], name, hint)
		}
	}
	return nil
}

// Each lists the scenarios of the table: the loss of every zone, type and group that has nodes, and the drain that
// somebody has begun by a cordon.
func (w *World) Each() []Scenario {
	var types, groups, cordoned []string
	for _, g := range w.groups {
		if len(g.nodes) > 0 || w.running == nil && g.next != nil {
			groups = append(groups, g.name)
		}
		if w.running == nil && g.next != nil && g.next.IsAutoScalingGroup() {
			types = append(types, g.next.InstanceTypes...)
		}
		for _, n := range g.nodes {
			if types = append(types, n.instanceType); n.IsCordoned {
				cordoned = append(cordoned, n.name)
			}
		}
	}
	var all []Scenario
	if len(cordoned) > 0 {
		all = append(all, Scenario{Drains: list.Distinct(cordoned)})
	}
	for _, zone := range w.zones {
		all = append(all, Scenario{Zones: []string{zone}})
	}
	for _, name := range list.Where(list.Distinct(types), func(name string) bool { return name != "" }) {
		all = append(all, Scenario{Types: []string{name}})
	}
	for _, name := range list.Distinct(groups) {
		all = append(all, Scenario{Groups: []string{name}})
	}
	return all
}

// Table tries each of those, and returns the worst first.
func (w *World) Table() ([]Result, error) {
	scenarios := w.Each()
	if err := w.affords(len(scenarios)); err != nil {
		return nil, err
	}
	results := list.Map(scenarios, w.try)
	worstResultFirst(results)
	return results, nil
}

// Try carries out one scenario.
func (w *World) Try(s Scenario) (Result, error) {
	if err := w.affords(1); err != nil {
		return Result{}, err
	}
	return w.try(s), nil
}
