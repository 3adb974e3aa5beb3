package csi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// defaultMaxDaemonSets is how many entries the default strategy and Compact make, unless told otherwise.
const defaultMaxDaemonSets = 4

// layout is one way to serve every type under Compact.
type layout struct {
	// reserve is what the default DaemonSet is told to set aside, or 0 to leave it as the user has it.
	reserve int
	// listed holds, for each source, the types that need an entry, and tiers the limits of those entries.
	listed [][]string
	tiers  []tiers
	// slots is the sum of what the types get.
	slots int
}

// beats prefers more slots, and then shorter lists.
func (l layout) beats(other layout) bool {
	listed := func(l layout) int { return len(slices.Concat(l.listed...)) }
	return other.tiers == nil || cmp.Or(cmp.Compare(l.slots, other.slots), cmp.Compare(listed(other), listed(l))) > 0
}

// compact leaves each source the types that it serves safely, and shares a few limits among the rest.
func (g *generator) compact(sources []source, served []map[string]int) ([][]entry, error) {
	var best layout
	for _, reserve := range g.possibleReserves(sources) {
		if next, fits := g.layOut(sources, served, reserve); fits && next.beats(best) {
			best = next
		}
	}
	if best.tiers == nil {
		return nil, mostArgument.Place().Fault(fmt.Errorf("more than %d of the DaemonSets in values need an entry "+
			"of their own beside them. Raise max_daemon_sets, or give some a volumeAttachLimit", g.mostEntries()))
	}
	if best.reserve > 0 {
		g.values.Set(best.reserve, "node", chart.ReservedKey)
	}
	entries := make([][]entry, len(sources))
	for i, t := range best.tiers {
		for rank, limit := range t.limits {
			types := slices.DeleteFunc(slices.Clone(best.listed[i]), func(name string) bool {
				return t.limitFor(served[i][name]) != limit
			})
			// Named by rank, an entry whose limit changes is rolled and not made anew.
			entries[i] = append(entries[i], entry{fmt.Sprintf("tier-%d", rank+1), limit, types})
		}
	}
	return entries, nil
}

func (g *generator) mostEntries() int { return cmp.Or(g.MaxDaemonSets, defaultMaxDaemonSets) }

// possibleReserves returns 0, and each number of disks and spare slots above 1 that a group has. With such a reserve,
// the driver counts rightly on a type with dedicated slots, even where it cannot reach instance metadata.
func (g *generator) possibleReserves(sources []source) []int {
	reserves := []int{0}
	if !g.mayReserve(sources) {
		return reserves
	}
	for _, group := range g.topology.Groups {
		disks := group.Image.Disks() + group.ExtraVolumes + g.Headroom
		if group.Unknown.Has(cluster.Disks | cluster.Image) {
			disks++
		}
		if group.NeedsPlugin() && disks > 1 {
			reserves = append(reserves, disks)
		}
	}
	return list.Distinct(reserves)
}

// mayReserve is false where a reserve would replace a setting of the user's, or could be too low for an unseen node.
func (g *generator) mayReserve(sources []source) bool {
	hasUnseenTypes := slices.ContainsFunc(g.topology.Groups, func(group *topology.Group) bool {
		return group.NeedsPlugin() && group.Unknown.Has(cluster.Types)
	})
	hasOwnSetting := slices.ContainsFunc(sources, func(s source) bool {
		return s.twins[0].Reserved != nil || s.twins[0].Limit != nil
	})
	reachesAll := !g.hasWindows() || release.ChartPassesWindowsReserved.In(g.driver.ChartVersion())
	return g.cluster.ShowsAllNodes() && !hasUnseenTypes && !hasOwnSetting && reachesAll &&
		chart.Takes(g.driver, "node."+chart.ReservedKey)
}

func (g *generator) layOut(sources []source, served []map[string]int, reserve int) (layout, bool) {
	l := layout{reserve: reserve, listed: make([][]string, len(sources))}
	safe := make([][]int, len(sources))
	for i, s := range sources {
		for _, name := range slices.Sorted(maps.Keys(served[i])) {
			limit := served[i][name]
			isRaised := g.ownLimit(s, name) < limit // by an override
			if own := g.mostAdvertised(s, name, reserve); own <= limit && !isRaised {
				l.slots += own
				continue
			}
			l.listed[i] = append(l.listed[i], name)
			safe[i] = append(safe[i], limit)
		}
	}
	chosen, fits := shareTiers(safe, g.mostEntries())
	l.tiers = chosen
	for _, t := range chosen {
		l.slots += t.slots
	}
	return l, fits
}

// mostAdvertised returns the most that a source reports on a type. It does not count on instance metadata.
func (g *generator) mostAdvertised(s source, name string, reserve int) int {
	most := 0
	for _, twin := range s.twins {
		if twin.OS == "linux" || g.hasWindows() {
			most = max(most, topology.LimitOf(twin, s.driver, new(g.rows[name]), max(reserve, 1)))
		}
	}
	return most
}
