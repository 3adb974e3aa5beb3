package report

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// Without --verbose, a report is fitted into screenLines, of which all that stands before and after the findings
// takes at most ownLines. They are measured at screenWidth, whatever the terminal's, so that a pipe gets the same content.
const (
	screenLines = 60
	screenWidth = 80
	ownLines    = 24
)

// linesOf counts the lines that a part of a report takes on such a screen, where the terminal breaks what is too long.
func linesOf(write func(*Page)) int {
	p := &Page{Style: Style{Width: screenWidth}}
	write(p)
	count := 0
	for line := range strings.Lines(p.out.String()) {
		count += max(1, (utf8.RuneCountInString(line)-1+screenWidth-1)/screenWidth)
	}
	return count
}

// clipped cuts a paragraph short that would take more than this many lines.
func clipped(text string, indent, most int) string {
	fits := func(text string) bool {
		return linesOf(func(p *Page) { p.Paragraph(strings.Repeat(" ", indent), Plain, text, Plain) }) <= most
	}
	if fits(text) {
		return text
	}
	kept := []rune(text)
	tooLong := sort.Search(min(len(kept), most*screenWidth), func(n int) bool { return !fits(string(kept[:n]) + "...") })
	return string(kept[:max(tooLong-1, 0)]) + "..."
}
