package cluster

import (
	"regexp"
	"strings"
)

var placeholderSyntax = regexp.MustCompile(`<unknown( [0-9a-f]+)?>`)

// Placeholder shows the unknown part of a name, as in db-<unknown 3fa1>. The tag, if any, tells it from other such parts.
func Placeholder(tag string) string { return "<" + strings.TrimSpace("unknown "+tag) + ">" }

// WithoutPlaceholderTags gives a name in a form that lasts. Tags change with unrelated code, and with the input's path.
func WithoutPlaceholderTags(name string) string {
	return placeholderSyntax.ReplaceAllString(name, Placeholder(""))
}
