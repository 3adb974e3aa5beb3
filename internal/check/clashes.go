package check

import (
	"fmt"
	"maps"
	"slices"
	"sort"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

func describeClash(clash clash) finding.Finding {
	const onlyAWish = "the scheduler may then go against it"
	f := finding.Finding{
		Message: fmt.Sprintf("cannot meet its %s where its volumes are", clash.Constraint),
		Detail: fmt.Sprintf("Volumes hold %s to %s, and the constraint on %s allows %d there. "+
			"The rest would stay Pending.",
			phrase.Count(clash.Pinned, "pod"), clash.Zone, clash.TopologyKey, clash.Allowed),
		Fix: advise(restartsPods.to("Make it preferred in place of required").but(onlyAWish), moveVolume),
	}
	switch clash.Constraint {
	case bySpreading:
		f.Fix = advise(restartsPods.to("Set whenUnsatisfiable: ScheduleAnyway").but(onlyAWish), moveVolume)
	case byAffinity:
		f.Detail = fmt.Sprintf("Volumes hold %s to %s, and the pods that it must be near by %s are held to another "+
			"zone. Some would stay Pending.", phrase.Count(clash.Pinned, "pod"), clash.Zone, clash.TopologyKey)
	}
	return f
}

// floor returns the most pods that the emptiest domain can come to have, and says what could hide an emptier one.
func (c *clashSearch) floor(spread schedule.Spread) (int, topology.Missing) {
	domains := c.domainsOf(spread)
	doubts := domains.doubts.With(c.LacksNodes())
	if spread.MinDomains != nil && doubts == nil && domains.most < int(*spread.MinDomains) {
		return 0, nil
	}
	if domains.hasClosed && !domains.mixesStandIns {
		return 0, nil
	}
	if domains.mixesStandIns {
		return c.w.Replicas, topology.MissingZoneNames
	}
	// The free pods fill the emptiest domains first.
	isOutOfReach := func(level int) bool {
		needed := 0
		for zone, count := range domains.byZone {
			needed += max(level*count-c.pinned[zone], 0)
		}
		return needed > c.free
	}
	return sort.Search(c.w.Replicas+1, isOutOfReach) - 1, doubts
}

// domains are the zones or the nodes over which the scheduler spreads a workload.
type domains struct {
	// byZone counts those that are sure to be there, and most all that can come to be.
	byZone map[string]int
	most   int
	// hasClosed is set when one of them counts although it takes none of the pods.
	hasClosed     bool
	mixesStandIns bool
	doubts        topology.Missing
}

func (c *clashSearch) domainsOf(spread schedule.Spread) domains {
	d := domains{byZone: map[string]int{}}
	ofHosts := spread.Key == corev1.LabelHostname
	possible := map[string]bool{}
	for _, g := range c.NodeGroups() {
		if !g.IsAutoScalingGroup() || g.Lacks(cluster.Zones|cluster.StartSize|cluster.MaxSize) != nil {
			d.doubts = d.doubts.With(c.unsureOfDomains())
			continue
		}
		for _, zone := range g.Zones {
			counts := c.countsAsDomain(g, zone, spread)
			// Auto Scaling keeps a group's zones even.
			nodes := g.Start / len(g.Zones)
			switch {
			case counts == verdict.No:
				continue
			case counts == verdict.Maybe || nodes == 0:
				d.doubts = d.doubts.With(c.unsureOfDomains())
			case ofHosts:
				d.byZone[zone] += nodes
				d.most += g.Max
				d.hasClosed = d.hasClosed || g.TakesIn(c.w, zone).Verdict == verdict.No
			default:
				d.byZone[zone] = 1
				d.hasClosed = d.hasClosed || mostNodes(c.Topology, c.w, zone) == 0
			}
			possible[zone] = true
		}
	}
	if !ofHosts {
		d.most = len(possible)
	}
	for zone := range c.pinned {
		isPossible := cluster.AmongZones(zone, slices.Collect(maps.Keys(possible)))
		d.mixesStandIns = d.mixesStandIns || isPossible == verdict.Maybe
		if mostNodes(c.Topology, c.w, zone) > 0 {
			d.byZone[zone] = max(d.byZone[zone], 1)
		}
	}
	return d
}

func (c *clashSearch) unsureOfDomains() topology.Missing {
	return topology.MissingFor(c.w.Object(), "whether its spreading can be met hangs on which nodes run at the time. "+
		"Check it against the running cluster.")
}

// countsAsDomain tells whether the scheduler counts the group's nodes in a zone.
func (c *clashSearch) countsAsDomain(g *topology.Group, zone string, spread schedule.Spread) verdict.Verdict {
	least, most := verdict.Yes, verdict.No
	for node := range g.KindsFor(c.w.Placement) {
		if node.Zone == zone {
			counts := c.w.Placement.CountsOn(spread, node)
			least, most = min(least, counts), max(most, counts)
		}
	}
	// Which of its types the group launches is chance.
	return max(least, min(most, verdict.Maybe))
}

// constraint is a kind of rule by which pods place themselves among other pods.
type constraint string

// The constraints, worded to fit in a message.
const (
	bySpreading    constraint = "hard topology spread"
	byAntiAffinity constraint = "required anti-affinity"
	byAffinity     constraint = "required affinity"
)

// clash is a constraint that the pods of a workload cannot meet where their volumes hold them.
type clash struct {
	Constraint  constraint
	TopologyKey string
	// Zone holds Pinned of the pods, and the constraint lets it have Allowed.
	Zone            string
	Pinned, Allowed int
}

// clashOf finds a constraint of the workload that its volumes' zones rule out, however far the groups grow.
func clashOf(t *topology.Topology, w *topology.Workload) (clash, topology.Answer) {
	pinned, free := w.PodsByZone()
	if len(pinned) == 0 {
		return clash{}, topology.No
	}
	c := clashSearch{Topology: t, w: w, pinned: pinned, free: free, found: topology.No}
	for _, term := range w.Placement.AntiAffinity() {
		if term.Selects(w.Placement) == verdict.Yes && dividesZones(term.Key) {
			c.limit(byAntiAffinity, term.Key, 1, topology.Yes)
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
	*topology.Topology
	w      *topology.Workload
	pinned map[string]int
	free   int

	clash clash
	found topology.Answer
}

// note keeps the first clash that is certain.
func (c *clashSearch) note(clash clash, holds topology.Answer) {
	if c.found.Verdict != verdict.Yes {
		c.clash = clash
		c.found = c.found.Or(holds)
	}
}

// limit notes a zone that has more pods than its domains take, at perDomain each.
func (c *clashSearch) limit(constraint constraint, key string, perDomain int, holds topology.Answer) {
	for _, zone := range slices.Sorted(maps.Keys(c.pinned)) {
		domains := mostNodes(c.Topology, c.w, zone)
		if key != corev1.LabelHostname {
			domains = min(domains, 1)
		}
		// A zone without any node is another fault.
		if allowed := domains * perDomain; domains > 0 && c.pinned[zone] > allowed {
			c.note(clash{constraint, key, zone, c.pinned[zone], allowed}, holds)
		}
	}
}

// mostNodes counts the nodes that may take the workload in a zone when every group is at its full size.
func mostNodes(t *topology.Topology, w *topology.Workload, zone string) int {
	if t.LacksNodes() != nil {
		return topology.Unbounded
	}
	nodes := 0
	for _, g := range t.VolumeGroups() {
		switch {
		case g.TakesIn(w, zone).Verdict == verdict.No:
		case !g.IsAutoScalingGroup() || g.Unknown.Has(cluster.MaxSize):
			return topology.Unbounded
		default:
			nodes = min(nodes+g.Max, topology.Unbounded)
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
	holds := topology.Yes
	if counted, _ := c.SelectedBy(spread.Term); len(counted) > 1 {
		holds = topology.UnsureOf(c.w.Object(),
			"its spreading counts the pods of other workloads too, whose zones are not known. Compare them by hand.")
	}
	floor, doubts := c.floor(spread)
	skew := int(spread.MaxSkew)
	c.limit(bySpreading, spread.Key, floor+skew, holds)
	// A domain that the input does not show would be empty.
	if doubts != nil {
		c.limit(bySpreading, spread.Key, skew, topology.Maybe(doubts))
	}
}

// follow notes a zone in which the pods would find none of those that they must be near.
func (c *clashSearch) follow(term *schedule.Term) {
	leaders, _ := c.SelectedBy(term)
	zones := slices.Sorted(maps.Keys(c.pinned))
	zones = slices.DeleteFunc(zones, func(zone string) bool { return mostNodes(c.Topology, c.w, zone) == 0 })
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
			c.note(clash{byAffinity, term.Key, zone, c.pinned[zone], 0}, topology.Yes)
		}
	}
}
