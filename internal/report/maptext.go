package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

// Each segment has a character of its own, so that the bars can be read without colour.
var (
	segmentRunes   = [...]string{"█", "▒", "■", "·", "!"}
	segmentColours = [...]string{faint, "35", "34", "32", "1;31"}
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
func (maps Maps) Text(w io.Writer, style Style) error {
	p := &page{Style: style}
	for _, m := range maps {
		p.blank()
		p.paragraph("", plain, m.title, bold)
		p.blank()
		p.grid(m.grid())
		p.mapNotes(m)
	}
	p.blank()
	var legend []span
	for s, name := range segmentNames {
		legend = append(legend, span{segmentRunes[s], segmentColours[s]}, span{" " + name + "  ", faint})
	}
	const key = "A zone shows each group's nodes there. <2-6> is one group over several zones."
	p.grid(grid{{legend}, {cellOf(key, faint)}})
	return p.writeTo(w)
}

func (m clusterMap) grid() grid {
	across := func(label string, of func(int, zoneColumn) []span) [][]span {
		line := [][]span{cellOf(label, bold)}
		for i, column := range m.columns {
			line = append(line, of(i, column))
		}
		return line
	}
	headings := across("GROUP", func(_ int, c zoneColumn) []span { return cellOf(Printable(c.heading), bold) })
	lines := grid{append(headings, cellOf("TYPE", bold), cellOf("SLOTS OF ONE NODE", bold), nil)}
	for _, row := range m.rows {
		line := across("", func(i int, _ zoneColumn) []span { return row.cells[i].spans() })
		line[0] = append(cellOf(shortened(row.name, longestName), plain), markSpans(row.marks)...)
		for _, bar := range row.bars {
			line = append(line, cellOf(typesLabel(bar), plain), barSpans(bar.Slots), cellOf(figures(bar.Slots), plain))
			lines = append(lines, line)
			line = make([][]span, 1+len(m.columns))
		}
		if row.remark != "" {
			lines = append(lines, append(line, cellOf(row.remark, faint)))
		}
	}
	worry := func(c zoneColumn, number int) []span {
		if _, severity := c.reliance(); number <= 1 && severity != "" {
			return cellOf(c.counted(number), levelColours[severity])
		}
		return cellOf(c.counted(number), plain)
	}
	return append(lines, nil,
		append(across("groups", func(_ int, c zoneColumn) []span { return worry(c, len(c.Groups)) }), nil),
		append(across("types", func(_ int, c zoneColumn) []span { return worry(c, len(c.Types)) }), nil),
		append(across("volumes", func(_ int, c zoneColumn) []span {
			if c.Name == "" {
				return nil
			}
			return append(cellOf(strconv.Itoa(c.Volumes), plain), markSpans(c.marks)...)
		}), nil),
	)
}

func (c cell) spans() []span {
	switch {
	case c.size == "":
		return cellOf("·", faint)
	case c.joined:
		return cellOf("<"+c.size+">", plain)
	}
	return cellOf(c.size, plain)
}

func markSpans(marks []mark) []span {
	var spans []span
	for _, m := range marks {
		spans = append(spans, span{" ", plain}, span{fmt.Sprintf("[%d]", m.number), levelColours[m.severity]})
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

func (p *page) grid(lines grid) {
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
				text.WriteString(p.paint(s.colour, s.text))
			}
			text.WriteString(strings.Repeat(" ", max(widths[i]-widthOf(cell), 0)+2))
		}
		p.out.WriteString(asLineStart(strings.TrimRight(text.String(), " ")) + "\n")
	}
}

// mapNotes lists what each zone hangs on, and the findings by their numbers.
func (p *page) mapNotes(m clusterMap) {
	var notes bool
	begin := func() {
		if !notes {
			p.blank()
			notes = true
		}
	}
	for _, column := range m.columns {
		if text, severity := column.reliance(); severity != "" {
			begin()
			verb := " hangs on "
			if severity == cluster.Error {
				verb = " has volumes and "
			}
			p.paragraph("", plain, column.Name+verb+text+".", levelColours[severity])
		}
	}
	notes = false
	for i, f := range m.findings {
		begin()
		p.paragraph(fmt.Sprintf("%-4s %-8s ", fmt.Sprintf("[%d]", i+1), f.Severity), levelColours[f.Severity],
			f.Summary+" ("+f.Rule+")", plain)
	}
	if m.caveat != "" {
		begin()
		p.paragraph("", plain, m.caveat, faint)
	}
}
