package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Allocatable returns what a node that is yet to be launched has for pods: its type's capacity, less what the kubelet
// reserves. EKS's own images reserve by the formulas of nodeadm, which Karpenter repeats. Any other is taken to
// reserve something between that and nothing. A kubeReserved or systemReserved of the user's is not read.
func Allocatable(node cluster.Node, network attach.Network) map[corev1.ResourceName]Range {
	g, pods := node.Group, int64(node.Attach(network).Pods())
	all := map[corev1.ResourceName]Range{corev1.ResourcePods: Exactly(pods)}
	if g.Unknown.Has(cluster.MaxPods) || !node.HasType() {
		all[corev1.ResourcePods] = Range{pods, AnyAmount.Most} // those who set it raise it
	}
	if node.Type.VCPUs == 0 {
		return all
	}
	// Some releases reserve by max pods, and others by what the type's network interfaces would serve.
	byInterfaces := int64(attach.Node{Type: *node.Type}.Pods())
	milliCPU, memory := int64(node.Type.VCPUs)*1000, int64(node.Type.MemoryMiB)<<20
	left := milliCPU - reservedCPU(milliCPU)
	// The kernel sees less memory than EC2 states, by an amount that only a running node shows.
	leastMemory := max(karpenter.UsableMemory(node.Type)-reservedMemory(max(pods, byInterfaces)), 0)

	isOfEKS := slices.Contains([]attach.Family{attach.AL2023, attach.AL2, attach.Bottlerocket}, g.Image.Family)
	if isOfEKS && g.Image.Type != attach.CustomType && g.Manager != cluster.Kops &&
		!g.Unknown.Has(cluster.Image|cluster.MaxPods) {
		milliCPU, memory = left, max(memory-reservedMemory(min(pods, byInterfaces)), 0)
	}
	all[corev1.ResourceCPU], all[corev1.ResourceMemory] = Range{left, milliCPU}, Range{leastMemory, memory}
	return all
}

// reservedCPU is 6% of the first core, 1% of the second, 0.5% of the next two, and 0.25% of the rest.
func reservedCPU(milliCPU int64) int64 {
	between := func(from, to int64) int64 { return max(min(milliCPU, to)-from, 0) }
	return between(0, 1000)*6/100 + between(1000, 2000)/100 + between(2000, 4000)/200 + between(4000, milliCPU)/400
}

// reservedMemory includes the 100 MiB at which the kubelet evicts pods.
func reservedMemory(pods int64) int64 { return (255 + 11*pods + 100) << 20 }
