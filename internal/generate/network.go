package generate

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
)

func (r *reader) network(block argument) attach.Network {
	return attach.Network{
		CNI:              choice(r, block.at("cni"), attach.CNIs),
		ENIBound:         choice(r, block.at("eni_bound"), attach.ENIBounds),
		IPv6:             r.flag(block.at("ipv6")),
		PrefixDelegation: r.flag(block.at("prefix_delegation")),
		CustomNetworking: r.flag(block.at("custom_networking")),
		PodENI:           r.flag(block.at("pod_eni")),
		MultiNIC:         r.flag(block.at("multi_nic")),
		MaxENIs:          r.count(block.at("max_enis"), 1),
		ExtraENIs:        r.count(block.at("extra_enis"), 0),
	}
}

// cniValues merges the files of vpc_cni_values, and reads the network's settings from the result.
func (r *reader) cniValues(list argument, files []cluster.ValuesFile) (chart.Values, attach.Network) {
	merged := chart.UserValues(cluster.Driver{Values: files}).WithoutNulls()
	if list.node.HoldsUnknown() {
		return merged, attach.Network{}
	}
	network, err := helmvalues.ReadCNI(cluster.Place{}, merged.JSON())
	if err != nil {
		// The line would be one of the merged text.
		r.failf(list, "%s", causeOf(err))
	}
	return merged, network
}

// refuseContradictions holds a network block against the variables that vpc_cni_values sets.
func (r *reader) refuseContradictions(block argument, stated attach.Network, values chart.Values, read attach.Network) {
	const advice = "Remove it here: the network's settings are read from vpc_cni_values"
	if !stated.UsesVPCCNI() && block.known("cni") && len(values) > 0 {
		r.failf(block.at("cni"), "this names another CNI than the one that vpc_cni_values configures. "+
			"Remove one of them")
	}
	for _, setting := range []struct {
		name         string
		stated, read *bool
	}{
		{"prefix_delegation", stated.PrefixDelegation, read.PrefixDelegation},
		{"custom_networking", stated.CustomNetworking, read.CustomNetworking},
		{"pod_eni", stated.PodENI, read.PodENI},
		{"multi_nic", stated.MultiNIC, read.MultiNIC},
	} {
		if setting.stated != nil && setting.read != nil && *setting.stated != *setting.read {
			r.failf(block.at(setting.name), "this contradicts vpc_cni_values. %s", advice)
		}
	}
	if stated.MaxENIs > 0 && values.At("env", "MAX_ENI") != nil && stated.MaxENIs != read.MaxENIs {
		r.failf(block.at("max_enis"), "this contradicts MAX_ENI in vpc_cni_values. %s", advice)
	}
}
