package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/change"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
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
		mistagged := list.Where(cluster.ZoneLabels, func(label string) bool {
			zone, tagged := g.Tags[cluster.LabelTagPrefix+label]
			return tagged && !cluster.IsUnknown(zone) && g.IsIn(zone).Verdict == verdict.No
		})
		switch {
		case g.Lacks(cluster.MinSize) != nil:
			out.NotChecked(g.Lacks(cluster.MinSize))
		case g.Min > 0:
		case len(mistagged) > 0:
			tag := cluster.LabelTagPrefix + mistagged[0]
			retag := restartsNothing.to("Set the tag to the group's own zone")
			if len(g.Zones) == 1 && !cluster.IsStandInZone(g.Zones[0]) {
				retag = retag.by(change.Tag{Of: g.Group, Tags: map[string]string{tag: g.Zones[0]}}).andThen(besideEksctl(g, "tags")...)
			}
			out.At(cluster.OfTags).CuredBy(retag).Report(g.Object(), finding.Finding{
				Message: fmt.Sprintf("would be taken for a group in %s, not %s", g.Tags[tag], phrase.And(g.Zones)),
				Detail:  "The tag " + tag + " says so. The autoscaler would grow it for the wrong volumes.",
				Fix:     advise(retag),
			}, because("wrong tag for", mistagged[0]))
		default:
			checkTemplate(t, g, out)
		}
	}
}

// autoscalerIsInSight tells whether anything suggests that Cluster Autoscaler runs the group. A pool is made for it.
func autoscalerIsInSight(t *topology.Topology, g *topology.Group) bool {
	isForAutoscaler := func(tag string) bool { return strings.HasPrefix(tag, "k8s.io/cluster-autoscaler/") }
	return len(t.Cluster.Autoscalers) > 0 || t.Cluster.Versions.Autoscaler.Known() || g.Pool != "" ||
		slices.ContainsFunc(slices.Collect(maps.Keys(g.Tags)), isForAutoscaler)
}

// checkTemplate compares the node that the autoscaler imagines for an empty group with a real one.
// Without the tags for labels, it repels pods that a real one would take, and without those for taints the reverse.
func checkTemplate(t *topology.Topology, g *topology.Group, out *output) {
	version := t.Cluster.Versions.Autoscaler
	labels, taints, missing := neededTags(t, g)
	tags := slices.Concat(labels, taints)
	if !version.Known() {
		if autoscalerIsInSight(t, g) && len(tags)+len(missing) > 0 {
			out.NotChecked(topology.MissingAutoscaler)
		}
		return
	}
	out.NotChecked(missing)
	if len(tags) == 0 {
		return
	}
	imagines := fmt.Sprintf("Cluster Autoscaler %s imagines a node for an empty group, and that one ", version)
	f := finding.Finding{
		Message: "can fail to grow from zero for a waiting pod",
		Detail:  imagines + "differs from a real node. Pods with volumes there can stay Pending.",
		Fix:     advise(restartsNothing.to("Give the Auto Scaling group these tags: %s", strings.Join(tags, ", "))),
	}
	if lacksDeclaredTags(g) {
		f.Fix = advise(applyTags(g))
	}
	if len(labels) == 0 {
		f.Message, f.Severity = "can be grown from zero for a pod that it repels", cluster.Warning
		f.Detail = imagines + "lacks the group's taints. " +
			"The pod waits until a real node shows them and another group is grown."
	}
	lacksTags := topology.Yes.Unless(g.Lacks(cluster.Tags))
	out.At(cluster.OfTags, cluster.OfMinSize).CuredBy(tagging(g, tags)).Judge(g.Object(), lacksTags, f, because("no tag", tags...))
}

// neededTags lists the tags that a group lacks, and that the autoscaler's release, or else some release, needs.
func neededTags(t *topology.Topology, g *topology.Group) (labels, taints []string, missing topology.Missing) {
	labels, missing = untaggedZoneLabels(t, g)
	if g.Manager != cluster.EKS || !release.AutoscalerReadsManagedGroups.In(t.Cluster.Versions.Autoscaler) {
		labels = append(labels, lackingTags(g, cluster.TemplateTags(g.Labels, nil))...)
		taints = lackingTags(g, cluster.TemplateTags(nil, g.LastingTaints()))
		missing = missing.With(g.Lacks(cluster.Labels | cluster.Taints))
	}
	return labels, taints, missing
}

// ownZone stands for the value of a zone's tag.
const ownZone = "<its zone>"

// tagging takes tags as KEY=VALUE.
func tagging(g *topology.Group, tags []string) cure {
	c, wanted := restartsNothing.to("Tag it"), map[string]string{}
	for _, tag := range tags {
		key, text, _ := strings.Cut(tag, "=")
		if text == ownZone && len(g.Zones) == 1 && !cluster.IsStandInZone(g.Zones[0]) {
			text = g.Zones[0]
		} else if text == ownZone || cluster.IsUnknown(tag) {
			c.doubt = "the value of a tag is not known"
		}
		wanted[key] = text
	}
	return c.by(change.Tag{Of: g.Group, Tags: wanted}).andThen(besideEksctl(g, "tags")...)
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
	version := t.Cluster.Versions.Autoscaler
	for _, label := range cluster.ZoneLabels {
		_, tagged := g.Tags[cluster.LabelTagPrefix+label]
		if required[label] && !tagged && (!version.Known() || !zoneLabelsOnTemplate[label].In(version)) {
			untagged = append(untagged, cluster.LabelTagPrefix+label+"="+ownZone)
		}
	}
	return untagged, unknown
}

func zoneLabelOfNewVolumes(t *topology.Topology) (string, topology.Missing) {
	kubernetes := t.Cluster.Versions.Kubernetes
	if t.Driver.Assumed && kubernetes.Known() && !release.KubernetesNeedsDriver.In(kubernetes) {
		return "", nil // the in-tree provisioner may be in use, and only the volumes tell which label it set
	}
	standard := t.Driver.Has(release.DriverUsesStandardZone)
	labels := map[verdict.Verdict]string{verdict.Yes: corev1.LabelTopologyZone, verdict.No: cluster.DriverZoneLabel}
	return labels[standard.Verdict], standard.Missing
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
