package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/slots"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Slots is what ebsk8s slots found.
type Slots struct {
	slots.Survey
	// Source names the context or the dump, and Now is when it was read.
	Source string
	Now    time.Time
	// MinFree is how many free slots each node must have, or nil.
	MinFree *int
	Verbose bool
}

// shownNodes leaves room on a screen for rows that wrap, the zones and the gaps.
const shownNodes = 10

// doubts words each doubt, around the names of its nodes.
var doubts = map[slots.Doubt]struct{ reason, step string }{
	slots.NoLimit: {
		"No plugin has reported a limit for %s, so the scheduler sets none there.",
		"Ask again if the node is new. Otherwise run ebsk8s check --live, which says why a plugin is missing",
	},
	slots.UnknownType: {"The catalog lacks the instance type of %s.", gap.AWSOrType.String()},
	slots.NoType:      {"No label gives the instance type of %s.", "Set the label node.kubernetes.io/instance-type"},
	slots.AutoMode: {
		"Auto Mode does not show the disks and network settings of %s, so the safe limit is unknown.",
		"Go by the advertised limit, and prefer types such as m7i, whose volumes share no slots with interfaces",
	},
	slots.NoSlots: {
		"No EBS volume attaches to Fargate or hybrid nodes, so the totals and --min-free leave out %s.",
		"Keep pods with EBS volumes off these nodes",
	},
	slots.Disks: {
		"Only EC2 shows disks beside the image's own, each of which would lower the safe limit of %s.", gap.AWS.String(),
	},
}

func (s Slots) gaps() []liveGap {
	gaps := unseenGaps(s.Unseen)
	for _, doubt := range slices.Sorted(maps.Keys(s.Doubts)) {
		nodes, words := s.Doubts[doubt], doubts[doubt]
		gaps = append(gaps, liveGap{Nodes: nodes, Reason: fmt.Sprintf(words.reason, someNodes(nodes)), Step: words.step})
	}
	return gaps
}

// someNodes names one node at most, since on AWS a name takes half a line.
func someNodes(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return names[0] + " and " + phrase.Count(len(names)-1, "other node")
}

// Text writes the fullest nodes, and each zone's totals.
func (s Slots) Text(w io.Writer, style Style) error {
	p := &Page{Style: style}
	nodes := s.WithSlots()
	shown := nodes
	if !s.Verbose {
		shown = nodes[:min(len(nodes), shownNodes)]
	}
	if len(nodes) > 0 {
		if err := p.table(append([][]string{slotsHeading("ZONE", "TYPE", "NODE")}, list.Map(shown, nodeRow)...)); err != nil {
			return err
		}
		if more := len(nodes) - len(shown); more > 0 {
			p.Paragraph("", Plain, fmt.Sprintf("and %d more, which --verbose lists", more), Faint)
		}
		p.Blank()
		if err := p.table(append([][]string{slotsHeading("ZONE", "NODES")}, list.Map(s.Zones, zoneRow)...)); err != nil {
			return err
		}
	}
	p.liveGaps(s.gaps())
	p.Blank()
	p.Paragraph("", Plain, s.summary(), Bold)
	return p.Print(w)
}

var slotsColumns = []string{"  FREE", "  USED", "ADVERTISED", "  SAFE"}

func slotsHeading(more ...string) []string { return slices.Concat(slotsColumns, more) }

func nodeRow(n slots.Node) []string {
	name := n.Name
	if !n.IsOpen {
		name += " (takes no new pods)"
	}
	return slotsRow(n.Figures, n.Zone, n.InstanceType, name)
}

func zoneRow(z slots.Zone) []string { return slotsRow(z.Figures, z.Name, strconv.Itoa(z.Nodes)) }

// slotsRow shows an unknown figure as "?", or as "12+" where it is at least that.
func slotsRow(f slots.Figures, words ...string) []string {
	var row []string
	for i, count := range []slots.Count{f.Free, f.Used, f.Advertised, f.Safe} {
		text := strconv.Itoa(count.N)
		if !count.IsKnown && count.N > 0 {
			text += "+"
		} else if !count.IsKnown {
			text = "?"
		}
		row = append(row, fmt.Sprintf("%*s", len(slotsColumns[i]), text))
	}
	for _, word := range words {
		row = append(row, cmp.Or(Printable(word), "?"))
	}
	return row
}

func (s Slots) summary() string {
	line := fmt.Sprintf("Looked at %s in %s, as of %s.", phrase.Count(len(s.Nodes), "node"), s.Source, minuteOf(s.Now))
	tooHigh := list.Where(s.Nodes, func(n slots.Node) bool { return n.Safe.IsKnown && n.Advertised.N > n.Safe.N })
	if len(tooHigh) > 0 {
		line += fmt.Sprintf(" The advertised limit is above the safe one on %s: ebsk8s check --live has the fix.",
			phrase.Count(len(tooHigh), "node"))
	}
	if s.MinFree == nil {
		return line
	}
	sure, possible := s.Below(*s.MinFree)
	if len(sure) > 0 {
		line += fmt.Sprintf(" Below --min-free %d: %s.", *s.MinFree, someNodes(sure))
	}
	if len(possible) > 0 {
		line += fmt.Sprintf(" Not checked against --min-free %d: %s.", *s.MinFree, someNodes(possible))
	}
	if len(sure)+len(possible) == 0 {
		line += fmt.Sprintf(" None is below --min-free %d.", *s.MinFree)
	}
	return line
}

type jsonFigures struct {
	Used       *int `json:"used"`
	Advertised *int `json:"advertised"`
	Safe       *int `json:"safe"`
	Free       *int `json:"free"`
}

func jsonFiguresOf(f slots.Figures) jsonFigures {
	orNull := func(count slots.Count) *int {
		if !count.IsKnown {
			return nil
		}
		return &count.N
	}
	return jsonFigures{orNull(f.Used), orNull(f.Advertised), orNull(f.Safe), orNull(f.Free)}
}

// JSON writes every node, with null for what is unknown.
func (s Slots) JSON(w io.Writer) error {
	type node struct {
		Name         string  `json:"name"`
		Zone         *string `json:"zone"`
		InstanceType *string `json:"instance_type"`
		Group        *string `json:"group"`
		Schedulable  bool    `json:"schedulable"`
		jsonFigures
	}
	type zone struct {
		Name  *string `json:"name"`
		Nodes int     `json:"nodes"`
		jsonFigures
	}
	orNull := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	nodes, zones := []node{}, []zone{}
	for _, n := range s.Nodes {
		nodes = append(nodes,
			node{n.Name, orNull(n.Zone), orNull(n.InstanceType), orNull(n.Group), n.IsOpen, jsonFiguresOf(n.Figures)})
	}
	for _, z := range s.Zones {
		zones = append(zones, zone{orNull(z.Name), z.Nodes, jsonFiguresOf(z.Figures)})
	}
	return writeJSON(w, struct {
		Nodes      []node    `json:"nodes"`
		Zones      []zone    `json:"zones"`
		NotChecked []liveGap `json:"not_checked"`
	}{nodes, zones, s.gaps()})
}
