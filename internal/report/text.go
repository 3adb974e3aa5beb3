package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
)

const margin = "           " // under "  warning  "

// Text writes the run for people: findings by subject, what was not checked, and a line that sums up.
func (r Run) Text(w io.Writer, style Style) error {
	p := &Page{Style: style}
	r.opening(p)
	for _, result := range r.Results {
		if r.isOfSeveral() && len(result.Findings) > 0 {
			p.Blank()
			p.Paragraph("== ", Bold, result.heading(), Bold)
		}
		p.findings(result.Findings)
	}
	r.closing(p)
	return p.Print(w)
}

func (r Result) heading() string {
	if r.OfIgnores {
		return "Ignores"
	}
	return cmp.Or(r.title(), "Objects of no named cluster")
}

// findings keeps their order, errors first, as far as grouping allows.
func (p *Page) findings(findings []Finding) {
	var subjects []string
	bySubject := map[string][]Finding{}
	for _, f := range findings {
		if bySubject[f.Subject] == nil {
			subjects = append(subjects, f.Subject)
		}
		bySubject[f.Subject] = append(bySubject[f.Subject], f)
	}
	for _, subject := range subjects {
		p.Blank()
		heading, _ := nameAll(bySubject[subject][0].Objects)
		p.Paragraph("", Plain, heading, Bold)
		for i, f := range bySubject[subject] {
			if i > 0 {
				p.Blank()
			}
			p.Paragraph(fmt.Sprintf("  %-9s", f.Severity), LevelColours[f.Severity], f.Summary, Plain)
			p.places(f)
			p.Paragraph(margin, Plain, f.Detail, Plain)
			p.Paragraph(margin+"Fix: ", Bold, f.Fix, Plain)
			if f.SetAt.Line > 0 {
				p.Paragraph(margin+"Set at: ", Bold, f.SetAt.String(), Plain)
			}
		}
	}
}

// places gives each place of the cause on a line of its own, and the rule's id after the last.
func (p *Page) places(f Finding) {
	var lines []string
	seen := map[string]bool{"": true}
	for _, at := range f.At {
		if place := at.String(); !seen[place] {
			lines = append(lines, place)
			seen[place] = true
		}
	}
	if len(lines) == 0 {
		lines = []string{""}
	}
	last := &lines[len(lines)-1]
	*last = strings.TrimSpace(*last + " (" + f.Rule + ")")
	for _, line := range lines {
		p.Paragraph(margin, Plain, line, Faint)
	}
}
