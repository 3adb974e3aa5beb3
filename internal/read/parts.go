package read

import (
	"path/filepath"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/layout"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
)

// Only a real part is left to what uses it. These functions tell what stays in the check although it is used.

// stepsApart returns the names in a user's real path, after those that it shares with what it uses.
func stepsApart(user, used string) []string {
	own := layout.Segments(filepath.ToSlash(user))
	return own[layout.Shared(own, layout.Segments(filepath.ToSlash(used))):]
}

// triesOut tells whether the user is a sample, and what it uses lies outside that.
func triesOut(user, used string) bool {
	return slices.ContainsFunc(stepsApart(user, used), layout.IsSample)
}

// buildsOn tells whether an overlay makes something else of one that is deployed too, as a preview does of prod.
// If it does not, the other is a part of it.
func (s *scan) buildsOn(upper, lower *render.Kustomization) bool {
	if lower == nil || lower.IsComponent() || upper.IsComponent() {
		return false
	}
	name, parent, own := filepath.Base(lower.Dir), filepath.Base(filepath.Dir(lower.Dir)), stepsApart(upper.Dir, lower.Dir)
	stage := layout.StageOf(stepsApart(lower.Dir, upper.Dir))
	deploysIt := func(step string) bool {
		return step == name || layout.HoldsClusters(step) || stage != "" && layout.Stage(step) == stage
	}
	if layout.IsShared(name) || len(own) == 0 || slices.ContainsFunc(own, deploysIt) {
		return false
	}
	isEnvironment := layout.Stage(name) != "" || parent == "overlays" || layout.HoldsClusters(parent)
	// A sibling may be one more overlay of the same base. One from further away may as well gather the other in.
	isSibling := filepath.Dir(upper.Dir) == filepath.Dir(lower.Dir)
	isBase := func(dir string) bool {
		return dir != upper.Dir && !files.Holds(lower.Dir, dir) && (isSibling || layout.IsShared(filepath.Base(dir)))
	}
	return isEnvironment || triesOut(upper.Dir, lower.Dir) ||
		len(s.basesOf(upper)) == 1 && (stage != "" || slices.ContainsFunc(s.basesOf(lower), isBase))
}

// basesOf returns the folders that a kustomization takes its objects from, without its components and transformers.
func (s *scan) basesOf(k *render.Kustomization) []string {
	return slices.DeleteFunc(slices.Clone(k.Parts), func(dir string) bool {
		base := s.gitops.Kustomization(dir)
		return base == nil || base.IsComponent()
	})
}
