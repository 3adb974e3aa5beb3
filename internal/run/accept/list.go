package accept

import (
	"cmp"
	"path/filepath"
	"slices"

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
	// hints are the same for all unused entries of one rule and sort.
	hints map[hintKey]string
}

type hintKey struct {
	rule      string
	isComment bool
}

func (l *List) init() {
	if l.used == nil {
		l.used, l.unaccepted, l.hints = map[Entry]bool{}, map[string][]cluster.Object{}, map[hintKey]string{}
	}
	if l.Identify == nil {
		l.Identify = filepath.Clean
	}
}

// Sift parts findings into those that stand and those that an entry accepts.
func (l *List) Sift(entries []Entry, found []finding.Finding) (kept []finding.Finding, ignored []Ignored) {
	match := l.matcher(entries)
	clear(l.hints)
	for _, d := range found {
		atFault := settingOf(d)
		if by, ok := match(d.Rule, slices.Compact([]cluster.Object{d.Object, atFault})...); ok {
			ignored = append(ignored, Ignored{d, by})
		} else {
			kept = append(kept, d)
			l.unaccepted[d.Rule] = append(l.unaccepted[d.Rule], atFault)
		}
	}
	return kept, ignored
}

// settingOf is there because a comment may stand above the object, or above its setting that is at fault.
func settingOf(d finding.Finding) cluster.Object {
	d.Object.Place = cmp.Or(d.At, d.Object.Place)
	return d.Object
}

// Use counts as used the entries that would accept these findings.
func (l *List) Use(entries []Entry, found []finding.Finding) {
	match := l.matcher(entries)
	for _, d := range found {
		match(d.Rule, d.Object, settingOf(d))
	}
}

// SiftGaps drops what a rule could not check of an object whose finding would be accepted anyway.
func (l *List) SiftGaps(entries []Entry, gaps []cluster.Gap) []cluster.Gap {
	var kept []cluster.Gap
	match := l.matcher(entries)
	for _, gap := range gaps {
		if gap.Object.Kind == "" {
			kept = append(kept, gap)
		} else if _, ok := match(gap.Rule, gap.Object); !ok {
			kept = append(kept, gap)
		}
	}
	return kept
}

// matcher returns a function that gives the first entry that applies, and counts all that do as used.
func (l *List) matcher(entries []Entry) func(rule string, objects ...cluster.Object) (Entry, bool) {
	l.init()
	index := newIndex(entries, l.Identify)
	return func(rule string, objects ...cluster.Object) (first Entry, found bool) {
		for _, object := range objects {
			for _, at := range index.candidates(rule, object) {
				if e := entries[at]; e.covers(object, l.Identify) {
					l.used[e], first, found = true, cmp.Or(first, e), true
				}
			}
		}
		return first, found
	}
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
	key := hintKey{e.Rule, e.isComment()}
	if l.init(); l.hints[key] == "" {
		l.hints[key] = e.hint(l.unaccepted[e.Rule])
	}
	return finding.IgnoreUnused.About(object, "matches no finding", l.hints[key],
		"Remove it, or correct it. Left as it is, it could hide a later fault.")
}
