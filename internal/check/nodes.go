package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// question is one about a node, or about a plugin on it.
type question[T any] func(*topology.Topology, T) topology.Answer

// faultyNodes returns the group's nodes for which a question's answer is yes. It records the maybes as not checked.
func faultyNodes(
	t *topology.Topology, g *topology.Group, out *output, isFaulty question[*topology.Node],
) []*topology.Node {
	faulty := list.Where(g.Nodes, func(n *topology.Node) bool { return out.Holds(isFaulty(t, n)) })
	launched, launches := g.Launches(faulty)
	out.NotChecked(launches.Missing)
	return launched
}

// faultyPlugins is faultyNodes for a question about each plugin that runs on the group.
func faultyPlugins(
	t *topology.Topology, g *topology.Group, out *output, isFaulty question[topology.Running],
) []topology.Running {
	running, hidden := t.RunningOn(g)
	out.NotChecked(hidden)
	faulty := list.Where(running, func(r topology.Running) bool { return out.Holds(isFaulty(t, r)) })
	launched, launches := g.Launches(nodesOf(faulty))
	out.NotChecked(launches.Missing)
	if len(launched) == len(faulty) {
		return faulty
	}
	return slices.DeleteFunc(faulty, func(r topology.Running) bool { return r.Launched != verdict.Yes })
}

func nodesOf(running []topology.Running) []*topology.Node {
	return list.Map(running, func(r topology.Running) *topology.Node { return r.Node })
}

// onTypes gives " on m5.large" when the nodes are of only some of the group's types.
func onTypes(g *topology.Group, nodes []*topology.Node) string {
	if names := topology.TypeNames(nodes); len(names) > 0 && len(names) < len(g.Types) {
		return " on " + phrase.And(names)
	}
	return ""
}

func describeTaints(taints []corev1.Taint) string {
	return "the taint " + phrase.And(list.Map(taints, func(taint corev1.Taint) string { return taint.ToString() }))
}
