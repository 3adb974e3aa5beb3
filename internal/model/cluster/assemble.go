package cluster

import (
	"reflect"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// Assemble joins parts into clusters by name. Nameless parts join the one named cluster.
// Beside several they could belong to any, so they stand alone and those clusters count as incomplete.
func Assemble(parts []Cluster) []Cluster {
	clusters, nameless := byName(parts)
	switch len(clusters) {
	case 0:
		nameless.expectNodePools()
		if nameless.IsEmpty() && len(Listed(nameless.Gaps)) == 0 {
			return nil
		}
		return []Cluster{nameless}
	case 1:
		clusters[0].Add(nameless)
		clusters[0].expectNodePools()
		return clusters
	}
	return standApart(clusters, nameless)
}

// AssembleBeside is Assemble for an input that has several clusters, of which some are formed already.
// A formed one without a name could be a part of any that has one.
func AssembleBeside(formed, parts []Cluster) []Cluster {
	clusters, nameless := byName(parts)
	for i := range formed {
		if formed[i].Name != "" {
			continue
		}
		for j := range clusters {
			clusters[j].MayHave(formed[i])
		}
		for j := range formed {
			if formed[j].Name != "" {
				formed[j].MayHave(formed[i])
			}
		}
		formed[i].AddUnlisted(gap.Anything)
	}
	return standApart(slices.Concat(clusters, formed), nameless)
}

func byName(parts []Cluster) (clusters []Cluster, nameless Cluster) {
	for _, part := range parts {
		at := slices.IndexFunc(clusters, func(c Cluster) bool { return c.Name == part.Name && !c.repeats(part) })
		switch {
		case part.Name == "":
			nameless.Add(part)
		case at < 0:
			clusters = append(clusters, clipped(part))
		default:
			clusters[at].Add(part)
		}
	}
	return clusters, nameless
}

// clipped returns a part whose lists are copied before they grow, as it may be a part of other variants too.
func clipped(part Cluster) Cluster {
	for _, field := range reflect.ValueOf(&part).Elem().Fields() {
		if field.Kind() == reflect.Slice {
			field.SetCap(field.Len())
		}
	}
	return part
}

func standApart(clusters []Cluster, nameless Cluster) []Cluster {
	nameless.expectNodePools()
	for i := range clusters {
		clusters[i].expectNodePools()
		clusters[i].MayHave(nameless)
	}
	if nameless.IsEmpty() {
		clusters[0].Gaps = append(clusters[0].Gaps, nameless.Gaps...)
		return clusters
	}
	nameless.AddGap(Gap{
		Rule: AllRules, Step: gap.OneCluster, Hides: gap.Anything,
		Reason: "The input holds several clusters, and objects that could belong to any. " +
			"Those were checked on their own; check one cluster at a time to compare them with its nodes.",
	})
	return append(clusters, nameless)
}

// expectNodePools settles KarpenterBy once a cluster has all its parts, as its pools are often declared elsewhere.
func (c *Cluster) expectNodePools() {
	if c.KarpenterBy != "" && !slices.ContainsFunc(c.Groups, func(g Group) bool { return g.Manager == Karpenter }) {
		c.AddGap(Gap{
			Rule: AllRules, Step: gap.NodePools, Hides: gap.Groups,
			Reason: "Karpenter is installed by " + c.KarpenterBy +
				", but no NodePool was found with it, so the nodes that it launches were not checked.",
		})
	}
	c.KarpenterBy = ""
}

// MayHave leaves unknown whatever a part could change, if it belonged to this cluster.
func (c *Cluster) MayHave(part Cluster) {
	c.Access.Add(part.Access)
	needsClasses := len(c.Claims)+len(c.Workloads) > 0
	c.AddUnlisted(part.Hidden())
	if len(part.Drivers) > 0 || part.ControllerHasRole || needsClasses && len(part.Classes) > 0 {
		c.AddUnlisted(gap.Anything)
	} else if len(part.Groups) > 0 {
		c.AddUnlisted(gap.Groups)
	}
	c.NetworkUnknown = c.NetworkUnknown || part.NetworkUnknown || part.Network != attach.Network{}
}

// repeats tells a second definition under the same name, as for another environment, from a further part.
func (c *Cluster) repeats(part Cluster) bool {
	hasDriver := func(d Driver) bool { return d.Installer != Chart && c.hasDriver(d.Installer) }
	hasGroup := func(g Group) bool {
		isSame := func(own Group) bool { return own.Subject() == g.Subject() }
		return !g.IsServerless() && slices.ContainsFunc(c.Groups, isSame)
	}
	return slices.ContainsFunc(part.Drivers, hasDriver) || slices.ContainsFunc(part.Groups, hasGroup)
}
