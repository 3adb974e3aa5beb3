package picture

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

// Sizes in pixels. The text has a fixed pitch, so that its width is known without measuring.
const (
	border     = 20
	letter     = 7.3
	lineHeight = 20
	zoneWidth  = 92
	typeWidth  = 150
	barWidth   = 360
	slotWidth  = 9
	markWidth  = 21
	// figuresWidth has room for three numbers with their words.
	figuresWidth = 290
)

var segmentClasses = [...]string{"system", "interfaces", "used", "free", "unsafe"}

// drawing is an SVG from the top down to y.
type drawing struct {
	out strings.Builder
	y   float64
	// These are where the columns begin.
	zones, types, bars, right float64
	width                     float64
}

// SVG writes the maps as one image that needs no other file, and follows the reader's light or dark scheme.
func (maps Maps) SVG(w io.Writer) error {
	d := &drawing{y: border}
	for _, m := range maps {
		d.cluster(m)
	}
	d.legend()
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f" role="img" %[5]s>
<title>Zones, node groups and EBS attachment slots</title>
<style>
%[3]s</style>
<rect %[6]s width="100%%" height="100%%" rx="6"/>
%[4]s</svg>
`, d.width, d.y+border, darkStyle(), d.out.String(), styled("map"), styled("page"))
	return err
}

func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(report.Printable(text))) // a Builder takes everything
	return out.String()
}

func textWidth(text string) float64 { return float64(utf8.RuneCountInString(text)) * letter }

// text writes on the line whose top is at y.
func (d *drawing) text(class string, x, y float64, text string) {
	if text != "" {
		fmt.Fprintf(&d.out, `<text %s x="%.0f" y="%.0f">%s</text>`+"\n", styled(class), x, y+14, escaped(text))
	}
}

func (d *drawing) box(class string, x, y, width, height, radius float64) {
	fmt.Fprintf(&d.out, `<rect %s x="%.1f" y="%.0f" width="%.1f" height="%.0f" rx="%g"/>`+"\n",
		styled(class), x, y, width, height, radius)
}

func (d *drawing) marks(x, y float64, marks []mark) {
	for i, m := range marks {
		left := x + float64(i)*markWidth
		d.box("mark "+string(m.severity), left, y+2, markWidth-3, 16, 8)
		d.text("number", left+(markWidth-3)/2.0, y, strconv.Itoa(m.number))
	}
}

func (d *drawing) middleOf(column int) float64 { return d.zones + (float64(column)+0.5)*zoneWidth }

func (d *drawing) cluster(m clusterMap) {
	names := textWidth("depends on")
	for _, row := range m.rows {
		names = max(names, textWidth(row.label())+float64(len(row.marks))*markWidth+8)
	}
	d.zones = border + names + 16
	d.types = d.zones + float64(len(m.columns))*zoneWidth + 16
	d.bars = d.types + typeWidth
	d.right = d.bars + barWidth + figuresWidth
	d.width = max(d.width, d.right+border)

	d.text("title", border, d.y, m.title)
	d.y += 1.6 * lineHeight
	d.text("heading", border, d.y, "Group")
	for i, column := range m.columns {
		heading := column.heading
		if column.Name != "" && !cluster.IsStandInZone(column.Name) && textWidth(column.Name) < zoneWidth {
			heading = column.Name
		}
		d.text("heading middle", d.middleOf(i), d.y, markedIf(column.isWeak, shortened(heading, 12)))
	}
	d.text("heading", d.types, d.y, "Type")
	d.text("heading", d.bars, d.y, "Slots of one node")
	d.y += lineHeight + 2
	for _, row := range m.rows {
		d.row(row)
	}
	d.zoneTotals(m)
	d.findings(m)
}

func (d *drawing) rule() {
	d.box("rule", border, d.y, d.right-border, 1, 0)
	d.y += 4
}

func (d *drawing) row(row groupRow) {
	d.rule()
	name := row.label()
	d.text("plain", border, d.y, name)
	d.marks(border+textWidth(name)+8, d.y, row.marks)
	d.cells(row.cells)
	for _, bar := range row.bars {
		d.text("plain", d.types, d.y, shortened(row.typesLabel(bar), 20))
		d.bar(bar.Slots)
		d.y += lineHeight
	}
	if row.remark != "" {
		d.text("faint", d.types, d.y, row.remark)
		d.y += lineHeight
	}
	d.y += 3
}

// cells draws a group that spans zones as one box across the neighbouring ones.
func (d *drawing) cells(cells []cell) {
	for first := 0; first < len(cells); {
		next := first + 1
		for cells[first].joined && next < len(cells) && cells[next].joined {
			next++
		}
		if own := cells[first]; own.size != "" {
			class := "nodes"
			if own.joined {
				class = "nodes spanning"
			}
			width := float64(next-first) * zoneWidth
			left := d.zones + float64(first)*zoneWidth
			d.box(class, left+4, d.y+1, width-8, lineHeight-2, 4)
			d.text("plain middle", left+width/2, d.y, own.size)
		}
		first = next
	}
}

// bar draws each slot as a cell. A long bar is squeezed to fit, and loses the gaps.
func (d *drawing) bar(slots topology.Slots) {
	counts, total := lengths(slots), 0
	for _, count := range counts {
		total += count
	}
	pitch := min(slotWidth, (barWidth-12)/float64(total))
	x := d.bars
	for s, count := range counts {
		if count == 0 {
			continue
		}
		dashes := ""
		if pitch > 4 {
			dashes = fmt.Sprintf(` stroke-dasharray="%.2f 1.5"`, pitch-1.5)
		}
		fmt.Fprintf(&d.out, `<path %s d="M%.1f %.0fh%.1f"%s/>`+"\n",
			styled("slots "+segmentClasses[s]), x, d.y+lineHeight/2, float64(count)*pitch, dashes)
		x += float64(count) * pitch
	}
	class := "faint"
	if slots.Beyond() > 0 || isFull(slots) {
		class = "alarm"
	}
	d.text(class, d.bars+barWidth, d.y, figures(slots))
}

func (d *drawing) zoneTotals(m clusterMap) {
	d.rule()
	for line, label := range []string{"groups", "types", "volumes"} {
		d.text("heading", border, d.y+float64(line)*lineHeight, label)
	}
	depends := false
	for i, column := range m.columns {
		middle := d.middleOf(i)
		d.text("plain middle", middle, d.y, column.counted(len(column.Groups)))
		d.text("plain middle", middle, d.y+lineHeight, column.counted(len(column.Types)))
		if column.Name != "" {
			volumes := strconv.Itoa(column.Volumes)
			d.text("plain middle", middle, d.y+2*lineHeight, volumes)
			d.marks(middle+textWidth(volumes)/2+5, d.y+2*lineHeight, column.marks)
		}
		if text, severity := column.reliance(); severity != "" {
			depends = true
			d.box("mark "+string(severity), middle-zoneWidth/2+2, d.y+3*lineHeight+1, zoneWidth-4, lineHeight-2, 4)
			d.text("number", middle, d.y+3*lineHeight, shortened(strings.TrimSuffix(text, " alone"), 13))
		}
	}
	d.y += 3 * lineHeight
	if depends {
		d.text("heading", border, d.y, "depends on")
		d.y += lineHeight
	}
	d.y += 0.7 * lineHeight
}

func (d *drawing) findings(m clusterMap) {
	left := float64(border + markWidth + 6)
	for _, sentence := range m.singlePoints {
		for _, line := range report.Wrap(sentence, int((d.right-border)/letter)) {
			d.text("alarm", border, d.y, line)
			d.y += lineHeight
		}
	}
	for i, f := range m.findings {
		d.marks(border, d.y, []mark{{i + 1, f.Severity}})
		summary := fmt.Sprintf("%s: %s (%s)", f.Severity, f.Summary, f.Rule)
		for _, line := range report.Wrap(summary, int((d.right-left)/letter)) {
			d.text("plain", left, d.y, line)
			d.y += lineHeight
		}
	}
	if m.caveat != "" {
		d.text("faint", border, d.y, m.caveat)
		d.y += lineHeight
	}
	d.y += lineHeight / 2
}

func (d *drawing) legend() {
	x := float64(border)
	for s, name := range segmentNames {
		fmt.Fprintf(&d.out, `<path %s d="M%.0f %.0fh12"/>`+"\n",
			styled("slots "+segmentClasses[s]), x, d.y+lineHeight/2)
		d.text("faint", x+18, d.y, name)
		x += textWidth(name) + 40
	}
	d.box("nodes spanning", x, d.y+3, 24, lineHeight-6, 3)
	d.text("faint", x+30, d.y, "one group over several zones")
	d.y += lineHeight
}
