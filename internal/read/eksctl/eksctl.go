// Package eksctl reads eksctl's ClusterConfig.
package eksctl

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Config is one ClusterConfig.
type Config struct {
	part          cluster.Cluster
	runsKarpenter bool
}

// Part returns its cluster, beside which the input may have a NodePool.
func (c Config) Part(hasNodePool bool) (part cluster.Cluster) {
	part.Add(c.part)
	if c.runsKarpenter && !hasNodePool {
		part.AddUnlisted(gap.Groups)
	}
	return part
}

type reader struct{ *object.Reader }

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

// Read reads a ClusterConfig. After a fault, what it returns means nothing.
func Read(of *object.Reader, node *value.Node) Config {
	r := reader{of}
	var config clusterConfig
	if !r.Decode(node, &config) {
		return Config{}
	}
	part := cluster.Cluster{Name: cmp.Or(config.Metadata.Name, r.Place.String()), ByEksctl: true}
	part.MadeAt = r.PlaceOf(node.Origin)
	part.StatedRegion = cluster.RegionOf(config.Metadata.Region + "a") // a placeholder gives none
	part.Versions.Kubernetes = r.Release(config.Metadata.Version, "metadata.version")
	if config.Karpenter != nil {
		part.Versions.Karpenter = r.Release(config.Karpenter.Version, "karpenter.version")
	}
	for _, written := range config.ManagedNodeGroups {
		part.Groups = append(part.Groups, r.groupOf(&config, written, cluster.EKS))
	}
	for _, written := range config.NodeGroups {
		part.Groups = append(part.Groups, r.groupOf(&config, written, cluster.Self))
	}
	if config.AutoModeConfig.Enabled {
		part.Groups = append(part.Groups, cluster.NewAutoMode(r.PlaceOf(config.AutoModeConfig.Origin)))
	}
	for _, profile := range config.FargateProfiles {
		part.Groups = append(part.Groups, cluster.NewFargate(profile.Name, r.PlaceOf(profile.Origin), profile.Selectors))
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
			r.Spell(addon.Origin, object.RoleAddon, addon.Name, cluster.DriverName, attach.VPCCNIAddon)
		}
	}
	if strings.EqualFold(config.KubernetesNetworkConfig.IPFamily, "IPv6") {
		part.Network.IPv6 = new(true)
	}
	r.controllerIAM(config.IAM, &part)
	part.Access.HasAgent = hasAgent(&config, part.Roles)
	return Config{part: part, runsKarpenter: config.Karpenter != nil}
}

func (r reader) driverAddon(config *clusterConfig, addon eksctlAddon, part *cluster.Cluster) {
	driver := cluster.Driver{
		Installer: cluster.Addon, Place: r.PlaceOf(addon.Origin), RoleShown: true,
		Version: r.Release(addon.Version, "the add-on's version"), Origins: object.DriverKeys.In(&addon.Node),
	}
	if addon.ConfigurationValues != nil {
		r.embedded(addon.ConfigurationValues, func(text string) error {
			documents, err := helmvalues.Parse(text)
			for _, root := range documents {
				file := cluster.ValuesFile{Root: root.Within(addon.ConfigurationValues), Place: driver.Place}
				driver.Values = append(driver.Values, file)
			}
			return err
		})
	}
	driver.Namespace = object.OrUnknown(addon.NamespaceConfig.Namespace)
	part.Add(cluster.Cluster{Drivers: []cluster.Driver{driver}})
	r.addonRole(config, addon, part)
}

func (r reader) cniAddon(addon eksctlAddon) attach.Network {
	var network attach.Network
	if addon.ConfigurationValues != nil {
		r.embedded(addon.ConfigurationValues, func(text string) (err error) {
			network, err = helmvalues.ParseCNI(text)
			return err
		})
	}
	return network
}

// embedded reads the configurationValues of an eksctl add-on, a text within the text, with parse.
func (r reader) embedded(node *value.Node, parse func(text string) error) {
	if !node.IsScalar() {
		r.Failf(node.Origin,
			"configurationValues must be text that holds JSON or YAML, not %s; put | after the colon", node.Kind)
	} else if err := parse(node.Text); err != nil {
		place := r.Place.From(node.Origin)
		if inner, ok := errors.AsType[*value.Error](err); ok {
			place = r.Place.From(node.LineOfText(inner.Line))
		}
		if value.IsPlaceholder(node.Text) && !errors.Is(err, value.ErrTemplate) {
			err = fmt.Errorf("%w; %w", err, value.ErrTemplate)
		}
		r.Keep(&cluster.InputError{Place: place, Err: fmt.Errorf("in configurationValues, %w", err)})
	}
}
