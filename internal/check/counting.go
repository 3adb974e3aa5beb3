package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var attachCountDrifts = Rule{
	ID: "attach-count-drifts", Level: cluster.Warning, check: checkCountDrifts, quotesValues: true,
	Title:   "The driver's own count can exceed what a node can attach",
	Symptom: attachHangs + "\n" + attachRefused,
	Why: "Without a fixed limit the plugin counts free slots when it starts, and the CNI attaches more network " +
		"interfaces later. From Kubernetes 1.34 on EKS (1.35 with kOps 1.36) and driver 1.46 the count is refreshed, " +
		"but only if the plugin can reach instance metadata. At a hop limit of 1, the default of " +
		"terraform-aws-modules/eks v21 and of Karpenter, it cannot, and it misses extra disks as well. The same goes " +
		"where metadataSources has kubernetes before imds, or AWS_EC2_METADATA_DISABLED is set. The rule is silent " +
		"where max pods is no higher than the safe limit, as only pods with several volumes could then reach it. " +
		"It is a note where the workloads in the input cannot put more than the safe limit on one node, " +
		"and no running node is within three slots of it.",
	Fix: advise(
		restartsPlugin.to("On Kubernetes 1.34 or later, set node.hostNetwork to true").but(onHostNetwork),
		limitEachType,
		replacesNodes.to("Raise the hop limit, on 1.34 or later, to 2, or to 3 behind an overlay network").
			but("every pod can then use the node's role"),
	),
}

func checkCountDrifts(t *topology.Topology, out *output) {
	for _, g := range t.PluginGroups() {
		faulty := faultyPlugins(t, g, out, drifts)
		if len(faulty) == 0 {
			continue
		}
		overfill := overfillOf(t, nodesOf(faulty))
		worst, others := worstOf(t, list.Where(faulty, overfill.mattersOn))
		cause, cures := driftCause(t, g, worst)
		settings := append(settingsOf(t.MetadataOf(g, worst.Plugin)), cluster.OfType(worst.Type.Name), cluster.OfTypes)
		var reserve cluster.Place
		if worst.ReservesTooFew() {
			reserve = lineOfPlugin(&t.Driver, worst.Plugin, chart.ReservedKey, "additionalArgs")
		}
		f := overfill.weigh(finding.Finding{
			SetAt:   reserve,
			Message: "can " + advertisesTooMany(t, worst), Fix: adviseOn(t, cures...) + lowerWorstCase(g, worst),
			Shared: byOneLimit(t, "can advertise more volumes than some nodes can attach", worst, cures),
			Detail: fmt.Sprintf("%s %s A pod whose volume then finds no slot hangs in ContainerCreating.%s",
				sumOf(t, worst.Node), cause, others+assumedDriver(t)),
		}, worst.Node)
		if f.Condition != "" {
			f.Condition += droppedMetadata(g)
		} else {
			f.Detail += droppedMetadata(g)
		}
		cures = append(cures, fixedLimitCures(t, worst.Plugin)...)
		reportExcess(t, g, out.At(settings...).CuredBy(orGenerated(t, worst.Plugin, cures)...), f, faulty)
	}
}

func assumedDriver(t *topology.Topology) string {
	if t.Driver.Assumed {
		return " The input shows no driver, so this assumes its default values."
	}
	return ""
}

// lowerWorstCase is for a pool, whose largest types would hold a limit for all of them far down.
func lowerWorstCase(g *topology.Group, worst topology.Running) string {
	if g.Manager != cluster.Karpenter || worst.Safe.InterfaceSlots == 0 {
		return ""
	}
	return " " + advise(replacesNodes.to("To lower the worst case, keep the pool to types such as m7i and m8g, "+
		"whose volumes share none with network interfaces"))
}

func driftCause(t *topology.Topology, g *topology.Group, r topology.Running) (cause string, cures []cure) {
	cures = fixedLimitCures(t, r.Plugin)
	first := func(c cure) []cure { return []cure{c, cures[0]} }
	switch metadata := t.MetadataOf(g, r.Plugin); {
	case r.ReservesTooFew():
		return "reservedVolumeAttachments is lower than the number of system volumes.", first(
			raiseReserve(t, r).but(fewerSlots))
	case metadata.SeesDevices.Verdict == verdict.No:
		obstacle, removal := describeObstacle(t, g, r.Plugin)
		if t.RefreshesCount().Verdict == verdict.Yes || r.Safe.InterfaceSlots == 0 {
			cures = slices.Insert(first(removal.counting()), 1, heedMetadataOptions(g)...)[:2]
		}
		return "The plugin cannot reach instance metadata (" + obstacle + "), " +
			"so it assumes one disk and one network interface for good.", cures
	case r.Safe.InterfaceSlots == 0:
		return "The driver does not know that this node has fewer slots.", cures
	}
	return "The driver counts once, at start-up, and the CNI attaches more network interfaces later.", cures
}

// counting marks a cure that changes the driver's own count.
func (c cure) counting() cure {
	c.setsCount = true
	return c
}

func raiseReserve(t *topology.Topology, r topology.Running) cure {
	reserve := r.Safe.SystemVolumes + r.Safe.InterfaceSlots
	if !t.Driver.Sets(append(slices.Clone(r.Plugin.Path), chart.ReservedKey)...) {
		return restartsPlugin.to("Raise the reserve of DaemonSet %s to %d", r.Plugin.Name, reserve)
	}
	return setValue(t, restartsPlugin, "Raise", reserve, append(slices.Clone(r.Plugin.Path), chart.ReservedKey)...).counting()
}

// drifts tells whether the driver's own count can come to exceed the node's safe limit.
func drifts(t *topology.Topology, r topology.Running) topology.Answer {
	metadata := t.MetadataOf(r.Of, r.Plugin)
	if !r.CountsForItself() || metadata.Starts.Verdict == verdict.No {
		return topology.No
	}
	excess := t.Advertises(r) - r.Safe.Limit
	if r.Safe.InterfaceSlots == 0 && excess > 0 && excess <= attach.Overcount(*r.Type, t.CountingRelease()) {
		return topology.No // a miscount, which says it all
	}
	corrected := t.CorrectsCount(r)
	if excess > 0 {
		return topology.Certain(r.ReservesTooFew()).Or(corrected.Not().FirstMissing())
	}
	_, reserves := r.Plugin.FixedReserve()
	mayMissDisks := metadata.SeesDevices.Verdict == verdict.Maybe && !reserves
	switch {
	case mayMissDisks && attach.AdvertisedBy(t.CountingRelease(), *r.Type, 1) > r.Safe.Limit:
		return metadata.SeesDevices
	case corrected.Verdict == verdict.Yes:
		return topology.No
	}
	return topology.No.Unless(r.Inexact())
}
