package gitops

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// application is an Argo CD Application.
type application struct {
	kube.Deferred
	// generated is set for one that an ApplicationSet makes, in which {{ }} is what the generators did not resolve.
	generated bool
	// patched is set when the ApplicationSet may change its sources further.
	patched bool
}

// placeOf returns the Application's place, unless a setting of it is written in another file.
func (app application) placeOf(setting *value.Node) cluster.Place {
	if place := app.Place.From(setting.Origin); strings.HasPrefix(filepath.Base(place.File), overrideStem) {
		return place
	}
	return app.Place
}

// overrideStem begins the names of the files that override a source.
const overrideStem = ".argocd-source"

func (t *Tree) followApplication(d kube.Deferred) { t.deployApplication(application{Deferred: d}) }

func (t *Tree) deployApplication(app application) {
	spec := app.At("spec")
	target := t
	destination := cmp.Or(spec.TextAt("destination", "name"), spec.TextAt("destination", "server"))
	isOwn := destination == "" || destination == "in-cluster" || strings.Contains(destination, "kubernetes.default")
	if !isOwn && isSettled(destination) {
		// A cluster's name may be that of a kubeconfig's context, such as me@shop.
		if strings.Contains(destination, "://") {
			destination = phrase.URL(destination)
		}
		target = t.branch(destination)
	}
	sources := spec.At("sources").Elements()
	single := cmp.Or(spec.At("source"), spec.At("sourceHydrator", "drySource"))
	if len(sources) == 0 && single != nil {
		sources = []*value.Node{single}
	}
	if spec.At("sources").IsUnknown() || single.IsUnknown() {
		target.unread(gap.Settle, "%s was not followed, as its source is not known.", describe(app.Deferred))
		return
	}
	target.inSync(unedited, true, func() {
		for _, source := range sources {
			target.deploySource(app, source)
		}
	})
}

// chartTag matches a chart's version at the end of a git tag, but not a tag of the program that it installs.
var chartTag = regexp.MustCompile(`[a-z]-(\d+\.\d+\.\d+)$`)

func (t *Tree) deploySource(app application, source *value.Node) {
	written, repository := source.TextAt("path"), phrase.URL(source.TextAt("repoURL"))
	dir, found := t.reader.locate(app.Place, written)
	found = found && (!isTop(written) || isNamedAs(repository, dir))
	if found && source.TextAt("chart") == "" {
		source = t.withOverrides(&app, source, dir)
	}
	destination := app.TextAt("spec", "destination", "namespace")
	release := helm.Release{
		Name:      cmp.Or(source.TextAt("helm", "releaseName"), nameOf(app.Node)),
		Namespace: cmp.Or(source.TextAt("helm", "namespace"), destination), AppliedIn: destination, Place: app.Place,
		Chart: orUnknown(source.TextAt("chart")), Version: orUnknown(source.TextAt("targetRevision")),
		Repository: source.TextAt("repoURL"), VersionAt: source.OriginAt("targetRevision"),
		APIVersions: source.At("helm", "apiVersions"),
	}
	switch {
	case release.Chart != "":
	case strings.HasPrefix(repository, "oci://"):
		release.Chart = repository
	case written == "" && source.At("ref") != nil:
		return // it only lends its files
	case source.At("plugin") != nil:
		t.unread(gap.Render, "%s is rendered by a plugin, and none is run.", describe(app.Deferred))
		return
	case found && t.reader.IsChart(dir) && (t.reader.Kustomization(dir) == nil || len(source.At("helm").Entries()) > 0):
		release.Dir = dir
	case found:
		t.deployFolder(app, source, dir)
		return
	case isSettled(written) && (source.At("helm") != nil || helm.Release{Chart: written}.Product() != ""):
		release.Chart, release.InGit = written, true
		if isTop(written) {
			release.Chart = strings.TrimSuffix(path.Base(repository), ".git")
		}
		release.Version = cluster.UnknownText
		if match := chartTag.FindStringSubmatch(source.TextAt("targetRevision")); match != nil {
			release.Version = match[1]
		}
	default:
		t.elsewhere(repository, written, "%s leads to %s in %s, which was not found in the checked folders.",
			describe(app.Deferred), shown(cmp.Or(written, ".")), shown(repository))
		return
	}
	t.addHelmSettings(&release, app, source.At("helm"))
	t.install(release)
}

