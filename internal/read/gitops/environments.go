package gitops

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/layout"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// What the words in the name of a values file say that it is.
var (
	ofExample = word(`examples?|samples?|templates?|tmpl|tpl|dist`)
	ofLayer   = word(`common|base|shared|globals?|defaults?|images?|tags?|versions?|secrets?`)
	ofTrial   = word(`local|minikube|kind|k3[ds]|docker|ci|e2e`)
)

func word(choices string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[-._])(` + choices + `)\d*($|[-._])`)
}

// namedValues is a file of values that lies with a chart.
type namedValues struct{ name, path string }

// Chart returns the trees of a chart that nothing installs: one for each environment that has values beside it,
// and one with its defaults unless one of those may be production.
// An example stands in only for defaults that do not render. A library has none.
func (r *Reader) Chart(dir string) []*Tree {
	if r.description(dir).TextAt("type") == "library" {
		return nil
	}
	var examples, layers, environments []namedValues
	for _, file := range r.valuesBeside(dir) {
		switch {
		case ofExample.MatchString(file.name):
			examples = append(examples, file)
		case !ofLayer.MatchString(file.name):
			environments = append(environments, file)
		case !isEncrypted(r.Document(file.path)):
			layers = append(layers, file)
		}
	}
	// Without values-eu.yaml, values-eu-images.yaml is all that there is of eu.
	for _, layer := range layers {
		name := layer.environment()
		if name != "" && !slices.ContainsFunc(environments, func(other namedValues) bool { return other.name == name }) {
			environments = append(environments, namedValues{name: name})
		}
	}
	var trees []*Tree
	for _, environment := range environments {
		trees = append(trees, r.chartWith(dir, layers, append(r.stageUnder(environment, environments), environment)...))
	}
	if slices.ContainsFunc(environments, namedValues.mayBeProduction) {
		return trees
	}
	// Production may then run on the defaults, if they render.
	defaults := r.chartWith(dir, layers, namedValues{})
	if len(trees) == 0 || defaults.Charts[dir] {
		trees = append(trees, defaults)
	}
	for i := 0; i < len(examples) && trees[0] == defaults && !defaults.Charts[dir]; i++ {
		trees = append(trees, r.chartWith(dir, layers, examples[i]))
	}
	return trees
}

func (v namedValues) mayBeProduction() bool {
	stages := layout.Environments(v.name)
	return slices.Contains(stages, "prod") || len(stages) == 0 && !ofTrial.MatchString(v.name)
}

// environment returns the one that a layer is for, or "" for all.
func (v namedValues) environment() string {
	return strings.Trim(ofLayer.ReplaceAllString(v.name, "$1"), "-._")
}

// stageUnder returns a stage for a file that is named as none, and sets no key that any does: it only adds to them.
func (r *Reader) stageUnder(file namedValues, all []namedValues) []namedValues {
	stages := slices.DeleteFunc(slices.Clone(all), func(other namedValues) bool { return layout.Environments(other.name) == nil })
	own := r.Document(file.path)
	isRival := func(stage namedValues) bool { return stage == file || shareAKey(own, r.Document(stage.path)) }
	if len(stages) == 0 || slices.ContainsFunc(stages, isRival) {
		return nil
	}
	return stages[:1]
}

func shareAKey(a, b *value.Node) bool {
	return slices.ContainsFunc(a.Entries(), func(field value.Field) bool {
		other, has := b.Field(field.Key)
		return has && (field.Value.Kind != value.Map || shareAKey(field.Value, other.Value))
	})
}

// chartWith renders a chart with these files, of which the last names the environment, and the layers around them.
func (r *Reader) chartWith(dir string, layers []namedValues, files ...namedValues) *Tree {
	t := r.NewTree(dir, kube.Set{})
	t.Environment, t.Bases = files[len(files)-1].name, []string{dir}
	var under []namedValues
	for _, layer := range layers {
		if name := layer.environment(); name == "" {
			under = append(under, layer)
		} else if name == t.Environment {
			files = append(files, layer)
		}
	}
	release := helm.Release{
		Name: r.description(dir).TextAt("name"), Dir: dir, Place: t.placeOf(filepath.Join(dir, render.ChartFile)).At(1),
	}
	for _, file := range slices.Concat(under, files) {
		if file.path != "" {
			t.addValuesFile(&release, file.path, file.path)
		}
	}
	t.install(release)
	return t
}

// valuesBeside names prod for values-prod.yaml, values.prod.yaml, prod-values.yaml, values/prod.yaml and
// values/prod/values.yaml.
func (r *Reader) valuesBeside(dir string) []namedValues {
	var files []namedValues
	for _, folder := range []string{"", "values"} {
		entries, _ := r.Folders.ReadDir(filepath.Join(dir, folder)) // most charts have no folder of values
		for _, entry := range entries {
			path, extension := filepath.Join(dir, folder, entry.Name()), filepath.Ext(entry.Name())
			stem := strings.TrimSuffix(entry.Name(), extension)
			rest := strings.TrimSuffix(strings.TrimPrefix(stem, "values"), "values")
			name, isYAML := strings.Trim(rest, "-._"), extension == ".yaml" || extension == ".yml"
			switch inner, found := r.find(path, defaultValues); {
			case found && folder != "" && !r.IsChart(path):
				files = append(files, namedValues{entry.Name(), inner})
			case isYAML && name != "" && (rest != stem || folder != "") && !strings.Contains(name, "schema"):
				files = append(files, namedValues{name, path})
			}
		}
	}
	return files
}

// MayBeValues tells a file that lies in a folder of a chart and sets a key of its defaults, as env/prod.yaml does,
// and that of an environment beside a chart for storage.
func (r *Reader) MayBeValues(path string) bool {
	isEnvironment := func(file namedValues) bool {
		return file.path == path && !ofExample.MatchString(file.name) && !ofLayer.MatchString(file.name)
	}
	if dir := filepath.Dir(path); r.IsChart(dir) && slices.ContainsFunc(r.valuesBeside(dir), isEnvironment) {
		guess := r.guessFolder(dir)
		return guess.Likely != gap.Nothing || guess.May == gap.Anything
	}
	for dir := filepath.Dir(filepath.Dir(path)); r.isChecked(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if r.IsChart(dir) {
			isOfTests := filepath.Dir(path) == filepath.Join(dir, "ci")
			return !isOfTests && shareAKey(r.Document(path), r.Document(filepath.Join(dir, defaultValues)))
		}
	}
	return false
}
