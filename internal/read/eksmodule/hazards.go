package eksmodule

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// LongestSuffixedName leaves room, in the 63 characters of a group's name, for a hyphen and 26 generated ones.
const LongestSuffixedName = 36

// Refusal returns what is sure to be wrong with the group, as a *cluster.InputError, or nil.
func (g Group) Refusal() error {
	stated := g.StatedZone != "" && !cluster.IsUnknown(g.StatedZone)
	switch {
	case g.HasNameSuffix && g.nameLength > LongestSuffixedName:
		return g.Place.Fault(fmt.Errorf("node group %q has a name of %d characters. The module adds a suffix, "+
			"and fails at apply on more than %d. Shorten the name, or set use_name_prefix = false",
			g.Key, g.nameLength, LongestSuffixedName))
	case stated && cluster.RegionOf(g.StatedZone) == "" && !cluster.IsStandInZone(g.StatedZone):
		return g.Place.Fault(fmt.Errorf("in node group %q, zone must be a name such as us-east-1a", g.Key))
	case stated && !g.Unknown.Has(cluster.Zones) && (len(g.Zones) != 1 || g.Zones[0] != g.StatedZone):
		return g.Place.Fault(fmt.Errorf("node group %q has a zone that its subnet_ids contradict: they are in %s",
			g.Key, phrase.And(g.Zones)))
	}
	return nil
}

// OnlyZone returns the zone of a group that is known to have just one, or "".
func (g Group) OnlyZone() string {
	if len(g.Zones) == 1 && !g.Unknown.Has(cluster.Zones) {
		return g.Zones[0]
	}
	return ""
}

// poolKeys are those that the groups of an ebsk8s_node_pool always have, and that the module has defaults for.
var poolKeys = []string{"ami_type", "capacity_type", "labels", "taints", "tags", "metadata_options"}

// HiddenDefaults warns of the groups of an ebsk8s_node_pool that hide a default. A person who writes a key means it,
// but a pool writes them all.
func HiddenDefaults(call Call) []finding.Finding {
	if call.Version.isTyped() {
		return nil
	}
	var notices []finding.Finding
	root := argument{node: call.Arguments}
	for _, group := range root.at(ManagedGroups).children() {
		hidden := hiddenBy(group.node, root.at(ManagedDefaults).node)
		if !isOfPool(group.node) || len(hidden) == 0 {
			continue
		}
		object := cluster.Object{Kind: cluster.KindNodeGroup, Name: group.key(), Place: call.PlaceOf(group.path...)}
		notices = append(notices, finding.DefaultHidden.About(object,
			"hides the default for "+phrase.And(hidden),
			"The module takes a group's own value in place of the default, and never merges the two. "+
				"The groups of an ebsk8s_node_pool have a value for each of these.",
			"State the same in the pool; the hop limit is its imds_hop_limit."))
	}
	return notices
}

func isOfPool(group *value.Node) bool {
	return !group.IsUnknown() && group.At(zoneKey) != nil && group.At("autoscaling_group_tags") != nil
}

func hiddenBy(group, defaults *value.Node) []string {
	var hidden []string
	for _, key := range poolKeys {
		own, usual := group.At(key), defaults.At(key)
		switch {
		case own.HoldsUnknown() || usual.HoldsUnknown():
		case key == "metadata_options" && usual == nil:
			// The module's own default is a hop limit of 2.
			if own.At("http_put_response_hop_limit") == nil {
				hidden = append(hidden, key)
			}
		case key == "taints":
			if !includesTaints(own, usual) {
				hidden = append(hidden, key)
			}
		case !includes(own, usual):
			hidden = append(hidden, key)
		}
	}
	return hidden
}

// includes tells whether a scalar or a map says all that another does.
func includes(own, usual *value.Node) bool {
	if usual == nil {
		return true
	}
	for _, field := range usual.Fields {
		if !includes(own.At(field.Key), usual.At(field.Key)) {
			return false
		}
	}
	return usual.Kind == value.Map || own != nil && own.Text == usual.Text
}

// includesTaints goes by the taints alone, since their keys in a map mean nothing.
func includesTaints(own, usual *value.Node) bool {
	return !slices.ContainsFunc(argument{node: usual}.children(), func(wanted argument) bool {
		return !slices.ContainsFunc(own.Entries(), func(taint value.Field) bool { return includes(taint.Value, wanted.node) })
	})
}
