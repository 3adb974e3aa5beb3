package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// This file finds why a limit that ebsk8s_csi_addon worked out does not fit: the nodes are not as it was told.

// difference is one way in which they are not, as a sentence, and what to tell the provider.
type difference struct {
	what, step string
	// at is the resource that the step changes, and otherwise a sentence with another way out.
	at        cluster.Place
	otherwise string
	// mayReplace is set for an argument that a pool hands on, to groups that may not have it yet.
	mayReplace bool
}

// reportExcess reports a finding about too many volumes. Where the provider was told of other nodes, that is the
// cause, and the only cure: an edit of generated values would not last.
func reportExcess(t *topology.Topology, g *topology.Group, out *output, f finding.Finding, faulty []topology.Running) {
	if found := differences(t, g, nodesOf(faulty)); len(found) > 0 {
		all := found[0]
		for _, d := range found[1:] {
			all.what, all.step, all.otherwise = all.what+" "+d.what, all.step+", and "+inSentence(d.step), all.otherwise+d.otherwise
			all.mayReplace = all.mayReplace || d.mayReplace
		}
		tell := restartsPlugin.to("%s", all.step).but(fewerSlots)
		if all.mayReplace {
			tell.cost = takesEffect
		}
		f.Detail, f.Fix, f.SetAt = all.what+" "+f.Detail, advise(tell)+all.otherwise, lineOf(all.at)
		f.Shared.Cure, f.Shared.CuredAt = all.step, cluster.Place{}
		// Whoever has limits generated counts on them, whichever workloads are in sight.
		if f.Severity == cluster.Note {
			f.Severity, f.Condition = "", ""
		}
		out = out.CuredBy()
	}
	out.Report(g.Object(), f, excesses(t, faulty, excessOf))
}

func differences(t *topology.Topology, g *topology.Group, nodes []*topology.Node) []difference {
	generator := t.Driver.Generator
	if generator == nil || generator.SetsNoLimit {
		return nil
	}
	addon := generator.Place
	told := cluster.DeclarationOf(g.Group, generator.Groups)
	switch {
	case generator.IsBypassed:
		return []difference{{
			what: "The driver does not get the values of " + addon.Address + ".", at: addon,
			step: "Move the driver's own values into values of " + addon.Address + ", and give it configuration_values",
		}}
	case told == nil && (generator.MayHaveMore || g.Place.Address == "" || !g.IsAutoScalingGroup()):
		return nil
	case told == nil:
		return []difference{{what: "The limits were worked out without this group.", step: declareGroup(g, addon.Address), at: addon}}
	case told.NoEBS:
		return nil
	case g.Declared != nil && g.Declared.In == "":
		told = g.Declared // the pool behind the spec
	}
	found := differencesOfNodes(t, g, told, nodes)
	if told.In == cluster.InEKSModule && len(found) > 0 {
		found = []difference{{
			what: strings.Join(list.Map(found, func(d difference) string { return d.what }), " "), at: addon,
			step: "Give eks_module.node_groups in " + addon.Address + " the very groups that the module gets",
		}}
	}
	return append(found, differencesOfNetwork(t, g, told, nodes)...)
}

func declareGroup(g *topology.Group, addon string) string {
	switch {
	case g.Declared != nil && g.Declared.In == "":
		return fmt.Sprintf("Add %s.spec to node_pools in %s", g.Declared.By.Address, addon)
	case strings.HasPrefix(addon, "module."):
		return "Describe the group in a node_group block of " + addon + ", or in other_groups of the module eks-storage"
	}
	return "Describe the group in a node_group block of " + addon
}

// holderOf names what has the arguments that describe a group.
func holderOf(d *cluster.Declaration) string {
	switch d.In {
	case cluster.InNodePools:
		return fmt.Sprintf("the ebsk8s_node_pool %q", d.Pool)
	case cluster.InNodeGroup:
		return fmt.Sprintf("the node_group %q of %s", d.Name, d.By.Address)
	}
	return d.By.Address
}

// gainsSlots tells whether some of the nodes would have a higher safe limit after a change.
func gainsSlots(t *topology.Topology, nodes []*topology.Node, change func(*cluster.Group, *attach.Network)) bool {
	return slices.ContainsFunc(nodes, func(n *topology.Node) bool {
		g, network := *n.Group, t.Cluster.Network
		before := n.Attach(network).Safe().Limit
		change(&g, &network)
		return cluster.Node{Group: &g, Type: n.Type}.Attach(network).Safe().Limit > before
	})
}

func differencesOfNodes(
	t *topology.Topology, g *topology.Group, told *cluster.Declaration, nodes []*topology.Node,
) []difference {
	holder := holderOf(told)
	var found []difference
	add := func(aspect cluster.Aspects, differs bool, has, setting string) {
		if differs && !told.Unknown.Has(aspect) {
			found = append(found, difference{
				what: fmt.Sprintf("The group has %s, of which %s was not told.", has, holder),
				step: setting + " in " + holder, at: told.By,
				mayReplace: told.Pool != "" && aspect.Has(cluster.Types|cluster.Image),
			})
		}
	}
	types := list.Where(topology.TypeNames(nodes), func(name string) bool { return !slices.Contains(told.InstanceTypes, name) })
	add(cluster.Types, len(types) > 0, phrase.And(types), "Add "+phrase.And(types)+" to instance_types")
	add(cluster.Disks, g.ExtraVolumes > told.ExtraVolumes,
		phrase.Count(g.ExtraVolumes, "further disk"), fmt.Sprintf("Set extra_volumes = %d", g.ExtraVolumes))
	image := g.Image.TypeFor(nodes[0].Type.Architecture)
	add(cluster.Image, gainsSlots(t, nodes, func(as *cluster.Group, _ *attach.Network) { as.Image = told.Image }),
		"the image "+image, fmt.Sprintf("Set ami_type = %q", image))
	pods := cmp.Or(g.MaxPods, slices.Max(list.Map(nodes, func(n *topology.Node) int { return n.MaxPods })))
	add(cluster.MaxPods, gainsSlots(t, nodes, func(as *cluster.Group, _ *attach.Network) { as.MaxPods = told.MaxPods }),
		fmt.Sprintf("max pods of %d", pods), fmt.Sprintf("Set max_pods = %d", pods))
	return found
}

func differencesOfNetwork(
	t *topology.Topology, g *topology.Group, told *cluster.Declaration, nodes []*topology.Node,
) []difference {
	generator := t.Driver.Generator
	addon := generator.Place.Address
	var found []difference
	interfaces := g.ExtraENIs + max(g.LaunchENIs-1, 0)
	if interfaces > generator.Network.ExtraENIs && gainsSlots(t, nodes, func(as *cluster.Group, _ *attach.Network) {
		as.ExtraENIs, as.LaunchENIs = told.ExtraENIs, told.LaunchENIs
	}) {
		found = append(found, difference{
			what: fmt.Sprintf("Its launch template adds %s.", phrase.Count(interfaces, "network interface")),
			step: fmt.Sprintf("Set network.extra_enis = %d in %s", interfaces, addon), at: generator.Place,
		})
	}
	if !t.Cluster.NetworkUnknown && gainsSlots(t, nodes, func(_ *cluster.Group, as *attach.Network) { *as = generator.Network }) {
		found = append(found, difference{
			what: "The limits count on other settings of the CNI than the input gives it.",
			step: "Make network and vpc_cni_values in " + addon + " say what the CNI has", at: generator.Place,
			otherwise: " If they say what it should have, give its add-on vpc_cni_configuration_values, and replace the nodes.",
		})
	}
	return found
}
