package generate

import (
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/nodepool"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/eksmodule"
)

// module is what an eks_module block declares.
type module struct {
	// whole is all of it. declared leaves out user data, which often holds a value that is known only at apply.
	whole, declared eksmodule.Result
}

// moduleArguments gives the block's name for each of the module's arguments.
var moduleArguments = map[string]string{
	eksmodule.ManagedGroups:   "node_groups",
	eksmodule.ManagedDefaults: "node_group_defaults",
	"subnet_ids":              "subnets_by_zone",
}

func (r *clusterRun) readModule(kubernetes release.Version) {
	block := r.root.block("eks_module")
	if !block.isSet() {
		r.outputs["asg_tags"] = null()
		return
	}
	r.require(block, "version", "node_groups")
	call := r.moduleCall(block)
	call.Kubernetes = kubernetes
	if call.Version == 0 {
		r.module.whole.Hides = gap.Groups
		r.module.declared.Hides = gap.Groups
		r.markPartial(true)
		return
	}
	r.module.whole = r.readCall(block, call)
	call.SkipsUserData = true
	r.module.declared = r.readCall(block, call)

	r.cluster.AddUnlisted(r.module.whole.Hides)
	r.cluster.Misspellings = append(r.cluster.Misspellings, r.module.whole.Misspellings...)
	r.notify(eksmodule.HiddenDefaults(call)...)
	for _, group := range r.module.whole.Groups {
		r.fail(block, group.Refusal())
	}
	r.tagModuleGroups()
}

// moduleCall has no Version while that is unknown.
func (r *clusterRun) moduleCall(block argument) eksmodule.Call {
	byZone := block.at("subnets_by_zone")
	subnets := r.subnets(byZone)
	r.failWithin(block, nodepool.ValidateSubnets(subnets))
	zoneOf := eksmodule.ZonesBySubnet(subnets)
	arguments := fields{
		eksmodule.ManagedGroups:   asWritten(block.at("node_groups")),
		eksmodule.ManagedDefaults: asWritten(block.at("node_group_defaults")),
	}
	if byZone.isUnknown() {
		arguments["subnet_ids"] = unknown()
	}
	call := eksmodule.Call{
		Arguments: object(arguments),
		Zones:     sortedKeys(subnets),
		ZoneOf:    func(id string) string { return zoneOf[id] },
		PlaceOf:   func(path ...string) cluster.Place { return placeInModule(block, path) },
	}
	if version := block.at("version"); version.isSet() && !version.isUnknown() {
		var err error
		call.Version, err = eksmodule.ParseVersion(r.text(version))
		r.fail(version, err)
	}
	return call
}

func placeInModule(block argument, path []string) cluster.Place {
	if len(path) == 0 {
		return block.place()
	}
	argument := block.path.AtName(moduleArguments[path[0]])
	for _, key := range path[1:] {
		argument = argument.AtKey(key)
	}
	return argument.Place()
}

func (r *clusterRun) readCall(block argument, call eksmodule.Call) eksmodule.Result {
	result, err := eksmodule.Read(call)
	r.fail(block, err)
	for i := range result.Groups {
		group := &result.Groups[i]
		if !block.node.HoldsUnknown() {
			group.Pending = 0
		}
		// Without subnets_by_zone, a subnet's id will tell nothing at apply either.
		if !block.at("subnets_by_zone").isSet() && !cluster.IsUnknown(group.StatedZone) {
			group.Pending &^= cluster.Zones
		}
	}
	return result
}

// tagModuleGroups fills asg_tags and, as with a pool, takes it that the groups are given those.
func (r *clusterRun) tagModuleGroups() {
	byKey := map[string]map[string]string{}
	pending := r.module.declared.Hides.Has(gap.Groups)
	for i, group := range r.module.declared.Groups {
		tags := nodepool.TagsFor(group.OnlyZone(), group.Labels, group.Taints)
		maps.DeleteFunc(tags, func(key, _ string) bool { return !nodepool.FitsTag(key) })
		tags[cluster.CSIDriverTag] = cluster.DriverProvisioner
		byKey[group.Key] = tags

		whole := &r.module.whole.Groups[i]
		whole.Tags = tags
		if group.Pending.Has(cluster.Zones | cluster.Labels | cluster.Taints) {
			whole.Unknown |= cluster.Tags
			pending = true
		}
	}
	r.outputs["asg_tags"] = unless(pending, flatTags(byKey))
}

func (m module) groups() []cluster.Group { return m.whole.Cluster().Groups }

// isPending tells whether any of these aspects of a group, or any whole group, may be known only at apply.
func isPending(result eksmodule.Result, aspects cluster.Aspects) bool {
	return result.Hides.Has(gap.Groups) ||
		slices.ContainsFunc(result.Groups, func(g eksmodule.Group) bool { return g.Pending.Has(aspects) })
}
