package nodepool

import (
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Manifest is a Kubernetes-style object with a spec of type S.
type Manifest[S any] struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       S        `json:"spec"`
}

type metadata struct {
	Name   string            `json:"name,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
}

// KopsGroup is the spec of an InstanceGroup.
type KopsGroup struct {
	Role                 string            `json:"role"`
	MachineType          string            `json:"machineType"`
	MixedInstancesPolicy *kopsMixedPolicy  `json:"mixedInstancesPolicy,omitempty"`
	MinSize              int               `json:"minSize"`
	MaxSize              int               `json:"maxSize"`
	Subnets              []string          `json:"subnets"`
	NodeLabels           map[string]string `json:"nodeLabels,omitempty"`
	Taints               []string          `json:"taints,omitempty"`
	CloudLabels          map[string]string `json:"cloudLabels"`
	Kubelet              map[string]int    `json:"kubelet,omitempty"`
	InstanceMetadata     map[string]int    `json:"instanceMetadata,omitempty"`
}

type kopsMixedPolicy struct {
	Instances         []string `json:"instances"`
	OnDemandAboveBase int      `json:"onDemandAboveBase"`
}

// KopsGroups returns a resolved pool's InstanceGroups, in the order of their zones.
func (p Pool) KopsGroups(clusterName string) ([]Manifest[KopsGroup], error) {
	if err := p.exportableAs("kOps", cluster.Kops); err != nil {
		return nil, err
	}
	groups := make([]Manifest[KopsGroup], len(p.Zones))
	for i, zone := range p.Zones {
		spec := KopsGroup{
			Role: "Node", MachineType: p.InstanceTypes[0], MinSize: *p.MinSize, MaxSize: *p.MaxSize,
			Subnets: p.kopsSubnets(zone), NodeLabels: p.Labels,
			// kOps derives the tags for labels and taints itself, but not those for the zone.
			CloudLabels: Pool{CSIDriverTag: p.CSIDriverTag}.TemplateTags(zone),
		}
		maps.Copy(spec.CloudLabels, p.Tags)
		for _, taint := range p.AllTaints() {
			spec.Taints = append(spec.Taints, taint.ToString())
		}
		if len(p.InstanceTypes) > 1 || p.CapacityType == cluster.Spot {
			spec.MixedInstancesPolicy = &kopsMixedPolicy{p.InstanceTypes, p.onDemandPercent()}
		}
		if p.MaxPods > 0 {
			spec.Kubelet = map[string]int{"maxPods": p.MaxPods}
		}
		if p.HopLimit > 0 {
			spec.InstanceMetadata = map[string]int{"httpPutResponseHopLimit": p.HopLimit}
		}
		groups[i] = Manifest[KopsGroup]{
			APIVersion: "kops.k8s.io/v1alpha2", Kind: "InstanceGroup", Spec: spec,
			Metadata: metadata{Name: p.GroupName(zone), Labels: map[string]string{"kops.k8s.io/cluster": clusterName}},
		}
	}
	return groups, nil
}

// kopsSubnets returns names from the Cluster's spec.subnets. An id is no such name, so the zone,
// after which kOps names its subnets, stands in for it.
func (p Pool) kopsSubnets(zone string) []string {
	if names := slices.DeleteFunc(slices.Clone(p.Subnets[zone]), isSubnetID); len(names) > 0 {
		return names
	}
	return []string{zone}
}
