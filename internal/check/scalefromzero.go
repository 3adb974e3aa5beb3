package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var scaleFromZeroLabels = Rule{
	ID: "scale-from-zero-labels", Level: cluster.Error, check: checkScaleFromZero,
	Title: "The autoscaler cannot see that an empty group would suit a pod",
	Symptom: "pod didn't trigger scale-up: 1 node(s) didn't match PersistentVolume's node affinity\n" +
		"pod didn't trigger scale-up: 1 node(s) had volume node affinity conflict\n" +
		"Could not get a CSINode object for the node (logged beside it, and not the cause)",
	Why: "For a group without nodes, Cluster Autoscaler imagines one from the Auto Scaling group's tags. " +
		"Old releases leave out the zone label that volumes require, " +
		"and every release needs tags for a self-managed group's labels and taints. " +
		"It remembers real nodes until it restarts, which hides the fault for a while. A missing tag for a taint " +
		"gives only a warning: the imagined node then takes more pods than a real one, not fewer.",
	Fix: advise(
		restartsNothing.to("Tag the Auto Scaling group, as the asg_tags of ebsk8s_node_pool do"),
		restartsAutoscaler.to("For the zone label alone, upgrade the autoscaler"),
	),
}

func checkScaleFromZero(t *topology.Topology, out *output) {
	for _, g := range t.ScalingGroups() {
		switch label, zone, mistagged := wrongZoneTag(g); {
		case g.Lacks(cluster.MinSize) != nil:
			out.NotChecked(g.Lacks(cluster.MinSize))
		case g.Min > 0:
		case mistagged:
			out.At(cluster.OfTags).Report(g.Object(), finding.Finding{
				Message: fmt.Sprintf("would be taken for a group in %s, not %s", zone, phrase.And(g.Zones)),
				Detail: "The tag " + cluster.LabelTagPrefix + label + " says so. " +
					"The autoscaler would grow it for the wrong volumes.",
				Fix: advise(restartsNothing.to("Set the tag to the group's own zone")),
			}, because("wrong tag for", label))
		default:
			checkTemplate(t, g, out)
		}
	}
}

func checkTemplate(t *topology.Topology, g *topology.Group, out *output) {
	gaps := templateGapsOf(t, g)
	out.NotChecked(gaps.Missing)
	imagines := fmt.Sprintf("Cluster Autoscaler %s imagines a node for an empty group, and that one ",
		t.Cluster.Versions.Autoscaler)
	tags := slices.Concat(gaps.Labels, gaps.Taints)
	fix := advise(restartsNothing.to("Give the Auto Scaling group these tags: %s", strings.Join(tags, ", ")))
	grounds := because("no tag", tags...)
	switch {
	case len(gaps.Labels) > 0:
		out.At(cluster.OfTags, cluster.OfMinSize).Report(g.Object(), finding.Finding{
			Message: "can fail to grow from zero for a waiting pod", Fix: fix,
			Detail: imagines + "differs from a real node. Pods with volumes there can stay Pending.",
		}, grounds)
	case len(gaps.Taints) > 0:
		out.At(cluster.OfTags, cluster.OfMinSize).Report(g.Object(), finding.Finding{
			Message: "can be grown from zero for a pod that it repels", Fix: fix, Severity: cluster.Warning,
			Detail: imagines + "lacks the group's taints. " +
				"The pod waits until a real node shows them and another group is grown.",
		}, grounds)
	}
}

// templateGaps lists the tags without which Cluster Autoscaler imagines an empty group's node wrongly, as key=value.
type templateGaps struct {
	// Without the tags for labels, the imagined node repels pods that a real one would take.
	Labels []string
	// Without those for taints, it takes pods that a real one would repel.
	Taints []string
	// Missing says what could hide further ones.
	Missing topology.Missing
}

// templateGapsOf compares the node that the autoscaler imagines for an empty group with a real one.
func templateGapsOf(t *topology.Topology, g *topology.Group) templateGaps {
	version := t.Cluster.Versions.Autoscaler
	if !version.Known() {
		return templateGaps{Missing: topology.MissingAutoscaler}
	}
	var gaps templateGaps
	gaps.Labels, gaps.Missing = untaggedZoneLabels(t, g)
	if g.Manager != cluster.EKS || !release.AutoscalerReadsManagedGroups.In(version) {
		gaps.Labels = append(gaps.Labels, lackingTags(g, cluster.TemplateTags(g.Labels, nil))...)
		gaps.Taints = lackingTags(g, cluster.TemplateTags(nil, g.LastingTaints()))
		gaps.Missing = gaps.Missing.With(g.Lacks(cluster.Labels | cluster.Taints))
	}
	if unknownTags := g.Lacks(cluster.Tags); unknownTags != nil && len(gaps.Labels)+len(gaps.Taints) > 0 {
		return templateGaps{Missing: gaps.Missing.With(unknownTags)}
	}
	return gaps
}

// wrongZoneTag returns a label whose tag puts the group in a zone where it has no node, and that zone.
func wrongZoneTag(g *topology.Group) (label, zone string, found bool) {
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
func untaggedZoneLabels(t *topology.Topology, g *topology.Group) ([]string, topology.Missing) {
	label, unknown := zoneLabelOfNewVolumes(t)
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

func zoneLabelOfNewVolumes(t *topology.Topology) (string, topology.Missing) {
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

// lackingTags lists those of the wanted tags that the group lacks, or has with another value.
func lackingTags(g *topology.Group, wanted map[string]string) []string {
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
