package report

import "slices"

// closing writes what follows the findings: what was not checked, and a line that sums up.
func (r Run) closing(p *Page) {
	if r.Verbose {
		p.accepted(r.accepted())
	}
	p.gaps(r.steps(), r.Verbose)
	p.Blank()
	p.Paragraph("", Plain, r.summary(), Bold)
}

// markdownClosing returns the blocks that follow the findings.
func (r Run) markdownClosing() []string {
	var accepted []string
	for _, a := range r.accepted() {
		accepted = append(accepted, "- "+asMarkdown(a.String()))
	}
	return slices.Concat(
		folded("Not checked", fit(r.markdownGaps(), roomForGaps)), folded("Accepted", fit(accepted, roomForAccepted)))
}

func (r Run) markdownGaps() []string {
	var blocks []string
	for _, s := range r.steps() {
		if s.name != "" {
			blocks = append(blocks, asMarkdown(s.name+":"))
		}
		for _, reason := range s.reasons {
			blocks = append(blocks, "- "+asMarkdown(reason.line(true)))
		}
	}
	return blocks
}
