package check

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// checkClashes reports the first constraint among pods that the zones of a workload's volumes rule out,
// however far the groups grow. Where none is certain, it says what is missing.
func checkClashes(t *topology.Topology, w *topology.Workload, out *output) {
	c := clashSearch{Topology: t, w: w, out: out.At(cluster.OfSpreading)}
	if c.pinned, c.free = w.PodsByZone(); len(c.pinned) == 0 {
		return
	}
	for _, term := range w.Placement.AntiAffinity() {
		if c.binds(term, verdict.Yes) {
			c.limit("required anti-affinity", term.Key, 1, topology.Yes, makePreferred)
		}
	}
	for _, spread := range w.Placement.Spreads() {
		if c.binds(spread.Term, max(verdict.Of(spread.IsKnown()), verdict.Maybe)) {
			c.spread(spread)
		}
	}
	for _, term := range w.Placement.Affinity() {
		if dividesZones(term.Key) {
			c.follow(term)
		}
	}
	out.NotChecked(c.found.Missing)
}

const onlyAWish = "the scheduler may then go against it"

var (
	makePreferred = restartsPods.to("Make it preferred in place of required").but(onlyAWish)
	makeSoft      = restartsPods.to("Set whenUnsatisfiable: ScheduleAnyway").but(onlyAWish)
)

// dividesZones tells whether each domain of a topology key lies within one zone.
func dividesZones(key string) bool {
	return key == corev1.LabelHostname || slices.Contains(cluster.ZoneLabels, key)
}

type clashSearch struct {
	*topology.Topology
	w      *topology.Workload
	out    *output
	pinned map[string]int
	free   int
	found  topology.Answer
}

// binds tells whether a term holds among the workload's own pods, in domains that lie within one zone.
func (c *clashSearch) binds(term *schedule.Term, isHard verdict.Verdict) bool {
	divides := max(verdict.Of(dividesZones(term.Key)), min(verdict.Of(cluster.IsUnknown(term.Key)), verdict.Maybe))
	binds := min(term.Selects(c.w.Placement), divides, isHard, verdict.Of(c.w.Replicas > 1))
	return c.out.Holds(topology.Doubting(binds, topology.MissingFor(c.w.Object(),
		"a part of its spreading or anti-affinity is not known. Check again once it is.")))
}

// note takes a constraint that lets a zone have only so many of the pods that are held to it.
func (c *clashSearch) note(constraint, key, zone string, allowed int, holds topology.Answer, but string, loosen cure) {
	if c.found.Verdict != verdict.Yes && holds.Verdict == verdict.Yes {
		c.out.Report(c.w.Object(), finding.Finding{
			Message: fmt.Sprintf("cannot meet its %s where its volumes are", constraint),
			Detail:  fmt.Sprintf("Volumes hold %s to %s, and %s", phrase.Count(c.pinned[zone], "pod"), zone, but),
			Fix:     advise(loosen, moveVolume),
		}, measured(fmt.Sprintf("pods too many for %s by %s", constraint, key), c.pinned[zone]-allowed))
	}
	c.found = c.found.Or(holds)
}

// limit notes a zone that has more pods than its domains take, at perDomain each.
func (c *clashSearch) limit(constraint, key string, perDomain int, holds topology.Answer, loosen cure) {
	for _, zone := range slices.Sorted(maps.Keys(c.pinned)) {
		domains := c.mostNodes(zone)
		if key != corev1.LabelHostname {
			domains = min(domains, 1)
		}
		// A zone without any node is another fault.
		if allowed := domains * perDomain; domains > 0 && c.pinned[zone] > allowed {
			but := fmt.Sprintf("the constraint on %s allows %d there. The rest would stay Pending.", key, allowed)
			c.note(constraint, key, zone, allowed, holds, but, loosen)
		}
	}
}

// mostNodes counts the nodes that may take the workload in a zone when every group is at its full size.
func (c *clashSearch) mostNodes(zone string) int {
	if c.LacksNodes() != nil {
		return topology.Unbounded
	}
	nodes := 0
	for _, g := range c.VolumeGroups() {
		if g.TakesIn(c.w, zone).Verdict != verdict.No {
			nodes = min(nodes+g.MostNodes(), topology.Unbounded)
		}
	}
	return nodes
}

