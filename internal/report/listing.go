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

// shorten gives up the least that makes room: the details of the warnings whose fix stands above, from the last up,
// and then the notes. Every error stays whole, every warning keeps its place, and every fix is given.
func (l *listing) shorten(room int) {
	firstWithFix := map[string]int{}
	for i, e := range slices.Backward(l.items) {
		firstWithFix[e.Fix] = i
	}
	excess := l.lines() - room
	for i := len(l.items) - 1; i >= 0 && excess > 0; i-- {
		if e := &l.items[i]; e.Severity == cluster.Warning && firstWithFix[e.Fix] < i {
			excess -= linesOf(func(p *Page) { e.write(p, false) })
			e.isBrief = true
			excess += linesOf(func(p *Page) { e.write(p, false) })
		}
	}
	for l.shownNotes > 0 && l.lines() > room {
		l.shownNotes--
	}
}

func (l *listing) write(p *Page) {
	for _, e := range l.items {
		p.Blank()
		e.write(p, l.verbose)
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

func (e item) write(p *Page, verbose bool) {
	const margin = "  "
	p.Paragraph(string(e.Severity)+": ", LevelColours[e.Severity], e.Summary, Bold)
	if e.isBrief {
		p.Paragraph(margin, Plain, e.where(verbose)+"; the fix is as above", Faint)
	} else {
		p.Paragraph(margin, Plain, e.where(verbose), Faint)
		p.Paragraph(margin, Plain, e.Detail, Plain)
	}
	if names := e.atRisk(joining(verbose)); names != "" && (e.isBrief || e.hasOthers || verbose) {
		p.Paragraph(margin+"At risk: ", Bold, names, Plain)
	}
	if e.isBrief {
		return
	}
	p.Paragraph(margin+"Fix: ", Bold, e.Fix, Plain)
	if e.SetAt.Line > 0 {
		p.Paragraph(margin+"Set at: ", Bold, e.SetAt.String(), Plain)
	}
}

// joining names all items with verbose, and else the first few.
func joining(verbose bool) func([]string) string {
	if verbose {
		return func(items []string) string { return strings.Join(items, ", ") }
	}
	return phrase.Some
}

// where gives the places, the clusters and the rule.
func (e item) where(verbose bool) string {
	join, places := joining(verbose), e.places
	if !verbose {
		places = list.Map(places, shortPlace)
	}
	parts := []string{join(list.Map(places, cluster.Place.String)), e.in(join), "(" + e.Rule + ")"}
	return strings.Join(list.Where(parts, isSet), " ")
}
