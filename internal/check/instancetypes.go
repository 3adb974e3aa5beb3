package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

var mixedInstanceSizes = Rule{
	ID: "mixed-instance-sizes", Level: cluster.Warning, check: checkMixedSizes, OfGroup: true,
	Title:   "The instance types of one autoscaled group differ in size",
	Symptom: "pod triggered scale-up, and then again: 0/4 nodes are available: 4 Insufficient cpu.",
	Why: "Cluster Autoscaler plans with a group's first type, and Auto Scaling may launch any. If the types differ " +
		"in vCPUs, or by more than a tenth in memory, a scale-up may bring a node that does not help. The command says " +
		"nothing where no smaller type than the first can arrive, or where Cluster Autoscaler does not scale the " +
		"group: the input shows Karpenter in its place, or a self-managed group lacks its tags.",
	Fix: advise(needsGroup.to("Keep types of one size in a group, and make another for each other size")),
}

func checkMixedSizes(t *topology.Topology, out *output) {
	for _, g := range t.GroupsWhere((*cluster.Group).IsAutoScalingGroup) {
		types := list.Where(g.Types, func(row *catalog.InstanceType) bool { return row.VCPUs != 0 })
		odd := list.Where(types, func(row *catalog.InstanceType) bool { return differInSize(row, types[0]) })
		isSmaller := func(row *catalog.InstanceType) bool {
			return row.VCPUs < types[0].VCPUs || row.MemoryMiB*10 < types[0].MemoryMiB*9
		}
		if odd == nil {
			continue
		}
		severity, grows := cluster.Warning, g.CanGrow()
		if !out.isAskedOf(g) && (!slices.ContainsFunc(odd, isSmaller) || !mayBeAutoscaled(t, g)) {
			severity, grows = cluster.Off, topology.Yes
		}
		names := list.Map(odd, func(row *catalog.InstanceType) string { return row.Name })
		out.At(append(list.Map(names, cluster.OfType), cluster.OfTypes)...).Judge(g.Object(), grows, finding.Finding{
			Message: "would mix instance sizes", Severity: severity, AtRisk: atRisk(workloadsOn(t, g)...),
			Detail: fmt.Sprintf("The autoscaler plans with %s, and may get %s. A scale-up may then not help.",
				describeSize(types[0]), phrase.And(list.Map(odd, describeSize))),
		}, because("odd size", names...))
	}
}

// mayBeAutoscaled tells whether Cluster Autoscaler may scale the group. It is often installed outside the input.
// It finds a group by tags, which EKS gives to each managed one, and eksctl and kOps to theirs where asked.
func mayBeAutoscaled(t *topology.Topology, g *topology.Group) bool {
	isTagged := slices.ContainsFunc(slices.Collect(maps.Keys(g.Tags)), func(key string) bool {
		return strings.HasPrefix(key, "k8s.io/cluster-autoscaler/")
	})
	if isTagged || len(t.Cluster.Autoscalers) > 0 || t.Cluster.Versions.Autoscaler.Known() {
		return true
	}
	showsAllTags := g.Manager == cluster.Self && g.Place.Address != "" && !g.Unknown.Has(cluster.Tags)
	return !showsAllTags && !hasKarpenter(t)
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
	Title: "A group's image does not fit its instance types or its Kubernetes version",
	Symptom: "InvalidParameterException: [m7g.large] is not a valid instance type for requested " +
		"amiType AL2023_x86_64_STANDARD",
	Why: "A group has one image, and an image runs on one processor architecture. " +
		"The group fails to create, or to launch some of its types. " +
		"An image that EKS does not publish for the Kubernetes version, as Amazon Linux 2 from 1.33, gives a warning.",
	Fix: advise(needsGroup.to("Match the AMI type to the instance types, and keep arm64 and x86 types apart")),
}

func checkArchitectures(t *topology.Topology, out *output) {
	for _, g := range t.Groups {
		checkImageExists(t, g, out)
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
			out.At(cluster.OfTypes).Report(g.Object(), finding.Finding{
				Message: "would mix x86 and arm64 instance types",
				Detail: fmt.Sprintf("No image runs on both %s (x86) and %s (arm64), "+
					"so the group would fail to launch nodes.",
					phrase.And(x86), phrase.And(arm)),
				Fix: advise(needsGroup.to("Put them in separate groups")),
			}, only("mixed"))
		case len(unfit) > 0:
			out.AtType(unfit[0]).Report(g.Object(), finding.Finding{
				SetAt:   lineOf(placeOf(g.Place, g.Origins, cluster.OfImage)),
				Message: fmt.Sprintf("cannot boot %s on %s", g.Image.TypeFor(g.Image.Architecture), phrase.And(unfit)),
				Detail:  fmt.Sprintf("That image is for %s, so the group would fail to create.", g.Image.Architecture),
				Fix:     advise(needsGroup.to("Choose the AMI type for their architecture")),
			}, because("cannot boot", unfit...))
		}
	}
}
