package topology

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// TemplateGaps lists the tags without which Cluster Autoscaler imagines an empty group's node wrongly, as key=value.
type TemplateGaps struct {
	// Without the tags for labels, the imagined node repels pods that a real one would take.
	Labels []string
	// Without those for taints, it takes pods that a real one would repel.
	Taints []string
	// Missing says what could hide further ones.
	Missing Missing
}

// TemplateGapsOf compares the node that the autoscaler imagines for an empty group with a real one.
func (t *Topology) TemplateGapsOf(g *Group) TemplateGaps {
	version := t.Cluster.Versions.Autoscaler
	if !version.Known() {
		return TemplateGaps{Missing: missingAutoscaler}
	}
	var gaps TemplateGaps
	gaps.Labels, gaps.Missing = t.untaggedZoneLabels(g)
	if g.Manager != cluster.EKS || !release.AutoscalerReadsManagedGroups.In(version) {
		gaps.Labels = append(gaps.Labels, g.untagged(cluster.TemplateTags(g.Labels, nil))...)
		gaps.Taints = g.untagged(cluster.TemplateTags(nil, g.LastingTaints()))
		gaps.Missing = gaps.Missing.With(g.Lacks(cluster.Labels | cluster.Taints))
	}
	if unknownTags := g.Lacks(cluster.Tags); unknownTags != nil && len(gaps.Labels)+len(gaps.Taints) > 0 {
		return TemplateGaps{Missing: gaps.Missing.With(unknownTags)}
	}
	return gaps
}

// WrongZoneTag returns a label whose tag puts the group in a zone where it has no node, and that zone.
func (g *Group) WrongZoneTag() (label, zone string, found bool) {
	for _, label := range cluster.ZoneLabels {
		zone, tagged := g.Tags[cluster.LabelTagPrefix+label]
		if tagged && !cluster.IsUnknown(zone) && g.IsIn(zone).Verdict == verdict.No {
			return label, zone, true
		}
	}
	return "", "", false
}

var zoneLabelsOnTemplate = map[string]release.Behaviour{
	corev1.LabelTopologyZone:          release.AutoscalerTemplateHasStandardZone,
	corev1.LabelFailureDomainBetaZone: release.AutoscalerTemplateHasBetaZone,
	cluster.DriverZoneLabel:           release.AutoscalerTemplateHasDriverZone,
}

// untaggedZoneLabels lists the zone labels that volumes require and the autoscaler's template lacks.
func (t *Topology) untaggedZoneLabels(g *Group) ([]string, Missing) {
	label, unknown := t.zoneLabelOfNewVolumes()
	required := map[string]bool{label: true}
	isServed := func(zone string) bool { return slices.Contains(g.Zones, zone) }
	for _, volume := range t.Volumes {
		if !volume.Released && slices.ContainsFunc(volume.Zones, isServed) {
			required[volume.ZoneLabel] = true
		}
	}
	var untagged []string
	for _, label := range cluster.ZoneLabels {
		_, tagged := g.Tags[cluster.LabelTagPrefix+label]
		if required[label] && !tagged && !zoneLabelsOnTemplate[label].In(t.Cluster.Versions.Autoscaler) {
			untagged = append(untagged, cluster.LabelTagPrefix+label+"=<its zone>")
		}
	}
	return untagged, unknown
}

func (t *Topology) zoneLabelOfNewVolumes() (string, Missing) {
	kubernetes := t.Cluster.Versions.Kubernetes
	if t.Driver.Assumed && kubernetes.Known() && !release.KubernetesNeedsDriver.In(kubernetes) {
		return "", nil // the in-tree provisioner may be in use, and only the volumes tell which label it set
	}
	switch standard := t.Driver.Has(release.DriverUsesStandardZone); standard.Verdict {
	case verdict.Yes:
		return corev1.LabelTopologyZone, nil
	case verdict.No:
		return cluster.DriverZoneLabel, nil
	default:
		return "", standard.Missing
	}
}

// untagged lists those of the wanted tags that the group lacks, or has with another value.
func (g *Group) untagged(wanted map[string]string) []string {
	var untagged []string
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		value, tagged := g.Tags[key]
		// A key with two effects has one tag, which may name either.
		namesATaint := slices.ContainsFunc(g.Taints, func(t corev1.Taint) bool {
			return key == cluster.TaintTagPrefix+t.Key && value == t.Value+":"+string(t.Effect)
		})
		if !tagged || value != wanted[key] && !namesATaint && !cluster.IsUnknown(value) {
			untagged = append(untagged, key+"="+wanted[key])
		}
	}
	return untagged
}
