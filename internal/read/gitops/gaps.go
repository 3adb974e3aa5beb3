package gitops

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/unread"
)

// ofWorkloads is the guess for input that shows no sign of a class, a driver or nodes, and is not all at hand.
var ofWorkloads = gap.Guess{May: gap.Workloads}

func (t *Tree) addGap(g cluster.Gap) { t.Set.AddPart(cluster.Cluster{Gaps: []cluster.Gap{g}}) }

// unread lists something that could hold anything.
func (t *Tree) unread(step gap.Step, format string, arguments ...any) {
	t.addGap(cluster.Unread(step, gap.InDoubt, format, arguments...))
}

// elsewhere lists a path that was not followed. The repository is "" where it is not known, or is part of the path.
func (t *Tree) elsewhere(repository, written, format string, arguments ...any) {
	step, kind, guess, name := gap.Remote, gap.Path, unread.Address(repository+"/"+written), shown(written)
	if isTop(written) && repository != "" {
		name = shown(repository)
	}
	if !isSettled(written) {
		step, guess = gap.Settle, guess.Or(gap.InDoubt)
	} else if unread.IsDefinitions(written) {
		kind = gap.Definitions
	}
	t.addGap(cluster.Unread(step, guess, format, arguments...).Of(kind, name))
}

// lacksValues lists values of a release that are not at hand.
func (t *Tree) lacksValues(release *helm.Release, step gap.Step, format string, arguments ...any) {
	guess := ofWorkloads
	switch product := release.Product(); {
	case product == helm.Driver:
		guess = gap.Guess{Likely: gap.Driver}
	case product != "":
		// The rules read its settings, and it makes none of the things.
		t.addGap(cluster.NotRead(step, gap.Nothing, format, arguments...))
		return
	case release.Dir == "" && !release.InGit && unread.IsStatelessChart(release.ChartName()):
		guess = gap.Guess{}
	}
	t.addGap(cluster.Unread(step, guess, format, arguments...).Of(gap.Values, shown(release.ChartName())))
}

// guessChart judges a chart that was not rendered by its files, those of its local dependencies, and its values.
func (r *Reader) guessChart(release helm.Release) gap.Guess {
	var all gap.Guess
	for dirs, i := []string{release.Dir}, 0; i < len(dirs); i++ {
		all = all.Or(r.guessFolder(dirs[i]))
		for _, dependency := range r.LocalDependencies(dirs[i]) {
			if !slices.Contains(dirs, dependency) {
				dirs = append(dirs, dependency)
			}
		}
	}
	for _, file := range release.Values {
		text, _ := json.Marshal(file.Root.Plain()) // it was parsed from YAML
		all.May |= unread.Manifests(string(text)).May & gap.Workloads
	}
	return all
}

func (r *Reader) guessFolder(dir string) gap.Guess {
	if guess, isKnown := r.guesses[dir]; isKnown {
		return guess
	}
	var all gap.Guess
	entries, _ := r.Folders.ReadDir(dir) // what cannot be read has been reported
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case entry.IsDir():
			all = all.Or(r.guessFolder(path))
		case filepath.Ext(path) == ".tgz":
			all = all.Or(gap.InDoubt)
		case filepath.Ext(path) != ".md":
			all = all.Or(r.guessFile(path))
		}
	}
	if r.guesses == nil {
		r.guesses = map[string]gap.Guess{}
	}
	r.guesses[dir] = all
	return all
}

func (r *Reader) guessFile(path string) gap.Guess {
	if r.IsFolder(path) {
		return gap.Guess{}
	}
	text, err := r.Folders.ReadFile(path, kube.MaxSize)
	if err != nil {
		return ofWorkloads
	}
	return unread.Manifests(string(text))
}

// guessOverlay judges an overlay that was not built by the files that it names.
func (r *Reader) guessOverlay(overlay render.Overlay, included []*render.Kustomization) gap.Guess {
	paths := slices.Clone(overlay.Resources)
	for _, k := range included {
		paths = append(append(paths, k.File), k.Files...)
	}
	var all gap.Guess
	for _, path := range paths {
		all = all.Or(r.guessFile(path))
	}
	return all
}
