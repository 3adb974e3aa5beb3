package read

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/source"
)

// Scope narrows and widens a scan, as a configuration asks. The zero value does neither.
type Scope struct {
	// Configurations are the names of the files that configure a check.
	Configurations []string
	// Reach holds further folders, which are read only where the input refers to them.
	Reach []string
	// Excludes, if set, picks by their real paths the files and folders that a walk passes over.
	Excludes func(path string) bool
	// After holds what other scans have read. This one is for the rest.
	After []Trail
}

// Trail is all that a scan has read, by real paths.
type Trail struct {
	// folders were read whole. Of paths, only the files count.
	folders []string
	paths   map[string]bool
}

// passesOver tells whether a walk leaves out an entry of a folder.
func (s Scope) passesOver(path string, isFolder bool) bool {
	isInside := func(folder string) bool { return files.Holds(folder, path) }
	wasRead := func(t Trail) bool { return !isFolder && t.paths[path] || slices.ContainsFunc(t.folders, isInside) }
	return s.Excludes != nil && s.Excludes(path) || slices.ContainsFunc(s.After, wasRead)
}

func (s *scan) trail() Trail {
	trail := Trail{paths: maps.Clone(s.opened)}
	for _, path := range s.Paths {
		trail.folders = append(trail.folders, s.Identity(path))
	}
	for _, tree := range slices.Concat(s.gitops.Neighbours, s.followed) {
		trail.folders = slices.AppendSeq(trail.folders, maps.Keys(tree.Charts))
		for path := range tree.Used {
			trail.paths[path] = true
			if k := s.gitops.Kustomization(path); k != nil {
				for _, file := range append(slices.Clone(k.Files), k.File) {
					trail.paths[file] = true
				}
			}
		}
	}
	return trail
}

// watched notes the files that are opened through it, unless they may be manifests that the code only looks into.
type watched struct {
	files.Set
	opened map[string]bool
}

func (w watched) ReadFile(path string, limit int) ([]byte, error) {
	text, err := w.Set.ReadFile(path, limit)
	if source.IsCode(filepath.Base(path)) || !kube.MayHoldObjects(string(text)) {
		w.opened[files.Real(path)] = true
	}
	return text, err
}
