package kube_test

import (
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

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

// everyField is everyKey for a type of Kubernetes' API.
func everyField(of reflect.Type) *value.Node {
	switch of.Kind() {
	case reflect.Pointer:
		return everyField(of.Elem())
	case reflect.Slice:
		if item := everyField(of.Elem()); item.Kind != value.Null {
			return &value.Node{Kind: value.List, Items: []*value.Node{item}}
		}
	case reflect.Struct:
		v := &value.Node{Kind: value.Null}
		for field := range of.Fields() {
			switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case key != "" && key != "-":
				v.Kind, v.Fields = value.Map, append(v.Fields, value.Field{Key: key, Value: everyField(field.Type)})
			case field.Anonymous:
				v.Fields = append(v.Fields, everyField(field.Type).Fields...)
			}
		}
		if len(v.Fields) > 0 {
			v.Kind = value.Map
		}
		return v
	}
	return &value.Node{Kind: value.Null}
}

func takesNoKeyForAMisspelling(t *testing.T, apiVersion, kind string, object *value.Node) {
	t.Helper()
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

func parsed(t *testing.T, path string) *value.Node {
	t.Helper()
	documents, err := value.Parse(harness.ReadFile(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return documents[0]
}

func TestNoKeyOfKubernetesIsTakenForAMisspelling(t *testing.T) {
	for apiVersion, objects := range map[string][]any{
		"v1":                {corev1.Pod{}, corev1.PersistentVolume{}, corev1.PersistentVolumeClaim{}, corev1.ServiceAccount{}},
		"apps/v1":           {appsv1.StatefulSet{}, appsv1.Deployment{}, appsv1.ReplicaSet{}, appsv1.DaemonSet{}},
		"batch/v1":          {batchv1.Job{}, batchv1.CronJob{}},
		"storage.k8s.io/v1": {storagev1.StorageClass{}, storagev1.VolumeAttributesClass{}, storagev1.CSIDriver{}},
	} {
		for _, object := range objects {
			of := reflect.TypeOf(object)
			takesNoKeyForAMisspelling(t, apiVersion, of.Name(), everyField(of))
		}
	}
}

// The catalog has the kinds of Flux, Argo CD and the operators, as GROUP/KIND_VERSION.json with KIND in lower case.
func TestNoKeyOfTheCatalogIsTakenForAMisspelling(t *testing.T) {
	folder := harness.Folder(t, "EBSK8S_CRD_SCHEMAS")
	for group, names := range kube.CustomKinds() {
		for _, kind := range names {
			paths, _ := filepath.Glob(filepath.Join(folder, group, strings.ToLower(kind)+"_*.json"))
			if len(paths) == 0 {
				t.Errorf("the catalog lacks %s of %s", kind, group)
			}
			for _, path := range paths {
				_, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".json"), "_")
				takesNoKeyForAMisspelling(t, group+"/"+version, kind, everyKey(parsed(t, path), nil, 0))
			}
		}
	}
}

func TestNoRealKeyIsTakenForAMisspelling(t *testing.T) {
	upstream := harness.Folder(t, "EBSK8S_UPSTREAM")
	eksctl := parsed(t, filepath.Join(upstream, "eksctl-v1alpha5.schema.json"))
	takesNoKeyForAMisspelling(t, "eksctl.io/v1alpha5", "ClusterConfig", everyKey(eksctl, eksctl.At("definitions"), 0))
	paths, _ := filepath.Glob(filepath.Join(upstream, "crds", "*.yaml"))
	if len(paths) == 0 {
		t.Fatal("no definitions")
	}
	for _, path := range paths {
		spec := parsed(t, path).At("spec")
		for _, version := range spec.At("versions").Elements() {
			object := everyKey(version.At("schema", "openAPIV3Schema"), nil, 0)
			takesNoKeyForAMisspelling(t, spec.TextAt("group")+"/"+version.TextAt("name"), spec.TextAt("names", "kind"), object)
		}
	}
}
