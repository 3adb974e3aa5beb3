package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

const maxSize = 1 << 20

// Names are those by which a configuration is found.
var Names = []string{".ebsk8s.yaml", ".ebsk8s.yml"}

// Load reads the named configuration or, without a name, the one for the checked paths, if there is one.
func Load(name string, checked []string) (*File, error) {
	path, allowed := name, []string{"."}
	if name == "" {
		var err error
		if path, err = find(checked); path == "" || err != nil {
			return &File{}, err
		}
		allowed = nil
	}
	place := cluster.Place{File: path}
	p := &parser{place: place, allowed: files.New(append(allowed, top(filepath.Dir(path)))...)}
	read := files.ReadNamed
	if name == "" {
		read = p.allowed.ReadFile
	}
	text, err := read(path, maxSize)
	if err != nil {
		return nil, place.Fault(err)
	}
	return p.file(string(text))
}

// find looks above each folder. For a file with none above it, such as a plan, it looks above the working directory.
func find(checked []string) (string, error) {
	var found, bare []string
	if len(checked) == 0 {
		found = nearest(".")
	}
	for _, path := range checked {
		var own []string
		if isFolder(path) {
			if own = nearest(path); len(own) == 0 {
				bare = append(bare, path)
			}
		} else if own = nearest(filepath.Dir(path)); len(own) == 0 {
			own = nearest(".")
		}
		found = append(found, own...)
	}
	slices.SortFunc(found, func(a, b string) int {
		return cmp.Or(cmp.Compare(files.Real(a), files.Real(b)), cmp.Compare(len(a), len(b)))
	})
	found = slices.CompactFunc(found, func(a, b string) bool { return files.Real(a) == files.Real(b) })
	if len(found) > 1 {
		return "", fmt.Errorf("Each of %s applies to some of the input. Choose one with --config.", phrase.And(found))
	}
	// That of the working directory is for all that is checked from there, such as a folder of rendered files.
	isFound := func(path string) bool { return files.Real(path) == files.Real(found[0]) }
	if len(found) == 1 && len(bare) > 0 && !slices.ContainsFunc(nearest("."), isFound) {
		return "", fmt.Errorf("%s is not above %s. Check them apart, or apply it to all with --config.",
			found[0], phrase.And(bare))
	}
	return cmp.Or(found...), nil
}

// nearest returns the configurations of the first folder that has any, from this one up.
func nearest(folder string) []string {
	last := top(folder)
	for {
		var found []string
		for _, name := range Names {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				found = append(found, filepath.Join(folder, name))
			}
		}
		resolved := files.Real(folder)
		if len(found) > 0 || resolved == last || !files.Holds(last, resolved) {
			return found
		}
		// The path stays as the user wrote it, unless a link makes its parent another folder.
		if folder = filepath.Join(folder, ".."); files.Real(folder) != filepath.Dir(resolved) {
			folder = filepath.Dir(resolved)
		}
	}
}

// top returns the repository's root. Outside a repository it is the working directory, if the folder is in there.
func top(folder string) string {
	if root := files.Repository(folder); root != "" {
		return root
	}
	if here := files.Real("."); files.Holds(here, files.Real(folder)) {
		return here
	}
	return files.Real(folder)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return path != files.Stdin && err == nil && info.IsDir()
}
