package kube_test

import (
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func remarks(clusters []cluster.Cluster) (misspellings, gaps int) {
	for _, c := range clusters {
		misspellings += len(c.Misspellings)
		gaps += len(c.Gaps)
	}
	return misspellings, gaps
}

func TestEveryMisspellingThatChangesTheModelIsReported(t *testing.T) {
	text := harness.ReadFile(t, filepath.Join("testdata", "every-key.yaml"))
	clean, err := assembled(text)
	misspellings, cleanGaps := remarks(clean)
	if err != nil || misspellings > 0 {
		t.Fatalf("%v, %d misspellings", err, misspellings)
	}
	keys := regexp.MustCompile(`[\n {]([a-wyz][\w./-]{2,}):[ \n]`).FindAllStringSubmatchIndex(text, -1)
	values := regexp.MustCompile(`(?:kind|apiVersion|provisioner|river(?:Name)?): ([\w./-]+)`).FindAllStringSubmatchIndex(text, -1)
	for i, match := range slices.Concat(keys, values) {
		word := text[match[2]:match[3]]
		at := len(word) / 2
		lost, doubled := word[:at]+word[at+1:], word[:at]+word[at-1:]
		swapped := word[:at-1] + word[at:at+1] + word[at-1:at] + word[at+1:]
		slips := []string{lost, doubled, swapped, strings.ToUpper(word[:1]) + word[1:]}
		for _, slip := range slips[i%3 : i%3+2] {
			got, err := assembled(text[:match[2]] + slip + text[match[3]:])
			misspellings, gaps := remarks(got)
			if err == nil && misspellings == 0 && gaps <= cleanGaps && !reflect.DeepEqual(got, clean) {
				t.Errorf("line %d: %s as %s passes in silence", strings.Count(text[:match[2]], "\n")+1, word, slip)
			}
		}
	}
}

// everyKey returns a value that has each key of a schema, and null for each scalar.
func everyKey(schema, definitions *value.Node, depth int) *value.Node {
	const deepest = 12
	v := &value.Node{Kind: value.Null}
	switch reference := schema.TextAt("$ref"); {
	case depth > deepest:
	case reference != "":
		return everyKey(definitions.At(strings.TrimPrefix(reference, "#/definitions/")), definitions, depth)
	case schema.At("items") != nil:
		if item := everyKey(schema.At("items"), definitions, depth+1); item.Kind != value.Null {
			v = &value.Node{Kind: value.List, Items: []*value.Node{item}}
		}
	default:
		for _, property := range schema.At("properties").Entries() {
			v.Kind = value.Map
			inner := everyKey(property.Value, definitions, depth+1)
			v.Fields = append(v.Fields, value.Field{Key: property.Key, Value: inner})
		}
	}
	return v
}

func TestNoRealKeyIsTakenForAMisspelling(t *testing.T) {
	upstream := harness.Folder(t, "EBSK8S_UPSTREAM")
	parse := func(path string) *value.Node {
		documents, err := value.Parse(harness.ReadFile(t, path))
		if err != nil {
			t.Fatal(err)
		}
		return documents[0]
	}
	check := func(apiVersion, kind string, object *value.Node) {
		object.Fields = slices.DeleteFunc(object.Fields, func(f value.Field) bool { return f.Key == "kind" || f.Key == "apiVersion" })
		head := value.FromPlain(map[string]any{"apiVersion": apiVersion, "kind": kind}, 1)
		object.Fields = append(object.Fields, head.Fields...)
		var set kube.Set
		set.SalvageObject(cluster.Place{File: kind}, object)
		parts, _ := set.Parts()
		for _, part := range parts {
			for _, m := range part.Misspellings {
				t.Errorf("%s: %s is taken for %s", kind, m.Written, m.Meant)
			}
		}
	}
	eksctl := parse(filepath.Join(upstream, "eksctl-v1alpha5.schema.json"))
	check("eksctl.io/v1alpha5", "ClusterConfig", everyKey(eksctl, eksctl.At("definitions"), 0))
	paths, _ := filepath.Glob(filepath.Join(upstream, "crds", "*.yaml"))
	if len(paths) == 0 {
		t.Fatal("no definitions")
	}
	for _, path := range paths {
		spec := parse(path).At("spec")
		for _, version := range spec.At("versions").Elements() {
			object := everyKey(version.At("schema", "openAPIV3Schema"), nil, 0)
			check(spec.TextAt("group")+"/"+version.TextAt("name"), spec.TextAt("names", "kind"), object)
		}
	}
}
