package plan

import (
	"regexp"
	"strings"
)

// steps is an address or a reference, as names and bracketed keys.
type steps []string

var stepSyntax = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]|[^.\[]+`)

func splitPath(text string) steps { return stepSyntax.FindAllString(text, -1) }

func (s steps) first() string {
	if len(s) == 0 {
		return ""
	}
	return s[0]
}

func (s steps) rest() steps { return s[min(1, len(s)):] }

// named takes off a name and the key that may follow it.
func (s steps) named() (name, key string, rest steps) {
	name, rest = s.first(), s.rest()
	if strings.HasPrefix(rest.first(), "[") {
		return name, rest.first(), rest.rest()
	}
	return name, "", rest
}

// resource takes off the address of a resource.
func (s steps) resource() (kind, name, key string, rest steps) {
	mode := ""
	if s.first() == "data" {
		mode, s = "data.", s.rest()
	}
	name, key, rest = s.rest().named()
	return s.first(), mode + s.first() + "." + name, key, rest
}
