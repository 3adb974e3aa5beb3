package topology

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/verdict"
)

var (
	// generatedSuffix is what Terraform adds to the prefix of a name.
	generatedSuffix = regexp.MustCompile(`-?[0-9a-f]{26}$`)
	zoneSuffix      = regexp.MustCompile(`^-([a-z]{2}(-[a-z]+)+-)?\d?[a-z]$`)
)

// DestroyedGroups returns those that a plan destroys, and that may have nodes.
func (t *Topology) DestroyedGroups() []*cluster.Group {
	var groups []*cluster.Group
	for i := range t.Cluster.Before.Groups {
		g := &t.Cluster.Before.Groups[i]
		if g.Fate == cluster.Destroyed && g.IsAutoScalingGroup() && g.MayHaveNodes() && g.MayStartWithNodes() {
			groups = append(groups, g)
		}
	}
	return groups
}

// LateSuccessors returns the groups that the plan has yet to make, if some pods of a destroyed one have no other.
func (t *Topology) LateSuccessors(prior *cluster.Group) []*Group {
	var created, staying []*Group
	for _, g := range t.successorsOf(prior) {
		if g.Fate == cluster.Created {
			created = append(created, g)
		} else {
			staying = append(staying, g)
		}
	}
	isLeftBare := func(zone string) bool {
		isThere := func(g *Group) bool { return g.isEverywhere() || g.IsIn(zone).Verdict != verdict.No }
		hadNodes := prior.InEveryZone || slices.Contains(prior.Zones, zone)
		return hadNodes && !slices.ContainsFunc(staying, isThere)
	}
	isNeeded := func(g *Group) bool { return len(staying) == 0 || slices.ContainsFunc(g.Zones, isLeftBare) }
	if slices.ContainsFunc(created, isNeeded) {
		return created
	}
	return nil
}

// successorsOf returns the groups that would take the pods of a destroyed one. Its copies for each zone are meant to,
// and then a group that merely lets those pods in is no safeguard: it has no room set aside for them.
func (t *Topology) successorsOf(prior *cluster.Group) []*Group {
	// A running cluster still shows the groups that the plan destroys.
	isGoing := map[string]bool{}
	for _, g := range t.Cluster.Before.Groups {
		isGoing[g.Name] = isGoing[g.Name] || g.Fate == cluster.Destroyed
	}
	stem, taints, least := generatedSuffix.ReplaceAllString(prior.Name, ""), prior.LastingTaints(), t.leastMemory(prior)
	var copies, others []*Group
	for _, g := range t.nodeGroups() {
		rest, hasStem := strings.CutPrefix(generatedSuffix.ReplaceAllString(g.Name, ""), stem)
		admits := g.admits(&Group{Group: prior}, taints)
		switch isNew := g.Fate == cluster.Created; {
		case !isNew && isGoing[g.Name] && g.Place.Address == "":
		case hasStem && zoneSuffix.MatchString(rest):
			copies = append(copies, g)
		case isNew && (admits || g.Unknown.Has(cluster.Labels) || prior.Place.Address != "" && isSameAs(prior)(g)),
			!isNew && admits && g.hasMemory(least):
			others = append(others, g)
		}
	}
	if len(copies) > 0 {
		return copies
	}
	return others
}

// leastMemory returns that of a group's smallest type, or 0 if none is known.
func (t *Topology) leastMemory(g *cluster.Group) int {
	least := 0
	for _, name := range g.InstanceTypes {
		if row, err := t.types.Lookup(name); err == nil && (least == 0 || row.MemoryMiB < least) {
			least = row.MemoryMiB
		}
	}
	return least
}

// hasMemory tells whether the group may launch a node that is this large.
func (g *Group) hasMemory(least int) bool {
	for n := range g.All() {
		if !n.HasType() || n.Type.MemoryMiB >= least {
			return true
		}
	}
	return len(g.Nodes) == 0
}
