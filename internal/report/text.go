package report

import (
	"cmp"
	"io"
)

// Text writes the run for people: what was read, each finding once with the worst first, and what was not checked.
func (r Run) Text(w io.Writer, style Style) error {
	findings := listing{verbose: r.Verbose}
	for _, t := range r.once() {
		findings.add(t)
	}
	if !r.Verbose {
		frame := linesOf(func(p *Page) {
			r.opening(p)
			r.closing(p)
		})
		findings.shorten(screenLines - frame)
	}
	p := &Page{Style: style}
	r.opening(p)
	findings.write(p)
	r.closing(p)
	return p.Print(w)
}

func (r Result) heading() string { return cmp.Or(r.title(), "Objects of no named cluster") }