// withOverrides lays the files in a source's folder over it: that for all Applications, and then that for this one.
func (t *Tree) withOverrides(app *application, source *value.Node, dir string) *value.Node {
	if !isSettled(nameOf(app.Node)) && t.reader.expand(dir, []string{overrideStem + "-*.yaml"}) != nil {
		app.patched = true
	}
	for _, name := range []string{overrideStem + ".yaml", overrideStem + "-" + nameOf(app.Node) + ".yaml"} {
		path, found := t.reader.find(dir, name)
		if !found || t.reader.IsFolder(path) {
			continue
		}
		t.Used[path] = true
		text, err := t.reader.Folders.ReadFile(path, helmvalues.MaxSize)
		documents, invalid := helmvalues.ParseAsHelm(string(text))
		if err = cmp.Or(err, invalid); err != nil {
			t.addGap(cluster.Unread(gap.Fix, ofWorkloads, "%s", phrase.Sentence(t.placeOf(path).Fault(err).Error())))
			app.patched = true
		}
		for _, field := range cmp.Or(documents...).Entries() {
			if !slices.Contains([]string{"chart", "path", "repoURL", "targetRevision"}, field.Key) {
				source = source.With(field.Key, value.Merge(source.At(field.Key), t.placeOf(path).Holding(field.Value)))
			}
		}
	}
	return source
}

// isSkipped tells a file that asks Argo CD to pass over it.
func (r *Reader) isSkipped(path string) bool {
	text, _ := r.Folders.ReadFile(path, kube.MaxSize) // its reader says why it cannot be read
	return bytes.Contains(text, []byte("+argocd:skip-file-rendering"))
}

// isNamedAs tells whether a folder has the name that git would give a clone.
func isNamedAs(repository, dir string) bool {
	return strings.TrimSuffix(path.Base(repository), ".git") == filepath.Base(dir)
}

func (t *Tree) deployFolder(app application, source *value.Node, dir string) {
	settings := source.At("directory")
	resources := t.reader.resourcesIn(dir, settings.At("recurse").Is(true))
	resources = slices.DeleteFunc(resources, func(resource string) bool {
		inner, _ := filepath.Rel(dir, resource) // both are absolute
		include := cmp.Or(settings.TextAt("include"), "*")
		return resource != dir && (!matchesGlob(include, inner) || matchesGlob(settings.TextAt("exclude"), inner) ||
			t.reader.isSkipped(resource))
	})
	if slices.ContainsFunc(resources, isJsonnet) {
		t.unread(gap.Render, "%s leads to Jsonnet, which is not read.", describe(app.Deferred))
		resources = slices.DeleteFunc(resources, isJsonnet)
	}
	move := inNamespace(app.TextAt("spec", "destination", "namespace"), false)
	if namespace := source.TextAt("kustomize", "namespace"); namespace != "" {
		move = inNamespace(namespace, true)
	}
	t.deploy(t.overlayOf(dir, resources, source.At("kustomize")), move)
}

// addValueFiles adds each file once. One that is listed by name has its place, though a pattern matches it earlier.
func (t *Tree) addValueFiles(release *helm.Release, app application, helmPath *value.Node) {
	entries := helmPath.At("valueFiles").Elements()
	named, added := map[string]bool{}, map[string]bool{}
	for _, entry := range entries {
		if found, _ := t.findValuesFile(release.Dir, app, entry.Text); !isPattern(entry.Text) {
			named[found] = true
		}
	}
	for _, entry := range entries {
		found, isKnownAbsent := t.findValuesFiles(release.Dir, app, entry.Text)
		isDefault := entry.Text == defaultValues && release.Dir == ""
		if len(found) == 0 && !isDefault && (!isKnownAbsent || !helmPath.At("ignoreMissingValueFiles").Is(true)) {
			t.addValuesFile(release, "", entry.Text)
		}
		for _, path := range found {
			if !added[path] && (!isPattern(entry.Text) || !named[path]) {
				added[path] = true
				t.addValuesFile(release, path, entry.Text)
			}
		}
	}
}

