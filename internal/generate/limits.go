package generate

import (
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// AttachLimit computes the data source ebsk8s_attach_limit.
func AttachLimit(request Request) Result {
	r := start(request,
		"limit", "slots", "system_volumes", "network_interfaces", "driver_default", "attachment_kind", "explanation")
	r.require(r.root, "instance_type")
	node := r.machine(r.root)
	name := r.root.at("instance_type")
	types, ready := r.lookupCatalog([]string{r.text(name)})
	if !ready {
		return r.result()
	}
	var err error
	if node.Type, err = types.Lookup(r.text(name)); err != nil {
		r.fail(name, err)
		return r.result()
	}
	safe := node.Safe()
	r.outputs = fields{
		"limit":              number(safe.Limit),
		"slots":              number(safe.Slots),
		"system_volumes":     number(safe.SystemVolumes),
		"network_interfaces": number(safe.Interfaces),
		"driver_default":     number(attach.Advertised(node.Type, safe.SystemVolumes)),
		"attachment_kind":    text(node.Type.Kind),
		"explanation":        text(node.Explain()),
	}
	return r.result()
}

// AttachLimits computes the data source ebsk8s_attach_limits.
func AttachLimits(request Request) Result {
	r := start(request, "limits", "minimum")
	node := r.machine(r.root)
	least := r.count(r.root.at("min_limit"), 0)
	list := r.root.at("instance_types")
	r.refuseEmpty(list)
	types, ready := r.lookupCatalog(r.texts(list))
	if !ready {
		return r.result()
	}
	patterns := r.items(list)
	if !list.isSet() {
		patterns = []argument{{node: text("*")}}
	}
	limits := map[string]int{}
	for _, pattern := range patterns {
		matched, err := types.Match(r.text(pattern))
		r.fail(pattern, err)
		for _, node.Type = range matched {
			if limit := node.Safe().Limit; limit >= least {
				limits[node.Type.Name] = limit
			}
		}
	}
	if r.ok() && len(limits) == 0 {
		r.failf(r.root.at("min_limit"), "none of these types has a limit of %d or more", least)
	}
	if r.ok() {
		r.outputs["limits"] = mapOf(limits, number)
		r.outputs["minimum"] = number(slices.Min(slices.Collect(maps.Values(limits))))
	}
	return r.result()
}

// lookupCatalog is not ready while any argument is unknown, as Terraform then puts a data source off.
func (r *run) lookupCatalog(names []string) (catalog.Catalog, bool) {
	if r.Arguments.HoldsUnknown() {
		return catalog.Catalog{}, false
	}
	return r.catalogFor(names)
}

// machine returns the node that a lookup's options describe, still without a type.
func (r *reader) machine(options argument) attach.Node {
	node := attach.Node{
		Network:      r.network(options.block("network")),
		ExtraVolumes: r.count(options.at("extra_volumes"), 0),
		MaxPods:      r.count(options.at("max_pods"), 1),
		Headroom:     r.count(options.at("headroom"), 0),
	}
	if name := r.text(options.at("ami_type")); !cluster.IsUnknown(name) {
		var err error
		node.Image, err = attach.ParseImage(name)
		r.fail(options.at("ami_type"), err)
	}
	return node
}
