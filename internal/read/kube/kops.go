package kube

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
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

func (r *reader) kopsCluster(node *value.Node) {
	var written struct {
		Metadata metadata
		Spec     kopsClusterSpec
	}
	if !r.decode(node, &written) {
		return
	}
	spec := written.Spec
	c := kopsCluster{
		part: cluster.Cluster{Name: cmp.Or(written.Metadata.Name, r.place.String()), ByKops: true},
		file: r.place.Source(), runsKarpenter: spec.Karpenter.Enabled,
		cloudLabels: spec.CloudLabels, kubelet: r.kubelet(spec.Kubelet),
	}
	if manages := spec.CloudConfig.ManageStorageClasses; manages == nil || *manages {
		c.part.KopsClassesAt = new(r.place)
	}
	if own := cmp.Or(spec.ControlPlaneKubelet, spec.MasterKubelet); own != nil {
		c.controlPlaneKubelet = r.kubelet(*own)
	}
	var driver kopsDriver
	if driver, c.onAWS = r.kopsCloud(spec); c.onAWS {
		for _, s := range slices.Concat(spec.Subnets, spec.Networking.Subnets) {
			c.subnets = append(c.subnets, subnet{name: s.Name, zone: r.text(s.Zone, "a zone"), role: s.Type})
		}
		c.part.Versions = r.kopsVersions(spec)
		c.part.Network, c.part.NetworkUnknown = r.kopsNetwork(spec)
		if (driver.Managed == nil || *driver.Managed) && (driver.Enabled == nil || *driver.Enabled) {
			c.part.Drivers = []cluster.Driver{{
				Installer: cluster.ByKops, Place: r.placeOf(driver.Origin),
				Version: r.release(driver.Version, "the driver's version"), Origins: driverKeys.In(&driver.Node),
				Kops: cluster.KopsDriver{
					Limit: driver.VolumeAttachLimit, HostNetwork: driver.HostNetwork,
					ExternalPermissions: spec.IAM.UseServiceAccountExternalPermissions,
				},
			}}
		}
	}
	r.found.kopsClusters = append(r.found.kopsClusters, c)
}

// kopsCloud returns the driver's settings, and whether the cluster is on AWS.
func (r *reader) kopsCloud(spec kopsClusterSpec) (kopsDriver, bool) {
	if spec.CloudProvider == nil || spec.CloudProvider.Kind != value.Map {
		name := r.text(spec.CloudProvider, "cloudProvider")
		return spec.CloudConfig.Driver, name == "" || strings.EqualFold(name, "aws")
	}
	var provider struct {
		AWS struct {
			Driver kopsDriver `json:"ebsCSIDriver"`
		}
	}
	r.decodeAs(spec.CloudProvider, "spec.cloudProvider", &provider)
	_, onAWS := spec.CloudProvider.Field("aws")
	return provider.AWS.Driver, onAWS
}

func (r *reader) kopsVersions(spec kopsClusterSpec) cluster.Versions {
	var versions cluster.Versions
	if text := r.text(spec.KubernetesVersion, "kubernetesVersion"); strings.Contains(text, "://") {
		// The address of a build, which need not end in its version.
		versions.Kubernetes, _ = release.Parse(path.Base(text))
	} else {
		versions.Kubernetes = r.release(spec.KubernetesVersion, "kubernetesVersion")
	}
	switch autoscaler := spec.ClusterAutoscaler; {
	case !autoscaler.Enabled:
	case autoscaler.Image != "":
		_, tag := splitImage(autoscaler.Image)
		versions.Autoscaler, _ = release.Parse(tag) // any other tag leaves it unstated
	case release.AutoscalerOfKopsIsKnown.In(versions.Kubernetes):
		versions.Autoscaler = versions.Kubernetes
	}
	return versions
}

func (r *reader) kopsNetwork(spec kopsClusterSpec) (network attach.Network, unknown bool) {
	switch written := spec.Networking; {
	case written.AmazonVPC != nil:
		network.CNI = attach.VPC
		for _, variable := range written.AmazonVPC.Env {
			if !takeVariable(&network, variable.Name, variable.Value) {
				r.keep(notKnown(variable.Origin, variable.Name))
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

// owner returns the Cluster that an instance group belongs to, if the input has it.
// One in the group's own file goes first.
func (s *Set) owner(ig instanceGroup) *kopsCluster {
	var owner *kopsCluster
	for i := range s.kopsClusters {
		c := &s.kopsClusters[i]
		fits := c.part.Name == ig.clusterName || ig.clusterName == "" && len(s.kopsClusters) == 1
		if fits && (owner == nil || c.file == ig.group.Place.Source()) {
			owner = c
		}
	}
	return owner
}

// kopsParts gives each instance group to its cluster.
func (s *Set) kopsParts(rest *cluster.Cluster, hasNodePool bool) ([]cluster.Cluster, error) {
	var parts []cluster.Cluster
	groups := map[*kopsCluster][]cluster.Group{}
	for _, written := range s.instanceGroups {
		owner := s.owner(written)
		if owner == nil && !mayBeOnAWS(&written.group) || owner != nil && !owner.onAWS {
			continue
		}
		group, err := written.in(owner)
		if err != nil && !written.salvaged {
			return nil, err
		} else if err != nil {
			rest.AddNotRead(gap.Mend, gap.Nothing, "%s", phrase.Sentence(err.Error()))
		}
		if owner != nil {
			groups[owner] = append(groups[owner], group)
			continue
		}
		part := cluster.Cluster{Name: written.clusterName, ByKops: true, NetworkUnknown: true, Groups: []cluster.Group{group}}
		part.AddUnlisted(gap.Groups)
		parts = append(parts, part)
	}
	for i := range s.kopsClusters {
		c := &s.kopsClusters[i]
		if !c.onAWS {
			continue
		}
		part := cluster.Cluster{Groups: groups[c]}
		part.Add(c.part)
		hasControlPlane := slices.ContainsFunc(part.Groups, func(g cluster.Group) bool { return g.ControlPlane })
		hasPool := hasNodePool ||
			slices.ContainsFunc(part.Groups, func(g cluster.Group) bool { return g.Manager == cluster.Karpenter })
		if !hasControlPlane || c.runsKarpenter && !hasPool {
			part.AddUnlisted(gap.Groups)
		}
		parts = append(parts, part)
	}
	return parts, nil
}
