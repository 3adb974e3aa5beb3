package files

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Input is the files under the paths that the user named, and which of them readers have dealt with.
type Input struct {
	// Set is how a reader opens a file that another file refers to.
	Set
	// Files are in the order of Sort.
	Files []*File
	// Taken holds the identities of the files that a reader has dealt with.
	Taken map[string]bool
	// NotRead lists what was passed over, and so belongs to no cluster.
	NotRead []cluster.Gap

	stdin io.Reader
}

// walk lists folders, each once however many paths lead to it.
type walk struct {
	*Input
	passesOver func(path string, isFolder bool) bool
	visited    map[string]bool
	// links lead to folders. They wait until the direct paths are done.
	links []string
}

// Find lists the files under paths of a set. The function picks, by their real paths, those to leave out of folders.
func Find(set Set, paths []string, stdin io.Reader, passesOver func(path string, isFolder bool) bool) (*Input, error) {
	in := &Input{Set: set, Taken: map[string]bool{}, stdin: stdin}
	w := walk{Input: in, passesOver: passesOver, visited: map[string]bool{}}
	paths = list.Distinct(paths)
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == Stdin || err != nil || !info.IsDir() {
			in.Files = append(in.Files, &File{Path: path, Identity: in.Identity(path), IsNamed: true})
		} else if err := w.folder(filepath.Clean(path)); err != nil {
			return nil, PlaceOf(path).Fault(err)
		}
	}
	for i := 0; i < len(w.links); i++ {
		w.subfolder(w.links[i])
	}
	Sort(in.Files, func(f *File) string { return f.Path })
	return in, nil
}

// Sort orders things by their absolute paths, since the first of two may win wherever the check is run from.
func Sort[T any](all []T, pathOf func(T) string) {
	here, keys := Real("."), map[string]string{}
	for _, item := range all {
		if path := pathOf(item); filepath.IsAbs(path) {
			keys[path] = filepath.Clean(path)
		} else if path != Stdin {
			keys[path] = filepath.Join(here, path)
		}
	}
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(keys[pathOf(a)], keys[pathOf(b)]) })
}

// Identity returns what all paths to one file have in common.
func (in *Input) Identity(path string) string {
	if resolved, err := in.Resolve(path); err == nil && path != Stdin {
		return resolved
	}
	return path
}

func (w *walk) folder(path string) error {
	identity, err := w.Resolve(path)
	if err != nil || w.visited[identity] {
		return err
	}
	w.visited[identity] = true
	entries, err := w.ReadDir(path)
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		isLink := entry.Type()&fs.ModeSymlink != 0
		isFolder := entry.IsDir() || isLink && leadsToFolder(inner)
		switch {
		case isFolder && (strings.HasPrefix(entry.Name(), ".") || holdsLibraries(inner)):
		case w.passesOver(filepath.Join(identity, entry.Name()), isFolder):
		case isFolder && isLink:
			w.links = append(w.links, inner)
		case isFolder:
			w.subfolder(inner)
		case isLink:
			w.Files = append(w.Files, &File{Path: inner, Identity: w.Identity(inner), IsLink: true})
		case entry.Type().IsRegular():
			w.Files = append(w.Files, &File{Path: inner, Identity: filepath.Join(identity, entry.Name())})
		}
	}
	return err
}

func (w *walk) subfolder(path string) {
	if err := w.folder(path); errors.Is(err, ErrOutside) {
		w.skipLink(path)
	} else if err != nil {
		w.skipUnseen(gap.Fix, phrase.Sentence(PlaceOf(path).Fault(err).Error()))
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
