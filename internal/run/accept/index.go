package accept

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// linesInBlock is how many lines of a file share one key of an index.
const linesInBlock = 32

// index finds the few entries that may cover an object, so that no finding is held against all of them.
type index struct {
	identify func(path string) string
	// positions are those in the list of entries.
	positions map[indexKey][]int
}

// indexKey is the text before a pattern's first wildcard, a block of a file's lines, or a name in a module's folder.
type indexKey struct {
	rule, path, text string
	block            int
}

func newIndex(entries []Entry, identify func(string) string) index {
	x := index{identify, map[indexKey][]int{}}
	for i, e := range entries {
		add := func(key indexKey) { x.positions[key] = append(x.positions[key], i) }
		if !e.isComment() {
			add(indexKey{rule: e.Rule, text: e.Object[:strings.IndexAny(e.Object+"*", "*?")]})
			continue
		}
		file := identify(e.Place.File)
		for block := e.below.First / linesInBlock; block <= e.below.Last/linesInBlock; block++ {
			add(indexKey{rule: e.Rule, path: file, block: block})
		}
		if e.below.Address != "" {
			add(indexKey{rule: e.Rule, path: filepath.Dir(file), text: lastWord(e.below.Address)})
		}
	}
	return x
}

// candidates returns the positions, in order, of the entries that may be about an object at its place.
func (x index) candidates(rule string, o cluster.Object) []int {
	if len(x.positions) == 0 {
		return nil
	}
	file := x.identify(o.Place.File)
	found := slices.Clone(x.positions[indexKey{rule: rule, path: file, block: o.Place.Line / linesInBlock}])
	for _, name := range namesOf(o) {
		found = append(found, x.positions[indexKey{rule: rule, path: filepath.Dir(file), text: lastWord(name)}]...)
		for end := range len(name) + 1 {
			found = append(found, x.positions[indexKey{rule: rule, text: name[:end]}]...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func lastWord(address string) string { return address[strings.LastIndex(address, ".")+1:] }
