package explain

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// mount is one of a pod's volumes, followed as far as the snapshot allows.
type mount struct {
	// name is the claim's, or the id of an in-tree volume in the pod.
	name string
	// Each of these is nil where there is none, or it was not read.
	claim  *snapshot.Claim
	class  *cluster.Class
	volume *snapshot.Volume
	// driver is the CSI driver, also for in-tree volumes. It is empty where nothing tells.
	driver string
}

func (v *view) mountsOf(pod *snapshot.Pod) []mount {
	var mounts []mount
	for _, name := range pod.Claims {
		m := mount{name: name, claim: v.Claims[snapshot.Name{Namespace: pod.Namespace, Name: name}]}
		if m.claim != nil {
			m.class, m.volume = v.classOf(m.claim), v.Volumes[m.claim.Volume]
			m.driver = m.findDriver()
		}
		mounts = append(mounts, m)
	}
	for _, id := range pod.InlineVolumes {
		volume := &snapshot.Volume{Name: id, ID: id, Driver: cluster.DriverProvisioner}
		mounts = append(mounts, mount{name: id, volume: volume, driver: volume.Driver})
	}
	return mounts
}

func (v *view) classOf(claim *snapshot.Claim) *cluster.Class {
	if claim.Class == nil {
		return nil
	}
	if class, exists := v.Classes[*claim.Class]; exists {
		return &class
	}
	return nil
}

func (m mount) findDriver() string {
	driver := m.claim.Provisioner
	switch {
	case m.volume != nil:
		return cmp.Or(m.volume.Driver, "in-tree")
	case m.class != nil:
		driver = m.class.Provisioner
	}
	if driver == cluster.InTreeProvisioner {
		return cluster.DriverProvisioner
	}
	return driver
}

// mayBeEBS is also true for a claim whose driver nothing tells.
func (m mount) mayBeEBS() bool { return m.driver == "" || m.isEBS() }

func (m mount) isEBS() bool { return m.needsDriver() || m.driver == cluster.AutoModeProvisioner }

// needsDriver tells whether the volume goes through the driver that runs in the cluster, as Auto Mode's do not.
func (m mount) needsDriver() bool { return m.driver == cluster.DriverProvisioner }

func (m mount) isUnbound() bool { return m.claim != nil && m.claim.Volume == "" }

// awaitsPod tells whether the claim gets its volume only once the scheduler has chosen a node.
func (m mount) awaitsPod() bool {
	if !m.isUnbound() || m.claim.SelectedNode != "" {
		return false
	}
	if m.class != nil {
		return m.class.WaitsForPod
	}
	return m.claim.Provisioner == ""
}

// isBeingMade tells whether it is the provisioner's turn.
func (m mount) isBeingMade() bool { return m.isUnbound() && m.driver != "" && !m.awaitsPod() }

func (m mount) asks(mode corev1.PersistentVolumeAccessMode) bool {
	return m.claim != nil && slices.Contains(m.claim.AccessModes, mode)
}

// key is the same for all mounts of one volume.
func (m mount) key() string {
	switch {
	case m.volume != nil:
		return m.volume.ID
	case m.claim != nil:
		return cmp.Or(m.claim.Volume, m.claim.String())
	}
	return m.name
}

// volumeName is what Kubernetes' messages call the volume.
func (m mount) volumeName() string {
	if m.claim != nil {
		return m.claim.Volume
	}
	return m.name
}

// String names the volume at the start of a sentence.
func (m mount) String() string {
	switch {
	case m.claim == nil && m.volume != nil:
		return "Volume " + m.name
	case m.volume != nil:
		return "Claim " + m.name + " (" + m.volume.ID + ")"
	}
	return "Claim " + m.name
}

func where[T any](all []T, test func(T) bool) []T {
	var some []T
	for _, item := range all {
		if test(item) {
			some = append(some, item)
		}
	}
	return some
}
