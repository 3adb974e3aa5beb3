package gitops

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/unread"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// standIn is what a template gets for a value that is not known.
const standIn = "unknown0value"

// render adds what a chart in the input makes of a release's values.
func (t *Tree) render(release helm.Release) {
	dir := release.Dir
	description := t.reader.description(dir)
	release.Chart = cmp.Or(description.TextAt("name"), filepath.Base(dir))
	release.Version, release.VersionAt = description.TextAt("version"), description.OriginAt("version")
	isWrapper := slices.ContainsFunc(description.At("dependencies").Elements(), func(dependency *value.Node) bool {
		return dependency.TextAt("name") == release.Chart
	})
	// A copy of the driver's chart may have been changed, so it is rendered unless it cannot be.
	canRender := !release.ValuesUnknown && !release.Sensitive && !release.PostRendered
	if product := release.Product(); product != "" && !isWrapper && (product != helm.Driver || !canRender) {
		t.Used[dir], t.Charts[dir] = true, true
		helm.Read(&t.Set, t.withDefaults(release))
		return
	}

	objects, dependencies, err := t.reader.renderAsFarAsKnown(release)
	missing := t.installDependencies(release, dependencies)
	chart := t.placeOf(dir).File
	argument := phrase.ShellPath(chart)
	// A chart that this release cannot render may still have whole values beside it.
	if canRender && err == nil || len(t.reader.valuesBeside(dir)) == 0 {
		t.Used[dir] = true
	}
	var lacking gap.Guess
	if slices.ContainsFunc(missing, func(name string) bool { return !unread.IsStatelessByDefault(name) }) {
		lacking = ofWorkloads
	}
	switch {
	case len(missing) > 0 && err != nil:
		t.skipChart(release, lacking, gap.Dependencies, "The chart %s was not rendered, as it lacks %s: run helm dependency build %s.",
			chart, phrase.And(missing), argument)
	case release.PostRendered:
		t.skipChart(release, lacking, gap.RenderChart,
			"The chart %s was not read, as what %s renders is patched afterwards.", chart, release)
	case !canRender:
		t.skipChart(release, lacking, gap.RenderChart,
			"The chart %s was not read, as values of %s are secret or not known.", chart, release)
	case err != nil:
		t.skipChart(release, lacking, gap.RenderChart,
			"The chart %s was not rendered%s: %s Run helm template %s with its values.",
			chart, t.valuesNote(), phrase.Sentence(err.Error()), argument)
	default:
		if len(missing) > 0 {
			t.addGap(cluster.Unread(gap.Dependencies, lacking,
				"The chart %s was rendered without %s: run helm dependency build %s.", chart, phrase.And(missing), argument))
		}
		t.Charts[dir] = true
		t.add(slices.DeleteFunc(objects, isTest), inNamespace(release.Namespace, false))
	}
}

func (t *Tree) valuesNote() string {
	if t.Environment == "" {
		return ""
	}
	return " for " + t.Environment
}

func isTest(o render.Object) bool {
	return strings.HasPrefix(o.TextAt("metadata", "annotations", "helm.sh/hook"), "test")
}

// withDefaults puts the chart's own values under the release's.
func (t *Tree) withDefaults(release helm.Release) helm.Release {
	given := release.Values
	release.Values = nil
	if path, ok := t.reader.find(release.Dir, defaultValues); ok {
		t.addValuesFile(&release, path, path)
	}
	for _, file := range release.Values {
		file.Root.Place(value.Origin.AsDefault)
	}
	release.Values = append(release.Values, given...)
	return release
}

// installDependencies reads each dependency that was not rendered as a release, and names those of other charts.
func (t *Tree) installDependencies(parent helm.Release, dependencies []render.Dependency) (missing []string) {
	for _, dependency := range dependencies {
		release := t.withDefaults(parent)
		for _, key := range dependency.Keys {
			release.Values, release.ValuesUnknown = release.Subchart(key)
		}
		release.Chart, release.Version, release.Dir, release.InGit = dependency.Chart, dependency.Version, "", false
		release.VersionAt, release.IsDependency = value.Origin{}, true
		for _, declared := range t.reader.description(parent.Dir).At("dependencies").Elements() {
			if cmp.Or(declared.TextAt("alias"), declared.TextAt("name")) == dependency.Keys[0] {
				release.VersionAt = declared.OriginAt("version")
			}
		}
		// The charts in between have values of their own.
		if documents, _ := value.Parse(string(dependency.Values)); len(dependency.Keys) > 1 && len(documents) > 0 {
			all := cluster.ValuesFile{Root: unknownWhere(documents[0], standIn).MoveTo(value.Origin{}), Place: parent.Place}
			release.Values = slices.Insert(release.Values, 0, all)
		}
		if release.Product() == "" {
			missing = append(missing, dependency.Chart)
		}
		t.install(release)
	}
	return list.Distinct(missing)
}

