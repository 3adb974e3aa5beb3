package read

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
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
	for f := range s.untaken() {
		if !f.named && !f.hasExtension(extensions...) {
			continue
		}
		if err := s.readManifest(f); err != nil {
			if err := s.fail(f, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scan) readManifest(f *file) error {
	data, err := s.read(f)
	if err != nil {
		return err
	}
	s.take(f)
	text := string(data)
	var set kube.Set
	switch {
	case f.named:
		return s.readNamedManifest(f, text)
	case f.hasExtension(jsonnetExtensions...):
		set.SkipText(f.place(), text, errJsonnet)
	case !kube.MayHoldObjects(text):
		s.counts.Files--
		s.noteValues(f, text)
		return nil
	case f.hasExtension(templateExtensions...):
		if set.Add(f.place(), text) != nil {
			set.SkipText(f.place(), text, value.ErrTemplate)
		}
	default:
		s.progress(f.path)
		set.Salvage(f.place(), text)
	}
	s.trees = append(s.trees, s.gitops.NewTree(f.identity, set))
	return nil
}

func (s *scan) readNamedManifest(f *file, text string) error {
	if f.hasExtension(jsonnetExtensions...) {
		return errJsonnet
	}
	isEntry := render.IsKustomization(f.path) || filepath.Base(f.path) == render.ChartFile
	if recognized := kube.Recognize(text); !recognized && isEntry {
		s.skip(gap.Include, f.place().File+" is built with its folder: name that instead.")
	} else if !recognized {
		s.skip(gap.ValuesFlag, f.place().File+" holds no kind that the rules read. Helm values go after --values.")
	}
	return s.manifests.Add(f.place(), text)
}
