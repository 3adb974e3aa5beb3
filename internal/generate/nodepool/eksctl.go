package nodepool

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// EksctlGroup is an element of a ClusterConfig's managedNodeGroups or nodeGroups.
type EksctlGroup struct {
	Name                  string              `json:"name"`
	AMIFamily             string              `json:"amiFamily,omitempty"`
	InstanceType          string              `json:"instanceType,omitempty"`
	InstanceTypes         []string            `json:"instanceTypes,omitempty"`
	InstancesDistribution *eksctlDistribution `json:"instancesDistribution,omitempty"`
	Spot                  bool                `json:"spot,omitempty"`
	AvailabilityZones     []string            `json:"availabilityZones,omitempty"`
	Subnets               []string            `json:"subnets,omitempty"`
	MinSize               int                 `json:"minSize"`
	MaxSize               int                 `json:"maxSize"`
	DesiredCapacity       int                 `json:"desiredCapacity"`
	Labels                map[string]string   `json:"labels,omitempty"`
	Taints                []corev1.Taint      `json:"taints,omitempty"`
	Tags                  map[string]string   `json:"tags"`
	PropagateASGTags      bool                `json:"propagateASGTags,omitempty"`
	MaxPodsPerNode        int                 `json:"maxPodsPerNode,omitempty"`
	DisablePodIMDS        bool                `json:"disablePodIMDS,omitempty"`
}

type eksctlDistribution struct {
	InstanceTypes   []string `json:"instanceTypes"`
	OnDemandPercent int      `json:"onDemandPercentageAboveBaseCapacity"`
}

// EksctlGroups returns a resolved pool's groups for eksctl, in the order of their zones.
func (p Pool) EksctlGroups() ([]EksctlGroup, error) {
	if err := p.exportableAs("eksctl", cluster.EKS, cluster.Self); err != nil {
		return nil, err
	}
	groups := make([]EksctlGroup, len(p.Zones))
	for i, zone := range p.Zones {
		group := EksctlGroup{
			Name: p.GroupName(zone), AMIFamily: p.eksctlFamily(), Subnets: p.Subnets[zone],
			MinSize: *p.MinSize, MaxSize: *p.MaxSize, DesiredCapacity: *p.DesiredSize,
			Labels: p.Labels, Taints: p.AllTaints(), Tags: p.TemplateTags(zone),
			MaxPodsPerNode: p.MaxPods, DisablePodIMDS: p.HopLimit == 1,
		}
		if strings.Contains(group.Name, "_") {
			return nil, errors.New("eksctl takes only letters, digits and hyphens in a group's name")
		}
		maps.Copy(group.Tags, p.Tags)
		if p.ManagedBy == cluster.EKS && group.AMIFamily == "" {
			group.MaxPodsPerNode = 0 // eksctl refuses it beside a custom image, whose own boot script sets it
		}
		if len(group.Subnets) == 0 {
			group.AvailabilityZones = []string{zone}
		}
		switch {
		case p.ManagedBy == cluster.EKS:
			// Only with propagation do a managed group's tags reach its Auto Scaling group. They then
			// replace the taint tags that eksctl derives, which lack the effect.
			group.InstanceTypes, group.Spot, group.PropagateASGTags = p.InstanceTypes, p.CapacityType == cluster.Spot, true
		case len(p.InstanceTypes) > 1 || p.CapacityType == cluster.Spot:
			group.InstancesDistribution = &eksctlDistribution{p.InstanceTypes, p.onDemandPercent()}
		default:
			group.InstanceType = p.InstanceTypes[0]
		}
		groups[i] = group
	}
	return groups, nil
}

func (p Pool) eksctlFamily() string {
	image, _ := attach.ParseImage(p.AMIType)
	switch image.Family {
	case attach.AL2023:
		return "AmazonLinux2023"
	case attach.AL2:
		return "AmazonLinux2"
	case attach.Bottlerocket:
		if strings.HasSuffix(image.Type, "_FIPS") {
			return "BottlerocketFips"
		}
		return "Bottlerocket"
	case attach.Windows:
		parts := strings.Split(image.TypeFor(""), "_") // WINDOWS_CORE_2022_x86_64
		return "WindowsServer" + parts[2] + parts[1][:1] + strings.ToLower(parts[1][1:]) + "Container"
	}
	return "" // a custom image needs the user's own ami and amiFamily
}

func (p Pool) onDemandPercent() int {
	if p.CapacityType == cluster.Spot {
		return 0
	}
	return 100
}

// exportableAs refuses a pool whose limits and taints were worked out for another manager.
func (p Pool) exportableAs(tool string, managers ...cluster.Manager) error {
	for _, manager := range managers {
		if manager != p.ManagedBy {
			continue
		}
		if p.CapacityType == cluster.CapacityBlock {
			return fmt.Errorf("pool %q uses a capacity block, whose reservation it cannot name for %s", p.Name, tool)
		}
		return nil
	}
	return fmt.Errorf("pool %q has managed_by = %q, and %s needs %q", p.Name, p.ManagedBy, tool, managers[0])
}
