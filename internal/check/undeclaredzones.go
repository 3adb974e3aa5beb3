package check

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var volumeZoneUndeclared = Rule{
	ID: "volume-zone-undeclared", Level: cluster.Warning, check: checkVolumesNameZones,
	Title: "A PersistentVolume does not say which zone its volume is in",
	Symptom: `AttachVolume.Attach failed for volume "data": rpc error: code = Internal ` +
		"desc = Could not attach volume: api error InvalidVolume.ZoneMismatch",
	Why: "The driver writes the zone into each PersistentVolume that it makes. One that is written by hand has only " +
		"what its author gave it. Without a node affinity, the scheduler may put its pod in any zone, and EC2 attaches " +
		"the volume in one. The pod may run for months, and hang after its next move. " +
		"The rule is silent where the pod can run in one zone only.",
	Fix: declareZone("the volume's zone"),
}

var pinPods = restartsPods.to("Give the pods a nodeSelector for the volume's zone")

func declareZone(zone string) string {
	return advise(
		restartsNothing.to("Set the PersistentVolume's reclaim policy to Retain, and then add spec.nodeAffinity, "+
			"requiring %s to be %s", corev1.LabelTopologyZone, zone).
			but("it cannot be changed again; if a plan would replace the PersistentVolume, patch it with kubectl first"),
		pinPods,
	)
}

// checkVolumesNameZones leaves a volume without a pod to volume-zone-unserved, which asks for its zone.
func checkVolumesNameZones(t *topology.Topology, out *output) {
	for _, w := range t.Workloads {
		for _, claim := range w.Mounts() {
			volume := claim.Bound
			if volume == nil || !volume.IsFreeToRoam {
				continue
			}
			zone := "the volume's zone"
			if disk := t.Cluster.Access.DiskOf(*volume); disk != nil {
				zone = cmp.Or(disk.Zone, "the availability_zone of "+disk.Name)
			}
			fix := declareZone(zone)
			if volume.HasAffinity { // which cannot be edited
				fix = advise(pinPods)
			}
			out.Judge(volume.Object(), runsInSeveralZones(t, w), finding.Finding{
				Message: "names no zone, and its pod can run in several",
				Detail: fmt.Sprintf("In any zone but the volume's, the pod of %s %q would hang in ContainerCreating.",
					w.Kind, w.Name),
				Fix: fix,
			}, only("no zone"))
		}
	}
}

// runsInSeveralZones tells whether the workload's pods can get nodes in more than one zone.
func runsInSeveralZones(t *topology.Topology, w *topology.Workload) topology.Answer {
	isTiedToZone := func(claim topology.Claim) bool { return claim.Bound != nil && !claim.Bound.IsFreeToRoam }
	if slices.ContainsFunc(w.Shared, isTiedToZone) {
		return topology.No
	}
	var zones []string
	var doubts topology.Missing
	for _, g := range t.VolumeGroups() {
		if g.Takes(w.Placement) == verdict.No {
			continue
		}
		for _, zone := range g.Zones {
			if takes := g.TakesIn(w, zone); takes.Verdict == verdict.Yes {
				zones = append(zones, zone)
			} else {
				doubts = doubts.With(takes.Missing)
			}
		}
		switch {
		case choosesZones(w):
		case g.InEveryZone && g.Takes(w.Placement) == verdict.Yes, g.Manager == cluster.AutoMode:
			return topology.Yes
		default:
			doubts = doubts.With(g.Lacks(cluster.Zones))
		}
	}
	if len(list.Distinct(zones)) > 1 {
		return topology.Yes
	}
	return topology.No.Unless(doubts).Unless(t.LacksNodes())
}

func choosesZones(w *topology.Workload) bool {
	return slices.ContainsFunc(w.Placement.Keys(), func(key string) bool {
		return key == cluster.ZoneIDLabel || slices.Contains(cluster.ZoneLabels, key)
	})
}
