package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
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
				out.Report(w.Object(), tornBetweenZones(pod), because("torn", claimNames(pod.Claims)...))
			}
		}
		pinned, _ := w.PodsByZone()
		for _, zone := range slices.Sorted(maps.Keys(pinned)) {
			out.Judge(w.Object(), t.HasNoNodeIn(w, zone), finding.Finding{
				Message: "would have no node in " + zone + ", where its volumes are",
				Detail: fmt.Sprintf("No group there matches its selector, affinity and tolerations. "+
					"The pods that mount %s would stay Pending.", phrase.And(phrase.Quoted(w.ClaimsIn(zone)))),
				Fix: advise(
					addsNodes.to("Add a group in %s with the labels and taints that it expects", zone),
					restartsPods.to("Widen its selector and tolerations"),
				),
			}, because("no node in "+zone+" for", w.ClaimsIn(zone)...))
		}
		clash, clashes := t.ClashOf(w)
		out.Judge(w.Object(), clashes, describeClash(clash), measured(
			fmt.Sprintf("pods too many for %s by %s", clash.Constraint, clash.TopologyKey), clash.Pinned-clash.Allowed))
	}
}

func claimNames(claims []topology.Claim) []string {
	names := make([]string, len(claims))
	for i, claim := range claims {
		names[i] = claim.Name
	}
	return names
}

func tornBetweenZones(pod topology.PinnedPod) finding.Finding {
	places := make([]string, len(pod.Claims))
	for i, claim := range pod.Claims {
		places[i] = fmt.Sprintf("%q in %s", claim.Name, phrase.Or(claim.Bound.Zones))
	}
	return finding.Finding{
		Message: "would mount volumes from several zones in one pod",
		Detail: fmt.Sprintf("Its claims are %s. No node is in more than one zone, so the pod would stay Pending.",
			phrase.And(places)),
		Fix: advise(copiesVolume.to("Restore a snapshot of one volume into a new claim in the other's zone")) +
			" If a class has volumeBindingMode: WaitForFirstConsumer, it keeps a pod's new volumes together.",
	}
}

func describeClash(clash topology.Clash) finding.Finding {
	const onlyAWish = "the scheduler may then go against it"
	f := finding.Finding{
		Message: fmt.Sprintf("cannot meet its %s where its volumes are", clash.Constraint),
		Detail: fmt.Sprintf("Volumes hold %s to %s, and the constraint on %s allows %d there. "+
			"The rest would stay Pending.",
			phrase.Count(clash.Pinned, "pod"), clash.Zone, clash.TopologyKey, clash.Allowed),
		Fix: advise(restartsPods.to("Make it preferred in place of required").but(onlyAWish), moveVolume),
	}
	switch clash.Constraint {
	case topology.Spreading:
		f.Fix = advise(restartsPods.to("Set whenUnsatisfiable: ScheduleAnyway").but(onlyAWish), moveVolume)
	case topology.Affinity:
		f.Detail = fmt.Sprintf("Volumes hold %s to %s, and the pods that it must be near by %s are held to another "+
			"zone. Some would stay Pending.", phrase.Count(clash.Pinned, "pod"), clash.Zone, clash.TopologyKey)
	}
	return f
}
