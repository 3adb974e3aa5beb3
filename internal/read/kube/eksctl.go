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

type clusterConfig struct {
	Metadata struct {
		Name    string
		Version *value.Node
		Tags    map[string]string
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
		Line    int `value:"line"`
		Enabled bool
	}
	FargateProfiles []struct {
		Line      int `value:"line"`
		Name      string
		Selectors []cluster.FargateSelector
	}
	Karpenter *struct{ Version *value.Node }
}

type eksctlAddon struct {
	Line                                int `value:"line"`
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
	part := cluster.Cluster{Name: cmp.Or(config.Metadata.Name, r.place.At(node.Line).String()), ByEksctl: true}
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
		part.Groups = append(part.Groups, cluster.NewAutoMode(r.place.At(config.AutoModeConfig.Line)))
	}
	for _, profile := range config.FargateProfiles {
		part.Groups = append(part.Groups, cluster.NewFargate(profile.Name, r.place.At(profile.Line), profile.Selectors))
	}

	// Without the default add-ons, some other CNI is to be installed.
	part.NetworkUnknown = config.AddonsConfig.DisableDefaultAddons && !config.AutoModeConfig.Enabled
	for _, addon := range config.Addons {
		switch strings.ToLower(addon.Name) {
		case cluster.DriverName:
			r.driverAddon(&config, addon, &part)
		case "vpc-cni":
			part.Network, part.NetworkUnknown = r.cniAddon(addon), false
		case "aws-efs-csi-driver", "aws-fsx-csi-driver":
		default:
			r.spell(addon.Line, roleAddon, addon.Name, cluster.DriverName, "vpc-cni")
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
		Installer: cluster.Addon, Place: r.place.At(addon.Line), RoleShown: true,
		Version: r.release(addon.Version, "the add-on's version"),
	}
	if addon.ConfigurationValues != nil {
		var documents []*value.Node
		file := r.embedded(addon.ConfigurationValues, func(text string) (err error) {
			documents, err = parseValues(text)
			return err
		})
		for _, root := range documents {
			file.Root = root
			driver.Values = append(driver.Values, file)
		}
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
