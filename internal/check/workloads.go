package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var workloadDoesNotFit = Rule{
	ID: "workload-does-not-fit", Level: cluster.Error, check: checkWorkloadFits, quotesValues: true,
	Title:   "A workload needs more volumes than its nodes can attach",
	Symptom: "0/3 nodes are available: 3 node(s) exceed max volume count.",
	Why: "The scheduler counts a node's volumes against its limit. " +
		"A pod with too many claims, a workload whose claims outnumber the slots of its groups at full size, " +
		"or pods that a required affinity gathers on one node stay Pending. Fargate mounts no EBS volume at all. " +
		"Volumes that exist are also counted zone by zone, which gives a warning.",
	Fix: advise(
		addsNodes.to("Let the groups grow further, or add one of a type with more slots"),
		restartsPods.to("Loosen the affinity"),
	),
}

var addLargerGroup = addsNodes.to("Add a group of a type with more slots")

func checkWorkloadFits(t *topology.Topology, out *output) {
	var bounded, fitting []*topology.Workload
	for _, w := range t.Workloads {
		out.NotChecked(w.Unfollowed)
		if w.VolumesPerPod() == 0 {
			continue
		}
		fargate := runsOnFargate(t, w)
		out.NotChecked(fargate.Missing)
		switch capacity := capacityFor(t, w); {
		case fargate.Verdict == verdict.Yes:
			out.Report(w.Object(), finding.Finding{
				Message: "would run on Fargate, which cannot mount EBS volumes",
				Detail: fmt.Sprintf("Fargate profile %q selects its pods, "+
					"so they would stay Pending whatever other nodes there are.", fargate.Profile.Name),
				Fix: advise(restartsPods.to("Add a profile whose selectors leave it out, and then delete this one").
					but("all that this profile runs")),
			}, only("Fargate"))
		case capacity.Missing != nil:
			out.NotChecked(capacity.Missing)
		case w.VolumesPerPod() > capacity.Largest:
			out.At(cluster.OfVolumes).Report(w.Object(), finding.Finding{
				Message: fmt.Sprintf("would mount %d volumes in one pod, and no node takes more than %d",
					w.VolumesPerPod(), capacity.Largest),
				Detail: "The pod would stay Pending.",
				Fix:    advise(addLargerGroup),
			}, measured("volumes too many in a pod", w.VolumesPerPod()-capacity.Largest))
		case w.Gathered() > capacity.Largest:
			out.At(cluster.OfSpreading, cluster.OfPlacement).Report(w.Object(), finding.Finding{
				Message: fmt.Sprintf("would gather %d volumes on one node, which takes at most %d",
					w.Gathered(), capacity.Largest),
				Detail: "A required affinity or selector ties the pods to one host, " +
					"so those past its limit stay Pending, however many nodes there are.",
				Fix: advise(addLargerGroup,
					restartsPods.to("Make the affinity preferred or zone-wide").but("they may part")),
			}, measured("volumes too many on a node", w.Gathered()-capacity.Largest))
		case w.OwnVolumes() > capacity.Room:
			out.At(cluster.OfReplicas).Report(w.Object(),
				lackOfRoom("would need", w.OwnVolumes(), capacity.Room, capacity.Candidates),
				measured(tooManyInAll, w.OwnVolumes()-capacity.Room))
		case capacity.Room < topology.Unbounded:
			bounded = append(bounded, w)
			fallthrough
		default:
			fitting = append(fitting, w)
		}
	}
	crowded := map[*topology.Workload]bool{}
	for _, crowd := range crowdsAmong(t, bounded) {
		crowding := lackOfRoom("would together need", crowd.Needed, crowd.Room, crowd.Candidates)
		for _, w := range crowd.Workloads {
			out.At(cluster.OfReplicas).Report(w.Object(), crowding, measured(tooManyInAll, crowd.Needed-crowd.Room))
			crowded[w] = true
		}
	}
	checkZonesHaveRoom(t, slices.DeleteFunc(fitting, func(w *topology.Workload) bool { return crowded[w] }), out)
}

