package report

// opening writes what stands above the findings.
func (r Run) opening(p *Page) {
	if read := r.Read.read(); read != "" {
		p.Paragraph("", Plain, read, Plain)
	}
}

// markdownOpening returns the blocks between the heading and the findings.
func (r Run) markdownOpening() []string { return []string{asMarkdown(r.summary())} }
