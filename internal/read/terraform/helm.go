package terraform

import (
	"path/filepath"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func (in *reader) readRelease(r *resource.Resource) helm.Release {
	release := in.release(r)
	in.addReleaseValues(&release, r)
	in.explain(r, "chart", "version", "values", "set", "set_list")
	return release
}

func (in *reader) release(r *resource.Resource) helm.Release {
	release := helm.Release{
		Name: r.At("name").Text(), Namespace: r.At("namespace").Text(), Chart: r.At("chart").Text(), Place: r.Place,
		Repository:   r.At("repository").KnownText(),
		PostRendered: r.At("postrender", "binary_path").Text() != "",
		// Write-only settings never reach a plan.
		ValuesUnknown: r.At("set_wo_revision").Text() != "",
	}
	if r.LeftToProvider("namespace") || release.Namespace == "" {
		release.Namespace = "default" // unless HELM_NAMESPACE is set where Terraform runs
	}
	if !r.LeftToProvider("version") {
		release.Version = r.At("version").Text()
		release.VersionAt = r.At("version").Origin()
	}
	if release.Product() == helm.Driver {
		release.RoleShown = in.showsCluster(in.partOf(r))
		release.InOwnRoot = len(in.Managed(eksCluster)) == 0
	}
	release.Dir = in.chartFolder(r)
	return release
}

// chartFolder returns the folder of a chart that is in the input, or "".
func (in *reader) chartFolder(r *resource.Resource) string {
	chart, repository := r.At("chart").KnownText(), r.At("repository").Text()
	if in.locate == nil || chart == "" || strings.Contains(repository+chart, "://") || cluster.IsUnknown(repository) {
		return ""
	}
	folder := filepath.Join(repository, chart)
	if found, exists := in.locate(filepath.Join(folder, "Chart.yaml")); exists {
		return filepath.Dir(found)
	}
	return ""
}

func (in *reader) addReleaseValues(release *helm.Release, r *resource.Resource) {
	for i, document := range r.At("values").SensitiveItems() {
		files, known, err := readValues(r, "values", i)
		if err != nil && release.Product() == helm.Driver {
			in.fail(err)
		}
		release.Values = append(release.Values, files...)
		release.ValuesUnknown = release.ValuesUnknown || !known
		release.Sensitive = release.Sensitive || document.IsSensitive()
	}
	for _, argument := range []string{"set", "set_list", "set_sensitive"} {
		for _, setting := range r.At(argument).Items() {
			before := len(release.Values)
			addSetting(release, r.PlaceOf(argument), argument, setting)
			if origin := setting.At("value").Origin(); origin.Line > 0 && len(release.Values) > before {
				placeSetting(release.Values[before].Root, origin)
			}
		}
	}
}

// placeSetting gives the keys of a setting the origin of its value. The root has none, which tells it from a document.
func placeSetting(keys *value.Node, origin value.Origin) {
	for i, field := range keys.Fields {
		keys.Fields[i].Line = origin.Line
		field.Value.MoveTo(value.Origin{File: origin.File, Line: origin.Line})
		if placeSetting(field.Value, origin); field.Value.IsScalar() {
			field.Value.Origin = origin
		}
	}
}

var settingParsers = map[string]helm.Parser{"string": helm.String, "literal": helm.Literal}

func addSetting(release *helm.Release, place cluster.Place, argument string, setting resource.Value) {
	key, given := setting.At("name").Text(), setting.At("value")
	parser := settingParsers[setting.At("type").Text()]
	if parser == nil {
		parser = helm.Typed
	}
	switch items, whole := given.Texts(); {
	case argument == "set" && given.IsUnknown():
		release.Set(place, key, given.PartialText(), helm.Typed)
	case argument == "set_sensitive" || !whole:
		release.Set(place, key, cluster.UnknownText, helm.Typed)
	case argument == "set_list":
		release.SetList(place, key, items)
	default:
		release.Set(place, key, given.Text(), parser)
	}
}
