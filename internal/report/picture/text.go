package picture

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

// Each segment has a character of its own, so that the bars can be read without colour.
var (
	segmentRunes   = [...]string{"█", "▒", "■", "·", "!"}
	segmentColours = [...]string{report.Faint, "35", "34", "32", "1;31"}
)

const (
	longestName = 28
	// longestBar has room for the common types at one character a slot. Longer bars lose part of their middle.
	longestBar = 42
)

// span is a piece of a line in one colour.
type span struct{ text, colour string }

// grid is a table whose cells are made of spans. The last cell of a line may be as wide as it likes.
type grid [][][]span

func cellOf(text, colour string) []span { return []span{{text, colour}} }

// Text writes the maps for a terminal.
func (maps Maps) Text(w io.Writer, style report.Style) error {
	p := &sheet{report.Page{Style: style}}
	for _, m := range maps {
		p.Blank()
		p.Paragraph("", report.Plain, m.title, report.Bold)
		p.Blank()
		p.grid(m.grid())
		p.mapNotes(m)
	}
	p.Blank()
	var legend []span
	for s, name := range segmentNames {
		legend = append(legend, span{segmentRunes[s], segmentColours[s]}, span{" " + name + "  ", report.Faint})
	}
	const key = "A zone shows each group's nodes there. <2-6> is one group over several zones."
	p.grid(grid{{legend}, {cellOf(key, report.Faint)}})
	return p.Print(w)
}

func (m clusterMap) grid() grid {
	across := func(label string, of func(int, zoneColumn) []span) [][]span {
		line := [][]span{cellOf(label, report.Bold)}
		for i, column := range m.columns {
			line = append(line, of(i, column))
		}
		return line
	}
	headings := across("GROUP", func(_ int, c zoneColumn) []span {
		return cellOf(markedIf(c.isWeak, report.Printable(c.heading)), report.Bold)
	})
	lines := grid{append(headings, cellOf("TYPE", report.Bold), cellOf("SLOTS OF ONE NODE", report.Bold), nil)}
	for _, row := range m.rows {
		line := across("", func(i int, _ zoneColumn) []span { return row.cells[i].spans() })
		line[0] = append(cellOf(row.label(), report.Plain), markSpans(row.marks)...)
		for _, bar := range row.bars {
			line = append(line, cellOf(row.typesLabel(bar), report.Plain), barSpans(bar.Slots), cellOf(figures(bar.Slots), report.Plain))
			lines = append(lines, line)
			line = make([][]span, 1+len(m.columns))
		}
		if row.remark != "" {
			lines = append(lines, append(line, cellOf(row.remark, report.Faint)))
		}
	}
	worry := func(c zoneColumn, number int) []span {
		if _, severity := c.reliance(); number <= 1 && severity != "" {
			return cellOf(c.counted(number), report.LevelColours[severity])
		}
		return cellOf(c.counted(number), report.Plain)
	}
	return append(lines, nil,
		append(across("groups", func(_ int, c zoneColumn) []span { return worry(c, len(c.Groups)) }), nil),
		append(across("types", func(_ int, c zoneColumn) []span { return worry(c, len(c.Types)) }), nil),
		append(across("volumes", func(_ int, c zoneColumn) []span {
			if c.Name == "" {
				return nil
			}
			return append(cellOf(strconv.Itoa(c.Volumes), report.Plain), markSpans(c.marks)...)
		}), nil),
	)
}

func (c cell) spans() []span {
	switch {
	case c.size == "":
		return cellOf("·", report.Faint)
	case c.joined:
		return cellOf("<"+c.size+">", report.Plain)
	}
	return cellOf(c.size, report.Plain)
}

func markSpans(marks []mark) []span {
	var spans []span
	for _, m := range marks {
		spans = append(spans, span{" ", report.Plain}, span{fmt.Sprintf("[%d]", m.number), report.LevelColours[m.severity]})
	}
	return spans
}

func barSpans(slots topology.Slots) []span {
	counts := lengths(slots)
	var cut [len(counts)]bool
	total := 0
	for _, count := range counts {
		total += count
	}
	for ; total > longestBar; total-- {
		longest := slices.Index(counts[:], slices.Max(counts[:]))
		counts[longest]--
		cut[longest] = true
	}
	var spans []span
	for s, count := range counts {
		text := strings.Repeat(segmentRunes[s], count)
		if cut[s] {
			text = strings.Repeat(segmentRunes[s], count/2) + "≈" + strings.Repeat(segmentRunes[s], (count-1)/2)
		}
		spans = append(spans, span{text, segmentColours[s]})
	}
	return spans
}

func widthOf(cell []span) int {
	width := 0
	for _, s := range cell {
		width += utf8.RuneCountInString(s.text)
	}
	return width
}

func (p *sheet) grid(lines grid) {
	widths := map[int]int{}
	for _, line := range lines {
		for i := range max(len(line)-1, 0) {
			widths[i] = max(widths[i], widthOf(line[i]))
		}
	}
	for _, line := range lines {
		var text strings.Builder
		for i, cell := range line {
			for _, s := range cell {
				text.WriteString(p.Paint(s.colour, s.text))
			}
			text.WriteString(strings.Repeat(" ", max(widths[i]-widthOf(cell), 0)+2))
		}
		p.Line(strings.TrimRight(text.String(), " "))
	}
}

// mapNotes lists what each zone depends on, the single points of failure, and the findings by their numbers.
func (p *sheet) mapNotes(m clusterMap) {
	var notes bool
	begin := func() {
		if !notes {
			p.Blank()
			notes = true
		}
	}
	for _, column := range m.columns {
		if text, severity := column.reliance(); severity != "" {
			begin()
			verb := " depends on "
			if severity == cluster.Error {
				verb = " has volumes and "
			}
			p.Paragraph("", report.Plain, column.Name+verb+text+".", report.LevelColours[severity])
		}
	}
	for _, line := range m.singlePoints {
		begin()
		p.Paragraph("", report.Plain, line, report.LevelColours[cluster.Warning])
	}
	notes = false
	for i, f := range m.findings {
		begin()
		p.Paragraph(fmt.Sprintf("%-4s %-8s ", fmt.Sprintf("[%d]", i+1), f.Severity), report.LevelColours[f.Severity],
			f.Summary+" ("+f.Rule+")", report.Plain)
	}
	if m.caveat != "" {
		begin()
		p.Paragraph("", report.Plain, m.caveat, report.Faint)
	}
}

// sheet is a page that a picture is drawn on.
type sheet struct{ report.Page }
