package report

import (
	"cmp"
	"io"
)

// A report should fit in screenLines at screenWidth. It is measured at that width whatever the terminal has,
// so that it says the same everywhere.
const (
	screenLines = 60
	screenWidth = 80
)

// Text writes the run for people: what was read, each finding once with the worst first, and what was not checked.
func (r Run) Text(w io.Writer, style Style) error {
	findings := listing{verbose: r.Verbose}
	for _, t := range r.once() {
		findings.add(t)
	}
	if !r.Verbose {
		findings.shorten(screenLines - linesOf(r.opening) - linesOf(r.closing))
	}
	p := &Page{Style: style}
	r.opening(p)
	findings.write(p)
	r.closing(p)
	return p.Print(w)
}

func (r Result) heading() string { return cmp.Or(r.title(), "Objects of no named cluster") }
