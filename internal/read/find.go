package read

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// walk lists folders, each once however many paths lead to it.
type walk struct {
	*scan
	visited map[string]bool
	// links lead to folders. They wait until the direct paths are done.
	links []string
}

// find lists the files of the input.
func (s *scan) find() error {
	paths := slices.Compact(slices.Sorted(slices.Values(s.Paths)))
	onDisk := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == stdinPath })
	s.folders = files.New(append(withModules(onDisk), s.Scope.Reach...)...)
	w := walk{scan: s, visited: map[string]bool{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == stdinPath || err != nil || !info.IsDir() {
			s.files = append(s.files, &file{path: path, identity: s.identity(path), named: true})
		} else if err := w.folder(filepath.Clean(path)); err != nil {
			return placeOf(path).Fault(err)
		}
	}
	for i := 0; i < len(w.links); i++ {
		w.subfolder(w.links[i])
	}
	slices.SortStableFunc(s.files, func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	return nil
}

// identity returns what all paths to one file have in common.
func (s *scan) identity(path string) string {
	if resolved, err := s.folders.Resolve(path); err == nil && path != stdinPath {
		return resolved
	}
	return path
}

func (w *walk) folder(path string) error {
	identity, err := w.folders.Resolve(path)
	if err != nil || w.visited[identity] {
		return err
	}
	w.visited[identity] = true
	entries, err := w.folders.ReadDir(path)
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		isLink := entry.Type()&fs.ModeSymlink != 0
		isFolder := entry.IsDir() || isLink && leadsToFolder(inner)
		switch {
		case isFolder && (strings.HasPrefix(entry.Name(), ".") || holdsLibraries(inner)):
		case w.Scope.passesOver(filepath.Join(identity, entry.Name()), isFolder):
		case isFolder && isLink:
			w.links = append(w.links, inner)
		case isFolder:
			w.subfolder(inner)
		case isLink:
			w.files = append(w.files, &file{path: inner, identity: w.identity(inner), link: true})
		case entry.Type().IsRegular():
			w.files = append(w.files, &file{path: inner, identity: filepath.Join(identity, entry.Name())})
		}
	}
	return err
}

func (w *walk) subfolder(path string) {
	if err := w.folder(path); errors.Is(err, files.ErrOutside) {
		w.skipLink(path)
	} else if err != nil {
		w.skip(gap.Mend, phrase.Sentence(placeOf(path).Fault(err).Error()))
	}
}

func leadsToFolder(link string) bool {
	info, err := os.Stat(link)
	return err == nil && info.IsDir()
}

// holdsLibraries knows the folders of npm, Go and Python, whose samples are no part of a cluster.
// Any other vendor folder may hold manifests that are.
func holdsLibraries(folder string) bool {
	holds := func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder, name))
		return err == nil
	}
	name := filepath.Base(folder)
	return name == "node_modules" || name == "vendor" && holds("modules.txt") || holds("pyvenv.cfg")
}
