package picture

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

// mostSinglePoints is how many are spelled out below the picture. All are marked in it.
const mostSinglePoints = 5

func marked(name string) string { return name + " " + report.SinglePointMark }

func markedIf(isWeak bool, name string) string {
	if isWeak {
		return marked(name)
	}
	return name
}

// markSinglePoints marks what the table of ebsk8s whatif does.
func (m *clusterMap) markSinglePoints(world *whatif.World) {
	if !world.HasPods() {
		return
	}
	results, err := world.Table()
	if err != nil {
		m.singlePoints = []string{"Single points of failure are not marked. " + err.Error()}
		return
	}
	var weak whatif.Scenario
	results = list.Where(results, whatif.Result.IsSinglePoint)
	for i, r := range results {
		s := r.Scenario
		weak.Zones, weak.Types, weak.Groups = append(weak.Zones, s.Zones...), append(weak.Types, s.Types...), append(weak.Groups, s.Groups...)
		if i < mostSinglePoints {
			m.singlePoints = append(m.singlePoints, fmt.Sprintf("%s If you %s, %s.", report.SinglePointMark, s, report.Worst(r)))
		}
	}
	if more := len(results) - mostSinglePoints; more > 0 {
		m.singlePoints = append(m.singlePoints, fmt.Sprintf("%s And %d more, which ebsk8s whatif lists.", report.SinglePointMark, more))
	}
	for i := range m.columns {
		m.columns[i].isTried, m.columns[i].isWeak = true, slices.Contains(weak.Zones, m.columns[i].Name)
	}
	for i, groups := range world.GroupsByObject() {
		m.rows[i].weakTypes = weak.Types
		m.rows[i].isWeak = slices.ContainsFunc(groups, func(g *topology.Group) bool { return world.Loses(weak, g) })
	}
}
