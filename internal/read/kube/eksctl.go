package kube

import (
	"cmp"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

type eksctlCluster struct {
	part          cluster.Cluster
	runsKarpenter bool
}

// driverKeys are eksctl's and kOps' alike.
var driverKeys = cluster.Keys{cluster.OfVersion: {"version"}}

type clusterConfig struct {
	Metadata struct {
		Name, Region string
		Version      *value.Node
		Tags         map[string]string
	}
	AvailabilityZones []*value.Node
	VPC               struct {
		Subnets struct{ Public, Private map[string]eksctlSubnet }
	}
	Outpost                 struct{ ControlPlaneOutpostARN string }
	KubernetesNetworkConfig struct{ IPFamily string }
	IAM                     eksctlIAM
	Addons                  []eksctlAddon
	AddonsConfig            struct{ AutoApplyPodIdentityAssociations, DisableDefaultAddons bool }

	NodeGroups, ManagedNodeGroups []eksctlGroup
	AutoModeConfig                struct {
		value.Node
		Enabled bool
	}
	FargateProfiles []struct {
		value.Node
		Name      string
		Selectors []cluster.FargateSelector
	}
	Karpenter *struct{ Version *value.Node }
}

type eksctlAddon struct {
	value.Node
	Name                                string
	Version, ConfigurationValues        *value.Node
	ServiceAccountRoleARN, AttachPolicy *value.Node
	AttachPolicyARNs                    []string
	WellKnownPolicies                   wellKnownPolicies
	NamespaceConfig                     struct{ Namespace string }
	PodIdentityAssociations             []podIdentity
	UseDefaultPodIdentityAssociations   bool
}

func (r *reader) eksctlCluster(node *value.Node) {
	var config clusterConfig
	if !r.decode(node, &config) {
		return
	}
	part := cluster.Cluster{Name: cmp.Or(config.Metadata.Name, r.place.String()), ByEksctl: true}
	part.StatedRegion = cluster.RegionOf(config.Metadata.Region + "a") // a placeholder gives none
	part.Versions.Kubernetes = r.release(config.Metadata.Version, "metadata.version")
	if config.Karpenter != nil {
		part.Versions.Karpenter = r.release(config.Karpenter.Version, "karpenter.version")
	}
	for _, written := range config.ManagedNodeGroups {
		part.Groups = append(part.Groups, r.eksctlGroup(&config, written, cluster.EKS))
	}
	for _, written := range config.NodeGroups {
		part.Groups = append(part.Groups, r.eksctlGroup(&config, written, cluster.Self))
	}
	if config.AutoModeConfig.Enabled {
		part.Groups = append(part.Groups, cluster.NewAutoMode(r.placeOf(config.AutoModeConfig.Origin)))
	}
	for _, profile := range config.FargateProfiles {
		part.Groups = append(part.Groups, cluster.NewFargate(profile.Name, r.placeOf(profile.Origin), profile.Selectors))
	}

	// Without the default add-ons, some other CNI is to be installed.
	part.NetworkUnknown = config.AddonsConfig.DisableDefaultAddons && !config.AutoModeConfig.Enabled
	for _, addon := range config.Addons {
		switch strings.ToLower(addon.Name) {
		case cluster.DriverName:
			r.driverAddon(&config, addon, &part)
		case attach.VPCCNIAddon:
			part.Network, part.NetworkUnknown = r.cniAddon(addon), false
		case "aws-efs-csi-driver", "aws-fsx-csi-driver":
		default:
			r.spell(addon.Origin, roleAddon, addon.Name, cluster.DriverName, attach.VPCCNIAddon)
		}
	}
	if strings.EqualFold(config.KubernetesNetworkConfig.IPFamily, "IPv6") {
		part.Network.IPv6 = new(true)
	}
	r.controllerIAM(config.IAM, &part)
	r.found.eksctl = append(r.found.eksctl, eksctlCluster{part: part, runsKarpenter: config.Karpenter != nil})
}

func (r *reader) driverAddon(config *clusterConfig, addon eksctlAddon, part *cluster.Cluster) {
	driver := cluster.Driver{
		Installer: cluster.Addon, Place: r.placeOf(addon.Origin), RoleShown: true,
		Version: r.release(addon.Version, "the add-on's version"), Origins: driverKeys.In(&addon.Node),
	}
	if addon.ConfigurationValues != nil {
		r.embedded(addon.ConfigurationValues, func(text string) error {
			documents, err := parseValues(text)
			for _, root := range documents {
				file := cluster.ValuesFile{Root: root.Within(addon.ConfigurationValues), Place: driver.Place}
				driver.Values = append(driver.Values, file)
			}
			return err
		})
	}
	driver.Namespace = orUnknown(addon.NamespaceConfig.Namespace)
	part.Add(cluster.Cluster{Drivers: []cluster.Driver{driver}})
	r.addonRole(config, addon, part)
}

func (r *reader) cniAddon(addon eksctlAddon) attach.Network {
	var network attach.Network
	if addon.ConfigurationValues != nil {
		r.embedded(addon.ConfigurationValues, func(text string) (err error) {
			network, err = parseCNIValues(text)
			return err
		})
	}
	return network
}
