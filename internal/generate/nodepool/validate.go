package nodepool

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// faults lists the arguments that would be refused at apply. Their paths begin in the pool or the block.
type faults []*cluster.InputError

var argument = cluster.ArgumentNamed

func (f *faults) add(at *cluster.Argument, format string, args ...any) {
	message := strings.ReplaceAll(fmt.Sprintf(format, args...), `\x00unknown`, "(known after apply)")
	*f = append(*f, &cluster.InputError{Place: at.Place(), Err: errors.New(message)})
}

// Validate returns what is malformed in a description of nodes. It passes over what is unknown.
func (n Nodes) Validate() []*cluster.InputError {
	var found faults
	n.validateZones(&found, "zones")
	n.validateNodes(&found)
	return found
}

func (n Nodes) validateNodes(found *faults) {
	if _, err := attach.ParseImage(n.AMIType); err != nil && !cluster.IsUnknown(n.AMIType) {
		found.add(argument("ami_type"), "%s", err)
	}
	for i, name := range n.InstanceTypes {
		if !cluster.IsUnknown(name) && slices.Index(n.InstanceTypes, name) < i {
			found.add(argument("instance_types").AtIndex(i), "This instance type is listed twice.")
		}
	}
	n.validateSizes(found)
	for _, key := range sortedKeys(n.Labels) {
		validatePair(found, argument("labels").AtKey(key), "label", key, n.Labels[key])
	}
	for i, taint := range n.Taints {
		at := argument("taint").AtIndex(i)
		validatePair(found, at, "taint", taint.Key, taint.Value)
		if _, err := cluster.ParseEffect(string(taint.Effect)); err != nil && !cluster.IsUnknown(string(taint.Effect)) {
			found.add(at, "%s", err)
		}
		repeated := slices.IndexFunc(n.Taints, func(other corev1.Taint) bool { return other.MatchTaint(&taint) }) < i
		if repeated && !cluster.IsUnknown(taint.Key+string(taint.Effect)) {
			found.add(at, "This taint's key is set twice with the same effect.")
		}
	}
}

func (n Nodes) validateSizes(found *faults) {
	inOrder := func(lowName string, low *int, highName string, high *int) {
		if low != nil && high != nil && *low > *high {
			found.add(argument(lowName), "%s (%d) is greater than %s (%d).", lowName, *low, highName, *high)
		}
	}
	inOrder("min_size", n.MinSize, "max_size", n.MaxSize)
	inOrder("min_size", n.MinSize, "desired_size", n.DesiredSize)
	inOrder("desired_size", n.DesiredSize, "max_size", n.MaxSize)
}

func (n Nodes) validateZones(found *faults, name string) {
	regions := map[string]bool{}
	for i, zone := range n.Zones {
		at := argument(name).AtIndex(i)
		if name != "zones" {
			at = argument(name).AtKey(zone)
		}
		switch region := cluster.RegionOf(zone); {
		case cluster.IsUnknown(zone), cluster.IsStandInZone(zone):
		case cluster.IsZoneID(zone):
			found.add(at, "%q is a zone id, and a name such as us-east-1a belongs here. "+
				"Use a subnet's availability_zone, not its availability_zone_id.", zone)
		case region == "":
			found.add(at, "This is not the name of a zone, such as us-east-1a.")
		case slices.Index(n.Zones, zone) < i:
			found.add(at, "Zone %q is listed twice.", zone)
		default:
			regions[region] = true
		}
	}
	if len(regions) > 1 {
		found.add(argument(name),
			"The zones are in %s, and a cluster is in one region.", phrase.And(sortedKeys(regions)))
	}
}

func validatePair(found *faults, at *cluster.Argument, noun, key, value string) {
	if !cluster.IsUnknown(key) && len(validation.IsQualifiedName(key)) > 0 {
		found.add(at, "This is not a valid %s key: an optional DNS prefix and a slash, then up to 63 letters, digits, "+
			"hyphens, underscores and dots, beginning and ending with a letter or digit.", noun)
	}
	if !cluster.IsUnknown(value) && len(validation.IsValidLabelValue(value)) > 0 {
		found.add(at, "This is not a valid %s value: up to 63 letters, digits, hyphens, underscores and dots, "+
			"beginning and ending with a letter or digit.", noun)
	}
}

var subnetID = regexp.MustCompile(`^subnet-[0-9a-f]{8,17}$`)

func isSubnetID(text string) bool { return subnetID.MatchString(text) }
