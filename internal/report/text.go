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
	p := &page{Style: style}
	for _, result := range r.Results {
		if r.isOfSeveral() && len(result.Findings) > 0 {
			p.blank()
			p.paragraph("== ", bold, result.heading(), bold)
		}
		p.findings(result.Findings)
	}
	if r.Verbose {
		p.accepted(r.accepted())
	}
	p.gaps(r.steps(), r.Verbose)
	p.blank()
	if read := r.Read.read(); read != "" {
		p.paragraph("", plain, read, plain)
	}
	p.paragraph("", plain, r.summary(), bold)
	return p.writeTo(w)
}

func (r Result) heading() string {
	if r.OfIgnores {
		return "Ignores"
	}
	return cmp.Or(r.title(), "Objects of no named cluster")
}

// findings keeps their order, errors first, as far as grouping allows.
func (p *page) findings(findings []Finding) {
	var subjects []string
	bySubject := map[string][]Finding{}
	for _, f := range findings {
		if bySubject[f.Subject] == nil {
			subjects = append(subjects, f.Subject)
		}
		bySubject[f.Subject] = append(bySubject[f.Subject], f)
	}
	for _, subject := range subjects {
		p.blank()
		heading, _ := nameAll(bySubject[subject][0].Objects)
		p.paragraph("", plain, heading, bold)
		for i, f := range bySubject[subject] {
			if i > 0 {
				p.blank()
			}
			p.paragraph(fmt.Sprintf("  %-9s", f.Severity), levelColours[f.Severity], f.Summary, plain)
			p.places(f)
			p.paragraph(margin, plain, f.Detail, plain)
			p.paragraph(margin+"Fix: ", bold, f.Fix, plain)
			if f.SetAt.Line > 0 {
				p.paragraph(margin+"Set at: ", bold, f.SetAt.String(), plain)
			}
		}
	}
}

// places gives each place of the cause on a line of its own, and the rule's id after the last.
func (p *page) places(f Finding) {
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
		p.paragraph(margin, plain, line, faint)
	}
}
