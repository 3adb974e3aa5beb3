package kube

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

type podTemplate struct {
	Metadata object.Metadata
	Spec     podSpec
}

type podSpec struct {
	value.Node
	NodeName                  string
	NodeSelector              map[string]string
	Affinity                  *corev1.Affinity
	Tolerations               []corev1.Toleration
	TopologySpreadConstraints []corev1.TopologySpreadConstraint
	Volumes                   []podVolume
	ServiceAccountName        string

	HostNetwork, Containers, InitContainers, Resources, SecurityContext *value.Node
}

type podVolume struct {
	Name                  string
	PersistentVolumeClaim *struct{ ClaimName string }
	Ephemeral             *struct{ VolumeClaimTemplate claim }
	AWSElasticBlockStore  *struct{}
}

type container struct {
	RestartPolicy *corev1.ContainerRestartPolicy
	Resources     resources
}

type resources struct{ Requests, Limits map[string]string }

// newWorkload returns the object as a workload with one replica of a pod, and these claims for each.
func (r *reader) newWorkload(meta object.Metadata, template podTemplate, claims ...claim) cluster.Workload {
	pod := template.Spec
	w := cluster.Workload{
		Kind: r.Object.Kind, Namespace: cmp.Or(meta.Namespace, defaultNamespace), Name: meta.Name,
		Place: r.Place, Replicas: 1,
		Labels: template.Metadata.Labels, Annotations: template.Metadata.Annotations,
		Pod: pod.placement(), Origins: podKeys.In(&pod.Node),
	}
	w.Origins.Note(cluster.OfRequests, requestsOf(pod))
	r.checkSelectors(r.Object.Origin, w.Pod)
	r.mounts(&w, pod.Volumes, claims)
	w.Origins.Note(cluster.OfVolumes, keyOf(r.Object.Node, "spec", "volumeClaimTemplates"), keyOf(&pod.Node, "volumes"))
	r.requests(&w, pod)

	var security struct{ FSGroup *value.Node }
	r.DecodeAside(pod.SecurityContext, "securityContext", &security)
	w.SetsFSGroup = security.FSGroup != nil
	return w
}

var podKeys = cluster.Keys{
	cluster.OfPlacement: {"nodeSelector", "affinity.nodeAffinity", "nodeAffinity", "nodeName"},
	cluster.OfSpreading: {"topologySpreadConstraints", "affinity.podAntiAffinity"},
}

// requestsOf returns where a pod's requests are written. Of several containers with requests, none is the cause alone.
func requestsOf(pod podSpec) value.Origin {
	var all []value.Origin
	for _, c := range pod.Containers.Elements() {
		if origin := cmp.Or(c.OriginAt("resources", "requests"), c.OriginAt("resources", "limits")); origin.Line != 0 {
			all = append(all, origin)
		}
	}
	if len(all) > 1 {
		all[0] = keyOf(&pod.Node, "containers")
	}
	return cmp.Or(pod.OriginAt("resources", "requests"), cmp.Or(all...))
}

// keyOf returns where a key itself is written, whatever was changed under it.
func keyOf(node *value.Node, path ...string) value.Origin {
	if field, isSet := node.Field(path...); isSet {
		return field.Origin()
	}
	return value.Origin{}
}

func (pod podSpec) placement() corev1.PodSpec {
	return corev1.PodSpec{
		NodeName: pod.NodeName, NodeSelector: pod.NodeSelector, Affinity: pod.Affinity,
		Tolerations: pod.Tolerations, TopologySpreadConstraints: pod.TopologySpreadConstraints,
	}
}

func (r *reader) mounts(w *cluster.Workload, volumes []podVolume, templates []claim) {
	templated := map[string]bool{}
	for _, template := range templates {
		w.OwnClaims = append(w.OwnClaims, r.claim(template, w.Namespace))
		templated[template.Metadata.Name] = true
	}
	for _, volume := range volumes {
		switch {
		case templated[volume.Name]: // the claim template takes this volume's place
		case volume.PersistentVolumeClaim != nil:
			w.SharedClaims = append(w.SharedClaims, volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			template := volume.Ephemeral.VolumeClaimTemplate
			own := r.claim(template, w.Namespace)
			own.Name = volume.Name
			own.Ephemeral = true
			w.OwnClaims = append(w.OwnClaims, own)
		case volume.AWSElasticBlockStore != nil:
			w.InlineVolumes++
		}
	}
	w.SharedClaims = list.Distinct(w.SharedClaims)
}

// requests finds what the scheduler sets aside for the pod.
func (r *reader) requests(w *cluster.Workload, pod podSpec) {
	var main, initial []container
	var whole resources
	known := r.DecodeAside(pod.Containers, "containers", &main)
	known = r.DecodeAside(pod.InitContainers, "initContainers", &initial) && known
	known = r.DecodeAside(pod.Resources, "resources", &whole) && known

	quantities := func(written map[string]string) corev1.ResourceList {
		parsed := corev1.ResourceList{}
		for _, key := range slices.Sorted(maps.Keys(written)) {
			r.Spell(r.Object.Origin, object.RoleKey, key, "cpu", "memory")
			name := corev1.ResourceName(key)
			if written[key] != "" && (name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == karpenter.EFA) {
				quantity, ok := parseQuantity(written[key])
				parsed[name], known = quantity, known && ok
			}
		}
		return parsed
	}
	typed := func(c container) corev1.Container {
		stated := corev1.ResourceRequirements{Requests: quantities(c.Resources.Requests), Limits: quantities(c.Resources.Limits)}
		return corev1.Container{RestartPolicy: c.RestartPolicy, Resources: stated}
	}
	total := cluster.RequestsOf(&corev1.Pod{Spec: corev1.PodSpec{
		InitContainers: list.Map(initial, typed), Containers: list.Map(main, typed),
		Resources: &corev1.ResourceRequirements{Requests: quantities(whole.Requests)},
	}})
	w.Requests = cluster.Requests{
		MilliCPU: total[corev1.ResourceCPU], MemoryBytes: total[corev1.ResourceMemory], Unknown: !known,
	}
	w.AsksForEFA = total[karpenter.EFA] > 0
}

// parseQuantity refuses the exponents that would take the library minutes to expand.
func parseQuantity(text string) (resource.Quantity, bool) {
	if !plainQuantity.MatchString(text) {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(text)
	return quantity, err == nil
}

var plainQuantity = regexp.MustCompile(`^\+?[\d.]{1,20}([a-zA-Z]{0,2}|[eE][-+]?\d{1,2})$`)

// checkSelectors refuses placeholders that would otherwise read as a selector that no node matches.
func (r *reader) checkSelectors(at value.Origin, pod corev1.PodSpec) {
	keys := slices.Collect(maps.Keys(pod.NodeSelector))
	values := slices.Collect(maps.Values(pod.NodeSelector))
	for _, term := range requiredTerms(pod.Affinity) {
		for _, expression := range term.MatchExpressions {
			keys = append(keys, expression.Key)
			values = append(values, expression.Values...)
		}
	}
	for _, key := range slices.Sorted(slices.Values(keys)) {
		r.spellLabel(at, key)
	}
	for _, value := range slices.Sorted(slices.Values(values)) {
		r.RefusePlaceholder(at, "a node selector's value", value)
	}
}

func requiredTerms(affinity *corev1.Affinity) []corev1.NodeSelectorTerm {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	if required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		return required.NodeSelectorTerms
	}
	return nil
}
