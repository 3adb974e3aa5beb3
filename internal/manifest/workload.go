package manifest

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/yamldoc"
)

type podSpec struct {
	NodeName                  string
	NodeSelector              map[string]string
	Affinity                  *corev1.Affinity
	Tolerations               []corev1.Toleration
	TopologySpreadConstraints []corev1.TopologySpreadConstraint
	Volumes                   []struct {
		Name                  string
		PersistentVolumeClaim *struct{ ClaimName string }
		Ephemeral             *struct{ VolumeClaimTemplate claim }
		AWSElasticBlockStore  *struct{}
	}
}

func (r *reader) workload(node *yamldoc.Node) {
	var written struct {
		Metadata metadata
		Spec     struct {
			Replicas *int
			Template struct {
				Metadata metadata
				Spec     podSpec
			}
			VolumeClaimTemplates []claim
		}
	}
	if !r.decode(node, &written) {
		return
	}
	template, pod := written.Spec.Template.Metadata, written.Spec.Template.Spec
	w := cluster.Workload{
		Kind: r.kind, Namespace: cmp.Or(written.Metadata.Namespace, defaultNamespace), Name: written.Metadata.Name,
		Place: r.place.At(node.Line), Replicas: r.count(node.Line, "spec.replicas", written.Spec.Replicas, 1),
		Labels: template.Labels, Annotations: template.Annotations,
		Pod: corev1.PodSpec{
			NodeName: pod.NodeName, NodeSelector: pod.NodeSelector, Affinity: pod.Affinity,
			Tolerations: pod.Tolerations, TopologySpreadConstraints: pod.TopologySpreadConstraints,
		},
	}
	r.settledSelectors(node.Line, w.Pod)

	templated := map[string]bool{}
	for _, own := range written.Spec.VolumeClaimTemplates {
		w.OwnClaims, templated[own.Metadata.Name] = append(w.OwnClaims, r.claim(own, w.Namespace)), true
	}
	for _, volume := range pod.Volumes {
		switch {
		case templated[volume.Name]: // the claim template takes this volume's place
		case volume.PersistentVolumeClaim != nil:
			w.SharedClaims = append(w.SharedClaims, volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			own := volume.Ephemeral.VolumeClaimTemplate
			own.Metadata.Name, own.Line = volume.Name, cmp.Or(own.Line, node.Line)
			w.OwnClaims = append(w.OwnClaims, r.claim(own, w.Namespace))
		case volume.AWSElasticBlockStore != nil:
			w.InlineVolumes++
		}
	}
	w.SharedClaims = slices.Compact(slices.Sorted(slices.Values(w.SharedClaims)))
	r.found.rest.Workloads = append(r.found.rest.Workloads, w)
}

// settledSelectors refuses placeholders that would otherwise read as a selector that no node matches.
func (r *reader) settledSelectors(line int, pod corev1.PodSpec) {
	var values []string
	for _, value := range pod.NodeSelector {
		values = append(values, value)
	}
	if a := pod.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			for _, expression := range term.MatchExpressions {
				values = append(values, expression.Values...)
			}
		}
	}
	slices.Sort(values)
	for _, value := range values {
		r.settled(line, "a node selector's value", value)
	}
}
