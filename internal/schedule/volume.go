package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Volume is one that a pod mounts. It may have yet to be made.
type Volume struct {
	// Key is the same for all pods that mount it.
	Key, Driver string
	// Zones lists where it is or may be made, and Affinity all that it requires of a node. Either may be empty.
	Zones    []string
	Affinity *corev1.NodeSelector

	terms []term // worked out when first asked for
}

// IsInZoneOf tells whether the volume is, or can be made, in the node's zone.
func (v *Volume) IsInZoneOf(node cluster.Node) verdict.Verdict {
	switch {
	case len(v.Zones) == 0:
		return verdict.Yes
	case node.IsRunning():
		return verdict.Of(slices.Contains(v.Zones, node.Zone))
	case node.Zone == "" || slices.ContainsFunc(v.Zones, cluster.IsZoneID):
		return verdict.Maybe
	}
	return cluster.AmongZones(node.Zone, v.Zones)
}

// CommonZones returns the zones that suit all of a pod's volumes, given those of each.
func CommonZones(ofEach [][]string) []string {
	if len(ofEach) == 0 {
		return nil
	}
	return list.Where(ofEach[0], func(zone string) bool {
		rulesOut := func(zones []string) bool { return cluster.AmongZones(zone, zones) == verdict.No }
		return !slices.ContainsFunc(ofEach, rulesOut)
	})
}

// Reaches tells whether the node meets the volume's affinity.
func (v *Volume) Reaches(node cluster.Node) verdict.Verdict {
	if v.Affinity == nil {
		return verdict.Yes
	}
	if v.terms == nil {
		v.terms = newTerms(v.Affinity.NodeSelectorTerms)
	}
	return matchesAny(v.terms, node)
}
