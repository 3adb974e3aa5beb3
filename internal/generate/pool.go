package generate

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/nodepool"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// NodePool computes an ebsk8s_node_pool.
func NodePool(request Request) Result {
	r := start(request, "groups", "asg_tags", "spec")
	var trusted reader // state was valid when it was written
	before := nodepool.PriorPool(r.Prior.TextAt("spec"))
	before.Subnets = trusted.subnets(argument{node: r.Prior}.at("subnets_by_zone"))
	pool := r.pool()
	r.failWithin(r.root, pool.Validate())

	// A pool in state keeps the tags that it has, so that an upgrade of the provider plans no change.
	isNew := before.Name == ""
	pool.CSIDriverTag = r.flagOr(r.root.at("csi_driver_tag"), isNew || before.CSIDriverTag)

	types, ready := r.catalogFor(pool.InstanceTypes)
	if ready {
		r.failWithin(r.root, pool.Validate()) // now with that tag, which counts towards the most tags
		r.lookUpTypes(pool, types)
	} else {
		pool.Unknown |= cluster.Types
	}
	if !r.ok() {
		return r.result()
	}
	r.notify(pool.AdoptionHazards(before)...)
	pool = pool.Resolved(types)
	r.notify(pool.Hazards(before)...)
	if ready && isJudgeable(r.root) && !r.OutputsOnly {
		groups := pool.Groups(cluster.Place{})
		r.trial = &Trial{Cluster: &cluster.Cluster{Groups: groups}, Catalog: types, OfPool: true}
		if before.Name != "" && !pool.Unknown.Has(cluster.Zones) && r.root.known("group_names") {
			r.trial.Change = changeOf(before.Groups(cluster.Place{}), groups)
		}
	}
	r.setPoolOutputs(pool)
	return r.result()
}

func (r *run) pool() nodepool.Pool {
	zones, byZone := r.root.at("zones"), r.root.at("subnets_by_zone")
	if zones.isSet() == byZone.isSet() && !zones.isUnknown() && !byZone.isUnknown() {
		r.failf(byZone, "give exactly one of subnets_by_zone and zones")
	}
	r.refuseEmpty(zones)
	pool := nodepool.Pool{
		Nodes:        r.nodes(r.root),
		Subnets:      r.subnets(byZone),
		Tags:         r.textMap(r.root.at("tags")),
		GroupNames:   r.textMap(r.root.at("group_names")),
		CSIDriverTag: r.flagOr(r.root.at("csi_driver_tag"), false),
	}
	if byZone.isUnknown() {
		pool.Unknown |= cluster.Zones
	} else if pool.Subnets != nil {
		pool.Zones = sortedKeys(pool.Subnets)
	}
	return pool
}

func (r *run) lookUpTypes(pool nodepool.Pool, types catalog.Catalog) {
	for _, name := range r.knownItems(r.root.at("instance_types")) {
		_, err := types.Lookup(r.text(name))
		r.fail(name, err)
	}
	r.failWithin(r.root, pool.ValidateImage(types))
}
