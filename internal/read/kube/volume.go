package kube

import (
	"cmp"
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
		AWSElasticBlockStore *struct{ VolumeID string }
		NodeAffinity         struct{ Required corev1.NodeSelector }
		ClaimRef             struct{ Namespace, Name string }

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
	if spec.AWSElasticBlockStore != nil {
		driver = cluster.InTreeProvisioner
	} else if !slices.Contains(csiDrivers, driver) || isNodeLocal {
		r.Part.OtherVolumeClasses = append(r.Part.OtherVolumeClasses, object.OrUnknown(spec.StorageClassName))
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
	volume := cluster.Volume{
		LacksFSType: spec.CSI.Driver != "" && spec.CSI.FSType == "",
		Name:        written.Metadata.Name, Place: r.Place, Driver: driver,
		Class:    *cluster.ClassAskedFor(written.Metadata.Annotations, &spec.StorageClassName),
		Released: written.Status.Phase == corev1.VolumeReleased || written.Status.Phase == corev1.VolumeFailed,
		Zones:    zones, ZoneLabel: label, Origins: volumeKeys.In(node),
	}
	volume.Doomed = written.Status.Phase == corev1.VolumeBound && node.TextAt("metadata", "deletionTimestamp") != ""
	volume.Origins.Note(cluster.OfZones, node.OriginAt("metadata", "labels", label))
	if spec.ClaimRef.Name != "" {
		volume.ClaimNamespace = cmp.Or(spec.ClaimRef.Namespace, defaultNamespace)
		volume.ClaimName = spec.ClaimRef.Name
	}
	volume.Origins = r.Kept(volume.Origins)
	r.Part.Volumes = append(r.Part.Volumes, volume)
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
