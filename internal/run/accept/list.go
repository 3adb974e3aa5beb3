package accept

import (
	"path/filepath"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// Ignored is a finding, and the entry that accepts it.
type Ignored struct {
	finding.Finding
	By Entry
}

// List remembers which entries were of use, over any number of clusters. The zero value is ready.
type List struct {
	// Identify gives all paths of one file one spelling. By default paths are only cleaned.
	Identify func(path string) string

	used map[Entry]bool
	// unaccepted holds, by rule, the objects whose findings were kept.
	unaccepted map[string][]cluster.Object
}

// Sift parts findings into those that stand and those that an entry accepts.
func (l *List) Sift(entries []Entry, found []finding.Finding) (kept []finding.Finding, ignored []Ignored) {
	if l.unaccepted == nil {
		l.unaccepted = map[string][]cluster.Object{}
	}
	for _, d := range found {
		if by, ok := l.match(entries, d.Rule, d.Object); ok {
			ignored = append(ignored, Ignored{d, by})
		} else {
			kept = append(kept, d)
			l.unaccepted[d.Rule] = append(l.unaccepted[d.Rule], d.Object)
		}
	}
	return kept, ignored
}

// SiftGaps drops what a rule could not check of an object whose finding would be accepted anyway.
func (l *List) SiftGaps(entries []Entry, gaps []cluster.Gap) []cluster.Gap {
	var kept []cluster.Gap
	for _, gap := range gaps {
		if gap.Object.Kind == "" {
			kept = append(kept, gap)
		} else if _, ok := l.match(entries, gap.Rule, gap.Object); !ok {
			kept = append(kept, gap)
		}
	}
	return kept
}

// match returns the first entry that applies, and counts all that do as used.
func (l *List) match(entries []Entry, rule string, object cluster.Object) (first Entry, found bool) {
	identify := l.Identify
	if identify == nil {
		identify = filepath.Clean
	}
	if l.used == nil {
		l.used = map[Entry]bool{}
	}
	for _, e := range entries {
		if e.Rule != rule || !e.covers(object, identify) {
			continue
		}
		l.used[e] = true
		if !found {
			first, found = e, true
		}
	}
	return first, found
}

// IsUsed tells whether the entry has matched anything so far.
func (l *List) IsUsed(e Entry) bool { return l.used[e] }

// Unused returns the warning about an entry that has matched nothing.
func (l *List) Unused(e Entry) finding.Finding {
	name := e.Rule
	if !e.isComment() {
		name += " on " + e.Object
	}
	object := cluster.Object{Kind: cluster.KindIgnore, Name: name, Place: e.Place}
	return finding.IgnoreUnused.About(object, "matches no finding", e.hint(l.unaccepted[e.Rule]),
		"Remove it, or correct it. Left as it is, it could hide a later fault.")
}