// skipChart lists a chart as not read. The guess is that for the dependencies that it lacks.
func (t *Tree) skipChart(release helm.Release, lacking gap.Guess, step gap.Step, format string, arguments ...any) {
	guess := t.reader.guessChart(release).Or(lacking)
	if release.PostRendered || release.ValuesUnknown {
		guess = guess.Or(ofWorkloads)
	}
	t.addGap(cluster.Unread(step, guess, format, arguments...).Of(gap.LocalChart, t.placeOf(release.Dir).File))
}

// renderAsFarAsKnown renders a chart twice if some values are not known, with a text and with nothing in their place.
// What differs between the two is unknown.
func (r *Reader) renderAsFarAsKnown(release helm.Release) ([]render.Object, []render.Dependency, error) {
	objects, dependencies, err := r.renderWith(release, standIn)
	holdsUnknown := func(file cluster.ValuesFile) bool { return file.Root.HoldsUnknown() }
	if err != nil || !slices.ContainsFunc(release.Values, holdsUnknown) {
		return objects, dependencies, err
	}
	others, _, err := r.renderWith(release, "")
	if err != nil {
		others = objects // the chart demands those values
	}
	byFile := map[string][]*value.Node{}
	for _, other := range others {
		byFile[other.File] = append(byFile[other.File], other.Node)
	}
	for i, o := range objects {
		var other *value.Node
		if rest := byFile[o.File]; len(rest) > 0 {
			other, byFile[o.File] = rest[0], rest[1:]
		}
		objects[i].Node = agreed(o.Node, other)
	}
	for _, other := range others {
		if slices.Contains(byFile[other.File], other.Node) {
			objects = append(objects, render.Object{Node: agreed(other.Node, nil), File: other.File})
		}
	}
	return objects, dependencies, nil
}

// agreed returns what two renderings of an object have in common. One that may not exist keeps only its kind and name.
func agreed(object, other *value.Node) *value.Node {
	if other.TextAt("kind") != object.TextAt("kind") {
		other = &value.Node{Kind: value.Map}
		for _, key := range []string{"apiVersion", "kind", "metadata"} {
			other = other.With(key, cmp.Or(object.At(key), other))
		}
	}
	return withNames(unknownWhere(object.Common(other), standIn), object)
}

func (r *Reader) renderWith(release helm.Release, unknown string) ([]render.Object, []render.Dependency, error) {
	if err := r.runaways[release.Dir]; err != nil {
		return nil, nil, err
	}
	chart := render.Chart{
		Dir: release.Dir, Release: release.Name, Namespace: cmp.Or(release.Namespace, "default"),
		Kubernetes: r.Kubernetes, LeaveOut: helm.Products(),
	}
	if !isSettled(chart.Release) || chart.Release == "" {
		chart.Release = release.Chart
	}
	if !isSettled(chart.Namespace) {
		chart.Namespace = "default"
	}
	for _, file := range release.Values {
		filled := file.Root.MapScalars(func(scalar *value.Node) *value.Node {
			if scalar.IsUnknown() {
				return &value.Node{Kind: value.Text, Text: unknown}
			}
			return new(*scalar)
		})
		if filled.File == "" {
			filled.MoveTo(value.Origin{File: file.Place.File, Line: file.Place.Line})
		}
		chart.Values = append(chart.Values, filled)
	}
	r.Progress(r.Folders.Written(release.Dir))
	objects, dependencies, err := r.Render(chart)
	if errors.Is(err, render.ErrLimit) {
		if r.runaways == nil {
			r.runaways = map[string]error{}
		}
		r.runaways[release.Dir] = err
	}
	return objects, dependencies, err
}
