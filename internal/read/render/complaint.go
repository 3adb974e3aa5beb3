package render

import (
	"regexp"
)

// Helm's and kustomize's messages quote values, lines and whole objects, in more ways than could be cut out of them.
// So none is passed on. It only tells us the place and the kind of a fault, which we then put in words of our own.

// complaint is a kind of fault, known by the words of a tool.
type complaint struct{ pattern, wording string }

// reword returns our words for the first of these kinds that a message is of, or "".
func reword(message string, kinds []complaint) string {
	for _, c := range kinds {
		if regexp.MustCompile(c.pattern).MatchString(message) {
			return c.wording
		}
	}
	return ""
}
