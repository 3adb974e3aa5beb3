package topology

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var zoneSuffix = regexp.MustCompile(`^-([a-z]{2}(-[a-z]+)+-)?\d?[a-z]$`)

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

// Succession is what would take the pods of a group that a plan destroys.
type Succession struct {
	// Late lists the groups that the plan has yet to make. It is empty if the pods do not depend on those.
	Late []*Group
	// MayServe is set where a group that stays lets the pods in, but is of other machines or has too few.
	MayServe bool
}

// SuccessionOf goes by the first of these that exist: the group's copies for each zone, the groups that let its pods
// in, and those that share a label or its taints. A group that merely lets them in has no room set aside for them,
// and so is no safeguard beside the copies.
func (t *Topology) SuccessionOf(prior *cluster.Group) Succession {
	// A running cluster still shows the groups that the plan destroys.
	isGoing := map[string]bool{}
	for _, g := range t.Cluster.Before.Groups {
		isGoing[g.Name] = isGoing[g.Name] || g.Fate == cluster.Destroyed
	}
	stem, taints := prior.Stem(), prior.LastingTaints()
	var copies, admitting, alike []*Group
	for _, g := range t.nodeGroups() {
		rest, hasStem := strings.CutPrefix(g.Stem(), stem)
		isReplacement := prior.Place.Address != "" && isSameAs(prior)(g)
		switch {
		case !isNew(g) && isGoing[g.Name] && g.Place.Address == "":
		case hasStem && zoneSuffix.MatchString(rest):
			copies = append(copies, g)
		case g.admits(&Group{Group: prior}, taints), isNew(g) && (isReplacement || g.Unknown.Has(cluster.Labels)):
			admitting = append(admitting, g)
		case g.resembles(prior):
			alike = append(alike, g)
		}
	}
	switch {
	case len(copies) > 0:
		return Succession{Late: lateAmong(copies, prior)}
	case len(admitting) == 0:
		return Succession{Late: lateAmong(alike, prior)}
	}
	return Succession{lateAmong(t.withRoomFor(prior, admitting), prior), len(lateAmong(admitting, prior)) == 0}
}

func isNew(g *Group) bool { return g.Fate == cluster.Created }

// lateAmong returns the new ones among a group's successors, if one of its zones has no other.
func lateAmong(successors []*Group, prior *cluster.Group) []*Group {
	created := slices.DeleteFunc(slices.Clone(successors), func(g *Group) bool { return !isNew(g) })
	staying := slices.DeleteFunc(slices.Clone(successors), isNew)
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

// resembles is true of a green group and its blue one, which differ in a label that pods need not select.
func (g *Group) resembles(prior *cluster.Group) bool {
	taints := prior.LastingTaints()
	isAlike := len(taints) > 0 && len(g.LastingTaints()) == len(taints)
	for key, value := range prior.Labels {
		isAlike = isAlike || value != "" && g.Labels[key] == value
	}
	return isAlike && g.admits(&Group{Group: &cluster.Group{Image: prior.Image}}, taints)
}

// withRoomFor keeps the new groups, and those that stay if they run nodes like the prior group's and can have as many.
func (t *Topology) withRoomFor(prior *cluster.Group, groups []*Group) []*Group {
	var rows []catalog.InstanceType
	for _, name := range prior.InstanceTypes {
		if row, err := t.types.Lookup(name); err == nil {
			rows = append(rows, row)
		}
	}
	groups = slices.DeleteFunc(slices.Clone(groups), func(g *Group) bool {
		return !isNew(g) && (!g.MayStartWithNodes() || !g.mayMatch(rows))
	})
	most := 0
	for _, g := range groups {
		switch {
		case isNew(g):
		case !g.IsAutoScalingGroup() || g.Unknown.Has(cluster.MaxSize):
			return groups
		default:
			most += g.Max
		}
	}
	return slices.DeleteFunc(groups, func(g *Group) bool { return !isNew(g) && most < prior.Start })
}

// mayMatch tells whether the group may launch a node with the architecture and memory of one of these types.
func (g *Group) mayMatch(rows []catalog.InstanceType) bool {
	for n := range g.All() {
		matches := func(row catalog.InstanceType) bool {
			return n.Type.Architecture == row.Architecture && n.Type.MemoryMiB >= row.MemoryMiB
		}
		if !n.HasType() || slices.ContainsFunc(rows, matches) {
			return true
		}
	}
	return len(rows) == 0 || len(g.Nodes) == 0
}
