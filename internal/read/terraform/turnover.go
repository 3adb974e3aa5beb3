package terraform

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// groupsByAddress holds the node groups and the Auto Scaling groups.
func (in *reader) groupsByAddress() map[string]*resource.Resource {
	groups := map[string]*resource.Resource{}
	for _, r := range in.Managed(nodeGroup, scalingGroup) {
		groups[r.Address] = r
	}
	return groups
}

// turnoverOf compares a group's resource before and after a plan. Either is nil where there is none.
func turnoverOf(was, is *resource.Resource) cluster.Turnover {
	switch {
	case was == nil:
		return ""
	case is == nil:
		return cluster.Destroys
	case is.IsNew:
		return cluster.Replaces
	}
	changes := func(path ...string) bool { return was.At(path...).Text() != is.At(path...).Text() }
	becomesZero := func(path ...string) bool { return changes(path...) && is.At(path...).Text() == "0" }
	block := templateBlockOf(was)
	hasOtherTemplate := changes(block.to(block.id)...) || changes(block.to("version")...)
	switch {
	case becomesZero("scaling_config", "desired_size"), becomesZero("desired_capacity"), becomesZero("max_size"):
		return cluster.Empties
	case is.Type == nodeGroup && (changes("launch_template", "version") || changes("release_version") || changes("version")):
		return cluster.Rolls
	// Without an instance refresh, Auto Scaling leaves the nodes that it has alone.
	case len(is.At("instance_refresh").Items()) > 0 &&
		(hasOtherTemplate || changes("launch_configuration") || !slices.Equal(overridesOf(was), overridesOf(is))):
		return cluster.Rolls
	}
	return ""
}

// turnoverOfPool is for a NodePool whose resource is deleted. Its nodes go with it, even if its namesake is made anew.
func turnoverOfPool(pool *cluster.Group, after []*cluster.Cluster) cluster.Turnover {
	for _, part := range after {
		if slices.ContainsFunc(part.Groups, func(g cluster.Group) bool { return g.IsNodePool() && g.Name == pool.Name }) {
			return cluster.Replaces
		}
	}
	return cluster.Destroys
}

// isOnlyApplied tells whether the object of a resource stays in the cluster when the resource is deleted.
func (in *reader) isOnlyApplied(address string) bool {
	return slices.ContainsFunc(in.Managed(kubectlManifest), func(r *resource.Resource) bool {
		return r.Address == address && r.At("apply_only").Text() == "true"
	})
}

func overridesOf(r *resource.Resource) (types []string) {
	for _, override := range r.At("mixed_instances_policy", "launch_template", "override").Items() {
		types = append(types, override.At("instance_type").KnownText())
	}
	return types
}
