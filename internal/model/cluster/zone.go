package cluster

import (
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Node labels for zones, beside the standard ones in k8s.io/api.
const (
	DriverZoneLabel = "topology.ebs.csi.aws.com/zone"
	ZoneIDLabel     = "topology.k8s.aws/zone-id"
)

// ZoneLabels lists the labels that hold a zone's name.
var ZoneLabels = []string{corev1.LabelTopologyZone, DriverZoneLabel, corev1.LabelFailureDomainBetaZone}

var (
	zoneID   = regexp.MustCompile(`^[a-z]+\d+(-[a-z0-9]+)*-(az|wlz)\d+$`)
	zoneName = regexp.MustCompile(`^([a-z]+(?:-[a-z]+)+-\d+)(?:[a-z]|(?:-[a-z0-9]+)+)$`)
)

// IsZoneID tells an id such as use1-az1 from a name such as us-east-1a.
func IsZoneID(zone string) bool { return zoneID.MatchString(zone) }

// RegionOf returns the region of a zone's name, or "" for anything else.
func RegionOf(zone string) string {
	if parts := zoneName.FindStringSubmatch(zone); parts != nil {
		return parts[1]
	}
	return ""
}

const standInZonePrefix = "available-zone-"

// StandInZone names a zone that source takes from data.aws_availability_zones, counting from 1.
// Stand-ins differ from each other. Each may be any real zone, and the region may have more of them.
func StandInZone(number int) string { return standInZonePrefix + strconv.Itoa(number) }

// IsStandInZone tells whether text is, or was built from, a StandInZone.
func IsStandInZone(text string) bool { return strings.Contains(text, standInZonePrefix) }

// SameZone tells whether two names are those of one zone.
func SameZone(a, b string) verdict.Verdict {
	if IsUnknown(a+b) || IsStandInZone(a) != IsStandInZone(b) {
		return verdict.Maybe
	}
	return verdict.Of(a == b)
}

// AmongZones tells whether a zone is one of these.
func AmongZones(zone string, zones []string) verdict.Verdict {
	best := verdict.No
	for _, other := range zones {
		best = max(best, SameZone(zone, other))
	}
	return best
}
