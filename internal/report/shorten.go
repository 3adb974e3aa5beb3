package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

const ellipsis = "..."

// shortened fits a paragraph into this many lines. What happened and why come first in it, so it gives up later
// sentences, then the middle of long paths, then the second sentence, and last words early in the first,
// where its lists are.
func shortened(text string, indent, most int) string {
	fits := func(text string) bool {
		return linesOf(func(p *Page) { p.Paragraph(strings.Repeat(" ", indent), Plain, text, Plain) }) <= most
	}
	sentences := strings.SplitAfter(text, ". ")
	first := func(n int) string { return strings.TrimSpace(strings.Join(sentences[:min(n, len(sentences))], "")) }
	for n := len(sentences); n >= min(2, len(sentences)); n-- {
		if fits(first(n)) {
			return first(n)
		}
	}
	brief := func(text string) []string { return list.Map(strings.Fields(text), elided) }
	kept := brief(first(1))
	for _, candidate := range []string{strings.Join(brief(first(2)), " "), first(1), strings.Join(kept, " ")} {
		if fits(candidate) {
			return candidate
		}
	}
	for {
		kept = slices.Delete(kept, len(kept)/3, len(kept)/3+1)
		text = strings.Join(slices.Insert(slices.Clone(kept), (len(kept)+1)/3, ellipsis), " ")
		if fits(text) || len(kept) == 0 {
			return text
		}
	}
}

// elided keeps the first name of a long path or address, and as many of the last ones as fit.
func elided(word string) string {
	const longest = 46
	if utf8.RuneCountInString(word) <= longest {
		return word
	}
	separator := "."
	if strings.Contains(word, "/") {
		separator = "/"
	}
	names := strings.Split(word, separator)
	for from := 2; from < len(names); from++ {
		short := names[0] + separator + ellipsis + separator + strings.Join(names[from:], separator)
		if short = strings.Replace(short, ".....", ellipsis, 1); utf8.RuneCountInString(short) <= longest {
			return short
		}
	}
	letters := []rune(word)
	return ellipsis + string(letters[len(letters)-longest+len(ellipsis):])
}
