package gitops

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

const defaultValues = "values.yaml"

// Install adds a release that another reader found, with a folder as the user would write it.
func (t *Tree) Install(release helm.Release) {
	dir, err := t.reader.Folders.Resolve(release.Dir)
	if release.Dir != "" && (err != nil || !t.reader.isChart(dir)) {
		if release.Chart == "" {
			release.Chart = release.Dir
		}
		if release.Product() == "" {
			t.unread(gap.Include, "The chart of %s is not in the checked folders.", release)
		}
		dir = ""
	}
	if release.Dir != "" {
		release.Dir = dir
	}
	t.install(release)
}

// install renders a chart that is in the input, and goes by the values of any other.
func (t *Tree) install(release helm.Release) {
	release.Values = slices.Clone(release.Values)
	for i := range release.Values {
		root := &release.Values[i].Root
		*root = unknownWhere(*root, "${")
		if release.Product() != "" {
			*root = (*root).WithoutPlaceholders()
		}
	}
	if release.Dir != "" {
		t.render(release)
		return
	}
	t.Releases[release.String()] = true
	helm.Read(&t.Set, release)
	t.collect()
}

// addValuesFile adds a file of values. The path is "" for one that was not found.
func (t *Tree) addValuesFile(release *helm.Release, path, written string) {
	if path == "" {
		release.ValuesUnknown = true
		t.gap(gap.SupplyValues, gap.Nothing, "The values file %s of %s is not in the checked folders.", shown(written), release)
		return
	}
	t.Used[path] = true
	text, err := t.reader.Folders.ReadFile(path, kube.MaxValuesSize)
	if err == nil {
		err = release.AddValues(t.placeOf(path), string(text))
	}
	if added := len(release.Values) - 1; err == nil && added >= 0 && isEncrypted(release.Values[added].Root) {
		release.Values = release.Values[:added]
		release.ValuesUnknown = true
		t.gap(gap.SupplyValues, gap.Nothing, "%s is encrypted.", t.placeOf(path))
	}
	if err != nil {
		release.ValuesUnknown = true
		t.gap(gap.Mend, gap.Nothing, "%s", phrase.Sentence(t.placeOf(path).Fault(err).Error()))
	}
}

// addValuesText adds values that are a text within a file.
func (t *Tree) addValuesText(release *helm.Release, place cluster.Place, text *value.Node) {
	if text.Kind == value.Map {
		release.AddTree(place, text)
		return
	}
	documents, err := kube.ParseValuesAsHelm(text.Text)
	for _, root := range documents {
		file := cluster.ValuesFile{Root: root, Place: place.At(text.Line), OneLine: !text.IsBlock}
		release.Values = append(release.Values, file)
	}
	if err != nil {
		// The parser's message could quote a Secret.
		release.ValuesUnknown = true
		fault := "are no map in valid YAML"
		if !isSettled(text.Text) {
			fault = "are not known"
		}
		t.gap(gap.SupplyValues, gap.Nothing, "The values of %s %s.", release, fault)
	}
}

// isChart tells whether a folder holds a chart.
func (r *Reader) isChart(dir string) bool {
	_, err := r.Folders.Stat(filepath.Join(dir, render.ChartFile))
	return err == nil
}

// Chart returns the trees of a chart that nothing installs: one for each environment that has values beside it,
// or else one with its defaults. A library has none.
func (r *Reader) Chart(dir string) []*Tree {
	description := r.description(dir)
	if description.TextAt("type") == "library" {
		return nil
	}
	files := r.environments(dir)
	if len(files) == 0 {
		files = map[string]string{"": ""}
	}
	var trees []*Tree
	for _, values := range slices.Sorted(maps.Keys(files)) {
		t := r.NewTree(dir, kube.Set{})
		t.Environment = files[values]
		t.Bases = []string{dir}
		release := helm.Release{
			Name: description.TextAt("name"), Dir: dir, Place: t.placeOf(filepath.Join(dir, render.ChartFile)).At(1),
		}
		if values != "" {
			t.addValuesFile(&release, values, values)
		}
		t.install(release)
		trees = append(trees, t)
	}
	return trees
}

// environments returns the values files that lie with a chart, and the environment that each is for.
func (r *Reader) environments(dir string) map[string]string {
	files := map[string]string{}
	for _, folder := range []string{dir, filepath.Join(dir, "values")} {
		entries, _ := r.Folders.ReadDir(folder) // most charts have no folder of values
		for _, entry := range entries {
			if environment := environmentOf(entry.Name(), folder != dir); environment != "" {
				files[filepath.Join(folder, entry.Name())] = environment
			}
		}
	}
	return files
}

// environmentOf returns prod for values-prod.yaml, values.prod.yaml, prod-values.yaml and values/prod.yaml.
func environmentOf(name string, inValuesFolder bool) string {
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	rest := strings.TrimSuffix(strings.TrimPrefix(stem, "values"), "values")
	isYAML := extension == ".yaml" || extension == ".yml"
	if !isYAML || rest == stem && !inValuesFolder || strings.Contains(rest, "schema") {
		return ""
	}
	return strings.Trim(rest, "-._")
}

// description returns a chart's own file, or nil.
func (r *Reader) description(dir string) *value.Node {
	text, _ := r.Folders.ReadFile(filepath.Join(dir, render.ChartFile), kube.MaxValuesSize) // Helm reports a fault
	if documents, _ := value.Parse(string(text)); len(documents) > 0 {
		return documents[0]
	}
	return nil
}

// LocalDependencies returns the folders of the charts that a chart takes in by file://.
func (r *Reader) LocalDependencies(dir string) []string {
	var dirs []string
	for _, dependency := range r.description(dir).At("dependencies").Elements() {
		if path, isLocal := strings.CutPrefix(dependency.TextAt("repository"), "file://"); isLocal {
			if found, ok := r.find(dir, path); ok && found != dir {
				dirs = append(dirs, found)
			}
		}
	}
	return dirs
}
