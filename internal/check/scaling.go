package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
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
		switch label, zone, mistagged := g.WrongZoneTag(); {
		case g.Lacks(cluster.MinSize) != nil:
			out.NotChecked(g.Lacks(cluster.MinSize))
		case g.Min > 0:
		case mistagged:
			out.Report(g.Object(), finding.Finding{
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
	gaps := t.TemplateGapsOf(g)
	out.NotChecked(gaps.Missing)
	imagines := fmt.Sprintf("Cluster Autoscaler %s imagines a node for an empty group, and that one ",
		t.Cluster.Versions.Autoscaler)
	tags := slices.Concat(gaps.Labels, gaps.Taints)
	fix := advise(restartsNothing.to("Give the Auto Scaling group these tags: %s", strings.Join(tags, ", ")))
	grounds := because("no tag", tags...)
	switch {
	case len(gaps.Labels) > 0:
		out.Report(g.Object(), finding.Finding{
			Message: "can fail to grow from zero for a waiting pod", Fix: fix,
			Detail: imagines + "differs from a real node. Pods with volumes there can stay Pending.",
		}, grounds)
	case len(gaps.Taints) > 0:
		out.Report(g.Object(), finding.Finding{
			Message: "can be grown from zero for a pod that it repels", Fix: fix, Severity: cluster.Warning,
			Detail: imagines + "lacks the group's taints. " +
				"The pod waits until a real node shows them and another group is grown.",
		}, grounds)
	}
}

var mixedInstanceSizes = Rule{
	ID: "mixed-instance-sizes", Level: cluster.Warning, check: checkMixedSizes, OfGroup: true,
	Title:   "The instance types of one autoscaled group differ in size",
	Symptom: "pod triggered scale-up, and then again: 0/4 nodes are available: 4 Insufficient cpu.",
	Why: "Cluster Autoscaler plans with a group's first type, and Auto Scaling may launch any. If the types differ " +
		"in vCPUs, or by more than a tenth in memory, a scale-up may bring a node that does not help.",
	Fix: advise(needsGroup.to("Keep types of one size in a group, and make another for each other size")),
}

func checkMixedSizes(t *topology.Topology, out *output) {
	for _, g := range t.GroupsWhere((*cluster.Group).IsAutoScalingGroup) {
		lacksSize := func(row *catalog.InstanceType) bool { return row.VCPUs == 0 }
		types := slices.DeleteFunc(slices.Clone(g.Types), lacksSize)
		var odd []string
		grounds := Grounds{}
		for _, row := range types {
			if differInSize(row, types[0]) {
				odd = append(odd, describeSize(row))
				grounds.Add(because("odd size", row.Name))
			}
		}
		if len(odd) > 0 {
			out.Judge(g.Object(), g.CanGrow(), finding.Finding{
				Message: "would mix instance sizes",
				Detail: fmt.Sprintf("The autoscaler plans with %s, and may get %s. A scale-up may then not help.",
					describeSize(types[0]), phrase.And(odd)),
			}, grounds)
		}
	}
}

func differInSize(a, b *catalog.InstanceType) bool {
	least, most := min(a.MemoryMiB, b.MemoryMiB), max(a.MemoryMiB, b.MemoryMiB)
	return a.VCPUs != b.VCPUs || (most-least)*10 > most
}

func describeSize(row *catalog.InstanceType) string {
	return fmt.Sprintf("%s (%s, %g GiB)", row.Name, phrase.Count(row.VCPUs, "vCPU"), float64(row.MemoryMiB)/1024)
}

var architectureMismatch = Rule{
	ID: "architecture-mismatch", Level: cluster.Error, check: checkArchitectures, OfGroup: true,
	Title: "A group's instance types do not fit its image",
	Symptom: "InvalidParameterException: [m7g.large] is not a valid instance type for requested " +
		"amiType AL2023_x86_64_STANDARD",
	Why: "A group has one image, and an image runs on one processor architecture. " +
		"The group fails to create, or to launch some of its types.",
	Fix: advise(needsGroup.to("Match the AMI type to the instance types, and keep arm64 and x86 types apart")),
}

func checkArchitectures(t *topology.Topology, out *output) {
	for _, g := range t.Groups {
		if !g.IsAutoScalingGroup() {
			continue
		}
		names := map[catalog.Architecture][]string{}
		for _, row := range g.Types {
			names[row.Architecture] = append(names[row.Architecture], row.Name)
		}
		x86, arm := names[catalog.AMD64], names[catalog.ARM64]
		unfit := map[catalog.Architecture][]string{catalog.AMD64: arm, catalog.ARM64: x86}[g.Image.Architecture]
		switch {
		case len(x86) > 0 && len(arm) > 0:
			out.Report(g.Object(), finding.Finding{
				Message: "would mix x86 and arm64 instance types",
				Detail: fmt.Sprintf("No image runs on both %s (x86) and %s (arm64), "+
					"so the group would fail to launch nodes.",
					phrase.And(x86), phrase.And(arm)),
				Fix: advise(needsGroup.to("Put them in separate groups")),
			}, only("mixed"))
		case len(unfit) > 0:
			out.Report(g.Object(), finding.Finding{
				Message: fmt.Sprintf("cannot boot %s on %s", g.Image.TypeFor(g.Image.Architecture), phrase.And(unfit)),
				Detail:  fmt.Sprintf("That image is for %s, so the group would fail to create.", g.Image.Architecture),
				Fix:     advise(needsGroup.to("Choose the AMI type for their architecture")),
			}, because("cannot boot", unfit...))
		}
	}
}
