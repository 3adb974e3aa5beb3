package eksmodule

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// longestName leaves room for "-eks-node-group-" in the 38 characters that IAM allows the prefix of a role's name.
const longestName = 22

// fixedNames pairs each key that names a resource with the key that, when false, makes the name final.
var fixedNames = map[string]string{
	"iam_role_name":        "iam_role_use_name_prefix",
	"launch_template_name": "launch_template_use_name_prefix",
	"security_group_name":  "security_group_use_name_prefix",
}

// ZoneCopy is a group in one zone: the group under From, with Overrides laid over it and its subnet_ids.
type ZoneCopy struct {
	Key, From, Zone string
	// Subnets are the group's own in that zone. They are nil if it lists none, and so takes the zone's.
	Subnets []string
	// Overrides holds the zone and the names. It is nil for a group that is unknown as a whole, as its copy then is.
	Overrides map[string]string
}

// PerZone returns a copy of each of a known map of groups for each of its zones.
// Where a group has subnet_ids, those and the zones' must be known.
func PerZone(groups *value.Node, subnets map[string][]string) ([]ZoneCopy, error) {
	all := argument{node: groups}
	if !all.is(value.Map) {
		return nil, all.mustBe("the node groups", value.Map)
	}
	zoneOf := ZonesBySubnet(subnets)
	var copies []ZoneCopy
	for _, group := range all.children() {
		if err := checkSplittable(group); err != nil {
			return nil, err
		}
		own, err := ownSubnets(group, zoneOf)
		if err != nil {
			return nil, err
		}
		for zone := range subnets {
			if own != nil && own[zone] == nil {
				continue
			}
			copies = append(copies, ZoneCopy{
				Key: group.key() + "-" + zone, From: group.key(), Zone: zone, Subnets: own[zone],
				Overrides: overrides(group, zone),
			})
		}
	}
	slices.SortFunc(copies, func(a, b ZoneCopy) int { return cmp.Compare(a.Key, b.Key) })
	return copies, nil
}

func checkSplittable(group argument) error {
	subject := fmt.Sprintf("node group %q", group.key())
	name := group.at("name")
	switch {
	case group.isUnknown():
		return nil
	case !group.is(value.Map):
		return group.mustBe(subject, value.Map)
	case name.is(value.Map), name.is(value.List):
		return name.mustBe("in "+subject+", name", value.Text)
	}
	return nil
}

// ZonesBySubnet gives the zone of each subnet whose id is known.
func ZonesBySubnet(subnets map[string][]string) map[string]string {
	zoneOf := map[string]string{}
	for zone, ids := range subnets {
		for _, id := range ids {
			zoneOf[id] = zone
		}
	}
	delete(zoneOf, cluster.UnknownText)
	return zoneOf
}

// ownSubnets sorts a group's subnet_ids by zone. It is nil for a group that has none.
func ownSubnets(group argument, zoneOf map[string]string) (map[string][]string, error) {
	ids := group.at("subnet_ids")
	if group.isUnknown() || !ids.isSet() {
		return nil, nil
	}
	if !ids.is(value.List) || len(ids.node.Items) == 0 {
		return nil, fmt.Errorf("in node group %q, subnet_ids must be a list of at least one id", group.key())
	}
	own := map[string][]string{}
	for _, id := range ids.node.Items {
		zone, listed := zoneOf[id.Text]
		if !listed {
			return nil, fmt.Errorf("node group %q has subnet_ids that subnets_by_zone lacks, so its copies would "+
				"leave a zone. Add them there", group.key())
		}
		own[zone] = append(own[zone], id.Text)
	}
	return own, nil
}

// overrides adds no key that the module reads from its defaults, which it does not do for name.
func overrides(group argument, zone string) map[string]string {
	if group.isUnknown() {
		return nil
	}
	name := cmp.Or(group.node.TextAt("name"), group.key())
	set := map[string]string{zoneKey: zone, "name": nameInZone(name, zone)}
	for key, switchKey := range fixedNames {
		written := group.node.TextAt(key)
		switch prefixed := group.at(switchKey); {
		case written == "":
		case prefixed.isUnknown():
			set[key] = cluster.UnknownText
		case group.node.TextAt(switchKey) == "false":
			set[key] = written + "-" + zone
		}
	}
	return set
}

// nameInZone depends on the name and the zone alone, since a new name replaces a group.
func nameInZone(name, zone string) string {
	whole := name + "-" + zone
	if len(whole) <= longestName || cluster.IsUnknown(whole) {
		return whole
	}
	suffix := "-" + strings.TrimPrefix(strings.TrimPrefix(zone, cluster.RegionOf(zone)), "-")
	if len(name+suffix) <= longestName {
		return name + suffix
	}
	const digestBytes, longestSuffix = 2, 8
	digest := sha256.Sum256([]byte(whole))
	if len(suffix) > longestSuffix {
		suffix = ""
	}
	suffix = fmt.Sprintf("-%x%s", digest[:digestBytes], suffix)
	return strings.ToValidUTF8(name[:min(len(name), longestName-len(suffix))], "") + suffix
}
