package ebs

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// volumeType holds the ranges of EC2's CreateVolume. A zero figure is one that is not published.
type volumeType struct {
	leastGiB, mostGiB int
	// A type without leastIOPS takes no IOPS. The driver lowers what is above iopsPerGiB, or above the type's most.
	leastIOPS, iopsPerGiB int
	needsIOPS             bool
	takesThroughput       bool
	mostThroughput        int
}

var volumeTypes = map[string]volumeType{
	"gp2": {leastGiB: 1, mostGiB: 16384},
	"gp3": {
		leastGiB: 1, mostGiB: 65536, leastIOPS: 3000, iopsPerGiB: 500, takesThroughput: true, mostThroughput: 2000,
	},
	"gp3a":     {leastIOPS: 1000, iopsPerGiB: 500, takesThroughput: true},
	"io1":      {leastGiB: 4, mostGiB: 16384, leastIOPS: 100, iopsPerGiB: 50, needsIOPS: true},
	"io2":      {leastGiB: 4, mostGiB: 65536, leastIOPS: 100, iopsPerGiB: 1000, needsIOPS: true},
	"io2a":     {leastIOPS: 100, iopsPerGiB: 1000},
	"sc1":      {leastGiB: 125, mostGiB: 16384},
	"st1":      {leastGiB: 125, mostGiB: 16384},
	"standard": {leastGiB: 1, mostGiB: 1024},
	// Those of Snow devices.
	"sbg1": {},
	"sbp1": {},
}

// writtenType takes a VolumeAttributesClass's older key too.
func (r Request) writtenType() string {
	return cmp.Or(r.Attributes["type"], r.Attributes["volumeType"], r.text("type"), "gp3")
}

// TypeName returns the type of the volume, in lower case. It may be unknown text, or a type that does not exist.
func (r Request) TypeName() string { return strings.ToLower(r.writtenType()) }

// volumeType returns false for a type that is unknown or does not exist.
func (r Request) volumeType() (string, volumeType, bool) {
	name := r.TypeName()
	ranges, exists := volumeTypes[name]
	return name, ranges, exists && !r.hasUnknownKeys()
}

func (j *judgement) checkType() {
	written := j.writtenType()
	name := strings.ToLower(written)
	_, exists := volumeTypes[name]
	switch {
	case cluster.IsUnknown(name):
	case !exists && j.doubtName("volume type", name):
	case !exists:
		subject := "Parameter type"
		if likeAType.MatchString(name) {
			subject = strconv.Quote(name)
		}
		j.refuse("type", "%s is not a volume type.%s", subject, phrase.DidYouMean(name, usualTypes()))
	case name != written:
		j.warnIf("type", j.driverDoes(release.DriverChecksVolumeType), "This driver takes "+
			"the type only in lower case: %s.", name)
	case strings.HasPrefix(name, "sb") && j.Class.NeedsDriver():
		j.warnIf("type", j.driverDoes(release.DriverMakesSnowVolumes).Not(),
			"This driver no longer makes %s volumes.", name)
	case strings.HasSuffix(name, "a") && j.driverDoes(release.DriverChecksVolumeType) == verdict.Yes:
		j.refuse("type", "Type %s needs driver %s or later.", name, release.DriverKnowsTypesEndingInA.Since())
	}
	if j.isTrue("blockExpress") && exists && name != "io2" {
		j.warnIf("blockExpress for the type", j.driverDoes(release.DriverChecksBlockExpress),
			"Parameter blockExpress needs type io2.")
	}
}

func usualTypes() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(volumeTypes)), func(name string) bool {
		return strings.HasSuffix(name, "a")
	})
}

// likeAType matches what can only be meant as a volume type. Any other text may be a secret in the wrong place.
var likeAType = regexp.MustCompile(`^[A-Za-z]{2}-?\d$`)