func (c *clashSearch) spread(spread schedule.Spread) {
	const constraint = "hard topology spread"
	tellsPodsApart := func(key string) bool {
		return key == appsv1.StatefulSetPodNameLabel || key == appsv1.PodIndexLabel
	}
	if slices.ContainsFunc(spread.MatchLabelKeys, tellsPodsApart) {
		return
	}
	holds := topology.Yes
	if len(c.SelectedBy(spread.Term)) > 1 {
		holds = topology.UnsureOf(c.w.Object(),
			"its spreading counts the pods of other workloads too, whose zones are not known. Compare them by hand.")
	}
	domains, doubts := c.domainsOf(spread)
	c.limit(constraint, spread.Key, spread.MostPerDomain(domains, c.pinned, c.free), holds, makeSoft)
	if doubts != nil && !domains.HasClosed {
		domains.HasClosed = true // one that the input does not show would be empty
		c.limit(constraint, spread.Key, spread.MostPerDomain(domains, c.pinned, c.free), topology.Maybe(doubts), makeSoft)
	}
}

// domainsOf also says what could hide a further one.
func (c *clashSearch) domainsOf(spread schedule.Spread) (d schedule.Domains, doubts topology.Missing) {
	unsure := topology.MissingFor(c.w.Object(), "whether its spreading can be met depends on which nodes run at the time. "+
		"Check it against the running cluster.")
	d.ByZone = map[string]int{}
	var possible []string
	for _, g := range c.NodeGroups() {
		if !g.IsAutoScalingGroup() || g.Lacks(cluster.Zones|cluster.StartSize|cluster.MaxSize) != nil {
			doubts = unsure
			continue
		}
		for _, zone := range g.Zones {
			// Auto Scaling keeps a group's zones even.
			switch counts, nodes := c.countsAsDomain(g, zone, spread), g.Start/len(g.Zones); {
			case counts == verdict.No:
				continue
			case counts == verdict.Maybe || nodes == 0:
				doubts = unsure
			case spread.Key == corev1.LabelHostname:
				d.ByZone[zone] += nodes
				d.Most += g.Max
				d.HasClosed = d.HasClosed || g.TakesIn(c.w, zone).Verdict == verdict.No
			case d.ByZone[zone] == 0:
				d.ByZone[zone] = 1
				d.Most++
				d.HasClosed = d.HasClosed || c.mostNodes(zone) == 0
			}
			possible = append(possible, zone)
		}
	}
	for zone := range c.pinned {
		if cluster.AmongZones(zone, possible) == verdict.Maybe {
			return schedule.Domains{Most: topology.Unbounded}, topology.MissingZoneNames
		}
		if c.mostNodes(zone) > 0 {
			d.ByZone[zone] = max(d.ByZone[zone], 1)
		}
	}
	if doubts = doubts.With(c.LacksNodes()); doubts != nil {
		d.Most = topology.Unbounded
	}
	return d, doubts
}

// countsAsDomain tells whether the scheduler counts the group's nodes in a zone.
func (c *clashSearch) countsAsDomain(g *topology.Group, zone string, spread schedule.Spread) verdict.Verdict {
	least, most := verdict.Yes, verdict.No
	for _, node := range g.KindsFor(c.w.Placement) {
		if node.Zone == zone {
			counts := c.w.Placement.CountsOn(spread, node)
			least, most = min(least, counts), max(most, counts)
		}
	}
	// Which of its types the group launches is chance.
	return max(least, min(most, verdict.Maybe))
}

// follow notes a zone in which the pods would find none of those that they must be near.
func (c *clashSearch) follow(term *schedule.Term) {
	leaders := c.SelectedBy(term)
	zones := list.Where(slices.Sorted(maps.Keys(c.pinned)), func(zone string) bool { return c.mostNodes(zone) > 0 })
	var near []string
	for _, leader := range leaders {
		switch pinned, free := leader.PodsByZone(); {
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
	but := "the pods that it must be near by " + term.Key + " are held to another zone. Some would stay Pending."
	for _, zone := range zones {
		if len(near) > 0 && cluster.AmongZones(zone, near) == verdict.No {
			c.note("required affinity", term.Key, zone, 0, topology.Yes, but, makePreferred)
		}
	}
}
