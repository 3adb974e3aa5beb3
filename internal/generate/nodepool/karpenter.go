package nodepool

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// KarpenterPool is the spec of a NodePool.
type KarpenterPool struct {
	Template struct {
		Metadata metadata `json:"metadata,omitzero"`
		Spec     struct {
			NodeClassRef  map[string]string                `json:"nodeClassRef"`
			Requirements  []corev1.NodeSelectorRequirement `json:"requirements"`
			Taints        []corev1.Taint                   `json:"taints,omitempty"`
			StartupTaints []corev1.Taint                   `json:"startupTaints,omitempty"`
		} `json:"spec"`
	} `json:"template"`
}

// KarpenterPool returns a resolved pool as one NodePool: Karpenter follows a volume into its zone by itself.
func (p Pool) KarpenterPool(nodeClass string) (Manifest[KarpenterPool], error) {
	manifest := Manifest[KarpenterPool]{
		APIVersion: "karpenter.sh/v1", Kind: "NodePool", Metadata: metadata{Name: p.Name},
	}
	image, _ := attach.ParseImage(p.AMIType)
	template := &manifest.Spec.Template
	template.Metadata.Labels = p.Labels
	template.Spec.NodeClassRef = map[string]string{
		"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": nodeClass,
	}
	template.Spec.Taints, template.Spec.StartupTaints = p.Taints, p.startupTaint()
	template.Spec.Requirements = append([]corev1.NodeSelectorRequirement{
		requireOneOf(corev1.LabelInstanceTypeStable, p.InstanceTypes...),
		requireOneOf(corev1.LabelTopologyZone, p.Zones...),
		requireOneOf(corev1.LabelOSStable, image.OS()),
	}, p.capacityRequirement()...)
	return manifest, p.exportableAs("Karpenter", cluster.Karpenter)
}

func requireOneOf(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

func (n Nodes) capacityRequirement() []corev1.NodeSelectorRequirement {
	spelling, known := map[string]string{cluster.OnDemand: "on-demand", cluster.Spot: "spot", cluster.CapacityBlock: "reserved"}[n.CapacityType]
	if !known {
		return nil
	}
	return []corev1.NodeSelectorRequirement{requireOneOf(karpenter.CapacityTypeLabel, spelling)}
}
