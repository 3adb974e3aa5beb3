package cluster

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// HasSubnetsOfCluster tells whether a group's list of subnets is sure to hold all of its cluster's. The group then
// spans zones whatever the ids are, as EKS refuses a cluster whose subnets are in one.
func HasSubnetsOfCluster(own, ofCluster *value.Node) bool {
	// A stand-in tells which unknown value it is.
	isSame := func(a, b *value.Node) bool {
		return a == b || a.Text == b.Text && a.Text != UnknownText && a.Text != ""
	}
	if ofCluster.IsUnknown() {
		return own != nil && isSame(own, ofCluster)
	}
	isLeftOut := func(id *value.Node) bool {
		return !slices.ContainsFunc(own.Elements(), func(other *value.Node) bool { return isSame(id, other) })
	}
	return len(ofCluster.Elements()) > 1 && !slices.ContainsFunc(ofCluster.Elements(), isLeftOut)
}
