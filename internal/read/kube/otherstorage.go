package kube

import (
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// bucketClasses are the storage classes of S3 and its peers, which go by the same key as those of Kubernetes.
var bucketClasses = []string{
	"STANDARD", "STANDARD_IA", "ONEZONE_IA", "INTELLIGENT_TIERING", "GLACIER", "GLACIER_IR", "DEEP_ARCHIVE",
	"REDUCED_REDUNDANCY", "NEARLINE", "COLDLINE", "ARCHIVE",
}

// IsBucketClass tells whether a storage class is one of an object store.
func IsBucketClass(name string) bool { return slices.Contains(bucketClasses, name) }

// storageSuffixes end the keys, in lower case, by which objects name a storage class or hold a claim's template.
var storageSuffixes = []string{
	"storageclass", "storageclassname", "claimtemplate", "claimtemplates", "volumeclaimspec", "pvctemplate",
}

// noteStorage lists the object if its spec asks for storage anywhere but in these values.
func (r *reader) noteStorage(read ...*value.Node) {
	// A definition only describes such keys, and a resource claim is one for devices.
	if r.Object.Kind == "CustomResourceDefinition" || r.Object.Kind == "" || r.Object.APIVersion == "" {
		return
	}
	if key, ok := storageKey(r.Object.At("spec"), read); ok {
		r.Gapf(gap.Operator, gap.Workloads, "%s asks for storage in a way that is not read (%s).", r.Object, key)
	}
}

func storageKey(node *value.Node, read []*value.Node) (string, bool) {
	if node == nil || slices.Contains(read, node) || node.At("enabled").Is(false) {
		return "", false
	}
	for _, field := range node.Fields {
		if isStorageKey(field.Key) && !isVacant(field.Value, read) {
			return field.Key, true
		}
		if key, ok := storageKey(field.Value, read); ok {
			return key, true
		}
	}
	for _, item := range node.Items {
		if key, ok := storageKey(item, read); ok {
			return key, true
		}
	}
	return "", false
}

func isStorageKey(key string) bool {
	key = strings.ToLower(key)
	ends := func(suffix string) bool { return strings.HasSuffix(key, suffix) }
	return slices.ContainsFunc(storageSuffixes, ends) && !strings.HasPrefix(key, "resourceclaim")
}

// isVacant tells whether a value holds nothing that is left to read.
func isVacant(v *value.Node, read []*value.Node) bool {
	isLeft := func(item *value.Node) bool { return !slices.Contains(read, item) }
	hasText := v.Kind == value.Text && v.Text != "" && !IsBucketClass(v.Text)
	return !isLeft(v) || !hasText && len(v.Fields) == 0 && !slices.ContainsFunc(v.Items, isLeft)
}

// noteAssociation allows for a role that Crossplane or an AWS controller binds to the controller's service account.
func (r *reader) noteAssociation() {
	spec := r.Object.At("spec")
	isBuiltIn := strings.HasSuffix(GroupOf(r.Object.APIVersion), ".k8s.io")
	if spec != nil && !isBuiltIn && names(spec, cluster.ControllerServiceAccount) {
		r.Part.ControllerHasRole = true
	}
}

func names(node *value.Node, name string) bool {
	inItem := func(item *value.Node) bool { return names(item, name) }
	inField := func(field value.Field) bool { return names(field.Value, name) }
	return strings.Contains(node.Text, name) || slices.ContainsFunc(node.Items, inItem) ||
		slices.ContainsFunc(node.Fields, inField)
}

// localClasses holds the class that each tool for clusters on a laptop makes, by the API group of its settings.
var localClasses = map[string]string{
	"kind.x-k8s.io": "standard", "kind.sigs.k8s.io": "standard", "k3d.io": "local-path",
}

// noteLocalCluster allows for claims that are meant for such a cluster, in a repository that also describes one.
func (r *reader) noteLocalCluster() {
	if class, isLocal := localClasses[GroupOf(r.Object.APIVersion)]; isLocal {
		r.Part.LocalClasses = append(r.Part.LocalClasses, class)
	}
}
