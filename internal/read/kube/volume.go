package kube

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

type persistentVolume struct {
	Metadata object.Metadata
	Spec     struct {
		StorageClassName string
		CSI              struct {
			Driver, VolumeHandle string
			FSType               string `json:"fsType"`
		}
		AWSElasticBlockStore  *struct{ VolumeID string }
		NodeAffinity          struct{ Required corev1.NodeSelector }
		ClaimRef              struct{ Namespace, Name string }
		AccessModes, Capacity *value.Node

		_ value.Unread `keys:"iscsi"`
	}
	Status struct{ Phase corev1.PersistentVolumePhase }
}

var volumeKeys = cluster.Keys{
	cluster.OfZones: {"spec.nodeAffinity"}, cluster.OfClass: {"spec.storageClassName"},
	cluster.OfProvisioner: {"spec.csi.driver", "spec.awsElasticBlockStore"},
	cluster.OfDeletion:    {"metadata.deletionTimestamp"},
}

func (r *reader) persistentVolume(node *value.Node) {
	var written persistentVolume
	if !r.Decode(node, &written) {
		return
	}
	spec := written.Spec
	driver := r.Settled(node.Origin, "spec.csi.driver", object.OrUnknown(spec.CSI.Driver))
	r.spellProvisioner(r.OriginOf("spec", "csi", "driver"), driver, csiDrivers...)
	// Such a volume stands for a disk that each node has of its own, which is never attached and has no zone.
	isNodeLocal := strings.HasPrefix(spec.CSI.VolumeHandle, "local-ebs://")
	volume := r.offer(written)
	switch {
	case spec.AWSElasticBlockStore != nil:
		volume.Driver = cluster.InTreeProvisioner
		_, volume.ID = path.Split(spec.AWSElasticBlockStore.VolumeID)
	case slices.Contains(csiDrivers, driver) && !isNodeLocal:
		volume.Driver, volume.ID = driver, spec.CSI.VolumeHandle
	default:
		r.Excuse("metadata.labels", "metadata.annotations", "spec.nodeAffinity")
		r.Part.OtherVolumes = append(r.Part.OtherVolumes, volume)
		return
	}
	r.SpellKeys(node.At("metadata", "labels"), corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone)
	for _, term := range spec.NodeAffinity.Required.NodeSelectorTerms {
		for _, expression := range term.MatchExpressions {
			r.spellLabel(r.OriginOf("spec", "nodeAffinity"), expression.Key)
		}
	}
	label, zones := written.zones()
	for _, zone := range zones {
		r.Settled(node.Origin, "the volume's zone", zone)
	}
	volume.Zones, volume.ZoneLabel, volume.Origins = zones, label, volumeKeys.In(node)
	volume.IsFreeToRoam = len(zones) == 0 && holdsToNoZone(spec.NodeAffinity.Required.NodeSelectorTerms)
	volume.HasAffinity = len(spec.NodeAffinity.Required.NodeSelectorTerms) > 0
	volume.LacksFSType = spec.CSI.Driver != "" && spec.CSI.FSType == ""
	volume.IsProvisioned = written.Metadata.Annotations[provisionedBy] != "" || strings.HasPrefix(volume.Name, "pvc-")
	volume.Doomed = written.Status.Phase == corev1.VolumeBound && node.TextAt("metadata", "deletionTimestamp") != ""
	volume.Origins.Note(cluster.OfZones, node.OriginAt("metadata", "labels", label))
	volume.Origins = r.Kept(volume.Origins)
	r.Part.Volumes = append(r.Part.Volumes, volume)
}

// sameInEveryZone are the labels that say nothing of a node's zone.
var sameInEveryZone = []string{
	corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion, corev1.LabelOSStable, corev1.LabelArchStable,
}

// holdsToNoZone tells whether an affinity surely lets pods into any zone. Its terms are alternatives.
func holdsToNoZone(terms []corev1.NodeSelectorTerm) bool {
	mayHold := func(e corev1.NodeSelectorRequirement) bool { return !slices.Contains(sameInEveryZone, e.Key) }
	return len(terms) == 0 || slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool {
		return len(term.MatchExpressions) > 0 && len(term.MatchFields) == 0 && !slices.ContainsFunc(term.MatchExpressions, mayHold)
	})
}

const provisionedBy = "pv.kubernetes.io/provisioned-by"

// offer reads what decides which claim gets a volume of any kind of storage.
func (r *reader) offer(written persistentVolume) cluster.Volume {
	spec := written.Spec
	volume := cluster.Volume{
		Name: written.Metadata.Name, Place: r.Place,
		Class:    object.OrUnknown(*cluster.ClassAskedFor(written.Metadata.Annotations, &spec.StorageClassName)),
		Released: written.Status.Phase == corev1.VolumeReleased || written.Status.Phase == corev1.VolumeFailed,
	}
	if spec.ClaimRef.Name != "" {
		volume.ClaimNamespace, volume.ClaimName = cmp.Or(spec.ClaimRef.Namespace, defaultNamespace), spec.ClaimRef.Name
		return volume
	}
	volume.Labels = written.Metadata.Labels
	r.DecodeAside(spec.AccessModes, "accessModes", &volume.AccessModes)
	if quantity, ok := parseQuantity(spec.Capacity.TextAt("storage")); ok {
		volume.Size = quantity.Value()
	}
	return volume
}

// zones returns where the volume can be used, and the node label by which it says so.
func (v persistentVolume) zones() (label string, zones []string) {
	label, zones = cluster.ZonesOfVolume(&v.Spec.NodeAffinity.Required, v.Metadata.Labels)
	if inTree := v.Spec.AWSElasticBlockStore; inTree != nil && len(zones) == 0 {
		address, hasScheme := strings.CutPrefix(inTree.VolumeID, "aws://")
		if zone, _, hasZone := strings.Cut(address, "/"); hasScheme && hasZone && zone != "" {
			return "", []string{zone}
		}
	}
	return label, zones
}
