// Package release holds all that is known about which version of what does which thing.
package release

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// Version is a release of any product. The zero value is a version that nobody stated.
type Version struct {
	text   string
	parsed *version.Version
}

// Parse reads versions such as 1.33, v1.64.0-eksbuild.1 and 2.64.0. What follows the numbers is kept but not compared.
func Parse(text string) (Version, error) {
	text = strings.TrimSpace(text)
	parsed, err := version.ParseGeneric(strings.ToLower(text))
	if err != nil {
		return Version{}, errors.New("the value is not a version such as 1.33 or v1.64.0-eksbuild.1")
	}
	return Version{text: text, parsed: parsed}, nil
}

// ParseKubernetes is Parse, but refuses the 1.3 that HCL makes of an unquoted 1.30.
func ParseKubernetes(text string) (Version, error) {
	v, err := Parse(text)
	if err == nil && (v.parsed.Major() != 1 || v.parsed.Minor() < 10) {
		err = fmt.Errorf(`%s is no Kubernetes version that EKS or kOps runs; write one such as "1.30", in quotes`, v)
	}
	return v, err
}

// Must is Parse for versions written in the program.
func Must(text string) Version {
	return Version{text: text, parsed: version.MustParseGeneric(text)}
}

// Known tells whether the version was stated.
func (v Version) Known() bool { return v.parsed != nil }

// String returns the version as it was written.
func (v Version) String() string { return v.text }

// Bare returns the version without what follows its numbers, which in an image's tag is the user's own text.
func (v Version) Bare() Version {
	if v.Known() {
		v.text = v.parsed.String()
	}
	return v
}

// AtLeast tells whether v is known and no older than other.
func (v Version) AtLeast(other Version) bool { return v.Known() && v.parsed.AtLeast(other.parsed) }

// After tells whether v is known and newer than other.
func (v Version) After(other Version) bool { return v.Known() && v.parsed.GreaterThan(other.parsed) }

// Compare orders two known versions, the older first.
func (v Version) Compare(other Version) int {
	switch {
	case v.After(other):
		return 1
	case other.After(v):
		return -1
	}
	return 0
}

// Span is the releases from From up to, but without, Until. An unknown Until leaves it open.
type Span struct{ From, Until Version }

// Holds tells whether a known version lies in the span.
func (s Span) Holds(v Version) bool {
	return v.AtLeast(s.From) && (!s.Until.Known() || !v.AtLeast(s.Until))
}

// Behaviour is the set of releases in which a product does something.
type Behaviour []Span

// in reads spans written as "1.49.0..1.49.2" or "1.46.0..".
func in(spans ...string) Behaviour {
	behaviour := make(Behaviour, len(spans))
	for i, span := range spans {
		from, until, _ := strings.Cut(span, "..")
		behaviour[i].From = Must(from)
		if until != "" {
			behaviour[i].Until = Must(until)
		}
	}
	return behaviour
}

// In tells whether a known version has the behaviour.
func (b Behaviour) In(v Version) bool {
	_, ok := b.SpanOf(v)
	return ok
}

// SpanOf returns the span in which the version lies. Its Until is the release that ends the behaviour.
func (b Behaviour) SpanOf(v Version) (Span, bool) {
	for _, span := range b {
		if span.Holds(v) {
			return span, true
		}
	}
	return Span{}, false
}

// Since is the first release with the behaviour.
func (b Behaviour) Since() Version { return b[0].From }
