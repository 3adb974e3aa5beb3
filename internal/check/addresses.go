package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

var maxPodsExceedsAddresses = Rule{
	ID: "max-pods-exceeds-addresses", Level: cluster.Warning, check: checkMaxPods,
	Title: "A node takes more pods than it has addresses for",
	Symptom: `Failed to create pod sandbox: plugin type="aws-cni" failed (add): ` +
		"add cmd: failed to assign an IP address to container",
	Why: "Capping network interfaces frees slots for volumes, but takes pod addresses away, " +
		"and the kubelet's max pods does not follow. Custom networking takes the first interface's addresses too. " +
		"The command checks this only where the input has the CNI's settings, or makes the cluster.",
	Fix: advise(
		allowInterfaces, replacesNodes.to("Lower max pods to what the allowed interfaces serve").but(fewerPods),
		delegatePrefixes,
	),
}

const fewerPods = "each takes fewer pods"

var (
	allowInterfaces = restartsCNI.to("Allow more network interfaces").
			but("on most types they take volumes' slots, so lower a fixed attach limit first")
	// AWS advises new nodes, as one that has both addresses and prefixes misstates its room.
	delegatePrefixes = needsGroup.to("Switch on prefix delegation").but("the subnets need free /28 blocks")
)

func checkMaxPods(t *topology.Topology, out *output) {
	for _, g := range t.GroupsWhere(func(g *cluster.Group) bool { return !g.IsServerless() }) {
		short := faultyNodes(t, g, out, lacksAddresses)
		if len(short) == 0 {
			continue
		}
		if !showsNetwork(t.Cluster) && !out.isAskedOf(g) {
			out.NotChecked(topology.MissingNetwork)
			continue
		}
		tightest := slices.MaxFunc(short, func(a, b *topology.Node) int {
			return cmp.Compare(a.MaxPods-a.Addresses, b.MaxPods-b.Addresses)
		})
		grounds := list.Map(short, func(n *topology.Node) Grounds {
			return measured("pods too many on "+typeGround(n), n.MaxPods-n.Addresses)
		})
		atMaxPods := out.At(cluster.OfMaxPods, cluster.OfType(tightest.Type.Name), cluster.OfTypes)
		atMaxPods.Report(g.Object(), finding.Finding{
			Message: fmt.Sprintf("would take %d pods on %s, and have addresses for %d",
				tightest.MaxPods, tightest.Type.Name, tightest.Addresses),
			Detail: "That counts the network interfaces allowed, any prefixes, and 2 pods on the host's network. " +
				"Further pods hang in ContainerCreating.",
			Fix: advise(addressCures(t, g, short)...),
		}, grounds...)
	}
}

// showsNetwork tells whether the input has the CNI's settings, or makes the cluster and so leaves them as they come.
func showsNetwork(c *cluster.Cluster) bool {
	return c.ShowsCNI || c.ByTerraform || c.ByEksctl || c.ByKops || c.Network != attach.Network{}
}

func addressCures(t *topology.Topology, g *topology.Group, short []*topology.Node) []cure {
	fewest := slices.MinFunc(short, func(a, b *topology.Node) int { return cmp.Compare(a.Addresses, b.Addresses) })
	cures := []cure{replacesNodes.to("Lower max pods to %d", fewest.Addresses).but(fewerPods)}
	if names := topology.TypeNames(short); len(names) < len(g.Types) {
		// The smallest type's figure would hold the largest far down.
		cures = []cure{costOfDroppingTypes(g).to("Leave out %s", phrase.And(names))}
		if t.Cluster.Network.MaxENIs == 0 {
			cures = slices.Insert(cures, 0, replacesNodes.to("Leave max pods to its default for each type"))
		}
	}
	if t.Cluster.Network.MaxENIs > 0 {
		cures = append(cures, allowInterfaces)
	}
	if prefixes := t.Cluster.Network.PrefixDelegation; prefixes == nil || !*prefixes {
		cures = append(cures, delegatePrefixes)
	}
	return cures
}

// lacksAddresses tells whether the node takes more pods than the CNI has addresses for.
func lacksAddresses(t *topology.Topology, n *topology.Node) topology.Answer {
	switch {
	case t.Cluster.NetworkUnknown:
		return topology.Maybe(topology.MissingNetwork)
	case !t.Cluster.Network.UsesVPCCNI():
		return topology.No
	}
	return topology.Certain(n.MaxPods > n.Addresses).Unless(n.Of.LacksMaxPods)
}
