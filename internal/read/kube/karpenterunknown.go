package kube

import (
	"fmt"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
)

// aspectsAt says what an unknown value under a path leaves unknown about a group.
type aspectsAt map[string]cluster.Aspects

var (
	nodePoolAspects = aspectsAt{
		"metadata.":                          0,
		"spec.template.metadata.annotations": 0,
		"spec.template.metadata.labels":      cluster.Labels,
		"spec.template.spec.requirements":    cluster.Types | cluster.Zones | cluster.Labels,
		"spec.template.spec.taints":          cluster.Taints,
		"spec.template.spec.startupTaints":   cluster.Taints,
		"spec.template.spec.kubelet":         cluster.MaxPods,
		"spec.limits":                        cluster.Types,
		object.ATaint:                        cluster.Taints,
	}
	nodeClassAspects = aspectsAt{
		"metadata.":                0,
		"spec.amiSelectorTerms":    0,
		"spec.blockDeviceMappings": cluster.Disks,
		"spec.networkInterfaces":   cluster.Disks,
		"spec.kubelet":             cluster.MaxPods,
		"spec.metadataOptions":     cluster.Metadata,
	}
)

// unknownAspects lets a group be read in spite of these unknown values.
func (r *reader) unknownAspects(table aspectsAt) cluster.Aspects {
	var all cluster.Aspects
	for path, aspects := range table {
		if r.Excuse(path) {
			all |= aspects
		}
	}
	return all
}

// unknownRequirement returns what one of a pool's requirements leaves unknown, when it is not known itself.
func (r *reader) unknownRequirement(index int, written requirement) cluster.Aspects {
	known := !r.Excuse(fmt.Sprintf("spec.template.spec.requirements[%d]", index)) &&
		!cluster.IsUnknown(written.Key+string(written.Operator)+strings.Join(written.Values, ""))
	switch key := written.Key; {
	case known:
		return 0
	case key == "" || cluster.IsUnknown(key):
		return cluster.Types | cluster.Zones | cluster.Labels
	case cluster.IsAboutZones(key):
		return cluster.Zones
	case karpenter.IsTypeLabel(key):
		return cluster.Types
	}
	return cluster.Labels
}
