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

// Without --verbose, these keep what was not checked to a screen.
const (
	mostSteps   = 6
	mostReasons = 12
	// mostText is in bytes, for all reasons together. Each step keeps its first, and none is cut.
	mostText = 2400
	// mostRules is how many rules a reason names before it counts the rest.
	mostRules = 3
)

// step is all that one action would get checked. Its name is "" for the reasons that say so themselves.
type step struct {
	name    string
	reasons []*reason
}

type reason struct {
	text          string
	rules, titles []string
}

// steps groups the gaps of the whole run, first the step that cures the most.
func (r Run) steps() []*step {
	var steps []*step
	reasons := map[[2]string]*reason{}
	add := func(gap cluster.Gap, title string) {
		at := slices.IndexFunc(steps, func(s *step) bool { return s.name == gap.Step.String() })
		if at < 0 {
			at, steps = len(steps), append(steps, &step{name: gap.Step.String()})
		}
		key := [2]string{gap.Step.String(), gap.Reason}
		if reasons[key] == nil {
			reasons[key] = &reason{text: gap.Reason}
			steps[at].reasons = append(steps[at].reasons, reasons[key])
		}
		reasons[key].rules = append(reasons[key].rules, gap.Rule)
		reasons[key].titles = append(reasons[key].titles, title)
	}
	for _, result := range r.Results {
		for _, gap := range result.NotChecked {
			add(gap, strings.TrimSuffix(r.prefix(result), ": "))
		}
	}
	for _, gap := range r.Skipped {
		add(gap, "")
	}
	weight := func(s *step) int { return len(s.reasons) }
	slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Compare(weight(b), weight(a)) })
	// Reasons without a step would otherwise seem to belong to the heading above them.
	if at := slices.IndexFunc(steps, func(s *step) bool { return s.name == "" }); at > 0 {
		steps = slices.Concat(steps[at:at+1], steps[:at], steps[at+1:])
	}
	return steps
}

// line gives the reason with its rules and clusters.
func (r *reason) line(verbose bool) string {
	rules := list.Distinct(r.rules)
	if slices.Contains(rules, cluster.AllRules) {
		return r.text // it names its own place
	}
	named := strings.Join(rules, ", ")
	if !verbose && len(rules) > mostRules+1 {
		named = fmt.Sprintf("%s and %d more rules", strings.Join(rules[:mostRules], ", "), len(rules)-mostRules)
	}
	text := named + ": " + r.text
	switch titles := list.Distinct(r.titles); {
	case titles[0] == "":
		return text
	case len(titles) > 1:
		return fmt.Sprintf("%s (%s and %d more)", text, titles[0], len(titles)-1)
	default:
		return fmt.Sprintf("%s (%s)", text, titles[0])
	}
}

// gaps writes what was not checked.
func (p *Page) gaps(steps []*step, verbose bool) {
	if len(steps) == 0 {
		return
	}
	p.Blank()
	p.Paragraph("", Plain, "Not checked", Bold)
	all := countReasons(steps)
	each := all
	if !verbose {
		steps = steps[:min(len(steps), mostSteps)]
		each = mostReasons
		for each > 1 && !fitsScreen(steps, each) {
			each--
		}
	}
	left := all
	for _, s := range steps {
		bullet := "  - "
		if s.name != "" {
			bullet = "    - "
			p.Paragraph("  ", Plain, s.heading(each), Bold)
		}
		for _, r := range s.first(each) {
			p.Paragraph(bullet, Plain, r.line(verbose), Plain)
			left--
		}
	}
	if left > 0 {
		p.Paragraph("  ", Plain, fmt.Sprintf("--verbose lists %s.", phrase.Count(left, "more reason")), Faint)
	}
}

func (s *step) first(n int) []*reason { return s.reasons[:min(n, len(s.reasons))] }

func (s *step) heading(shown int) string {
	if len(s.reasons) > shown {
		return fmt.Sprintf("%s (%d in all):", s.name, len(s.reasons))
	}
	return s.name + ":"
}

func countReasons(steps []*step) int {
	count := 0
	for _, s := range steps {
		count += len(s.reasons)
	}
	return count
}

// fitsScreen tells whether there is room for this many reasons of each step.
func fitsScreen(steps []*step, each int) bool {
	count, length := 0, 0
	for _, s := range steps {
		for _, r := range s.first(each) {
			count++
			length += len(r.line(false))
		}
	}
	return count <= mostReasons && length <= mostText
}
