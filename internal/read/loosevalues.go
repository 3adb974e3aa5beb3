package read

import (
	"path/filepath"
	"regexp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// valuesOfStorage matches the keys by which charts' values ask for volumes, or set up the driver.
var valuesOfStorage = regexp.MustCompile(
	`(?m)^[ -]*(storageClass(Name)?: *["']?\w|(volumeClaimTemplate|storageClasses|volumeAttachLimit):)`)

// noteValues keeps a file that holds no object, in case no release turns out to use it.
func (s *scan) noteValues(f *files.File, text string) {
	if f.HasExtension(".yaml", ".yml") && (valuesOfStorage.MatchString(text) || s.gitops.MayBeValues(f.Identity)) {
		s.values = append(s.values, f)
	}
}

// skipLooseValues names the values that someone gives to Helm by hand, or by a script.
func (s *scan) skipLooseValues() error {
	read := s.trail().paths
	for _, path := range s.ValuesPaths {
		read[files.Real(path)] = true
	}
	for _, f := range s.values {
		areDefaults := filepath.Base(f.Identity) == "values.yaml" && s.gitops.IsChart(filepath.Dir(f.Identity))
		if !read[f.Identity] && !areDefaults {
			g := cluster.NotRead(gap.RenderChart, gap.Workloads, "%s looks like a chart's values, and no release names it.", f.Path)
			s.NotRead = append(s.NotRead, g.Of(gap.LooseValues, f.Path))
		}
	}
	return nil
}
