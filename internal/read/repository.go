package read

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/gitops"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
)

// chartFolders are those of a chart that hold nothing to check on its own.
var chartFolders = []string{"templates", "charts", "crds"}

// findCharts takes the files of charts, and notes the charts that are no part of another.
func (s *scan) findCharts() error {
	charts := map[string]bool{}
	for f := range s.untaken() {
		if !f.named && filepath.Base(f.identity) == render.ChartFile {
			charts[filepath.Dir(f.identity)] = true
		}
	}
	isWithinChart := func(path string) bool {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			if charts[filepath.Dir(path)] && slices.Contains(chartFolders, filepath.Base(path)) {
				return true
			}
		}
		return false
	}
	for f := range s.untaken() {
		if !f.named && (isWithinChart(f.identity) || filepath.Base(f.identity) == render.ChartFile) {
			s.take(f)
		}
	}
	var inner []string
	for dir := range charts {
		inner = append(inner, s.gitops.LocalDependencies(dir)...)
	}
	s.charts = slices.DeleteFunc(slices.Sorted(maps.Keys(charts)), func(dir string) bool {
		return isWithinChart(dir) || slices.Contains(inner, dir)
	})
	return nil
}

// readOverlays takes kustomizations and the files that they name, and builds those that no other includes.
func (s *scan) readOverlays() error {
	var all []*render.Kustomization
	named, isBase := map[string]bool{}, map[string]bool{}
	for f := range s.untaken() {
		if f.named || !render.IsKustomization(f.path) {
			continue
		}
		if k := s.gitops.Kustomization(s.identity(filepath.Dir(f.path))); k != nil && !slices.Contains(all, k) {
			all = append(all, k)
			for _, path := range append(slices.Clone(k.Files), f.identity) {
				named[path] = true
			}
			for _, base := range k.Bases {
				isBase[base] = true
			}
		}
	}
	for f := range s.untaken() {
		if named[f.identity] && !f.named {
			s.take(f)
		}
	}
	built := map[string]bool{}
	// Bases come second, for those that include each other in a circle.
	for _, ofBases := range []bool{false, true} {
		for _, k := range all {
			if isBase[k.Dir] == ofBases && !built[k.Dir] {
				tree := s.gitops.Overlay(k.Dir)
				maps.Copy(built, tree.Used)
				s.trees = append(s.trees, tree)
			}
		}
	}
	return nil
}

// followTrees reads what the entry points lead to, and keeps as units those that no other leads to.
func (s *scan) followTrees() error {
	s.gitops.Neighbours = slices.Clone(s.trees)
	own := s.gitops.NewTree("The input", s.manifests)
	s.gitops.Neighbours = append(s.gitops.Neighbours, own)
	// users holds, for each file and folder, the entry point that last led to it.
	users := map[string]string{}
	var followed []*gitops.Tree
	follow := func(tree *gitops.Tree) {
		tree.Follow()
		followed = append(followed, tree)
		for path := range tree.Used {
			if path != tree.Entry {
				users[path] = tree.Entry
			}
		}
	}
	for _, tree := range s.installed {
		follow(tree)
	}
	follow(own)
	for _, tree := range s.trees {
		if users[tree.Entry] == "" {
			follow(tree)
		}
	}
	for _, dir := range s.charts {
		if users[dir] == "" {
			for _, tree := range s.gitops.Chart(dir) {
				follow(tree)
			}
		}
	}
	kept := slices.DeleteFunc(followed, func(tree *gitops.Tree) bool { return users[tree.Entry] != "" })
	s.count(kept)
	// What Terraform installs is in its roots already.
	s.addUnits(kept[len(s.installed):], own)
	return nil
}

func (s *scan) count(trees []*gitops.Tree) {
	overlays, charts, releases := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, tree := range trees {
		maps.Copy(overlays, tree.Overlays)
		maps.Copy(charts, tree.Charts)
		maps.Copy(releases, tree.Releases)
	}
	s.counts.Files += len(s.taken)
	s.counts.Overlays, s.counts.Charts, s.counts.Releases = len(overlays), len(charts), len(releases)
}

// addUnits makes a unit of each tree, and one of all the plain manifests of a folder.
func (s *scan) addUnits(trees []*gitops.Tree, own *gitops.Tree) {
	plain := map[string]*unit{}
	for _, tree := range trees {
		path := s.folders.Written(tree.Entry)
		folder := path
		if !s.gitops.IsFolder(tree.Entry) {
			folder = filepath.Dir(path)
		}
		switch {
		case tree == own:
			path, folder = "", ""
		case len(tree.Used)+len(tree.Releases) > 0:
		case plain[folder] == nil:
			plain[folder] = &unit{path: folder, folder: folder, set: tree.Set}
			s.units = append(s.units, plain[folder])
			continue
		default:
			plain[folder].set.Join(&tree.Set)
			continue
		}
		for _, branch := range tree.WithBranches() {
			u := &unit{path: filepath.Join(path, branch.Environment), folder: folder, set: branch.Set}
			u.destination, u.bases = branch.Destination, branch.Bases
			s.units = append(s.units, u)
		}
	}
}
