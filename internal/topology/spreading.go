package topology

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Constraint is a kind of rule by which pods place themselves among other pods.
type Constraint string

// The constraints, worded to fit in a message.
const (
	Spreading    Constraint = "hard topology spread"
	AntiAffinity Constraint = "required anti-affinity"
	Affinity     Constraint = "required affinity"
)

// Clash is a constraint that the pods of a workload cannot meet where their volumes hold them.
type Clash struct {
	Constraint  Constraint
	TopologyKey string
	// Zone holds Pinned of the pods, and the constraint lets it have Allowed.
	Zone            string
	Pinned, Allowed int
}

// ClashOf finds a constraint of the workload that its volumes' zones rule out, however far the groups grow.
func (t *Topology) ClashOf(w *Workload) (Clash, Answer) {
	pinned, free := w.PodsByZone()
	if len(pinned) == 0 {
		return Clash{}, no
	}
	c := clashSearch{Topology: t, w: w, pinned: pinned, free: free, found: no}
	for _, term := range w.Placement.AntiAffinity() {
		if term.Selects(w.Placement) == verdict.Yes && dividesZones(term.Key) {
			c.limit(AntiAffinity, term.Key, 1, yes)
		}
	}
	for _, spread := range w.Placement.Spreads() {
		if spread.WhenUnsatisfiable == corev1.DoNotSchedule && dividesZones(spread.Key) {
			c.spread(spread)
		}
	}
	for _, term := range w.Placement.Affinity() {
		if dividesZones(term.Key) {
			c.follow(term)
		}
	}
	return c.clash, c.found
}

// dividesZones tells whether each domain of a topology key lies within one zone.
func dividesZones(key string) bool {
	return key == corev1.LabelHostname || slices.Contains(cluster.ZoneLabels, key)
}

type clashSearch struct {
	*Topology
	w      *Workload
	pinned map[string]int
	free   int

	clash Clash
	found Answer
}

// note keeps the first clash that is certain.
func (c *clashSearch) note(clash Clash, holds Answer) {
	if c.found.Verdict != verdict.Yes {
		c.clash = clash
		c.found = c.found.Or(holds)
	}
}

// limit notes a zone that has more pods than its domains take, at perDomain each.
func (c *clashSearch) limit(constraint Constraint, key string, perDomain int, holds Answer) {
	for _, zone := range slices.Sorted(maps.Keys(c.pinned)) {
		domains := c.mostNodes(c.w, zone)
		if key != corev1.LabelHostname {
			domains = min(domains, 1)
		}
		// A zone without any node is another fault.
		if allowed := domains * perDomain; domains > 0 && c.pinned[zone] > allowed {
			c.note(Clash{constraint, key, zone, c.pinned[zone], allowed}, holds)
		}
	}
}

// mostNodes counts the nodes that may take the workload in a zone when every group is at its full size.
func (t *Topology) mostNodes(w *Workload, zone string) int {
	if t.lacksNodes() != nil {
		return Unbounded
	}
	nodes := 0
	for _, g := range t.VolumeGroups() {
		switch {
		case g.takesIn(w, zone).Verdict == verdict.No:
		case !g.IsAutoScalingGroup() || g.Unknown.Has(cluster.MaxSize):
			return Unbounded
		default:
			nodes = min(nodes+g.Max, Unbounded)
		}
	}
	return nodes
}

func (c *clashSearch) spread(spread schedule.Spread) {
	tellsPodsApart := func(key string) bool {
		return key == appsv1.StatefulSetPodNameLabel || key == appsv1.PodIndexLabel
	}
	if spread.Selects(c.w.Placement) != verdict.Yes || slices.ContainsFunc(spread.MatchLabelKeys, tellsPodsApart) {
		return
	}
	holds := yes
	if counted, _ := c.selectedBy(spread.Term); len(counted) > 1 {
		holds = maybe(MissingFor(c.w.Object(),
			"its spreading counts the pods of other workloads too, whose zones are not known. Compare them by hand."))
	}
	floor, doubts := c.floor(spread)
	skew := int(spread.MaxSkew)
	c.limit(Spreading, spread.Key, floor+skew, holds)
	// A domain that the input does not show would be empty.
	if doubts != nil {
		c.limit(Spreading, spread.Key, skew, maybe(doubts))
	}
}

// follow notes a zone in which the pods would find none of those that they must be near.
func (c *clashSearch) follow(term *schedule.Term) {
	leaders, _ := c.selectedBy(term)
	zones := slices.Sorted(maps.Keys(c.pinned))
	zones = slices.DeleteFunc(zones, func(zone string) bool { return c.mostNodes(c.w, zone) == 0 })
	var near []string
	for _, leader := range leaders {
		pinned, free := leader.PodsByZone()
		switch {
		case leader == c.w:
		case free > 0:
			return
		default:
			near = slices.AppendSeq(near, maps.Keys(pinned))
		}
	}
	// Pods that follow only each other go where the first of them does.
	if len(near) == 0 && len(leaders) > 0 && len(zones) > 0 {
		near = zones[:1]
	}
	for _, zone := range zones {
		if len(near) > 0 && cluster.AmongZones(zone, near) == verdict.No {
			c.note(Clash{Affinity, term.Key, zone, c.pinned[zone], 0}, yes)
		}
	}
}
