package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// listing is the findings of a report for people, in the form that there is room for.
type listing struct {
	items []item
	// notes are gathered by rule. Without verbose, the first of a rule stands for the others.
	notes   [][]told
	verbose bool
	// shownNotes is how many rules' notes are written. The rest are counted.
	shownNotes int
	// firstWithFix gives the index of the first item that has a fix.
	firstWithFix map[string]int
}

type item struct {
	told
	// isBrief leaves out the detail and the fix.
	isBrief bool
}

func (l *listing) add(t told) {
	ofRule := slices.IndexFunc(l.notes, func(notes []told) bool { return notes[0].Rule == t.Rule })
	switch {
	case t.Severity != cluster.Note || l.verbose:
		l.items = append(l.items, item{told: t})
	case ofRule >= 0:
		l.notes[ofRule] = append(l.notes[ofRule], t)
	default:
		l.notes, l.shownNotes = append(l.notes, []told{t}), l.shownNotes+1
	}
}

// lines counts the blank one above too.
func (l *listing) lines() int { return 1 + linesOf(l.write) }

// shorten gives up the least that makes room: the details of the warnings whose fix stands above, then the notes,
// then the details of the least harmful warnings. An error stays whole, and every warning keeps its place.
func (l *listing) shorten(room int) {
	l.firstWithFix = map[string]int{}
	for i, e := range slices.Backward(l.items) {
		l.firstWithFix[e.Fix] = i
	}
	l.abridge(room, func(i int) bool { return l.firstWithFix[l.items[i].Fix] < i })
	for l.shownNotes > 0 && l.lines() > room {
		l.shownNotes--
	}
	l.abridge(room, func(i int) bool { return i > 0 })
}

// abridge leaves out the details of the warnings that pass a test, from the last up, until there is room.
func (l *listing) abridge(room int, test func(int) bool) {
	excess := l.lines() - room
	for i := len(l.items) - 1; i >= 0 && excess > 0; i-- {
		if e := &l.items[i]; e.Severity == cluster.Warning && test(i) {
			excess -= linesOf(func(p *Page) { l.writeItem(p, *e) })
			e.isBrief = true
			excess += linesOf(func(p *Page) { l.writeItem(p, *e) })
		}
	}
}

func (l *listing) write(p *Page) {
	for _, e := range l.items {
		p.Blank()
		l.writeItem(p, e)
	}
	if len(l.notes) > 0 {
		p.Blank()
	}
	label, colour := "note: ", LevelColours[cluster.Note]
	for _, notes := range l.notes[:l.shownNotes] {
		first := notes[0]
		text := first.Summary + ". " + cmp.Or(first.Condition, first.Detail) + " "
		if len(first.places) > 0 {
			text += shortPlace(first.places[0]).String() + " "
		}
		if len(notes) > 1 {
			first.Rule += fmt.Sprintf("; --verbose has %d more", len(notes)-1)
		}
		p.Paragraph(label, colour, text+"("+first.Rule+")", Plain)
	}
	if left := slices.Concat(l.notes[l.shownNotes:]...); len(left) > 0 {
		rules := list.Map(l.notes[l.shownNotes:], func(notes []told) string { return notes[0].Rule })
		p.Paragraph(label, colour, fmt.Sprintf("--verbose has %s (%s).", phrase.Count(len(left), "note"), phrase.Some(rules)), Plain)
	}
}

func (l *listing) writeItem(p *Page, e item) {
	const margin = "  "
	p.Paragraph(string(e.Severity)+": ", LevelColours[e.Severity], e.Summary, Bold)
	switch where := e.where(l.verbose); {
	case e.isBrief && l.items[l.firstWithFix[e.Fix]].isBrief:
		p.Paragraph(margin, Plain, where+"; --verbose has the fix", Faint)
		return
	case e.isBrief:
		p.Paragraph(margin, Plain, where+"; the fix is as above", Faint)
		return
	default:
		p.Paragraph(margin, Plain, where, Faint)
	}
	p.Paragraph(margin, Plain, e.Detail, Plain)
	p.Paragraph(margin+"Fix: ", Bold, e.Fix, Plain)
	if e.SetAt.Line > 0 {
		p.Paragraph(margin+"Set at: ", Bold, e.SetAt.String(), Plain)
	}
}

// where gives the places, the clusters and the rule.
func (e item) where(verbose bool) string {
	join, places := every, e.places
	if !verbose {
		join, places = phrase.Some, list.Map(places, shortPlace)
	}
	parts := []string{join(list.Map(places, cluster.Place.String)), e.in(join), "(" + e.Rule + ")"}
	return strings.Join(list.Where(parts, isSet), " ")
}
