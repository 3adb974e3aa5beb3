package gitops

import (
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
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// application is an Argo CD Application.
type application struct {
	kube.Deferred
	// generated is set for one that an ApplicationSet makes, in which {{ }} is what the generators did not settle.
	generated bool
	// patched is set when the ApplicationSet may change its sources further.
	patched bool
}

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
	for _, source := range sources {
		target.deploySource(app, source)
	}
}

// chartTag matches a chart's version at the end of a git tag, but not a tag of the program that it installs.
var chartTag = regexp.MustCompile(`[a-z]-(\d+\.\d+\.\d+)$`)

func (t *Tree) deploySource(app application, source *value.Node) {
	written, repository := source.TextAt("path"), phrase.URL(source.TextAt("repoURL"))
	release := helm.Release{
		Name:      cmp.Or(source.TextAt("helm", "releaseName"), nameOf(app.Node)),
		Namespace: app.TextAt("spec", "destination", "namespace"), Place: app.Place,
		Chart: orUnknown(source.TextAt("chart")), Version: orUnknown(source.TextAt("targetRevision")),
		Repository: repository, VersionAt: source.OriginAt("targetRevision"),
	}
	dir, found := t.reader.locate(app.Place, written)
	found = found && (!isTop(written) || isNamedAs(repository, dir))
	switch {
	case release.Chart != "":
	case strings.HasPrefix(repository, "oci://"):
		release.Chart = repository
	case written == "" && source.At("ref") != nil:
		return // it only lends its files
	case source.At("plugin") != nil:
		t.unread(gap.Render, "%s is rendered by a plugin, and none is run.", describe(app.Deferred))
		return
	case found && t.reader.IsChart(dir) && t.reader.Kustomization(dir) == nil:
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
		return resource != dir && (!matchesGlob(include, inner) || matchesGlob(settings.TextAt("exclude"), inner))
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

var globSyntax = strings.NewReplacer(`\*`, ".*", `\?`, ".", `\{`, "(", `\}`, ")", ",", "|")

// matchesGlob matches as Argo CD does: * crosses folders, and {a,b} is either.
func matchesGlob(glob, name string) bool {
	matches, _ := regexp.MatchString("^(?:"+globSyntax.Replace(regexp.QuoteMeta(glob))+")$", filepath.ToSlash(name))
	return matches
}

// addHelmSettings adds values in Argo CD's order: files, then inline values, then parameters.
func (t *Tree) addHelmSettings(release *helm.Release, app application, helmPath *value.Node) {
	for _, file := range helmPath.At("valueFiles").Elements() {
		found, isKnownAbsent := t.findValuesFile(release.Dir, app, file.Text)
		isDefault := file.Text == defaultValues && release.Dir == ""
		if !isDefault && (!isKnownAbsent || !helmPath.At("ignoreMissingValueFiles").Is(true)) {
			t.addValuesFile(release, found, file.Text)
		}
	}
	if inline := helmPath.At("valuesObject"); inline != nil {
		release.AddTree(app.Place, inline)
	} else if text := helmPath.At("values"); text != nil {
		t.addValuesText(release, app.Place, text)
	}
	for _, parameter := range helmPath.At("parameters").Elements() {
		parse := helm.Typed
		if parameter.At("forceString").Is(true) {
			parse = helm.String
		}
		name := orUnknown(parameter.TextAt("name"))
		release.Set(app.Place.From(parameter.Origin), name, argoValue(parameter.TextAt("value")), parse)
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
		t.lacksValues(release, gap.SupplyValues, "%s has values that its templates do not settle.", describe(app.Deferred))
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
