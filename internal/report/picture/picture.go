// Package picture draws clusters: zones across, groups down, and each instance type's slots as a bar.
package picture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

// Maps holds a picture of each cluster.
type Maps []clusterMap

type clusterMap struct {
	title   string
	columns []zoneColumn
	rows    []groupRow
	// findings are numbered from 1, and marks refer to them so.
	findings []report.Finding
	// singlePoints has a sentence for each single point of failure.
	singlePoints []string
	// caveat says what the picture may lack, or is empty.
	caveat string
}

type mark struct {
	number   int
	severity cluster.Level
}

// zoneColumn has no name where it stands for zones that are not known.
type zoneColumn struct {
	topology.Zone
	heading string
	marks   []mark
	// isTried is set where there were pods to try the loss of each zone, type and group on, and isWeak where its own is dire.
	isTried, isWeak bool
}

type groupRow struct {
	name   string
	marks  []mark
	isWeak bool
	// cells has one entry for each column.
	cells []cell
	bars  []topology.TypeSlots
	// weakTypes are the instance types that are single points of failure.
	weakTypes []string
	// remark stands for the bars that are not drawn.
	remark string
}

// cell holds a group's size in one zone. It is empty where the group has no node there.
type cell struct {
	size string
	// joined is set where one group spans this zone and others, so that its size is for all of them.
	joined bool
}

// mostBars keeps a Karpenter pool of hundreds of types to a few lines.
const mostBars = 4

// NewMaps draws up clusters, each with its report.
// With inputSkipped, they say that something is missing even where no rule does.
func NewMaps(worlds []*whatif.World, reports []check.Report, inputSkipped bool) (Maps, error) {
	var maps Maps
	for i, world := range worlds {
		t := world.Topology
		result := report.NewResult(t.Cluster, reports[i])
		if len(t.Groups)+len(t.Volumes) == 0 {
			continue
		}
		m := clusterMap{title: strings.TrimSpace("Cluster " + result.Cluster.Name), findings: result.Findings}
		m.addColumns(t)
		m.addRows(t)
		m.markFindings(t)
		m.markSinglePoints(world)
		if len(result.NotChecked) > 0 || inputSkipped {
			m.caveat = "Not everything was checked. ebsk8s check says what, and why."
		}
		maps = append(maps, m)
	}
	if len(maps) == 0 {
		return nil, errors.New("the input holds no node group and no volume, so there is nothing to draw")
	}
	return maps, nil
}

func (m *clusterMap) addColumns(t *topology.Topology) {
	region := t.Cluster.Region()
	if region != "" {
		m.title += " in " + region
	}
	if t.Cluster.Variant != "" {
		m.title += ", with " + t.Cluster.Variant
	}
	for _, zone := range t.Zones() {
		heading := zone.Name
		if cluster.IsStandInZone(heading) {
			heading = "#" + heading[strings.LastIndexByte(heading, '-')+1:]
		} else if region != "" && cluster.RegionOf(heading) == region {
			heading = heading[strings.LastIndexByte(region, '-')+1:] // us-east-1a becomes 1a
		}
		m.columns = append(m.columns, zoneColumn{Zone: zone, heading: heading})
	}
	if slices.ContainsFunc(t.Groups, func(g *topology.Group) bool { return len(g.Zones) == 0 }) {
		m.columns = append(m.columns, zoneColumn{Zone: topology.Zone{Open: true}, heading: "any"})
	}
}

// addRows gives the zones of a pool one row.
func (m *clusterMap) addRows(t *topology.Topology) {
	for _, groups := range t.GroupsByObject() {
		first := groups[0]
		row := groupRow{name: cmp.Or(first.Object().Name, first.Place.Address), cells: make([]cell, len(m.columns))}
		for _, g := range groups {
			for i, column := range m.columns {
				if own := cellIn(column.Name, g); own.size != "" && (row.cells[i].size == "" || own.size != "?") {
					row.cells[i] = own
				}
			}
		}
		row.bars, row.remark = barsOf(t, first)
		m.rows = append(m.rows, row)
	}
}

func cellIn(zone string, g *topology.Group) cell {
	switch {
	case slices.Contains(g.Zones, zone), g.InEveryZone, zone == "" && len(g.Zones) == 0:
		return cell{size: sizeOf(g.Group), joined: g.IsAutoScalingGroup() && g.SpansZones()}
	case zone != "" && g.IsIn(zone).Verdict == verdict.Maybe:
		return cell{size: "?"}
	}
	return cell{}
}

func sizeOf(g *cluster.Group) string {
	switch {
	case !g.IsAutoScalingGroup():
		return "auto"
	case !g.Unknown.Has(cluster.MinSize|cluster.MaxSize) && g.Min < g.Max:
		return fmt.Sprintf("%d-%d", g.Min, g.Max)
	case g.Unknown.Has(cluster.StartSize):
		return "n"
	}
	return strconv.Itoa(g.Start)
}

