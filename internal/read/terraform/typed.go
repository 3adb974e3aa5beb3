package terraform

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// apiType is a kind of object, with the Go type that gives its fields their names.
type apiType struct {
	apiVersion string
	fields     reflect.Type
}

// apiTypes gives the kind that each resource of the Kubernetes provider makes. All have a twin that ends in _v1.
var apiTypes = map[string]apiType{
	"kubernetes_storage_class":           {"storage.k8s.io/v1", reflect.TypeFor[storagev1.StorageClass]()},
	"kubernetes_persistent_volume":       {"v1", reflect.TypeFor[corev1.PersistentVolume]()},
	"kubernetes_persistent_volume_claim": {"v1", reflect.TypeFor[corev1.PersistentVolumeClaim]()},
	"kubernetes_service_account":         {"v1", reflect.TypeFor[corev1.ServiceAccount]()},
	"kubernetes_pod":                     {"v1", reflect.TypeFor[corev1.Pod]()},
	"kubernetes_stateful_set":            {"apps/v1", reflect.TypeFor[appsv1.StatefulSet]()},
	"kubernetes_deployment":              {"apps/v1", reflect.TypeFor[appsv1.Deployment]()},
	"kubernetes_daemonset":               {"apps/v1", reflect.TypeFor[appsv1.DaemonSet]()},
	"kubernetes_daemon_set":              {"apps/v1", reflect.TypeFor[appsv1.DaemonSet]()},
	"kubernetes_job":                     {"batch/v1", reflect.TypeFor[batchv1.Job]()},
	"kubernetes_cron_job":                {"batch/v1", reflect.TypeFor[batchv1.CronJob]()},
}

func typedResources() []string {
	var types []string
	for _, name := range slices.Sorted(maps.Keys(apiTypes)) {
		types = append(types, name, name+"_v1")
	}
	return types
}

// typedObject returns the manifest that a resource of the Kubernetes provider stands for.
func typedObject(r *resource.Resource) *value.Node {
	kind := apiTypes[strings.TrimSuffix(r.Type, "_v1")]
	object := &value.Node{Kind: value.Map, Origin: r.Origin(), Fields: []value.Field{
		{Key: "apiVersion", Value: &value.Node{Kind: value.Text, Text: kind.apiVersion}},
		{Key: "kind", Value: &value.Node{Kind: value.Text, Text: kind.fields.Name()}},
	}}
	object.Fields = append(object.Fields, respelling{r}.fields(r.Value, kind.fields, nil)...)
	return object
}

// respelling turns the provider's arguments into the API's fields: node_selector_term into nodeSelectorTerms.
type respelling struct{ *resource.Resource }

func (s respelling) fields(block resource.Value, of reflect.Type, path []string) []value.Field {
	var fields []value.Field
	for _, key := range block.Keys() {
		inner := slices.Concat(path, []string{key})
		if key == "persistent_volume_source" {
			for _, source := range block.At(key).Items() {
				fields = append(fields, s.fields(source, of, inner)...)
			}
		} else if name, fieldType := fieldFor(of, key); fieldType != nil {
			if node := s.value(block.At(key), fieldType, inner); node != nil {
				fields = append(fields, value.Field{Key: name, Line: node.Line, Value: node})
			}
		}
	}
	return fields
}

// fieldFor finds the field for an argument, which is in the singular where it is a repeated block.
func fieldFor(of reflect.Type, argument string) (string, reflect.Type) {
	wanted := strings.ReplaceAll(strings.Replace(argument, "storage_provisioner", "provisioner", 1), "_", "")
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		isRepeated := field.Type.Kind() == reflect.Slice && strings.EqualFold(name, wanted+"s")
		if strings.EqualFold(name, wanted) || isRepeated {
			return name, field.Type
		}
	}
	return "", nil
}

// value returns nil for what is not set. The provider writes that as null, as empty, or as unknown until apply.
func (s respelling) value(v resource.Value, of reflect.Type, path []string) *value.Node {
	if of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	switch tree := v.Printable(); {
	case v.AwaitsApply() && (s.Code != nil || s.Config.Sets(path...) == verdict.No):
		return nil
	case v.IsHidden():
		return tree
	case len(tree.Items)+len(tree.Fields)+len(tree.Text) == 0:
		return nil
	case of.Kind() == reflect.Slice:
		list := &value.Node{Kind: value.List, Origin: v.Origin()}
		for _, item := range v.Items() {
			if node := s.value(item, of.Elem(), path); node != nil {
				list.Items = append(list.Items, node)
			}
		}
		return list
	case of.Kind() == reflect.Struct && tree.Text == "":
		return &value.Node{Kind: value.Map, Origin: v.Items()[0].Origin(), Fields: s.fields(v.Items()[0], of, path)}
	case of.Kind() == reflect.Map:
		tree.Fields = slices.DeleteFunc(tree.Fields, func(field value.Field) bool { return field.Value.Kind == value.Null })
		return tree
	default:
		isInteger := of.Kind() == reflect.Int32 || of.Kind() == reflect.Int64
		isNumeric := isInteger || of == reflect.TypeFor[intstr.IntOrString]()
		if _, err := strconv.Atoi(tree.Text); err == nil && isNumeric {
			tree.Kind = value.Number
		}
		return tree
	}
}
