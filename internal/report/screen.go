package report

import (
	"strings"
	"unicode/utf8"
)

// Without --verbose, a report is fitted into screenLines, of which all that stands before and after the findings
// takes at most ownLines. They are measured at screenWidth, whatever the terminal's, so that a pipe gets the same content.
const (
	screenLines = 60
	screenWidth = 80
	ownLines    = 24
	// leastOwnLines is what that shrinks to, where the findings then fit.
	leastOwnLines = 14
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
