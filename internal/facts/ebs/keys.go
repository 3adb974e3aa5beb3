package ebs

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

const provisionerPrefix = "csi.storage.k8s.io/"

// provisionerKeys matches the keys that the provisioner sidecar takes for itself. It refuses others with its prefix.
var provisionerKeys = regexp.MustCompile(`^csi\.storage\.k8s\.io/(fstype|[a-z-]+-secret-name(space)?)$`)

var classKeys = slices.Sorted(maps.Keys(release.ClassParameters))

func (j *judgement) checkKeys() {
	for _, key := range slices.Sorted(maps.Keys(j.Class.Parameters)) {
		at := slices.IndexFunc(classKeys, func(name string) bool { return strings.EqualFold(name, key) })
		isZone := strings.EqualFold(key, "zone") || strings.EqualFold(key, "zones")
		switch {
		case cluster.IsUnknown(key), strings.HasPrefix(key, tagPrefix), provisionerKeys.MatchString(key):
		case isZone && j.Class.Provisioner == cluster.InTreeProvisioner:
			if len(j.Class.AllowedTopologies) > 0 {
				j.warn("key "+key, "Kubernetes takes %s or allowedTopologies, not both.", key)
			}
		case strings.HasPrefix(key, provisionerPrefix):
			j.warn("key "+key,
				"The provisioner rejects the parameter %q.%s", key, phrase.DidYouMean(key, []string{fileSystemKey}))
		case at >= 0:
			if takers := release.ClassParameters[classKeys[at]]; j.driverDoes(takers) == verdict.No {
				j.refuse("key "+key, "Parameter %s needs driver %s or later.", key, takers.Since())
			}
		case !j.doubtName("parameter", key):
			j.refuse("key "+key, "The driver rejects the parameter %q.%s", key, phrase.DidYouMean(key, classKeys))
		}
	}
}

// attributeKeys are those of a VolumeAttributesClass with which a volume can be made. Their letter case counts.
var attributeKeys = []string{"iops", "throughput", "trimOnAttach", "type", "volumeType"}

func (j *judgement) checkAttributeKeys() {
	for _, key := range slices.Sorted(maps.Keys(j.Attributes)) {
		isTaken := slices.Contains(attributeKeys, key) || strings.HasPrefix(key, tagPrefix)
		if !isTaken && !cluster.IsUnknown(key) && !j.doubtName("attribute", key) {
			j.warnIf("attribute "+key, j.driverDoes(release.DriverChecksAttributeKeys),
				"The driver makes no volume with the attribute %q.%s", key, phrase.DidYouMean(key, attributeKeys))
		}
	}
}
