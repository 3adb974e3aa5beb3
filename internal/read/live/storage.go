package live

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// Annotations that the binder puts on a claim.
const (
	provisionerAnnotation     = "volume.kubernetes.io/storage-provisioner"
	betaProvisionerAnnotation = "volume.beta.kubernetes.io/storage-provisioner"
)

func (c *collector) class(class *storagev1.StorageClass) {
	mode := class.VolumeBindingMode
	c.Classes[class.Name] = cluster.Class{
		Name: class.Name, Provisioner: class.Provisioner, Default: cluster.IsDefaultClass(class.Annotations),
		WaitsForPod: mode != nil && *mode == storagev1.VolumeBindingWaitForFirstConsumer,
		Parameters:  class.Parameters, AllowedTopologies: class.AllowedTopologies,
	}
	c.Expandable[class.Name] = class.AllowVolumeExpansion != nil && *class.AllowVolumeExpansion
}

func (c *collector) claim(claim *corev1.PersistentVolumeClaim) {
	spec := claim.Spec
	read := &snapshot.Claim{
		Name: nameOf(claim), UID: string(claim.UID), Created: c.saw(claim.CreationTimestamp),
		Deleted: claim.DeletionTimestamp != nil, Class: cluster.ClassAskedFor(claim.Annotations, spec.StorageClassName),
		Provisioner: cmp.Or(claim.Annotations[provisionerAnnotation], claim.Annotations[betaProvisionerAnnotation]),
		AccessModes: spec.AccessModes,
		Block:       spec.VolumeMode != nil && *spec.VolumeMode == corev1.PersistentVolumeBlock,
		Phase:       claim.Status.Phase, Volume: spec.VolumeName, Resize: c.resize(claim),
		SelectedNode: claim.Annotations[snapshot.SelectedNodeAnnotation], Size: spec.Resources.Requests.Storage().String(),
	}
	if size := claim.Status.Capacity.Storage(); !size.IsZero() {
		read.Size = size.String()
	}
	if source := spec.DataSourceRef; source != nil {
		read.Source = source.Kind + " " + source.Name
	} else if source := spec.DataSource; source != nil {
		read.Source = source.Kind + " " + source.Name
	}
	c.Claims[read.Name] = read
}

func (c *collector) resize(claim *corev1.PersistentVolumeClaim) *snapshot.Resize {
	has, wants := claim.Status.Capacity.Storage(), claim.Spec.Resources.Requests.Storage()
	if has.IsZero() || wants.Cmp(*has) <= 0 {
		return nil
	}
	resize := &snapshot.Resize{From: has.String(), To: wants.String()}
	for _, condition := range claim.Status.Conditions {
		switch condition.Type {
		case corev1.PersistentVolumeClaimResizing, corev1.PersistentVolumeClaimFileSystemResizePending:
			if since := c.saw(condition.LastTransitionTime); since.After(resize.Since) {
				resize.Since = since
			}
			resize.OnNode = resize.OnNode || condition.Type == corev1.PersistentVolumeClaimFileSystemResizePending
		case corev1.PersistentVolumeClaimControllerResizeError, corev1.PersistentVolumeClaimNodeResizeError:
			resize.Error = redact(condition.Message)
		}
	}
	return resize
}

func (c *collector) volume(volume *corev1.PersistentVolume) {
	spec := volume.Spec
	read := &snapshot.Volume{
		Name: volume.Name, Created: c.saw(volume.CreationTimestamp), Deleted: volume.DeletionTimestamp != nil,
		Released: volume.Status.Phase == corev1.VolumeReleased, Size: spec.Capacity.Storage().String(),
		Restore: volume.Labels["velero.io/restore-name"], InTree: spec.AWSElasticBlockStore != nil,
	}
	read.Provisioned = volume.Annotations["pv.kubernetes.io/provisioned-by"] != "" && read.Restore == ""
	if claim := spec.ClaimRef; claim != nil {
		read.Claim, read.ClaimUID = snapshot.Name{Namespace: claim.Namespace, Name: claim.Name}, string(claim.UID)
	}
	read.Driver, read.ID = sourceOf(&spec)
	read.Shared = slices.Contains(spec.AccessModes, corev1.ReadWriteMany) ||
		slices.Contains(spec.AccessModes, corev1.ReadOnlyMany)
	if spec.NodeAffinity != nil {
		read.Affinity = spec.NodeAffinity.Required
	}
	_, read.Zones = cluster.ZonesOfVolume(read.Affinity, volume.Labels)
	// The scheduler respells an in-tree volume's zone label as the driver's, so nodes need not have the old one.
	if label, _ := cluster.ZonesOfVolume(read.Affinity, nil); read.InTree && label != "" {
		read.Affinity = nil
	}
	c.Volumes[read.Name] = read
}

func sourceOf(spec *corev1.PersistentVolumeSpec) (driver, id string) {
	switch {
	case spec.CSI != nil:
		return spec.CSI.Driver, spec.CSI.VolumeHandle
	case spec.AWSElasticBlockStore != nil:
		return cluster.DriverProvisioner, lastSegment(spec.AWSElasticBlockStore.VolumeID)
	}
	return "", ""
}

func (c *collector) attachment(attachment *storagev1.VolumeAttachment) {
	spec, status := attachment.Spec, attachment.Status
	read := &snapshot.Attachment{
		Name: attachment.Name, Driver: spec.Attacher, Node: spec.NodeName,
		Created: c.saw(attachment.CreationTimestamp), Attached: status.Attached,
		AttachError: c.volumeError(status.AttachError), DetachError: c.volumeError(status.DetachError),
	}
	if attachment.DeletionTimestamp != nil {
		read.Deleted = c.saw(*attachment.DeletionTimestamp)
	}
	if name := spec.Source.PersistentVolumeName; name != nil {
		read.Volume = *name
	} else if inline := spec.Source.InlineVolumeSpec; inline != nil {
		_, read.InlineID = sourceOf(inline)
	}
	c.Attachments[read.Name] = read
}

func (c *collector) volumeError(fault *storagev1.VolumeError) string {
	if fault == nil {
		return ""
	}
	c.saw(fault.Time)
	return redact(fault.Message)
}
