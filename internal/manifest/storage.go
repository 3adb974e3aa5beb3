package manifest

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/yamldoc"
)

const (
	defaultNamespace = "default"
	// betaClassAnnotation still wins over storageClassName.
	betaClassAnnotation = "volume.beta.kubernetes.io/storage-class"
)

func (r *reader) storageClass(node *yamldoc.Node) {
	var written struct {
		Metadata          metadata
		Provisioner       string
		VolumeBindingMode *yamldoc.Node
		Parameters        map[string]string
		AllowedTopologies []corev1.TopologySelectorTerm
	}
	if !r.decode(node, &written) {
		return
	}
	for _, term := range written.AllowedTopologies {
		for _, expression := range term.MatchLabelExpressions {
			for _, zone := range expression.Values {
				r.settled(node.Line, "a zone in allowedTopologies", zone)
			}
		}
	}
	mode := r.text(written.VolumeBindingMode, "volumeBindingMode")
	if mode != "" && mode != "Immediate" && mode != "WaitForFirstConsumer" {
		r.failf(written.VolumeBindingMode.Line, "volumeBindingMode must be WaitForFirstConsumer or Immediate, not %q", mode)
	}
	r.found.rest.Classes = append(r.found.rest.Classes, cluster.Class{
		Name: written.Metadata.Name, Place: r.place.At(node.Line), Provisioner: written.Provisioner,
		Default: cluster.IsDefaultClass(written.Metadata.Annotations), WaitsForPod: mode == "WaitForFirstConsumer",
		Parameters: written.Parameters, AllowedTopologies: written.AllowedTopologies,
	})
}

type claim struct {
	Line     int `yamldoc:"line"`
	Metadata metadata
	Spec     struct {
		StorageClassName *string
		VolumeName       string
	}
}

func (r *reader) claim(written claim, namespace string) cluster.Claim {
	class := written.Spec.StorageClassName
	if annotated, ok := written.Metadata.Annotations[betaClassAnnotation]; ok {
		class = &annotated
	}
	return cluster.Claim{
		Namespace: cmp.Or(namespace, defaultNamespace), Name: written.Metadata.Name, Place: r.place.At(written.Line),
		Class: class, Volume: written.Spec.VolumeName,
	}
}

func (r *reader) persistentVolumeClaim(node *yamldoc.Node) {
	var written claim
	if r.decode(node, &written) {
		r.found.rest.Claims = append(r.found.rest.Claims, r.claim(written, written.Metadata.Namespace))
	}
}

type persistentVolume struct {
	Metadata metadata
	Spec     struct {
		StorageClassName     string
		CSI                  struct{ Driver string }
		AWSElasticBlockStore *struct{ VolumeID string }
		NodeAffinity         struct{ Required corev1.NodeSelector }
	}
	Status struct{ Phase corev1.PersistentVolumePhase }
}

func (r *reader) persistentVolume(node *yamldoc.Node) {
	var written persistentVolume
	if !r.decode(node, &written) {
		return
	}
	spec := written.Spec
	if spec.AWSElasticBlockStore == nil && spec.CSI.Driver != cluster.DriverProvisioner && spec.CSI.Driver != cluster.AutoModeProvisioner {
		return
	}
	label, zones := written.zones()
	for _, zone := range zones {
		r.settled(node.Line, "the volume's zone", zone)
	}
	r.found.rest.Volumes = append(r.found.rest.Volumes, cluster.Volume{
		Name: written.Metadata.Name, Place: r.place.At(node.Line),
		Class:    cmp.Or(written.Metadata.Annotations[betaClassAnnotation], spec.StorageClassName),
		Released: written.Status.Phase == corev1.VolumeReleased || written.Status.Phase == corev1.VolumeFailed,
		Zones:    slices.Compact(slices.Sorted(slices.Values(zones))), ZoneLabel: label,
	})
}

// zones returns where the volume can be used, and the node label by which it says so.
func (v persistentVolume) zones() (label string, zones []string) {
	for _, term := range v.Spec.NodeAffinity.Required.NodeSelectorTerms {
		at := slices.IndexFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
			return e.Operator == corev1.NodeSelectorOpIn && slices.Contains(cluster.ZoneLabels, e.Key)
		})
		if at < 0 {
			// Terms are alternatives, so one without a zone lifts the others' bound.
			zones = nil
			break
		}
		label, zones = cmp.Or(label, term.MatchExpressions[at].Key), append(zones, term.MatchExpressions[at].Values...)
	}
	if len(zones) > 0 {
		return label, zones
	}
	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone} {
		if value := v.Metadata.Labels[key]; value != "" {
			return key, strings.Split(value, "__")
		}
	}
	if inTree := v.Spec.AWSElasticBlockStore; inTree != nil {
		address, hasScheme := strings.CutPrefix(inTree.VolumeID, "aws://")
		if zone, _, hasZone := strings.Cut(address, "/"); hasScheme && hasZone && zone != "" {
			return "", []string{zone}
		}
	}
	return "", nil
}
