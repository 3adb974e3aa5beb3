package read

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

var (
	dataExtensions     = []string{".yaml", ".yml", ".json"}
	templateExtensions = []string{".tpl", ".tmpl", ".tftpl", ".gotmpl", ".j2", ".template"}
	jsonnetExtensions  = []string{".jsonnet", ".libsonnet"}

	errJsonnet = fmt.Errorf("Jsonnet is not read; %w", value.ErrTemplate)
)

// readManifests takes every named file that is left, and those in folders that look like ours.
func (s *scan) readManifests() error {
	extensions := slices.Concat(dataExtensions, templateExtensions, jsonnetExtensions)
	for f := range s.Untaken() {
		if !f.IsNamed && !f.HasExtension(extensions...) {
			continue
		}
		if err := s.readManifest(f); err != nil {
			if err := s.Fail(f, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scan) readManifest(f *files.File) error {
	data, err := s.Text(f)
	if err != nil {
		return err
	}
	s.Take(f)
	text := string(data)
	var set kube.Set
	switch {
	case f.IsNamed:
		return s.readNamedManifest(f, text)
	case f.HasExtension(jsonnetExtensions...):
		set.SkipText(f.Place(), text, errJsonnet)
	case !kube.MayHoldObjects(text):
		s.found.Counts.Files--
		s.noteValues(f, text)
		return nil
	case f.HasExtension(templateExtensions...):
		if set.Add(f.Place(), text) != nil {
			set.SkipText(f.Place(), text, value.ErrTemplate)
		}
	default:
		s.progress(f.Path)
		set.Salvage(f.Place(), text)
	}
	s.trees = append(s.trees, s.gitops.NewTree(f.Identity, set))
	return nil
}

func (s *scan) readNamedManifest(f *files.File, text string) error {
	if f.HasExtension(jsonnetExtensions...) {
		return errJsonnet
	}
	isEntry := render.IsKustomization(f.Path) || filepath.Base(f.Path) == render.ChartFile
	if recognized := kube.Recognize(text); !recognized && isEntry {
		s.Skip(gap.Include, f.Place().File+" is built with its folder: name that instead.")
	} else if !recognized {
		s.Skip(gap.ValuesFlag, f.Place().File+" holds no kind that the rules read. Helm values go after --values.")
	}
	return s.manifests.Add(f.Place(), text)
}
