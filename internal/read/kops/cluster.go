package kops

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// kopsCluster is a Cluster, with what its instance groups inherit.
type kopsCluster struct {
	part                         cluster.Cluster
	file                         string
	onAWS, runsKarpenter         bool
	subnets                      []subnet
	cloudLabels                  map[string]string
	kubelet, controlPlaneKubelet kubelet
}

type subnet struct{ name, zone, role string }

type kopsSubnet struct {
	Name, Type string
	Zone       *value.Node
}

// kopsClusterSpec has the fields of both v1alpha2 and v1alpha3.
type kopsClusterSpec struct {
	CloudProvider *value.Node
	CloudConfig   struct {
		Driver               kopsDriver `json:"awsEBSCSIDriver"`
		ManageStorageClasses *bool
	}
	KubernetesVersion *value.Node
	IAM               struct{ UseServiceAccountExternalPermissions bool }
	CloudLabels       map[string]string
	Subnets           []kopsSubnet
	NonMasqueradeCIDR string
	Networking        kopsNetworking

	Kubelet                            kopsKubelet
	MasterKubelet, ControlPlaneKubelet *kopsKubelet

	Karpenter         struct{ Enabled bool }
	ClusterAutoscaler struct {
		Enabled bool
		Image   string
	}
}

type kopsDriver struct {
	value.Node
	Enabled, Managed  *bool
	Version           *value.Node
	VolumeAttachLimit *int
	HostNetwork       bool
}

type kopsNetworking struct {
	Subnets           []kopsSubnet
	NonMasqueradeCIDR string
	AmazonVPC         *struct {
		Env []struct {
			value.Node
			Name, Value string
		}
	}
	Cilium                 struct{ IPAM string }
	CNI, External, LyftVPC *struct{}

	// These are the spellings of v1alpha2.
	_ value.Unread `keys:"amazonvpc lyftvpc"`
}

// ReadCluster takes in a Cluster.
func (s *Set) ReadCluster(of *object.Reader, node *value.Node) {
	r := reader{of}
	var written struct {
		Metadata object.Metadata
		Spec     kopsClusterSpec
	}
	if !r.Decode(node, &written) {
		return
	}
	spec := written.Spec
	c := kopsCluster{
		part: cluster.Cluster{Name: cmp.Or(written.Metadata.Name, r.Place.String()), ByKops: true},
		file: r.Place.Source(), runsKarpenter: spec.Karpenter.Enabled,
		cloudLabels: spec.CloudLabels, kubelet: r.kubelet(spec.Kubelet),
	}
	if manages := spec.CloudConfig.ManageStorageClasses; manages == nil || *manages {
		c.part.KopsClassesAt = new(r.Place)
	}
	if own := cmp.Or(spec.ControlPlaneKubelet, spec.MasterKubelet); own != nil {
		c.controlPlaneKubelet = r.kubelet(*own)
	}
	var driver kopsDriver
	if driver, c.onAWS = r.cloudOf(spec); c.onAWS {
		for _, s := range slices.Concat(spec.Subnets, spec.Networking.Subnets) {
			c.subnets = append(c.subnets, subnet{name: s.Name, zone: r.Text(s.Zone, "a zone"), role: s.Type})
		}
		c.part.Versions = r.versionsOf(spec)
		c.part.Network, c.part.NetworkUnknown = r.networkOf(spec)
		if (driver.Managed == nil || *driver.Managed) && (driver.Enabled == nil || *driver.Enabled) {
			c.part.Drivers = []cluster.Driver{{
				Installer: cluster.ByKops, Place: r.PlaceOf(driver.Origin),
				Version: r.Release(driver.Version, "the driver's version"), Origins: object.DriverKeys.In(&driver.Node),
				Kops: cluster.KopsDriver{
					Limit: driver.VolumeAttachLimit, HostNetwork: driver.HostNetwork,
					ExternalPermissions: spec.IAM.UseServiceAccountExternalPermissions,
				},
			}}
		}
	}
	s.clusters = append(s.clusters, c)
}

// cloudOf returns the driver's settings, and whether the cluster is on AWS.
func (r reader) cloudOf(spec kopsClusterSpec) (kopsDriver, bool) {
	if spec.CloudProvider == nil || spec.CloudProvider.Kind != value.Map {
		name := r.Text(spec.CloudProvider, "cloudProvider")
		return spec.CloudConfig.Driver, name == "" || strings.EqualFold(name, "aws")
	}
	var provider struct {
		AWS struct {
			Driver kopsDriver `json:"ebsCSIDriver"`
		}
	}
	r.DecodeAs(spec.CloudProvider, "spec.cloudProvider", &provider)
	_, onAWS := spec.CloudProvider.Field("aws")
	return provider.AWS.Driver, onAWS
}

func (r reader) versionsOf(spec kopsClusterSpec) cluster.Versions {
	var versions cluster.Versions
	if text := r.Text(spec.KubernetesVersion, "kubernetesVersion"); strings.Contains(text, "://") {
		// The address of a build, which need not end in its version.
		versions.Kubernetes, _ = release.Parse(path.Base(text))
	} else {
		versions.Kubernetes = r.Release(spec.KubernetesVersion, "kubernetesVersion")
	}
	switch autoscaler := spec.ClusterAutoscaler; {
	case !autoscaler.Enabled:
	case autoscaler.Image != "":
		_, tag := object.SplitImage(autoscaler.Image)
		versions.Autoscaler, _ = release.Parse(tag) // any other tag leaves it unstated
	case release.AutoscalerOfKopsIsKnown.In(versions.Kubernetes):
		versions.Autoscaler = versions.Kubernetes
	}
	return versions
}

func (r reader) networkOf(spec kopsClusterSpec) (network attach.Network, unknown bool) {
	switch written := spec.Networking; {
	case written.AmazonVPC != nil:
		network.CNI = attach.VPC
		for _, variable := range written.AmazonVPC.Env {
			if !helmvalues.TakeVariable(&network, variable.Name, variable.Value) {
				r.Keep(helmvalues.NotKnown(variable.Origin, variable.Name))
			}
		}
	case strings.EqualFold(written.Cilium.IPAM, "eni"):
		network.CNI = attach.CiliumENI
	case written.CNI != nil || written.External != nil || written.LyftVPC != nil:
		unknown = true
	default:
		network.CNI = attach.Overlay
	}
	if strings.Contains(cmp.Or(spec.NonMasqueradeCIDR, spec.Networking.NonMasqueradeCIDR), ":") {
		network.IPv6 = new(true)
	}
	return network, unknown
}