func barsOf(t *topology.Topology, g *topology.Group) (bars []topology.TypeSlots, remark string) {
	switch {
	case g.Manager == cluster.Fargate:
		return nil, "Fargate mounts no EBS volume"
	case g.Manager == cluster.AutoMode:
		return nil, "EKS chooses the types and their limits"
	case !g.NeedsPlugin():
		return nil, "uses no EBS volume"
	}
	all := t.SlotsOf(g)
	switch {
	case len(all) == 0:
		return nil, "its instance types are not known"
	case len(all) <= mostBars:
		return all, ""
	}
	// The fewest safe slots, the worst excess, and then those that most types have.
	worst := slices.MaxFunc(all, func(a, b topology.TypeSlots) int { return cmp.Compare(a.Beyond(), b.Beyond()) })
	rank := func(bar topology.TypeSlots) int {
		if bar.Slots == all[0].Slots || bar.Slots == worst.Slots {
			return topology.Unbounded
		}
		return len(bar.Types)
	}
	byRank := func(a, b topology.TypeSlots) int { return cmp.Compare(rank(b), rank(a)) }
	ranked := slices.SortedStableFunc(slices.Values(all), byRank)
	bySafe := func(a, b topology.TypeSlots) int { return cmp.Compare(a.Safe, b.Safe) }
	bars, rest := ranked[:mostBars], ranked[mostBars:]
	slices.SortStableFunc(bars, bySafe)
	others := 0
	for _, bar := range rest {
		others += len(bar.Types)
	}
	return bars, fmt.Sprintf("and %s, with %d to %d safe slots",
		phrase.Count(others, "more type"), slices.MinFunc(rest, bySafe).Safe, slices.MaxFunc(rest, bySafe).Safe)
}

// markFindings marks a group's findings on its row, and a volume's or a pinned workload's under its zone.
func (m *clusterMap) markFindings(t *topology.Topology) {
	marked := map[cluster.Object][]*[]mark{}
	for i, groups := range t.GroupsByObject() {
		marked[groups[0].Object()] = []*[]mark{&m.rows[i].marks}
	}
	inZone := func(object cluster.Object, zone string) {
		if at := slices.IndexFunc(m.columns, func(c zoneColumn) bool { return c.Name == zone }); at >= 0 {
			marked[object] = append(marked[object], &m.columns[at].marks)
		}
	}
	for _, volume := range t.Volumes {
		for _, zone := range volume.Zones {
			inZone(volume.Object(), zone)
		}
	}
	for _, w := range t.Workloads {
		if pinned, _ := w.PodsByZone(); len(pinned) == 1 {
			for zone := range pinned {
				inZone(w.Object(), zone)
			}
		}
	}
	for i, f := range m.findings {
		for _, object := range f.Objects {
			for _, marks := range marked[object] {
				if own := (mark{i + 1, f.Severity}); !slices.Contains(*marks, own) {
					*marks = append(*marks, own)
				}
			}
		}
	}
}

// reliance says in a few words what the zone's volumes depend on, and whether that is cause for worry.
// That stands in for the single points of failure where there are no pods to find them by.
func (c zoneColumn) reliance() (text string, severity cluster.Level) {
	switch {
	case c.Open:
		return "", ""
	case len(c.Groups) == 0 && c.Volumes > 0:
		return "no group", cluster.Error
	case len(c.Groups) == 0, c.isTried:
		return "", ""
	case len(c.Types) == 1:
		return c.Types[0] + " alone", cluster.Warning
	case len(c.Groups) == 1:
		return c.Groups[0].Object().Name + " alone", cluster.Note
	}
	return "", ""
}

// counted gives a number of the zone's, with a plus where there may be more.
func (c zoneColumn) counted(number int) string {
	switch {
	case c.Name == "":
		return ""
	case c.Open:
		return strconv.Itoa(number) + "+"
	}
	return strconv.Itoa(number)
}

// segmentNames are those of the stretches of a bar, in their order.
var segmentNames = [...]string{"system disks", "network interfaces", "volumes in use", "free", "advertised beyond safe"}

// lengths gives the slots in each segment.
func lengths(s topology.Slots) [len(segmentNames)]int {
	return [...]int{s.System, s.Interfaces, min(s.InUse, s.Safe), max(usable(s)-s.InUse, 0), s.Beyond()}
}

// usable counts the slots that pods can have. One that is safe and not advertised is of no use to them.
func usable(s topology.Slots) int { return min(s.Safe, cmp.Or(s.Advertised, s.Safe)) }

func isFull(s topology.Slots) bool { return s.InUse > 0 && s.InUse >= usable(s) }

func (row groupRow) label() string { return markedIf(row.isWeak, shortened(row.name, longestName)) }

func (row groupRow) typesLabel(bar topology.TypeSlots) string {
	label := bar.Types[0]
	if at := slices.IndexFunc(bar.Types, func(name string) bool { return slices.Contains(row.weakTypes, name) }); at >= 0 {
		label = marked(bar.Types[at])
	}
	if len(bar.Types) == 1 {
		return label
	}
	return fmt.Sprintf("%s +%d", label, len(bar.Types)-1)
}

// figures gives the numbers behind a bar.
func figures(s topology.Slots) string {
	text := fmt.Sprintf("%d safe", s.Safe)
	if s.Inexact {
		text = "≤" + text
	}
	if s.InUse > 0 {
		text += fmt.Sprintf(", %d used", s.InUse)
	}
	switch {
	case s.Advertised == 0:
		text += ", ? advertised"
	case s.Advertised < s.Safe || s.Beyond() > 0:
		text += fmt.Sprintf(", %d advertised", s.Advertised)
	}
	if isFull(s) {
		text += ": full"
	}
	return text
}

// shortened cuts the middle out of a long name, since names differ at either end.
func shortened(name string, most int) string {
	runes := []rune(report.Printable(name))
	if len(runes) <= most {
		return string(runes)
	}
	return string(runes[:most/2]) + "…" + string(runes[len(runes)-(most-1)/2:])
}
