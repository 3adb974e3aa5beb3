package attach

import (
	"fmt"
	"strconv"
	"strings"
)

const maxENIVariable = "MAX_ENI"

// switches pairs the VPC CNI's environment variables with the settings that they decide.
func (n *Network) switches() map[string]**bool {
	return map[string]**bool{
		"ENABLE_PREFIX_DELEGATION":           &n.PrefixDelegation,
		"AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": &n.CustomNetworking,
		"ENABLE_POD_ENI":                     &n.PodENI,
		"ENABLE_MULTI_NIC":                   &n.MultiNIC,
	}
}

// SetVariable takes in one of the VPC CNI's environment variables. It passes over those that decide no limit.
func (n *Network) SetVariable(name, value string) error {
	value = strings.TrimSpace(value)
	if setting, ok := n.switches()[name]; ok {
		enabled, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("%s must be true or false", name)
		}
		*setting = &enabled
	} else if name == maxENIVariable {
		most, err := strconv.Atoi(value)
		if err != nil {
			return fmt.Errorf("%s must be a whole number", name)
		}
		n.MaxENIs = max(most, 0) // the CNI takes 0 or less for no cap
	}
	return nil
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
