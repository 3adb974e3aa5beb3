package check

import (
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/placement"
)

// unbounded stands for a limit that is not known, or a group without a size.
const unbounded = math.MaxInt32

// offer is a group that may take a pod, with the range of its nodes' limits.
type offer struct {
	group
	least, most int
}

func (r *run) offersFor(w cluster.Workload) []offer {
	pod := placement.NewPod(w.Pod)
	var offers []offer
	for _, g := range r.volumeGroups() {
		o := offer{group: g, least: unbounded}
		for _, n := range g.nodes {
			if pod.Fits(n.Node) == placement.No {
				continue
			}
			limit := unbounded
			if len(n.runs) == 1 && len(n.mayRun) == 0 {
				if _, fixed := n.runs[0].FixedLimit(); fixed || n.Type.Name != "" {
					limit = max(n.runs[0].advertises(n), 1)
				}
			}
			o.least, o.most = min(o.least, limit), max(o.most, limit)
		}
		if o.most > 0 {
			offers = append(offers, o)
		}
	}
	return offers
}

var workloadDoesNotFit = Rule{
	ID: "workload-does-not-fit", Level: cluster.Error, check: checkWorkloadFits, quotesValues: true,
	Title:   "A workload needs more volumes than its nodes can attach",
	Symptom: "0/3 nodes are available: 3 node(s) exceed max volume count.",
	Why: "The scheduler counts a node's volumes against its limit. A pod with too many claims, a workload whose claims outnumber " +
		"the slots of its groups at full size, or pods that a required affinity gathers on one node stay Pending. Fargate mounts no EBS volume at all.",
	Fix: "Let the groups grow further, use types with more slots, or loosen the affinity.",
}

func checkWorkloadFits(r *run) {
	demands := r.demands()
	for _, d := range demands {
		if d.perPod() == 0 || r.reportFargate(d) || r.lacksValues() || r.lacksNodes() {
			continue
		}
		offers := r.offersFor(d.Workload)
		largest, room := 0, 0
		for _, o := range offers {
			largest, room = max(largest, o.most), min(room+o.room(d), unbounded)
		}
		switch gathered := gatheredWith(d, demands); {
		case len(offers) == 0:
			r.skipFor(d.subject(), "no group that mounts volumes takes its pods. Check its selector and tolerations.")
		case largest == unbounded:
			r.skipFor(d.subject(), "the limit of a node that takes its pods is not known. State the groups' instance types.")
		case d.perPod() > largest:
			r.report(d.subject(), claim{
				says:   fmt.Sprintf("would mount %d volumes in one pod, and no node takes more than %d", d.perPod(), largest),
				detail: "The pod would stay Pending.", fix: "Use fewer claims, or add a group of a type with more slots.",
			})
		case gathered > largest:
			r.report(d.subject(), claim{
				says:   fmt.Sprintf("would gather %d volumes on one node, which takes at most %d", gathered, largest),
				detail: "A required affinity or selector ties the pods to one host, so those past its limit stay Pending, however many nodes there are.",
				fix:    "Make the affinity preferred or zone-wide, or use a type with more slots.",
			})
		case d.Replicas*d.own > room:
			r.report(d.subject(), claim{
				says:   fmt.Sprintf("would need %d volumes, and the nodes have room for %d", d.Replicas*d.own, room),
				detail: fmt.Sprintf("That is %s at full size. The remaining pods would stay Pending.", describeOffers(offers)),
				fix:    "Raise the groups' maximum size, or use types with more slots.",
			})
		}
	}
}

// room is how many of the workload's own volumes the group holds at full size.
func (o offer) room(d demand) int {
	if !o.IsAutoScalingGroup() || o.Unknown.Has(cluster.MaxSize) || d.own == 0 {
		return unbounded
	}
	return min(o.Max*(max(o.most-d.shared, 0)/d.own*d.own), unbounded)
}

func describeOffers(offers []offer) string {
	texts := make([]string, len(offers))
	for i, o := range offers {
		texts[i] = fmt.Sprintf("%s with %d slots in %q", phrase.Count(o.Max, "node"), o.most, o.Name)
	}
	return phrase.And(texts)
}

func (r *run) reportFargate(d demand) bool {
	for _, g := range r.groups {
		if d.Annotations[cluster.ComputeTypeLabel] != "ec2" && placement.OnFargate(g.Group, d.Namespace, d.Labels) {
			r.report(d.subject(), claim{
				says:   "would run on Fargate, which cannot mount EBS volumes",
				detail: fmt.Sprintf("Fargate profile %q selects its pods, so they would stay Pending whatever other nodes there are.", g.Name),
				fix:    "Narrow the profile's selectors, or move the workload to another namespace.",
			})
			return true
		}
	}
	return false
}

// perHost returns the workloads, by index, that each of these terms on kubernetes.io/hostname selects.
func perHost(terms []corev1.PodAffinityTerm, namespace string, demands []demand) [][]int {
	var selections [][]int
	for _, term := range terms {
		if term.TopologyKey != corev1.LabelHostname || term.NamespaceSelector != nil {
			continue
		}
		var selected []int
		for i, other := range demands {
			inReach := slices.Contains(term.Namespaces, other.Namespace) || len(term.Namespaces) == 0 && other.Namespace == namespace
			if inReach && placement.SelectsPod(term.LabelSelector, other.Labels) {
				selected = append(selected, i)
			}
		}
		selections = append(selections, selected)
	}
	return selections
}

func (d demand) follows(demands []demand) [][]int {
	if d.Pod.Affinity == nil || d.Pod.Affinity.PodAffinity == nil {
		return nil
	}
	return perHost(d.Pod.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, d.Namespace, demands)
}

// gatheredWith returns how many volumes are forced onto the one node that the workload must run on, or 0 if it is free.
// Pods that follow a set of leaders share a node when those are one pod, or all follow each other.
func gatheredWith(d demand, demands []demand) int {
	most := 0
	if d.Pod.NodeSelector[corev1.LabelHostname] != "" {
		most = d.total()
	}
	for _, leaders := range d.follows(demands) {
		followsThem := func(other demand) bool {
			return slices.ContainsFunc(other.follows(demands), func(theirs []int) bool { return slices.Equal(theirs, leaders) })
		}
		onePod := len(leaders) == 1 && demands[leaders[0]].Replicas == 1
		if len(leaders) == 0 || !onePod && slices.ContainsFunc(leaders, func(i int) bool { return !followsThem(demands[i]) }) {
			continue
		}
		volumes, shared := 0, 0
		for i, other := range demands {
			if slices.Contains(leaders, i) || followsThem(other) {
				// Workloads may share the same claims, so only the largest set of those is certain.
				volumes, shared = volumes+other.Replicas*other.own, max(shared, other.shared)
			}
		}
		most = max(most, volumes+shared)
	}
	return most
}
