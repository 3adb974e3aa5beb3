package attach

import "strconv"

// VPCCNIAddon is the name of the VPC CNI's add-on.
const VPCCNIAddon = "vpc-cni"

const (
	maxENIVariable          = "MAX_ENI"
	subnetDiscoveryVariable = "ENABLE_SUBNET_DISCOVERY"
)

// switches pairs the VPC CNI's environment variables with the settings that they decide.
func (n *Network) switches() map[string]**bool {
	return map[string]**bool{
		"ENABLE_PREFIX_DELEGATION":           &n.PrefixDelegation,
		"AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": &n.CustomNetworking,
		"ENABLE_POD_ENI":                     &n.PodENI,
		"ENABLE_MULTI_NIC":                   &n.MultiNIC,
	}
}

// ReadsVariable tells whether one of the VPC CNI's environment variables bears on the limit.
func ReadsVariable(name string) bool {
	_, isSwitch := new(Network).switches()[name]
	return isSwitch || name == maxENIVariable || name == subnetDiscoveryVariable
}

// SetVariable takes in one of the VPC CNI's environment variables, as the CNI does: a value that it cannot parse,
// even for a space around it, leaves the default.
func (n *Network) SetVariable(name, value string) {
	enabled, err := strconv.ParseBool(value)
	switch setting, isSwitch := n.switches()[name]; {
	case isSwitch:
		*setting = &enabled
	case name == subnetDiscoveryVariable:
		n.SubnetDiscovery = new(enabled || err != nil)
	case name == maxENIVariable:
		most, _ := strconv.Atoi(value)
		n.MaxENIs = max(most, 0) // 0 or less is no cap
	}
}

// Variables returns the VPC CNI's environment variables that a limit for this network relies on.
func (n Network) Variables() map[string]string {
	variables := map[string]string{}
	if !n.UsesVPCCNI() {
		return variables
	}
	for name, setting := range n.switches() {
		if on(*setting) {
			variables[name] = "true"
		}
	}
	if n.MaxENIs > 0 {
		variables[maxENIVariable] = strconv.Itoa(n.MaxENIs)
	}
	return variables
}
