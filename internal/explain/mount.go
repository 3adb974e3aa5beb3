package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// mount is one of a pod's volumes.
type mount struct{ snapshot.Mount }

func (v *view) mountsOf(pod *snapshot.Pod) []mount {
	return list.Map(v.MountsOf(pod), func(m snapshot.Mount) mount { return mount{m} })
}

// mayBeEBS is also true where nothing tells the driver.
func mayBeEBS(driver string) bool { return driver == "" || cluster.IsEBSDriver(driver) }

func (m mount) isEBS() bool { return cluster.IsEBSDriver(m.Driver) }

// needsDriver tells whether the volume goes through the driver that runs in the cluster, as Auto Mode's do not.
func (m mount) needsDriver() bool { return m.Driver == cluster.DriverProvisioner }

func (m mount) isUnbound() bool { return m.Claim != nil && m.Claim.Volume == "" }

// awaitsPod tells whether the claim gets its volume only once the scheduler has chosen a node.
func (m mount) awaitsPod() bool {
	if !m.isUnbound() || m.Claim.SelectedNode != "" {
		return false
	}
	if m.Class != nil {
		return m.Class.WaitsForPod
	}
	return m.Claim.Provisioner == ""
}

// isBeingMade tells whether it is the provisioner's turn.
func (m mount) isBeingMade() bool { return m.isUnbound() && m.Driver != "" && !m.awaitsPod() }

func (m mount) asks(mode corev1.PersistentVolumeAccessMode) bool {
	return m.Claim != nil && slices.Contains(m.Claim.AccessModes, mode)
}

// volumeName is what Kubernetes' messages call the volume.
func (m mount) volumeName() string {
	if m.Claim != nil {
		return m.Claim.Volume
	}
	return m.Name
}

// String names the volume at the start of a sentence.
func (m mount) String() string {
	switch {
	case m.Claim == nil && m.Volume != nil:
		return "Volume " + m.Name
	case m.Volume != nil:
		return "Claim " + m.Name + " (" + m.Volume.ID + ")"
	}
	return "Claim " + m.Name
}
