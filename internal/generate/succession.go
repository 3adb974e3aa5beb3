package generate

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// change holds the groups of the arguments against those in state.
func (r *clusterRun) change() *cluster.Cluster {
	if r.Prior == nil || !r.knowsEveryGroup() {
		return nil
	}
	before := &clusterRun{run: start(Request{Arguments: r.Prior}), cluster: &cluster.Cluster{}}
	before.readModule(release.Version{})
	groups := slices.Concat(before.poolGroups(), before.existingGroups(), before.module.groups())
	return changeOf(groups, r.cluster.Groups)
}

// knowsEveryGroup tells whether a group that the arguments lack is gone, and not merely unknown.
func (r *clusterRun) knowsEveryGroup() bool {
	blocks := r.root.at("node_group")
	return r.root.known("node_pools") && r.module.whole.Hides == gap.Nothing && !blocks.isUnknown() &&
		!slices.ContainsFunc(r.items(blocks), func(block argument) bool { return !isJudgeable(block) })
}

// changeOf returns the groups of the last apply and those of this plan as one cluster, or nil if none goes.
func changeOf(before, after []cluster.Group) *cluster.Cluster {
	c := &cluster.Cluster{Groups: withFate(after, before, cluster.Created)}
	c.Before.Groups = withFate(before, after, cluster.Destroyed)
	if !slices.ContainsFunc(c.Before.Groups, func(g cluster.Group) bool { return g.Fate == cluster.Destroyed }) {
		return nil
	}
	for i := range c.Before.Groups {
		g := &c.Before.Groups[i]
		g.Place, g.Pool = cluster.Place{}, "" // its argument is gone, and its pool may stay
		if g.Start == 0 {
			g.Unknown |= cluster.StartSize // an autoscaler may have added nodes
		}
	}
	return c
}

// withFate returns the groups, with this fate for each that is not among the others. Between groups of the eks module
// the key decides, as the module makes a renamed group's successor first. Otherwise the name does.
func withFate(groups, others []cluster.Group, fate cluster.Fate) []cluster.Group {
	keys, names, namesWithoutKey := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, g := range others {
		names[g.Stem()] = true
		if key := moduleKey(g); key != "" {
			keys[key] = true
		} else {
			namesWithoutKey[g.Stem()] = true
		}
	}
	groups = slices.Clone(groups)
	for i, g := range groups {
		key := moduleKey(g)
		if stays := keys[key] || namesWithoutKey[g.Stem()] || key == "" && names[g.Stem()]; !stays {
			groups[i].Fate = fate
		}
	}
	return groups
}

// moduleKey is "" for a group that is not the eks module's.
func moduleKey(g cluster.Group) string {
	if g.Place.Argument == nil {
		return ""
	}
	return g.Place.Argument.Key
}
