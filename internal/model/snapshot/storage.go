package snapshot

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// SelectedNodeAnnotation holds a claim's SelectedNode.
const SelectedNodeAnnotation = "volume.kubernetes.io/selected-node"

// Claim is a PersistentVolumeClaim.
type Claim struct {
	Name
	UID     string
	Created time.Time
	Deleted bool
	// Class is nil when the claim asks for the default class and has not been given one.
	Class *string
	// Provisioner is the one that the claim was handed to, or empty.
	Provisioner string
	AccessModes []corev1.PersistentVolumeAccessMode
	Block       bool
	// Size is what it has or, before it has a volume, what it asks for.
	Size string
	// Source is what a new volume is filled from, such as "VolumeSnapshot nightly", or empty.
	Source string
	Phase  corev1.PersistentVolumeClaimPhase
	// Volume names the PersistentVolume that it is bound to.
	Volume string
	// SelectedNode is the node that the scheduler wants a new volume for.
	SelectedNode string
	// Resize is nil unless the claim asks for more than it has.
	Resize *Resize
}

// Resize is a claim's growth that has not finished.
type Resize struct {
	From, To string
	// Since is when the present step began. It is zero if none has.
	Since time.Time
	// OnNode is set once only the file system is left to grow.
	OnNode bool
	// Error is what the claim's status says went wrong, or empty.
	Error string
}

// Volume is a PersistentVolume.
type Volume struct {
	Name    string
	Created time.Time
	Deleted bool
	// Claim is the one that it is or was bound to. ClaimUID is empty while it waits for any claim of that name.
	Claim    Name
	ClaimUID string
	// Released is set once that claim is gone.
	Released bool
	Size     string
	// Restore names the Velero restore that wrote it, or is empty.
	Restore string
	// Provisioned is set when a provisioner made it, and no restore.
	Provisioned bool
	// InTree is set for an awsElasticBlockStore.
	InTree bool
	// Driver is the CSI driver that attaches it, which for an in-tree EBS volume is the EBS driver.
	Driver string
	// ID is the driver's name for it, such as vol-0bb1ee9c59905421f.
	ID string
	// Shared is set when several nodes may attach it.
	Shared bool
	// Affinity is nil where any node may use it. Zones lists the zones that it names.
	Affinity *corev1.NodeSelector
	Zones    []string
}

// Attachment is a VolumeAttachment.
type Attachment struct {
	Name   string
	Driver string
	Node   string
	// Volume names the PersistentVolume. An in-tree volume in a pod has only its InlineID.
	Volume, InlineID string
	Created          time.Time
	// Deleted is when the detachment began, or zero.
	Deleted                  time.Time
	Attached                 bool
	AttachError, DetachError string
}
