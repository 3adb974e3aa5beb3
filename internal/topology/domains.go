package topology

import (
	"maps"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// floor returns the most pods that the emptiest domain can come to have, and says what could hide an emptier one.
func (c *clashSearch) floor(spread schedule.Spread) (int, Missing) {
	domains := c.domainsOf(spread)
	doubts := domains.doubts.With(c.lacksNodes())
	if spread.MinDomains != nil && doubts == nil && domains.most < int(*spread.MinDomains) {
		return 0, nil
	}
	if domains.hasClosed && !domains.mixesStandIns {
		return 0, nil
	}
	if domains.mixesStandIns {
		return c.w.Replicas, missingZoneNames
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
	doubts        Missing
}

func (c *clashSearch) domainsOf(spread schedule.Spread) domains {
	d := domains{byZone: map[string]int{}}
	ofHosts := spread.Key == corev1.LabelHostname
	possible := map[string]bool{}
	for _, g := range c.nodeGroups() {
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
				d.hasClosed = d.hasClosed || g.takesIn(c.w, zone).Verdict == verdict.No
			default:
				d.byZone[zone] = 1
				d.hasClosed = d.hasClosed || c.mostNodes(c.w, zone) == 0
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
		if c.mostNodes(c.w, zone) > 0 {
			d.byZone[zone] = max(d.byZone[zone], 1)
		}
	}
	return d
}

func (c *clashSearch) unsureOfDomains() Missing {
	return MissingFor(c.w.Object(), "whether its spreading can be met hangs on which nodes run at the time. "+
		"Check it against the running cluster.")
}

// countsAsDomain tells whether the scheduler counts the group's nodes in a zone.
func (c *clashSearch) countsAsDomain(g *Group, zone string, spread schedule.Spread) verdict.Verdict {
	least, most := verdict.Yes, verdict.No
	for _, part := range g.alikeTo(c.w.Placement) {
		if part.Zone == zone {
			counts := c.w.Placement.CountsOn(spread, part.Node)
			least, most = min(least, counts), max(most, counts)
		}
	}
	// Which of its types the group launches is chance.
	return max(least, min(most, verdict.Maybe))
}
