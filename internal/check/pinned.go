package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var podVolumeZoneConflict = Rule{
	ID: "pod-volume-zone-conflict", Level: cluster.Warning, check: checkPinnedPods,
	Title: "A pod cannot run in the zone of its volumes",
	Symptom: volumeAffinityConflict + "\n" +
		"0/4 nodes are available: 2 node(s) didn't match PersistentVolume's node affinity, " +
		"2 node(s) didn't match pod topology spread constraints.",
	Why: "A volume holds its pod to one zone. The pod stays Pending if it has volumes in two zones, " +
		"if no group in that zone matches its selector and tolerations, or if a hard spread or a required affinity " +
		"wants it elsewhere. The rule needs the PersistentVolumes in the input.",
	Fix: advise(
		addsNodes.to("Add a group in the volume's zone that takes the pod"), restartsPods.to("Loosen the constraint"),
		moveVolume,
	),
}

var moveVolume = copiesVolume.to("Restore a snapshot into a new claim in another zone")

func checkPinnedPods(t *topology.Topology, out *output) {
	for _, w := range t.Workloads {
		for _, pod := range w.Pinned {
			if len(pod.Zones) == 0 {
				out.At(cluster.OfVolumes).Report(w.Object(), tornBetweenZones(pod),
					because("torn", claimNames(pod.Claims)...))
			}
		}
		pinned, _ := w.PodsByZone()
		for _, zone := range slices.Sorted(maps.Keys(pinned)) {
			out.At(cluster.OfPlacement).Judge(w.Object(), hasNoNodeIn(t, w, zone), finding.Finding{
				Message: "would have no node in " + zone + ", where its volumes are",
				Detail: fmt.Sprintf("No group there matches its selector, affinity and tolerations. "+
					"The pods that mount %s would stay Pending.", phrase.And(phrase.Quoted(claimsIn(w, zone)))),
				Fix: advise(
					addsNodes.to("Add a group in %s with the labels and taints that it expects", zone),
					restartsPods.to("Widen its selector and tolerations"),
				),
			}, because("no node in "+zone+" for", claimsIn(w, zone)...))
		}
		checkClashes(t, w, out)
	}
}

func claimNames(claims []topology.Claim) []string {
	return list.Map(claims, func(claim topology.Claim) string { return claim.Name })
}

func tornBetweenZones(pod topology.PinnedPod) finding.Finding {
	places := list.Map(pod.Claims, func(claim topology.Claim) string {
		return fmt.Sprintf("%q in %s", claim.Name, phrase.Or(claim.Bound.Zones))
	})
	return finding.Finding{
		Message: "would mount volumes from several zones in one pod",
		Detail: fmt.Sprintf("Its claims are %s. No node is in more than one zone, so the pod would stay Pending.",
			phrase.And(places)),
		Fix: advise(copiesVolume.to("Restore a snapshot of one volume into a new claim in the other's zone")) +
			" If a class has volumeBindingMode: WaitForFirstConsumer, it keeps a pod's new volumes together.",
	}
}

// claimsIn lists the names of the claims that hold the workload's pods to a zone.
func claimsIn(w *topology.Workload, zone string) []string {
	var names []string
	for _, pod := range w.Pinned {
		if slices.Equal(pod.Zones, []string{zone}) {
			names = append(names, claimNames(pod.Claims)...)
		}
	}
	return list.Distinct(names)
}

// hasNoNodeIn tells whether a zone has nodes for volumes and none takes the workload, while some elsewhere do.
func hasNoNodeIn(t *topology.Topology, w *topology.Workload, zone string) topology.Answer {
	if t.Serves([]string{zone}).Verdict == verdict.No {
		return topology.No // the volume itself is stranded
	}
	taken, takenAnywhere := topology.No, verdict.No
	for _, g := range t.VolumeGroups() {
		taken = taken.Or(g.TakesIn(w, zone))
		if taken.Verdict == verdict.Yes {
			return topology.No
		}
		takenAnywhere = max(takenAnywhere, g.Takes(w.Placement))
	}
	switch {
	case taken.Verdict == verdict.Maybe:
		return taken.FirstMissing()
	case t.LacksNodes() != nil:
		return topology.Maybe(t.LacksNodes())
	case takenAnywhere == verdict.No:
		return topology.UnsureOf(w.Object(), "no group in any zone takes its pods. Check its selector and tolerations.")
	}
	return topology.Yes
}
