package gitops

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// parameters are what a generator gives one Application, by their dotted names. Those that it cannot settle are absent.
type parameters map[string]string

func (t *Tree) followApplicationSet(d kube.Deferred) {
	template := d.At("spec", "template")
	if template == nil {
		return
	}
	var all []parameters
	for _, generator := range d.At("spec", "generators").Elements() {
		all = append(all, t.generate(d, generator)...)
	}
	patched := mayChangeSources(d.At("spec", "templatePatch"))
	// Applications that differ only in what is not known are one, for all that can be told of them.
	done := map[string]bool{}
	for _, p := range all {
		app := application{Deferred: d, generated: true, patched: patched}
		app.Node = template.MapScalars(p.fill)
		if key := fmt.Sprint(app.Plain()); !done[key] && t.mayFollow() {
			done[key] = true
			t.deployApplication(app)
		}
	}
}

var (
	controlAction = regexp.MustCompile(`\{\{-?\s*(if|else|end|range|with)\b[^{}]*\}\}`)
	// sourceKey also matches an action that may write such a key.
	sourceKey = regexp.MustCompile(`(?m)\bsource\w*["']?\s*:|(^|\bspec["']?\s*:)\s*\{\{`)
)

// mayChangeSources tells a templatePatch that bears on what is deployed from one that sets a sync policy or labels.
func mayChangeSources(patch *value.Node) bool {
	if patch == nil {
		return false
	}
	isText := patch.Kind == value.Text && !cluster.IsUnknown(patch.Text)
	return !isText || sourceKey.MatchString(controlAction.ReplaceAllString(patch.Text, ""))
}

// generate settles the generators that depend on the repository alone. Any other gives one Application, all unknown.
func (t *Tree) generate(d kube.Deferred, generator *value.Node) []parameters {
	var all []parameters
	switch git := generator.At("git"); {
	case generator.At("list", "elements") != nil:
		for _, element := range generator.At("list", "elements").Elements() {
			all = append(all, parameters{}.with("", element))
		}
	case git != nil:
		all = t.generateFromGit(d, git)
	case len(generator.At("matrix", "generators").Elements()) == 2:
		pair := generator.At("matrix", "generators").Items
		for _, first := range t.generate(d, pair[0]) {
			for _, second := range t.generate(d, pair[1].MapScalars(first.fill)) {
				maps.Copy(second, first)
				all = append(all, second)
			}
			if len(all) > mostFollowed {
				break
			}
		}
	case len(generator.At("merge", "generators").Elements()) > 0:
		all = t.merge(d, generator.At("merge", "generators").Items)
	}
	if len(all) == 0 {
		all = []parameters{{}}
	}
	// A generator of any kind may have values of its own.
	for _, field := range generator.Fields {
		if values := field.Value.At("values"); values != nil {
			for _, p := range all {
				p.with("values.", values.MapScalars(p.fill))
			}
		}
	}
	return all
}

// merge keeps of the first generator's parameters those that no other may override.
func (t *Tree) merge(d kube.Deferred, generators []*value.Node) []parameters {
	all := t.generate(d, generators[0])
	for _, generator := range generators[1:] {
		for _, other := range t.generate(d, generator) {
			for _, p := range all {
				maps.DeleteFunc(p, func(name, value string) bool {
					override, isSet := other[name]
					return isSet && override != value
				})
			}
		}
	}
	return all
}

func (t *Tree) generateFromGit(d kube.Deferred, git *value.Node) []parameters {
	var all []parameters
	wantsFiles := git.At("files") != nil
	entries := cmp.Or(git.At("files"), git.At("directories")).Elements()
	excludes := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry *value.Node) bool {
			matches, _ := path.Match(path.Clean(entry.TextAt("path")), name)
			return matches && entry.At("exclude").Is(true)
		})
	}
	for _, entry := range entries {
		for _, name := range t.reader.glob(d, "", strings.Split(path.Clean(entry.TextAt("path")), "/")) {
			found, _ := t.reader.locate(d.Place, name)
			switch {
			case excludes(name) || wantsFiles == t.reader.IsFolder(found):
			case wantsFiles:
				all = append(all, t.parametersIn(found, path.Dir(name))...)
			default:
				all = append(all, pathParameters(name))
			}
		}
	}
	return all
}

// glob returns the paths under a folder of the repository that match the rest of a pattern.
func (r *Reader) glob(d kube.Deferred, folder string, pattern []string) []string {
	found, ok := r.locate(d.Place, folder)
	switch {
	case len(pattern) == 0 && ok:
		return []string{folder}
	case len(pattern) == 0:
		return nil
	case !strings.ContainsAny(pattern[0], "*?["):
		return r.glob(d, path.Join(folder, pattern[0]), pattern[1:])
	}
	var names []string
	if pattern[0] == "**" {
		names = r.glob(d, folder, pattern[1:])
	}
	entries, _ := r.Folders.ReadDir(found) // a file has none
	for _, entry := range entries {
		matches, _ := path.Match(pattern[0], entry.Name())
		switch inner := path.Join(folder, entry.Name()); {
		case !ok || !matches || strings.HasPrefix(entry.Name(), "."):
		case pattern[0] != "**":
			names = append(names, r.glob(d, inner, pattern[1:])...)
		case entry.IsDir():
			names = append(names, r.glob(d, inner, pattern)...)
		}
	}
	return names
}

func pathParameters(folder string) parameters {
	name := path.Base(folder)
	p := parameters{"path": folder, "path.path": folder, "path.basename": name}
	p["path.basenameNormalized"] = strings.ToLower(strings.ReplaceAll(name, "_", "-"))
	for i, segment := range strings.Split(folder, "/") {
		p[fmt.Sprintf("path[%d]", i)] = segment
		p[fmt.Sprintf("index .path.segments %d", i)] = segment
	}
	return p
}

func (t *Tree) parametersIn(file, folder string) []parameters {
	text, _ := t.reader.Folders.ReadFile(file, helmvalues.MaxSize) // what cannot be read stays unknown
	documents, _ := value.Parse(string(text))
	if len(documents) == 0 {
		return []parameters{pathParameters(folder)}
	}
	if documents[0].Kind == value.List {
		documents = documents[0].Items
	}
	var all []parameters
	for _, document := range documents {
		all = append(all, pathParameters(folder).with("", document))
	}
	return all
}

// with adds the scalars of a map.
func (p parameters) with(prefix string, values *value.Node) parameters {
	for _, field := range values.Fields {
		if kind := field.Value.Kind; kind == value.Map {
			p.with(prefix+field.Key+".", field.Value)
		} else if kind != value.List && !field.Value.IsUnknown() {
			p[prefix+field.Key] = field.Value.Text
		}
	}
	return p
}

// action matches {{name}} and {{ .name }}. Anything more, such as a pipeline, is no parameter's name.
var action = regexp.MustCompile(`\{\{-?\s*\.?([^{}]*?)\s*-?\}\}`)

func (p parameters) fill(scalar *value.Node) *value.Node {
	filled := *scalar
	filled.Text = action.ReplaceAllStringFunc(scalar.Text, func(written string) string {
		if value, known := p[action.FindStringSubmatch(written)[1]]; known {
			return value
		}
		return written
	})
	if filled.Text != scalar.Text {
		filled.Origin = scalar.LineOfText(0)
	}
	return &filled
}
