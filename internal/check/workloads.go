package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var workloadDoesNotFit = Rule{
	ID: "workload-does-not-fit", Level: cluster.Error, check: checkWorkloadFits, quotesValues: true,
	Title:   "A workload needs more volumes than its nodes can attach",
	Symptom: "0/3 nodes are available: 3 node(s) exceed max volume count.",
	Why: "The scheduler counts a node's volumes against its limit. " +
		"A pod with too many claims, a workload whose claims outnumber the slots of its groups at full size, " +
		"or pods that a required affinity gathers on one node stay Pending. Fargate mounts no EBS volume at all. " +
		"Volumes that exist are also counted zone by zone, which gives a warning. " +
		"So does a NodePool that allows a type with fewer slots than one pod has claims, as Karpenter does not choose by slots.",
	Fix: advise(
		addsNodes.to("Let the groups grow further, or add one of a type with more slots"),
		restartsPods.to("Loosen the affinity"),
	),
}

var addLargerGroup = addsNodes.to("Add a group of a type with more slots")

func checkWorkloadFits(t *topology.Topology, out *output) {
	var fitting []*topology.Workload
	var bounded []demand
	for _, w := range t.Workloads {
		if out.NotChecked(w.Unfollowed); w.VolumesPerPod() == 0 {
			continue
		}
		room, fits := checkFitsAlone(t, w, out)
		checkTypesOfPools(t, w, out)
		if fits {
			fitting = append(fitting, w)
		}
		if fits && room < topology.Unbounded {
			bounded = append(bounded, demand{w, t.CandidatesFor(w), w.OwnVolumes()})
		}
	}
	crowded := map[*topology.Workload]bool{}
	for _, crowd := range crowdsAmong(bounded) {
		crowding := lackOfRoom("would together need", crowd.needed, crowd.room, crowd.candidates)
		for _, w := range crowd.workloads {
			out.At(cluster.OfReplicas).Report(w.Object(), crowding, measured(tooManyInAll, crowd.needed-crowd.room))
			crowded[w] = true
		}
	}
	checkZonesHaveRoom(t, slices.DeleteFunc(fitting, func(w *topology.Workload) bool { return crowded[w] }), out)
}

// checkFitsAlone measures the groups that may take a workload, at their full size.
// room is how many of its own volumes all of them hold.
func checkFitsAlone(t *topology.Topology, w *topology.Workload, out *output) (room int, fits bool) {
	var profile *topology.Group
	if w.Annotations[cluster.ComputeTypeLabel] != "ec2" {
		var onFargate topology.Answer
		profile, onFargate = t.OnFargate(w.Namespace, w.Labels)
		out.NotChecked(onFargate.Missing)
	}
	candidates, largest := t.CandidatesFor(w), 0
	for _, c := range candidates {
		largest, room = max(largest, c.Most), min(room+roomOf(c, len(w.Own), w.SharedVolumes()), topology.Unbounded)
	}
	switch {
	case profile != nil:
		out.Report(w.Object(), finding.Finding{
			Message: "would run on Fargate, which cannot mount EBS volumes",
			Detail: fmt.Sprintf("Fargate profile %q selects its pods, "+
				"so they would stay Pending whatever other nodes there are.", profile.Name),
			Fix: advise(restartsPods.to("Add a profile whose selectors leave it out, and then delete this one").
				but("all that this profile runs")),
		}, only("Fargate"))
	case t.Driver.LacksPlugins() != nil:
		out.NotChecked(t.Driver.LacksPlugins())
	case t.LacksNodes() != nil:
		out.NotChecked(t.LacksNodes())
	case len(candidates) == 0:
		out.NotChecked(topology.MissingFor(w.Object(),
			"no group takes its pods and can mount its volumes. Check its selector, tolerations and storage class."))
	case largest == topology.Unbounded:
		out.NotChecked(topology.MissingFor(w.Object(),
			"the limit of a node that takes its pods is not known, as under Auto Mode or without instance types."))
	case w.VolumesPerPod() > largest:
		out.At(cluster.OfVolumes).Report(w.Object(), finding.Finding{
			Message: fmt.Sprintf("would mount %d volumes in one pod, and no node takes more than %d",
				w.VolumesPerPod(), largest),
			Detail: "The pod would stay Pending.", Fix: advise(addLargerGroup),
		}, measured("volumes too many in a pod", w.VolumesPerPod()-largest))
	case w.Gathered() > largest:
		out.At(cluster.OfSpreading, cluster.OfPlacement).Report(w.Object(), finding.Finding{
			Message: fmt.Sprintf("would gather %d volumes on one node, which takes at most %d", w.Gathered(), largest),
			Detail: "A required affinity or selector ties the pods to one host, " +
				"so those past its limit stay Pending, however many nodes there are.",
			Fix: advise(addLargerGroup, restartsPods.to("Make the affinity preferred or zone-wide").but("they may part")),
		}, measured("volumes too many on a node", w.Gathered()-largest))
	case w.OwnVolumes() > room:
		out.At(cluster.OfReplicas).Report(w.Object(), lackOfRoom("would need", w.OwnVolumes(), room, candidates),
			measured(tooManyInAll, w.OwnVolumes()-room))
	default:
		return room, true
	}
	return 0, false
}

