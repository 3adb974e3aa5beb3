package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// Excluder returns a test of absolute paths without links, or nil without a configuration.
// What the user has named is checked even if it is excluded.
func (f *File) Excluder(named []string) func(path string) bool {
	if f.Path == "" {
		return nil
	}
	own := files.Real(f.Path)
	// For a file that lies beside what it configures, globs begin at the working directory.
	starts := []string{filepath.Dir(own), files.Real(".")}
	matches := func(full string) bool {
		for _, start := range starts {
			if relative, err := filepath.Rel(start, full); err == nil && filepath.IsLocal(relative) {
				return slices.ContainsFunc(f.Exclude, func(glob string) bool { return excludes(glob, relative) })
			}
		}
		return false
	}
	var wanted []string
	for _, path := range named {
		if full := files.Real(path); matches(full) || matches(filepath.Join(full, anyFile)) {
			wanted = append(wanted, full)
		}
	}
	return func(full string) bool {
		isWanted := func(folder string) bool { return files.Holds(folder, full) }
		return full == own || matches(full) && !slices.ContainsFunc(wanted, isWanted)
	}
}

// anyFile is a name that only a glob for all of a folder matches.
const anyFile = "\x01"

// excludes reads a glob as .gitignore does: one without an inner slash matches at any depth, and a folder is all in it.
func excludes(glob, relative string) bool {
	glob = strings.TrimSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(path.Clean(glob), "/")
	for name := filepath.ToSlash(relative); name != "."; name = path.Dir(name) {
		if matches, _ := doublestar.Match(glob, name); matches {
			return true
		}
	}
	return false
}
