package render

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// ChartFile is the file that makes a folder a chart.
const ChartFile = "Chart.yaml"

// Chart is one release of a chart that lies in a folder.
type Chart struct {
	Dir, Release, Namespace string
	// Values are documents of JSON or YAML, of which later ones win.
	Values [][]byte
	// Kubernetes is the cluster's version, or "" for Helm's default.
	Kubernetes string
	// LeaveOut names the dependencies that are not to be rendered even where they have been downloaded.
	LeaveOut []string
}

// Dependency is an enabled dependency that was not rendered.
type Dependency struct {
	Chart, Version string
	// Keys lead to its values among those of the top chart.
	Keys []string
	// Values is the JSON of all that its parents give it.
	Values []byte
}

type chartRequest Chart

// Render returns what helm template would print. Beside an error it still returns the dependencies that are known.
func (r *Renderer) Render(c Chart) ([]Object, []Dependency, error) {
	built, err := r.ask(c.Dir, request{Chart: (*chartRequest)(&c)})
	var objects []Object
	for _, t := range built.Texts {
		found, invalid := r.objectsOf(t, (*source).placeRendered)
		objects = append(objects, found...)
		err = errors.Join(err, invalid)
	}
	if err != nil {
		return nil, built.Dependencies, err
	}
	return objects, built.Dependencies, nil
}

// render runs in the worker. No error has any words of Helm's.
func (c *chartRequest) render(within files.Set) (reply, error) {
	charts := &chartLoader{within: within, leaveOut: c.LeaveOut, dirs: map[string]string{}}
	top, err := charts.load(c.Dir, 0)
	if err != nil {
		return reply{}, err
	}
	values, err := c.valuesFor(top)
	if err != nil {
		return reply{}, valuesFault(err)
	}
	given, _ := values.Table("Values")
	built := reply{Dependencies: standIns(top, nil, given)}
	rendered, err := engine.Engine{CustomTemplateFuncs: functions()}.RenderWithContext(context.Background(), top, values)
	if err != nil {
		return built, templateFault(err, top, func(name string) string { return charts.fileOf(c.Dir, name) })
	}
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if !strings.HasSuffix(name, "NOTES.txt") && strings.TrimSpace(rendered[name]) != "" {
			built.Texts = append(built.Texts, text{File: charts.fileOf(c.Dir, name), YAML: rendered[name]})
		}
	}
	return built, nil
}

func (c *chartRequest) valuesFor(top *chart.Chart) (common.Values, error) {
	merged := map[string]any{}
	for _, document := range c.Values {
		next, err := loader.LoadValues(bytes.NewReader(document))
		if err != nil {
			return nil, err
		}
		merged = loader.MergeMaps(merged, next)
	}
	if err := chartutil.ProcessDependencies(top, merged); err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	if version, err := common.ParseKubeVersion(c.Kubernetes); err == nil {
		capabilities.KubeVersion = *version
	}
	options := common.ReleaseOptions{Name: c.Release, Namespace: c.Namespace, Revision: 1, IsInstall: true}
	// A schema may refer to URLs and to any file.
	const skipSchema = true
	return commonutil.ToRenderValuesWithSchemaValidation(top, merged, options, capabilities, skipSchema)
}

// standIns lists the dependencies that Helm has kept enabled, and for which an empty chart stands in.
func standIns(parent *chart.Chart, keys []string, values common.Values) []Dependency {
	var all []Dependency
	for _, child := range parent.Dependencies() {
		own, _ := values[child.Name()].(map[string]any)
		path := append(slices.Clip(keys), child.Name())
		if notes := child.Metadata.Annotations; notes[standsInFor] != "" {
			encoded, _ := json.Marshal(own) // they were parsed from YAML
			all = append(all, Dependency{notes[standsInFor], notes[standsInVersion], path, encoded})
		}
		all = append(all, standIns(child, path, own)...)
	}
	return all
}

// fileOf returns the file of a template that Helm calls by this name. One in an archive gets the chart's own file.
func (l *chartLoader) fileOf(dir, name string) string {
	_, inner, _ := strings.Cut(name, "/")
	candidates := []string{filepath.Join(dir, inner)}
	if owner, file, found := strings.Cut(name, "/templates/"); found {
		candidates = append(candidates, filepath.Join(l.dirs[filepath.Base(owner)], "templates", file))
	}
	for _, path := range candidates {
		if resolved, err := l.within.Resolve(path); err == nil && filepath.IsAbs(path) {
			return resolved
		}
	}
	return filepath.Join(dir, ChartFile)
}
