package render

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// Overlay is a kustomization that has no file, as Flux and Argo CD lay one over a folder.
type Overlay struct {
	// Resources are files and folders, and Components folders.
	Resources, Components []string
	// Fields are any others of a kustomization, such as patches.
	Fields map[string]any
}

// First returns the path by which the overlay is called.
func (o Overlay) First() string { return slices.Concat(o.Resources, o.Components)[0] }

type overlayRequest struct {
	Top      string
	Replaced map[string][]byte
}

// Build returns what kustomize build would print, without what comes from absent bases, charts and plugins.
func (r *Renderer) Build(overlay Overlay) ([]Object, error) {
	included := r.Included(slices.Concat(overlay.Resources, overlay.Components)...)
	d := newDraft(r, overlay, included)
	built, err := r.ask(overlay.First(), d.request())
	for attempt := 0; built.Complaint != "" && attempt < mostAttempts && d.loosen(built.Complaint); attempt++ {
		built, err = r.ask(overlay.First(), d.request())
	}
	if built.Complaint != "" {
		err = r.overlayFault(built.Complaint, overlay, included)
	}
	if err != nil {
		return nil, err
	}
	var objects []Object
	for _, t := range built.Texts {
		t.File = cmp.Or(t.File, overlay.First())
		if k := r.Kustomization(t.File); k != nil {
			t.File = k.File
		}
		found, err := r.objectsOf(t, (*source).placeBuilt)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// draft holds the kustomizations of one build, as kustomize is to see them.
type draft struct {
	*Renderer
	top string
	// fields are the kustomizations' by their files, and changed tells which of them differ from the disk's.
	fields  map[string]map[string]any
	changed map[string]bool
	// partial is set when some objects are left out, so that a patch may find no target.
	partial, loosened bool
}

func newDraft(r *Renderer, overlay Overlay, included []*Kustomization) *draft {
	top := filepath.Join(filepath.VolumeName(overlay.First())+string(filepath.Separator), ".overlay")
	fromTop := func(paths []string) (relative []string) {
		for _, path := range paths {
			inner, _ := filepath.Rel(top, path) // both are absolute
			relative = append(relative, inner)
		}
		return relative
	}
	own := map[string]any{
		"resources": fromTop(overlay.Resources), "components": fromTop(overlay.Components),
		"buildMetadata": []string{types.OriginAnnotations},
	}
	maps.Copy(own, overlay.Fields)
	file := filepath.Join(top, "kustomization.yaml")
	d := &draft{
		Renderer: r, top: top, fields: map[string]map[string]any{file: own}, changed: map[string]bool{file: true},
		partial: len(overlay.Resources) == 0,
	}
	for _, k := range included {
		if k.Root != nil {
			d.fields[k.File], _ = k.Root.Plain().(map[string]any)
			d.leaveOutAbsent(k)
		}
	}
	return d
}

func (d *draft) leaveOutAbsent(k *Kustomization) {
	isAbsent := func(entry any) bool {
		return slices.ContainsFunc(k.Absent, func(absent Absent) bool { return absent.Entry.Text == entry })
	}
	for _, key := range includingKeys {
		d.partial = d.drop(k.File, key, isAbsent) || d.partial
	}
	for _, key := range []string{"helmCharts", "helmChartInflationGenerator"} {
		d.partial = d.drop(k.File, key, anyEntry) || d.partial
	}
}

func anyEntry(any) bool { return true }

// drop removes entries from a list of a kustomization, and tells whether there were any.
func (d *draft) drop(file, key string, unwanted func(entry any) bool) bool {
	entries, _ := d.fields[file][key].([]any)
	kept := slices.DeleteFunc(slices.Clone(entries), unwanted)
	if len(kept) == len(entries) {
		return false
	}
	d.fields[file][key] = kept
	// kustomize refuses a kustomization that has nothing left.
	d.fields[file]["buildMetadata"] = []string{types.OriginAnnotations}
	d.changed[file] = true
	return true
}

func (d *draft) request() request {
	replaced := map[string][]byte{}
	for file := range d.changed {
		replaced[file], _ = json.Marshal(d.fields[file]) // it was parsed from YAML
	}
	return request{Overlay: &overlayRequest{Top: d.top, Replaced: replaced}}
}

// build runs in the worker.
func (o *overlayRequest) build(within files.Set) (reply, error) {
	options := krusty.MakeDefaultOptions()
	// As under Flux, a file may lie outside its kustomization's folder. The file system is what confines the build.
	options.LoadRestrictions = types.LoadRestrictionsNone
	resources, err := krusty.MakeKustomizer(options).Run(confined{within, o.Replaced, o.Top}, o.Top)
	if err != nil {
		return reply{}, err
	}
	var built reply
	for _, resource := range resources.Resources() {
		var t text
		if origin, err := resource.GetOrigin(); err == nil && origin != nil {
			t.File = filepath.Join(o.Top, cmp.Or(origin.Path, origin.ConfiguredIn))
		}
		if err := resource.SetOrigin(nil); err != nil {
			return reply{}, err
		}
		data, err := resource.MarshalJSON()
		if err != nil {
			return reply{}, err
		}
		t.YAML = string(data)
		built.Texts = append(built.Texts, t)
	}
	return built, nil
}
