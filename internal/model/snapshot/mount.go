package snapshot

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Mount is one of a pod's volumes, followed as far as the snapshot allows.
type Mount struct {
	// Name is the claim's, or the id of an in-tree volume in the pod.
	Name string
	// Each of these is nil where there is none, or it was not read.
	Claim  *Claim
	Class  *cluster.Class
	Volume *Volume
	// Driver is the CSI driver, also for in-tree volumes. It is empty where nothing tells.
	Driver string
}

// MountsOf follows the pod's claims and in-tree volumes.
func (s *Snapshot) MountsOf(pod *Pod) []Mount {
	var mounts []Mount
	for _, name := range pod.Claims {
		m := Mount{Name: name, Claim: s.Claims[Name{pod.Namespace, name}]}
		if m.Claim != nil {
			m.Class, m.Volume = s.classOf(m.Claim), s.Volumes[m.Claim.Volume]
			m.Driver = m.findDriver()
		}
		mounts = append(mounts, m)
	}
	for _, id := range pod.InlineVolumes {
		volume := &Volume{Name: id, ID: id, Driver: cluster.DriverProvisioner}
		mounts = append(mounts, Mount{Name: id, Volume: volume, Driver: volume.Driver})
	}
	return mounts
}

func (s *Snapshot) classOf(claim *Claim) *cluster.Class {
	if claim.Class == nil {
		return nil
	}
	if class, exists := s.Classes[*claim.Class]; exists {
		return &class
	}
	return nil
}

func (m Mount) findDriver() string {
	driver := m.Claim.Provisioner
	switch {
	case m.Volume != nil:
		return cmp.Or(m.Volume.Driver, "in-tree")
	case m.Class != nil:
		driver = m.Class.Provisioner
	}
	if driver == cluster.InTreeProvisioner {
		return cluster.DriverProvisioner
	}
	return driver
}

// Key is the same for all mounts of one volume.
func (m Mount) Key() string {
	switch {
	case m.Volume != nil:
		return cmp.Or(m.Volume.ID, m.Volume.Name)
	case m.Claim != nil:
		return cmp.Or(m.Claim.Volume, m.Claim.String())
	}
	return m.Name
}

// followsClass tells whether the volume is yet to be made. One that exists stays where it is, whatever its class says now.
func (m Mount) followsClass() bool { return m.Class != nil && m.Claim.Volume == "" }

// Zones names where the volume is or may be made. It is empty where that may be anywhere, or is said by id.
func (m Mount) Zones() []string {
	switch {
	case m.Volume != nil:
		return m.Volume.Zones
	case !m.followsClass() || slices.ContainsFunc(m.Class.Zones(), cluster.IsZoneID):
		return nil
	}
	return m.Class.Zones()
}

// Affinity is the volume's or, before there is one, what its class allows. It is nil where any node will do.
func (m Mount) Affinity() *corev1.NodeSelector {
	switch {
	case m.Volume != nil:
		return m.Volume.Affinity
	case !m.followsClass() || len(m.Class.AllowedTopologies) == 0:
		return nil
	}
	terms := make([]corev1.NodeSelectorTerm, len(m.Class.AllowedTopologies))
	for i, allowed := range m.Class.AllowedTopologies {
		for _, e := range allowed.MatchLabelExpressions {
			terms[i].MatchExpressions = append(terms[i].MatchExpressions,
				corev1.NodeSelectorRequirement{Key: e.Key, Operator: corev1.NodeSelectorOpIn, Values: e.Values})
		}
	}
	return &corev1.NodeSelector{NodeSelectorTerms: terms}
}

// Destination returns the pod's node or, while a volume is made for it, the node that the scheduler has chosen.
func (s *Snapshot) Destination(pod *Pod) string {
	if pod.Node != "" {
		return pod.Node
	}
	for _, name := range pod.Claims {
		if claim := s.Claims[Name{pod.Namespace, name}]; claim != nil && claim.Volume == "" && claim.SelectedNode != "" {
			return claim.SelectedNode
		}
	}
	return ""
}

// IDOf returns the id of an attachment's volume, or the volume's name where the PersistentVolume was not read.
func (s *Snapshot) IDOf(a *Attachment) string {
	if volume := s.Volumes[a.Volume]; volume != nil {
		return volume.ID
	}
	return cmp.Or(a.InlineID, a.Volume)
}