// findValuesFiles is findValuesFile for an entry that may be a pattern.
func (t *Tree) findValuesFiles(chartDir string, app application, written string) (found []string, absent bool) {
	folder, steps := written, []string(nil)
	if isPattern(written) && isSettled(written) && !strings.Contains(written, "://") {
		if folder, steps = splitPattern(written); folder == "" && strings.HasPrefix(written, "/") {
			folder = "/"
		}
	}
	dir, absent := t.findValuesFile(chartDir, app, folder)
	if dir == "" {
		return nil, absent
	}
	for _, name := range t.reader.expand(dir, steps) {
		if path, ok := t.reader.find(dir, name); ok && (steps == nil || !t.reader.IsFolder(path)) {
			found = append(found, path)
		}
	}
	return found, true
}

// addHelmSettings adds values in Argo CD's order: files, inline values, parameters, and those forced to be text.
func (t *Tree) addHelmSettings(release *helm.Release, app application, helmPath *value.Node) {
	t.addValueFiles(release, app, helmPath)
	if inline := helmPath.At("valuesObject"); inline != nil {
		release.AddTree(app.placeOf(inline), inline)
	} else if text := helmPath.At("values"); text != nil {
		t.addValuesText(release, app.placeOf(text), text)
	}
	for i, parse := range []helm.Parser{helm.Typed, helm.String} {
		for _, parameter := range helmPath.At("parameters").Elements() {
			if parameter.At("forceString").Is(true) == (i == 1) {
				name := orUnknown(parameter.TextAt("name"))
				release.Set(app.Place.From(parameter.Origin), name, argoValue(parameter.TextAt("value")), parse)
			}
		}
	}
	for _, parameter := range helmPath.At("fileParameters").Elements() {
		name := orUnknown(parameter.TextAt("name"))
		release.Set(app.Place.From(parameter.Origin), name, cluster.UnknownText, helm.String)
	}
	for i := 0; app.generated && i < len(release.Values); i++ {
		release.Values[i].Root = unknownWhere(release.Values[i].Root, "{{")
	}
	if app.patched || helmPath.IsUnknown() {
		release.ValuesUnknown = true
		t.lacksValues(release, gap.SupplyValues, "%s has values that its templates do not resolve.", describe(app.Deferred))
	}
}

var unescapedComma = regexp.MustCompile(`([^\\]),`)

// argoValue returns a parameter as Argo CD passes it to Helm.
func argoValue(value string) string {
	if !isSettled(value) || strings.Contains(value, "$ARGOCD_") {
		return cluster.UnknownText
	}
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return unescapedComma.ReplaceAllString(value, `$1\,`)
}

// findValuesFile returns an entry of valueFiles, or "". It is known to be absent if it would be in this repository.
func (t *Tree) findValuesFile(chartDir string, app application, written string) (found string, absent bool) {
	fromTop := written
	switch {
	case !isSettled(written) || strings.Contains(written, "://"):
		return "", false
	case strings.HasPrefix(written, "$"):
		_, fromTop, _ = strings.Cut(written, "/")
	case chartDir == "":
		return "", false
	case !strings.HasPrefix(written, "/"):
		found, _ = t.reader.find(chartDir, written)
		return found, found == "" && t.reader.isChecked(filepath.Join(chartDir, written))
	}
	if found, ok := t.reader.locate(app.Place, fromTop); ok {
		return found, false
	}
	_, hasFirstFolder := t.reader.locate(app.Place, strings.Split(strings.TrimLeft(fromTop, "./"), "/")[0])
	return "", hasFirstFolder
}
