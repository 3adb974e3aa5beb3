package assemble

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Join joins parts that have no place in a repository, by name alone. Nameless parts join the one named cluster.
// Beside several they could belong to any, so they stand alone and those clusters count as incomplete.
func Join(parts []cluster.Cluster) []cluster.Cluster {
	clusters, nameless := byName(parts)
	switch {
	case len(clusters) > 1:
		var files []cluster.Member
		for _, o := range slices.Concat(singletonsOf(&nameless), list.Map(nameless.Workloads, cluster.Workload.Object)) {
			files = append(files, cluster.Member{Path: o.Place.Source()})
		}
		expectNodePools(&nameless)
		for i := range clusters {
			expectNodePools(&clusters[i])
			mayHave(&clusters[i], &nameless)
		}
		return withRest(clusters, nameless, undecided(files))
	case len(clusters) == 1:
		clusters[0].Add(nameless)
	default:
		clusters = []cluster.Cluster{nameless}
	}
	expectNodePools(&clusters[0])
	return list.Where(clusters, func(c cluster.Cluster) bool {
		return c.Name != "" || !c.IsEmpty() || len(cluster.Listed(c.Gaps)) > 0
	})
}

func byName(parts []cluster.Cluster) (clusters []cluster.Cluster, nameless cluster.Cluster) {
	for _, part := range parts {
		at := slices.IndexFunc(clusters, func(c cluster.Cluster) bool { return c.Name == part.Name && !repeats(&c, &part) })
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
func clipped(part cluster.Cluster) cluster.Cluster {
	for _, field := range reflect.ValueOf(&part).Elem().Fields() {
		if field.Kind() == reflect.Slice {
			field.SetCap(field.Len())
		}
	}
	return part
}

// withRest adds what could belong to any of the clusters.
func withRest(clusters []cluster.Cluster, rest cluster.Cluster, tie cluster.Gap) []cluster.Cluster {
	if rest.IsEmpty() {
		clusters[0].Gaps = slices.Concat(clusters[0].Gaps, rest.Gaps)
		return clusters
	}
	rest.AddGap(tie)
	rest.AddUnlisted(gap.Anything)
	return append(clusters, rest)
}

// undecided says what was checked without a cluster, although it may belong to one.
func undecided(members []cluster.Member) cluster.Gap {
	var paths []string
	for _, m := range members {
		paths = append(paths, cmp.Or(m.Path, "the named files"))
	}
	return cluster.NotRead(gap.OneCluster, gap.Nothing,
		"The objects in %s may belong to a cluster of the input. Nothing says which, so they were checked on their own.",
		cmp.Or(phrase.And(list.Distinct(paths)), "some files"))
}

// expectNodePools settles KarpenterBy once a cluster has all its parts, as its pools are often declared elsewhere.
func expectNodePools(c *cluster.Cluster) {
	isPool := func(g cluster.Group) bool { return g.Manager == cluster.Karpenter }
	if c.KarpenterBy != "" && !slices.ContainsFunc(c.Groups, isPool) {
		c.AddNotRead(gap.NodePools, gap.Groups, "Karpenter is installed by %s, but no NodePool was found with it, "+
			"so the nodes that it launches were not checked.", c.KarpenterBy)
	}
	c.KarpenterBy = ""
}

// mayHave leaves unknown whatever a part could change, if it belonged to the cluster.
func mayHave(c, part *cluster.Cluster) {
	c.Access.Add(part.Access)
	needsClasses := len(c.Claims)+len(c.Workloads) > 0
	c.AddUnlisted(part.Hidden())
	isControllers := func(role cluster.Role) bool { return slices.Contains(c.ControllerAccounts(), role.Account.Name) }
	if len(part.Drivers) > 0 || part.ControllerHasRole || slices.ContainsFunc(part.Accounts, isControllers) {
		c.AddUnlisted(gap.Anything)
	}
	if needsClasses && len(part.Classes) > 0 {
		c.AddUnlisted(gap.Classes)
	}
	if len(part.Groups) > 0 {
		c.AddUnlisted(gap.Groups)
	}
	c.NetworkUnknown = c.NetworkUnknown || part.NetworkUnknown || part.Network != attach.Network{}
}

// repeats tells a second definition under the same name, as for another environment or region, from a further part.
func repeats(c, part *cluster.Cluster) bool {
	hasDriver := func(d cluster.Driver) bool {
		isSame := func(own cluster.Driver) bool { return own.Installer == d.Installer }
		return d.Installer != cluster.Chart && slices.ContainsFunc(c.Drivers, isSame)
	}
	hasGroup := func(g cluster.Group) bool {
		isSame := func(own cluster.Group) bool { return own.Subject() == g.Subject() }
		return !g.IsServerless() && slices.ContainsFunc(c.Groups, isSame)
	}
	return slices.ContainsFunc(part.Drivers, hasDriver) || slices.ContainsFunc(part.Groups, hasGroup) ||
		differ(c.Region(), part.Region())
}
