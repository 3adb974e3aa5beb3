package report

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/layout"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// mostRules is how many rules a reason names, without --verbose, before it counts the rest.
const mostRules = 2

// concern orders gaps, first the one that matters most.
type concern uint8

const (
	ofGroups concern = iota
	ofDriver
	ofClasses
	// ofSettings is for what was read, and lacks a value that some step would supply.
	ofSettings
	ofWorkloads
	ofAccess
	inDoubt
	// ofDetails is for an object that was checked but for a value, and for code that nothing uses.
	ofDetails
	// ofRules is for what rules lack of the cluster as a whole, which often follows from the gaps above.
	ofRules
)

func concernOf(g cluster.Gap) concern {
	likely := g.Likely
	// A reader that names no kind of input has seen what it could not use.
	if likely == gap.Nothing && g.Kind == gap.Other && g.Hides != gap.Anything {
		likely = g.Hides
	}
	switch {
	case g.Step == gap.CallModule, g.Step == gap.Settle && g.Rule == cluster.AllRules && g.Hides|likely == gap.Nothing:
		return ofDetails
	case likely != gap.Nothing:
		return [...]concern{ofGroups, ofDriver, ofClasses, ofWorkloads, ofAccess}[bits.TrailingZeros8(uint8(likely))]
	case g.Hides != gap.Nothing:
		return inDoubt
	case g.Rule == cluster.AllRules, g.Step != gap.NoStep, g.Aspects != 0:
		return ofSettings
	}
	return ofRules
}

// isAside tells what lies among samples, tests and retired code.
func isAside(g cluster.Gap) bool {
	return g.Step == gap.Exclude || layout.IsAside(cmp.Or(g.Folder, g.Name, g.Object.Place.File))
}

// reason is a gap, with all the rules and clusters that have it.
type reason struct {
	cluster.Gap
	concern       concern
	isAside       bool
	rules, titles []string
}

// reasons returns the gaps of the whole run, each once, first the one that matters most.
func (r Run) reasons() []*reason {
	var all []*reason
	type key struct {
		step gap.Step
		text string
	}
	known := map[key]*reason{}
	add := func(g cluster.Gap, title string) {
		own := known[key{g.Step, g.Reason}]
		if own == nil {
			own = &reason{Gap: g, concern: concernOf(g), isAside: isAside(g)}
			all, known[key{g.Step, g.Reason}] = append(all, own), own
		}
		own.rules, own.titles = append(own.rules, g.Rule), append(own.titles, title)
	}
	for _, result := range r.Results {
		for _, g := range result.NotChecked {
			add(g, strings.TrimSuffix(r.prefix(result), ": "))
		}
	}
	for _, g := range r.Skipped {
		add(g, "")
	}
	slices.SortStableFunc(all, (*reason).compare)
	return all
}

// compare puts what lies aside after all other input that was not read.
func (r *reason) compare(other *reason) int {
	rank := func(r *reason) int {
		if r.isAside || r.concern == ofRules {
			return int(ofRules + r.concern)
		}
		return int(r.concern)
	}
	return cmp.Compare(rank(r), rank(other))
}

// line gives the reason with its rules and clusters.
func (r *reason) line(verbose bool) string {
	rules := list.Distinct(r.rules)
	if slices.Contains(rules, cluster.AllRules) {
		return r.Reason // it names its own place
	}
	named := strings.Join(rules, ", ")
	if !verbose && len(rules) > mostRules {
		named = fmt.Sprintf("%s and %d more rules", rules[0], len(rules)-1)
	}
	text := named + ": " + r.Reason
	switch titles := list.Distinct(r.titles); {
	case titles[0] == "":
		return text
	case len(titles) > 1:
		return fmt.Sprintf("%s (%s and %d more)", text, titles[0], len(titles)-1)
	default:
		return fmt.Sprintf("%s (%s)", text, titles[0])
	}
}

// entry is one item of the list: a reason, or several like ones.
type entry []*reason

func apart(reasons []*reason) []entry {
	return list.Map(reasons, func(r *reason) entry { return entry{r} })
}

// foldedFrom joins the reasons that are alike, where there are at least this many.
// What likely holds nodes, the driver or a class is not lost among the rest of its kind.
func foldedFrom(least int, reasons []*reason) []entry {
	type likeness struct {
		step    gap.Step
		kind    gap.Kind
		concern concern
		aspects cluster.Aspects
		// text keeps apart what has neither a step nor a kind in common.
		text string
	}
	likenessOf := func(r *reason) likeness {
		switch {
		case r.Kind != gap.Other:
			return likeness{step: r.Step, kind: r.Kind, concern: min(r.concern, ofSettings)}
		case r.Step == gap.NoStep && r.Aspects != 0:
			return likeness{aspects: r.Aspects}
		case r.Step == gap.NoStep:
			return likeness{text: r.Reason}
		}
		return likeness{step: r.Step, concern: r.concern}
	}
	var entries []entry
	for _, like := range list.Group(reasons, likenessOf) {
		if len(like) >= least {
			entries = append(entries, like)
		} else {
			entries = append(entries, apart(like)...)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a[0].compare(b[0]) })
	return entries
}

var likelyHeld = map[concern]string{ofGroups: "node groups", ofDriver: "the driver", ofClasses: "storage classes"}

// line names as many of the entry's reasons as fit in a few lines. Without verbose, a long reason is cut short.
func (e entry) line(verbose bool) string {
	first := e[0]
	names := list.Map(list.Group(e, func(r *reason) string { return r.Name }), func(same []*reason) string { return same[0].Name })
	count := len(e)
	if first.Kind == gap.LocalChart { // it has a gap for each set of values
		count = len(names)
	}
	if count == 1 || first.Kind == gap.Other {
		const mostLines = 4
		text := first.line(verbose)
		if !verbose {
			text = shortened(text, len(underStep), mostLines)
		}
		if len(e) > 1 {
			text += fmt.Sprintf(" And %d more like it.", len(e)-1)
		}
		return text
	}
	text := fmt.Sprintf("%d %s", count, first.Kind.Plural())
	if held := likelyHeld[first.concern]; held != "" {
		text += ", and likely hold " + held
	}
	withNames := func(n int) string {
		if n < len(names) {
			return fmt.Sprintf("%s: %s and others.", text, strings.Join(names[:n], ", "))
		}
		return text + ": " + strings.Join(names, ", ") + "."
	}
	room, n := 2, 1
	if first.concern == ofGroups {
		room = 3
	}
	for n < len(names) && len(Wrap(withNames(n+1), screenWidth-len(underStep))) <= room {
		n++
	}
	return withNames(n)
}

// bySteps gathers the entries that one action would get checked. A step stands where its first entry does.
func bySteps(entries []entry) [][]entry {
	return list.Group(entries, func(e entry) gap.Step { return e[0].Step })
}

// The bullets of an entry without a step, whose reason says what to do, and of one under its step.
const (
	alone     = "  - "
	underStep = "    - "
)

// entries writes them under their steps.
func (p *Page) entries(entries []entry, verbose bool) {
	for _, ofStep := range bySteps(entries) {
		bullet := alone
		if step := ofStep[0][0].Step; step != gap.NoStep {
			bullet = underStep
			p.Paragraph("  ", Plain, step.String()+":", Bold)
		}
		for _, e := range ofStep {
			p.Paragraph(bullet, Plain, e.line(verbose), Plain)
		}
	}
}
