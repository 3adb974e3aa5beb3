package render

import (
	"regexp"
	"slices"
)

// Helm's and kustomize's messages quote values, lines and whole objects, in more ways than could be cut out of them.
// So none is passed on. It only tells us the place and the kind of a fault, which we then put in words of our own.

// complaint is a kind of fault, known by the words of a tool.
type complaint struct {
	pattern *regexp.Regexp
	// wording may name the pattern's groups, which must match nothing but names of objects, fields and functions.
	wording string
}

func kind(pattern, wording string) complaint { return complaint{regexp.MustCompile(pattern), wording} }

// reword returns our words for the first of these kinds that a message is of, or "".
func reword(message string, kinds []complaint) string {
	at := slices.IndexFunc(kinds, func(c complaint) bool { return c.pattern.MatchString(message) })
	if at < 0 {
		return ""
	}
	c := kinds[at]
	return string(c.pattern.ExpandString(nil, c.wording, message, c.pattern.FindStringSubmatchIndex(message)))
}
