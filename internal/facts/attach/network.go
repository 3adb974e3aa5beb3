package attach

import "cmp"

// CNI names how pods get their addresses.
type CNI string

// The CNIs.
const (
	VPC       CNI = "vpc"
	CiliumENI CNI = "cilium_eni"
	Overlay   CNI = "overlay"
)

// CNIs lists every CNI.
var CNIs = []CNI{VPC, CiliumENI, Overlay}

// ENIBound names how the most network interfaces of a node are reckoned.
type ENIBound string

// The bounds.
const (
	// Hardware holds whatever pods and subnets do.
	Hardware ENIBound = "hardware"
	// MaxPods is smaller, and fails on exhausted subnets and before VPC CNI 1.16.3.
	MaxPods ENIBound = "max_pods"
)

// ENIBounds lists every ENIBound.
var ENIBounds = []ENIBound{Hardware, MaxPods}

// Network holds the settings that decide how many network interfaces a node can come to have.
// A nil or empty setting is one that was not stated; the zero value is the VPC CNI's defaults.
type Network struct {
	CNI              CNI
	ENIBound         ENIBound
	IPv6             *bool
	PrefixDelegation *bool
	CustomNetworking *bool
	PodENI           *bool
	MultiNIC         *bool
	// SubnetDiscovery is the one switch that is on unless stated.
	SubnetDiscovery *bool
	MaxENIs         int
	ExtraENIs       int
}

// Over returns n, with what it leaves unstated taken from base.
func (n Network) Over(base Network) Network {
	return Network{
		CNI:              cmp.Or(n.CNI, base.CNI),
		ENIBound:         cmp.Or(n.ENIBound, base.ENIBound),
		IPv6:             cmp.Or(n.IPv6, base.IPv6),
		PrefixDelegation: cmp.Or(n.PrefixDelegation, base.PrefixDelegation),
		CustomNetworking: cmp.Or(n.CustomNetworking, base.CustomNetworking),
		PodENI:           cmp.Or(n.PodENI, base.PodENI),
		MultiNIC:         cmp.Or(n.MultiNIC, base.MultiNIC),
		SubnetDiscovery:  cmp.Or(n.SubnetDiscovery, base.SubnetDiscovery),
		MaxENIs:          cmp.Or(n.MaxENIs, base.MaxENIs),
		ExtraENIs:        cmp.Or(n.ExtraENIs, base.ExtraENIs),
	}
}

// UsesVPCCNI tells whether the VPC CNI's settings apply.
func (n Network) UsesVPCCNI() bool { return cmp.Or(n.CNI, VPC) == VPC }

func on(setting *bool) bool { return setting != nil && *setting }

func oneIf(setting *bool) int {
	if on(setting) {
		return 1
	}
	return 0
}
