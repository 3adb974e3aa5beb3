// Package attach computes how many EBS volumes a node can always attach.
package attach

import "github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"

// Node is everything that a limit depends on.
type Node struct {
	Type    catalog.InstanceType
	Image   Image
	Network Network
	// ExtraVolumes are EBS volumes beside the image's own that the driver does not manage.
	ExtraVolumes int
	// LaunchENIs are the interfaces that the node starts with on its default network card. 0 stands for one.
	LaunchENIs int
	// MaxPods is the kubelet's setting, or 0 for the default.
	MaxPods int
	// PodsCappedByEKS is set where EKS works out the default: in managed groups with one of its images.
	PodsCappedByEKS bool
	Headroom        int
}

// Breakdown shows where a node's slots go.
type Breakdown struct {
	// Limit is the safe number of volumes for pods. It is never negative.
	Limit         int
	Slots         int
	SystemVolumes int
	// Interfaces is the most network interfaces that the node can come to have.
	Interfaces int
	// InterfaceSlots is how many slots those take: none for the first, and none unless slots are shared.
	InterfaceSlots int
	// AboveCeiling is how many free slots a measured ceiling takes away.
	AboveCeiling int
	Headroom     int
}

// windowsXenSlots is what AWS supports with its paravirtual drivers, counting root and instance disks.
const windowsXenSlots = 26

// Safe returns the node's limit with the sum behind it.
func (n Node) Safe() Breakdown {
	b := Breakdown{Slots: n.Type.Slots, SystemVolumes: n.Image.Disks() + n.ExtraVolumes, Headroom: n.Headroom}
	if n.Type.Kind == catalog.Xen && n.Image.Family == Windows {
		b.Slots = min(b.Slots, windowsXenSlots)
	}
	b.Interfaces, _ = n.mostInterfaces()
	if n.Type.Kind == catalog.Shared {
		b.InterfaceSlots = b.Interfaces - 1
	}
	if ceiling, ok := n.Type.Ceiling(); ok {
		b.AboveCeiling = max(b.Slots-b.InterfaceSlots-ceiling.Volumes, 0)
	}
	b.Limit = max(b.Slots-b.SystemVolumes-b.InterfaceSlots-b.AboveCeiling-b.Headroom, 0)
	return b
}