func checkZonesHaveRoom(t *topology.Topology, workloads []*topology.Workload, out *output) {
	for _, crowd := range zoneCrowds(t, workloads) {
		f := lackOfRoom("would need", crowd.Needed, crowd.Room, crowd.Candidates)
		f.Severity = cluster.Warning
		f.Message = fmt.Sprintf("would need %d volumes in %s, and the nodes there have room for %d",
			crowd.Needed, crowd.Zone, crowd.Room)
		f.Detail = "Volumes that exist stay in their zone. " + f.Detail
		for _, w := range crowd.Workloads {
			out.At(cluster.OfReplicas).Report(w.Object(), f,
				measured("volumes too many in "+crowd.Zone, crowd.Needed-crowd.Room))
		}
	}
}

const tooManyInAll = "volumes too many"

func lackOfRoom(verb string, needed, room int, candidates []*topology.Candidate) finding.Finding {
	sizes := make([]string, len(candidates))
	for i, c := range candidates {
		sizes[i] = fmt.Sprintf("%s with %d slots in %q", phrase.Count(c.Max, "node"), c.Most, c.Name)
	}
	return finding.Finding{
		Message: fmt.Sprintf("%s %d volumes, and the nodes have room for %d", verb, needed, room),
		Detail:  fmt.Sprintf("That is %s at full size. The remaining pods would stay Pending.", phrase.And(sizes)),
		Fix:     advise(addsNodes.to("Raise the groups' maximum size"), addLargerGroup),
	}
}

// roomOf is how many volumes the group holds at full size, of pods with this many of their own beside shared ones.
func roomOf(c *topology.Candidate, own, shared int) int {
	if !c.IsAutoScalingGroup() || c.Unknown.Has(cluster.MaxSize) || own == 0 {
		return topology.Unbounded
	}
	podsPerNode := max(c.Most-shared, 0) / own
	return min(c.Max*podsPerNode*own, topology.Unbounded)
}

// capacity compares what a workload needs with what its nodes offer.
type capacity struct {
	Candidates []*topology.Candidate
	// Largest is the highest limit of a node that takes it, and Room how many of its own volumes all of them hold.
	Largest, Room int
	// Missing says why those mean nothing, or is nil.
	Missing topology.Missing
}

// capacityFor measures the groups that may take a workload, at their full size.
func capacityFor(t *topology.Topology, w *topology.Workload) capacity {
	if unknown := t.Driver.LacksPlugins(); unknown != nil {
		return capacity{Missing: unknown}
	}
	if unlisted := t.LacksNodes(); unlisted != nil {
		return capacity{Missing: unlisted}
	}
	capacity := capacity{Candidates: t.CandidatesFor(w)}
	for _, c := range capacity.Candidates {
		capacity.Largest = max(capacity.Largest, c.Most)
		capacity.Room = min(capacity.Room+roomOf(c, len(w.Own), w.SharedVolumes()), topology.Unbounded)
	}
	switch {
	case len(capacity.Candidates) == 0:
		capacity.Missing = topology.MissingFor(w.Object(),
			"no group takes its pods and can mount its volumes. Check its selector, tolerations and storage class.")
	case capacity.Largest == topology.Unbounded:
		capacity.Missing = topology.MissingFor(w.Object(),
			"the limit of a node that takes its pods is not known, as under Auto Mode or without instance types.")
	}
	return capacity
}

// runsOnFargate tells whether a Fargate profile claims the workload's pods.
func runsOnFargate(t *topology.Topology, w *topology.Workload) topology.FargateAnswer {
	if w.Annotations[cluster.ComputeTypeLabel] == "ec2" {
		return topology.FargateAnswer{Answer: topology.No}
	}
	return t.OnFargate(w.Namespace, w.Labels)
}
