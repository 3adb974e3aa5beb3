package render

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// kustomize tells only from which file an object came. A value's own origin is found afterwards: it is the last
// patch of that object which has this very value at this path, or else the base if that has it.

// layer is what a base or a patch says of one value.
type layer struct {
	value.Field
	isPatch bool
}

// trace gives a value the origin of the layer that sets it, and returns the line of its key.
// What none sets is the work of some transformer, and is put on the key around it.
func trace(built *value.Node, layers []layer, around value.Origin) (keyLine int) {
	at := slices.IndexFunc(layers, func(l layer) bool { return !built.IsScalar() && !l.Value.IsScalar() })
	for i, l := range layers {
		if built.Kind != value.Map && built.Equal(l.Value) {
			at = i
		}
	}
	if at < 0 {
		return built.MoveTo(value.Origin{File: around.File, Line: around.Line}).Line
	}
	setter := layers[at]
	built.Origin, built.IsBlock = setter.Value.Origin, setter.Value.IsBlock
	if built.Text == setter.Value.Text {
		built.Text = setter.Value.Text // so that the overlays of one base hold its long texts once
	}
	if setter.isPatch {
		built.How = value.Patched
	}
	inner := func(find func(*value.Node) value.Field) (found []layer) {
		for _, l := range layers {
			if field := find(l.Value); field.Value != nil {
				found = append(found, layer{field, l.isPatch})
			}
		}
		return found
	}
	for i, field := range built.Fields {
		built.Fields[i].Line = trace(field.Value, inner(func(outer *value.Node) value.Field {
			found, _ := outer.Field(field.Key)
			return found
		}), setter.Origin())
	}
	for i, item := range built.Items {
		trace(item, inner(func(outer *value.Node) value.Field { return itemLike(outer, built, i) }), setter.Origin())
	}
	return setter.Origin().Line
}

// itemLike returns what a layer's list has for an item of the built one. In a JSON patch, the list is a map by index.
func itemLike(list, built *value.Node, i int) value.Field {
	item := built.Items[i]
	if field, isSet := list.Field(strconv.Itoa(i)); isSet {
		return field
	} else if last, adds := list.Field("-"); adds && item.Equal(last.Value) {
		return last
	}
	nameOf := func(n *value.Node) string { return cmp.Or(n.TextAt("name"), n.TextAt("metadata", "name")) }
	name := nameOf(item)
	isLike := func(other *value.Node) bool { return nameOf(other) == name && (name != "" || item.Equal(other)) }
	if i >= len(list.Items) || !isLike(list.Items[i]) {
		if at := slices.IndexFunc(list.Items, isLike); at >= 0 || len(list.Items) != len(built.Items) {
			i = at
		}
	}
	if i < 0 {
		return value.Field{}
	}
	return value.Field{Line: list.Items[i].Line, Value: list.Items[i]}
}

// patch is a layer, with the objects that it is for.
type patch struct {
	layer
	target  types.Selector
	matcher *types.SelectorRegex
}

func (p patch) isFor(base, built *value.Node) bool {
	either := func(matches func(string) bool, key string) bool {
		return matches(base.TextAt("metadata", key)) || matches(built.TextAt("metadata", key))
	}
	selects := func(selector, key string) bool {
		set := labels.Set{}
		for _, field := range built.At("metadata", key).Entries() {
			set[field.Key] = field.Value.Text
		}
		parsed, err := labels.Parse(selector)
		return err == nil && parsed.Matches(set)
	}
	kind := p.target.Gvk
	kind.Kind = built.TextAt("kind")
	return p.matcher.MatchGvk(kind) && either(p.matcher.MatchName, "name") && either(p.matcher.MatchNamespace, "namespace") &&
		selects(p.target.LabelSelector, "labels") && selects(p.target.AnnotationSelector, "annotations")
}

// gatherPatches lists for each file the patches that its objects pass, in order, and returns those files.
// A component also patches what its user has gathered before it.
func (r *Renderer) gatherPatches(k *Kustomization, files []string, byFile map[string][]patch) []string {
	var components []*Kustomization
	for _, path := range k.Parts {
		switch inner := r.Kustomization(path); {
		case inner == nil:
			files = append(files, path)
		case inner.IsComponent():
			components = append(components, inner)
		default:
			files = append(files, r.gatherPatches(inner, nil, byFile)...)
		}
	}
	files = append(files, k.File)
	for _, component := range components {
		files = r.gatherPatches(component, files, byFile)
	}
	if k.patches == nil {
		k.patches = r.patchesOf(k)
	}
	for _, file := range files {
		byFile[file] = append(byFile[file], k.patches...)
	}
	return files
}

// patchesOf returns what a kustomization sets, in the order in which kustomize applies it.
func (r *Renderer) patchesOf(k *Kustomization) []patch {
	all := []patch{}
	add := func(kind, name string, target *value.Node, l layer) {
		p := patch{layer: l}
		p.target.Kind, p.target.Name, p.target.Namespace = kind, name, target.TextAt("namespace")
		p.target.LabelSelector, p.target.AnnotationSelector = target.TextAt("labelSelector"), target.TextAt("annotationSelector")
		if p.matcher, _ = types.NewSelectorRegex(&p.target); p.matcher != nil && l.Value != nil {
			all = append(all, p)
		}
	}
	// Flux takes values from such files, whose lines are then those of a block that begins before the first.
	for _, generator := range k.Root.At("configMapGenerator").Elements() {
		for _, entry := range generator.At("files").Elements() {
			path := filepath.Join(k.Dir, pathIn("", entry))
			key, _, _ := strings.Cut(entry.Text, "=")
			origin := value.Origin{File: r.Folders.Written(path), How: value.Literal}
			text := &value.Node{Kind: value.Text, Origin: origin, Text: r.source(path).text, IsBlock: true}
			add("ConfigMap", ".*"+regexp.QuoteMeta(generator.TextAt("name"))+".*", nil,
				layer{Field: under(value.Field{Line: 1, Value: text}, "data", filepath.Base(key))})
		}
	}
	for _, key := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for _, entry := range k.Root.At(key).Elements() {
			for _, document := range r.documentsOf(k, textOfPatch(entry)) {
				target := entry.At("target")
				kind, name := target.TextAt("kind"), target.TextAt("name")
				if target == nil {
					target = document.At("metadata")
					kind, name = document.TextAt("kind"), regexp.QuoteMeta(target.TextAt("name"))
				}
				if document.Kind == value.Map {
					add(kind, name, target, layer{value.Field{Value: document}, true})
				}
				for _, operation := range document.Items {
					set, _ := operation.Field("value")
					if operation.TextAt("op") != "test" {
						add(kind, name, target, layer{under(set, strings.Split(operation.TextAt("path"), "/")[1:]...), true})
					}
				}
			}
		}
	}
	for _, entry := range k.Root.At("replicas").Elements() {
		count, _ := entry.Field("count")
		add("", regexp.QuoteMeta(entry.TextAt("name")), nil, layer{under(count, "spec", "replicas"), true})
	}
	return all
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// under returns a document that has nothing but this value, at a path.
func under(field value.Field, path ...string) value.Field {
	for i := len(path) - 1; i >= 0 && field.Value != nil; i-- {
		field.Key = pointerEscapes.Replace(path[i])
		outer := &value.Node{Kind: value.Map, Fields: []value.Field{field}}
		outer.File, outer.Line = field.Value.File, field.Line
		field.Value = outer
	}
	return field
}
