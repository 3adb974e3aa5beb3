package attach

import (
	"cmp"
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
)

const (
	addressesPerPrefix = 16
	hostNetworkPods    = 2 // aws-node and kube-proxy
)

// mostInterfaces returns the most network interfaces that the node can come to have, and the assumption behind that.
func (n Node) mostInterfaces() (int, string) {
	count, assumption := n.podInterfaces()
	if n.LaunchENIs > 1 && count < n.Type.MaxENIs {
		count = min(count+n.LaunchENIs-1, n.Type.MaxENIs)
		assumption += fmt.Sprintf(", and the node starts with %d", n.LaunchENIs)
	}
	if on(n.Network.MultiNIC) && n.Network.UsesVPCCNI() {
		count *= max(n.Type.NetworkCards, 1)
	}
	if n.mayLeaveItsSubnet() {
		count++
		assumption += ", which is a second one if a tag excludes the node's subnet"
	}
	count += n.Network.ExtraENIs
	if n.Type.NetworkCards == 1 {
		// With one card there is nowhere else for an extra interface to go.
		count = min(count, n.Type.MaxENIs)
	}
	return max(count, 1), assumption
}

// mayLeaveItsSubnet tells whether IPv6 pods may get an interface beside the node's own. From 1.22 the VPC CNI
// attaches one, whatever MAX_ENI says, when the node's subnet is tagged kubernetes.io/role/cni=0.
func (n Node) mayLeaveItsSubnet() bool {
	network := n.Network
	discovers := network.SubnetDiscovery == nil || *network.SubnetDiscovery
	usesIPv6 := on(network.IPv6) && network.UsesVPCCNI()
	return usesIPv6 && discovers && network.ENIBound != MaxPods && n.Image.Family != Windows
}

func (n Node) podInterfaces() (int, string) {
	network := n.Network
	switch {
	case n.Image.Family == Windows:
		return 1, "Windows nodes use one network interface"
	case network.CNI == Overlay:
		return 1, "an overlay network uses one network interface"
	case network.CNI == CiliumENI:
		return n.Type.MaxENIs, "Cilium can attach as many network interfaces as the hardware allows"
	case on(network.IPv6):
		return 1 + oneIf(network.PodENI), "IPv6 pods share one network interface"
	}
	if network.ENIBound == MaxPods {
		pods, perENI := n.mostPods(), max(n.addressesPerENI(), 1)
		needed := (pods+perENI-1)/perENI + oneIf(network.CustomNetworking) + oneIf(network.PodENI)
		if needed < n.allowedENIs() {
			return needed, fmt.Sprintf(
				"the node runs at most %d pods, the VPC CNI is 1.16.3 or later, "+
					"and no subnet runs out of addresses", pods)
		}
	}
	if n.allowedENIs() < n.Type.MaxENIs {
		return n.allowedENIs(), fmt.Sprintf("the VPC CNI runs with MAX_ENI=%d", network.MaxENIs)
	}
	return n.Type.MaxENIs, "the VPC CNI can attach as many network interfaces as the hardware allows"
}

func (n Node) allowedENIs() int {
	return min(n.Type.MaxENIs, cmp.Or(n.Network.MaxENIs, n.Type.MaxENIs))
}

func (n Node) addressesPerENI() int {
	if on(n.Network.PrefixDelegation) && n.Type.Kind != catalog.Xen {
		return addressesPerPrefix * (n.Type.IPv4PerENI - 1)
	}
	return n.Type.IPv4PerENI - 1
}

// podsOn returns how many pods have an address when the node has this many network interfaces.
func (n Node) podsOn(enis int) int {
	return (enis-oneIf(n.Network.CustomNetworking))*n.addressesPerENI() + hostNetworkPods
}

// AddressablePods returns how many pods the VPC CNI can serve on the node, and false where it sets no such bound.
func (n Node) AddressablePods() (int, bool) {
	bounded := n.Network.UsesVPCCNI() && !on(n.Network.IPv6) && n.Image.Family != Windows && n.Type.MaxENIs > 0
	return n.podsOn(n.allowedENIs()), bounded
}

// Pods returns the node's max pods: as stated, or as its boot scripts work it out.
func (n Node) Pods() int {
	switch {
	case n.MaxPods > 0:
		return n.MaxPods
	case n.Type.MaxENIs == 0 || n.Image.Family == Windows:
		return smallNodePods
	case n.PodsCappedByEKS:
		return n.managedPods()
	}
	return n.Type.MaxENIs*(n.Type.IPv4PerENI-1) + hostNetworkPods
}

// mostPods errs upward: with prefixes, small nodes are commonly given the figure of a managed group.
func (n Node) mostPods() int {
	if n.MaxPods > 0 {
		return n.MaxPods
	}
	return max(n.Pods(), n.managedPods())
}

// EKS caps the max pods of a managed group by the node's size.
const (
	smallNodePods  = 110
	largeNodePods  = 250
	largeNodeVCPUs = 30
)

func (n Node) managedPods() int {
	limit := largeNodePods
	if n.Type.VCPUs > 0 && n.Type.VCPUs < largeNodeVCPUs {
		limit = smallNodePods
	}
	if on(n.Network.IPv6) {
		return limit
	}
	return min(n.podsOn(n.Type.MaxENIs), limit)
}
