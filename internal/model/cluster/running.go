package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// GroupType stands for the nodes of one instance type in one group.
type GroupType struct{ Group, Type string }

// runningCures are for groups that were read from their nodes, and so have no address.
var runningCures = []Cure{
	{Aspects: Disks | Metadata, Step: gap.AWS, Reason: "Of a running node, only EC2 shows that."},
	{
		Aspects: Zones | Taints | MinSize | MaxSize | Tags | NodeRole, Step: gap.Declare,
		Reason: "A group's nodes do not show that.",
	},
}

// Observe lays what a running cluster holds under what is declared for it. Declared groups, values and classes win,
// as they are what the cluster will become. Workloads, claims and volumes are the cluster's, and any that it lacks.
func (c *Cluster) Observe(running Cluster, keepsAllGroups bool) {
	if len(c.Groups)+len(c.Before.Groups) == 0 {
		running.Gaps = slices.Clip(running.Gaps) // it may be laid under other variants too
		running.AddGap(Gap{
			Rule: AllRules, Step: gap.Declare,
			Reason: "Groups were read from their nodes. A group at zero nodes is invisible, " +
				"and so are a group's sizes, its start-up taints, and the types and zones of which it has no node now.",
		})
		running.Cures = slices.Concat(running.Cures, runningCures)
	} else {
		running.Gaps = slices.Clone(running.Gaps)
		for i, g := range running.Gaps {
			if g.Hides == gap.Groups { // the declared ones are all
				running.Gaps[i].Hides = gap.Nothing
			}
		}
		running.Groups = c.undeclared(running.Groups, keepsAllGroups)
	}
	running.Classes = without(running.Classes, c.Classes)
	running.AttributesClasses = without(running.AttributesClasses, c.AttributesClasses)
	c.Workloads = without(c.Workloads, running.Workloads)
	c.Claims = without(c.Claims, running.Claims)
	c.Volumes = without(c.Volumes, running.Volumes)
	c.Budgets = without(c.Budgets, running.Budgets)
	c.Add(running)
}

// without returns the objects that have no namesake among others.
func without[T interface{ Object() Object }](objects, others []T) []T {
	identity := func(o T) Object {
		object := o.Object()
		object.Place = Place{}
		return object
	}
	taken := map[Object]bool{}
	for _, other := range others {
		taken[identity(other)] = true
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o T) bool { return taken[identity(o)] })
}

// undeclared returns the running groups that stay although the input does not declare them.
func (c *Cluster) undeclared(running []Group, keepsAll bool) []Group {
	var staying []Group
	var dropped []string
	for _, g := range running {
		isNamed := func(own Group) bool { return own.IsRunningAs(g.Manager, g.Name) }
		isAlike := func(own Group) bool { return own.Manager == g.Manager }
		switch {
		case slices.ContainsFunc(c.Groups, isNamed), slices.ContainsFunc(c.Before.Groups, isNamed):
		case len(c.Before.Groups) > 0: // a plan names all that it takes away
			staying = append(staying, g)
		case keepsAll || c.MayLack(gap.Groups) || !slices.ContainsFunc(c.Groups, isAlike):
			staying = append(staying, g)
		default:
			dropped = append(dropped, g.Name)
		}
	}
	if len(dropped) > 0 {
		c.AddGap(Gap{
			Rule: AllRules, Step: gap.Partial,
			Reason: fmt.Sprintf("The cluster has nodes of %s, which the input does not declare. "+
				"They were taken as going away.",
				phrase.And(phrase.Quoted(dropped))),
		})
	}
	return staying
}

// IsRunningAs tells whether a running group is this declared one. Terraform adds a time stamp to a name's prefix.
func (g *Group) IsRunningAs(manager Manager, running string) bool {
	name, _, _ := strings.Cut(cmp.Or(g.ToolLabels[NodeGroupLabel], g.Name), UnknownText)
	suffix, begins := strings.CutPrefix(running, strings.TrimSuffix(name, "-"))
	const shortestStamp = 14
	isStamp := len(suffix) > shortestStamp && strings.Trim(suffix, "-0123456789abcdef") == ""
	return g.Manager == manager && begins && (suffix == "" || isStamp)
}

// Region returns the region of the cluster's groups, or else the stated one, which may be "".
func (c *Cluster) Region() string {
	for _, g := range c.Groups {
		for _, zone := range g.Zones {
			if region := RegionOf(zone); region != "" && !IsStandInZone(zone) {
				return region
			}
		}
	}
	return c.StatedRegion
}