// checkTypesOfPools finds the NodePools that may launch too small a node for a pod which some other node would take.
func checkTypesOfPools(t *topology.Topology, w *topology.Workload, out *output) {
	candidates := t.CandidatesFor(w)
	if !slices.ContainsFunc(candidates, func(c *topology.Candidate) bool { return c.Most >= w.VolumesPerPod() }) {
		return
	}
	for _, c := range list.Where(candidates, func(c *topology.Candidate) bool { return c.Manager == cluster.Karpenter }) {
		small, least := c.TooSmallFor(w)
		small, launches := c.Launches(small)
		if !out.Holds(launches) {
			continue
		}
		families := list.Distinct(list.Map(small, typeGround))
		out.At(cluster.OfVolumes).Report(w.Object(), finding.Finding{
			Severity: cluster.Warning,
			Message: fmt.Sprintf("would mount %d volumes in one pod, and NodePool %q allows types that take as few as %d",
				w.VolumesPerPod(), c.Name, least),
			Detail: fmt.Sprintf("Those are in %s. Karpenter does not choose by volume limit, so it can launch one such "+
				"node after another while the pod stays Pending.", phrase.And(families)),
			Fix: advise(restartsPods.to("Give the pods a required node affinity that leaves those out of " +
				"karpenter.k8s.aws/instance-family")),
		}, because("too few slots on", families...))
	}
}

// checkZonesHaveRoom finds the zones that hold more volumes than the groups there can attach.
func checkZonesHaveRoom(t *topology.Topology, workloads []*topology.Workload, out *output) {
	byZone := demandsByZone(t, workloads)
	for _, zone := range slices.Sorted(maps.Keys(byZone)) {
		for _, crowd := range crowdsAmong(byZone[zone]) {
			f := lackOfRoom("would need", crowd.needed, crowd.room, crowd.candidates)
			f.Severity, f.Detail = cluster.Warning, "Volumes that exist stay in their zone. "+f.Detail
			f.Message = fmt.Sprintf("would need %d volumes in %s, and the nodes there have room for %d",
				crowd.needed, zone, crowd.room)
			for _, w := range crowd.workloads {
				out.At(cluster.OfReplicas).Report(w.Object(), f, measured(tooManyInAll+" in "+zone, crowd.needed-crowd.room))
			}
		}
	}
}

const tooManyInAll = "volumes too many"

func lackOfRoom(verb string, needed, room int, candidates []*topology.Candidate) finding.Finding {
	sizes := list.Map(candidates, func(c *topology.Candidate) string {
		return fmt.Sprintf("%s with %d slots in %q", phrase.Count(c.Max, "node"), c.Most, c.Name)
	})
	return finding.Finding{
		Message: fmt.Sprintf("%s %d volumes, and the nodes have room for %d", verb, needed, room),
		Detail:  fmt.Sprintf("That is %s at full size. The remaining pods would stay Pending.", phrase.And(sizes)),
		Fix:     advise(addsNodes.to("Raise the groups' maximum size"), addLargerGroup),
	}
}

// roomOf is how many volumes the group holds at full size, of pods with this many of their own beside shared ones.
func roomOf(c *topology.Candidate, own, shared int) int {
	if c.MostNodes() == topology.Unbounded || own == 0 {
		return topology.Unbounded
	}
	return min(c.Max*schedule.PodsWithin(c.Most, own, shared)*own, topology.Unbounded)
}

// demand is a number of a workload's volumes that only some groups can attach.
type demand struct {
	*topology.Workload
	candidates []*topology.Candidate
	volumes    int
}

// demandsByZone counts the volumes that exist. Each counts once, however many workloads mount it.
func demandsByZone(t *topology.Topology, workloads []*topology.Workload) map[string][]demand {
	byZone, counted := map[string][]demand{}, map[string]bool{}
	for _, w := range workloads {
		volumes := map[string]int{}
		for _, pod := range w.Pinned {
			for _, claim := range pod.Claims {
				if len(pod.Zones) == 1 && !counted[claim.Bound.Name] && w.RunsForGood() && !w.Repeats {
					counted[claim.Bound.Name] = true
					volumes[pod.Zones[0]]++
				}
			}
		}
		for zone, count := range volumes {
			isThere := func(c *topology.Candidate) bool { return c.TakesIn(w, zone).Verdict != verdict.No }
			// A zone in which no group takes the pods is another fault.
			if there := list.Where(t.CandidatesFor(w), isThere); len(there) > 0 {
				byZone[zone] = append(byZone[zone], demand{w, there, count})
			}
		}
	}
	return byZone
}

// crowd is a set of workloads that are confined to groups which cannot hold them all.
type crowd struct {
	workloads    []*topology.Workload
	candidates   []*topology.Candidate
	needed, room int
}

// crowdsAmong gathers the demands by their candidates, as those with the same ones are confined together or not at all.
func crowdsAmong(demands []demand) []crowd {
	// A Job waits for a slot, and gives it back.
	lasting := list.Where(demands, func(d demand) bool { return d.RunsForGood() && !d.Repeats })
	sets := list.Group(lasting, func(d demand) string {
		var key []byte
		for _, c := range d.candidates {
			key = fmt.Appendf(key, "%p %d ", c.Group, c.Most)
		}
		return string(key)
	})
	all := list.Map(sets, func(set []demand) crowd { return confinedTo(set[0].candidates, sets) })
	return list.Where(all, func(c crowd) bool { return c.needed > c.room })
}

func confinedTo(candidates []*topology.Candidate, sets [][]demand) crowd {
	crowd, limits := crowd{candidates: candidates}, map[*topology.Group]int{}
	for _, c := range candidates {
		crowd.room, limits[c.Group] = min(crowd.room+roomOf(c, 1, 0), topology.Unbounded), c.Most
	}
	liesOutside := func(c *topology.Candidate) bool { return limits[c.Group] < c.Most }
	for _, set := range sets {
		if !slices.ContainsFunc(set[0].candidates, liesOutside) {
			for _, d := range set {
				crowd.workloads, crowd.needed = append(crowd.workloads, d.Workload), crowd.needed+d.volumes
			}
		}
	}
	return crowd
}
