package check

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var groupDestroyedFirst = Rule{
	ID: "group-destroyed-first", Level: cluster.Warning, check: checkSuccession, NeedsPlan: true, OfState: true,
	Title:   "A plan destroys a group with nodes, and makes its successors only then",
	Symptom: "no nodes available to schedule pods",
	Why: "Terraform destroys one resource and creates others at the same time, and create_before_destroy orders " +
		"only a resource and its own replacement. So the old nodes are drained before the new ones are there, and " +
		"if the new groups fail, the pods have nowhere to go. The successors are the group's copies for each zone; " +
		"or else the groups with its labels and no further taints; or else those with one of its labels, or its " +
		"taints. The rule is silent if such groups run already in each zone, with nodes of the same architecture " +
		"and memory, or if the cluster is destroyed too. The provider compares its arguments with its state. There " +
		"this is an error, unless the group may have no node, keeps its name, or a lesser group would let its pods in.",
	Fix: advise(needsGroup.to("Keep the old group beside its successors")),
}

func checkSuccession(t *topology.Topology, out *output) {
	for _, prior := range t.Cluster.Before.Groups {
		mayHaveNodes := prior.IsAutoScalingGroup() && prior.MayHaveNodes() && prior.MayStartWithNodes()
		if prior.Fate != cluster.Destroyed || !mayHaveNodes {
			continue
		}
		successors, mayServe := successionOf(t, &prior)
		if len(successors) == 0 {
			continue
		}
		f := finding.Finding{Message: "would be destroyed before the groups that take its pods exist"}
		// The group may have no node, or only have been moved to another address.
		isNamesake := func(g *topology.Group) bool { return g.Name == prior.Name }
		if prior.Unknown.Has(cluster.StartSize) || mayServe || slices.ContainsFunc(successors, isNamesake) {
			f.Severity = cluster.Warning
		}
		names := make([]string, len(successors))
		for i, g := range successors {
			names[i] = g.Name
			// The old group's own setting is gone with it.
			f.Severity = cmp.Or(g.Rules[out.rule.ID], f.Severity)
		}
		f.Detail = "Only this plan makes " + phrase.And(names) + ", and Terraform does not wait for that. " +
			"The pods would be evicted with no node to go to."
		out.Report(prior.Object(), f, only("destroyed first"))
	}
}

var zoneSuffix = regexp.MustCompile(`^-([a-z]{2}(-[a-z]+)+-)?\d?[a-z]$`)

// successionOf goes by the first of these that exist: the group's copies for each zone, the groups that let its pods
// in, and those that share a label or its taints. A group that merely lets them in has no room set aside for them,
// and so is no safeguard beside the copies.
//
// late lists those that the plan has yet to make, and is empty if the pods do not depend on them.
// mayServe is set where a group that stays lets the pods in, but is of other machines or has too few.
func successionOf(t *topology.Topology, prior *cluster.Group) (late []*topology.Group, mayServe bool) {
	// A running cluster still shows the groups that the plan destroys.
	isGoing := map[string]bool{}
	for _, g := range t.Cluster.Before.Groups {
		isGoing[g.Name] = isGoing[g.Name] || g.Fate == cluster.Destroyed
	}
	stem, taints := prior.Stem(), prior.LastingTaints()
	var copies, admitting, alike []*topology.Group
	for _, g := range t.NodeGroups() {
		rest, hasStem := strings.CutPrefix(g.Stem(), stem)
		isReplacement := prior.Place.Address != "" && isSameAs(prior)(g)
		switch {
		case !isNew(g) && isGoing[g.Name] && g.Place.Address == "":
		case hasStem && zoneSuffix.MatchString(rest):
			copies = append(copies, g)
		case g.Admits(prior, taints), isNew(g) && (isReplacement || g.Unknown.Has(cluster.Labels)):
			admitting = append(admitting, g)
		case resembles(g, prior):
			alike = append(alike, g)
		}
	}
	switch {
	case len(copies) > 0:
		return lateAmong(copies, prior), false
	case len(admitting) == 0:
		return lateAmong(alike, prior), false
	}
	return lateAmong(withRoomFor(t, prior, admitting), prior), len(lateAmong(admitting, prior)) == 0
}

func isNew(g *topology.Group) bool { return g.Fate == cluster.Created }

// lateAmong returns the new ones among a group's successors, if one of its zones has no other.
func lateAmong(successors []*topology.Group, prior *cluster.Group) []*topology.Group {
	created := list.Where(successors, isNew)
	staying := slices.DeleteFunc(slices.Clone(successors), isNew)
	isLeftBare := func(zone string) bool {
		isThere := func(g *topology.Group) bool { return isEverywhere(g) || g.IsIn(zone).Verdict != verdict.No }
		hadNodes := prior.InEveryZone || slices.Contains(prior.Zones, zone)
		return hadNodes && !slices.ContainsFunc(staying, isThere)
	}
	isNeeded := func(g *topology.Group) bool { return len(staying) == 0 || slices.ContainsFunc(g.Zones, isLeftBare) }
	if slices.ContainsFunc(created, isNeeded) {
		return created
	}
	return nil
}

// resembles is true of a green group and its blue one, which differ in a label that pods need not select.
func resembles(g *topology.Group, prior *cluster.Group) bool {
	taints := prior.LastingTaints()
	isAlike := len(taints) > 0 && len(g.LastingTaints()) == len(taints)
	for key, value := range prior.Labels {
		isAlike = isAlike || value != "" && g.Labels[key] == value
	}
	return isAlike && g.Admits(&cluster.Group{Image: prior.Image}, taints)
}

// withRoomFor keeps the new groups, and those that stay if they run nodes like the prior group's and can have as many.
func withRoomFor(t *topology.Topology, prior *cluster.Group, groups []*topology.Group) []*topology.Group {
	var rows []catalog.InstanceType
	for _, name := range prior.InstanceTypes {
		if row, err := t.Catalog.Lookup(name); err == nil {
			rows = append(rows, row)
		}
	}
	groups = slices.DeleteFunc(slices.Clone(groups), func(g *topology.Group) bool {
		return !isNew(g) && (!g.MayStartWithNodes() || !mayMatch(g, rows))
	})
	most := 0
	for _, g := range groups {
		if !isNew(g) {
			most += g.MostNodes()
		}
	}
	return slices.DeleteFunc(groups, func(g *topology.Group) bool { return !isNew(g) && most < prior.Start })
}

// mayMatch tells whether the group may launch a node with the architecture and memory of one of these types.
func mayMatch(g *topology.Group, rows []catalog.InstanceType) bool {
	for _, n := range g.Nodes {
		matches := func(row catalog.InstanceType) bool {
			return n.Type.Architecture == row.Architecture && n.Type.MemoryMiB >= row.MemoryMiB
		}
		if !n.HasType() || slices.ContainsFunc(rows, matches) {
			return true
		}
	}
	return len(rows) == 0
}
