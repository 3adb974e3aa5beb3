package check

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// question is one about a node, or about a plugin on it.
type question[T any] func(*topology.Topology, T) topology.Answer

// faultyNodes returns the group's nodes for which a question's answer is yes. It records the maybes as not checked.
func faultyNodes(
	t *topology.Topology, g *topology.Group, out *output, isFaulty question[*topology.Node],
) []*topology.Node {
	launched, launches := g.Launches(faultyAmong(t, g.All(), out, isFaulty))
	out.NotChecked(launches.Missing)
	return launched
}

func faultyAmong[T any](t *topology.Topology, all iter.Seq[T], out *output, isFaulty question[T]) []T {
	var faulty []T
	for one := range all {
		switch answer := isFaulty(t, one); answer.Verdict {
		case verdict.Yes:
			faulty = append(faulty, one)
		case verdict.Maybe:
			out.NotChecked(answer.Missing)
		}
	}
	return faulty
}

// faultyPlugins is faultyNodes for a question about each plugin that runs on the group.
func faultyPlugins(
	t *topology.Topology, g *topology.Group, out *output, isFaulty question[topology.Running],
) []topology.Running {
	running, hidden := t.RunningOn(g)
	out.NotChecked(hidden)
	faulty := faultyAmong(t, slices.Values(running), out, isFaulty)
	launched, launches := g.Launches(nodesOf(faulty))
	out.NotChecked(launches.Missing)
	if len(launched) == len(faulty) {
		return faulty
	}
	return slices.DeleteFunc(faulty, func(r topology.Running) bool { return r.Launched != verdict.Yes })
}

func nodesOf(running []topology.Running) []*topology.Node {
	nodes := make([]*topology.Node, len(running))
	for i, r := range running {
		nodes[i] = r.Node
	}
	return nodes
}

// onTypes gives " on m5.large" when the nodes are of only some of the group's types.
func onTypes(g *topology.Group, nodes []*topology.Node) string {
	if names := topology.TypeNames(nodes); len(names) > 0 && len(names) < len(g.Types) {
		return " on " + phrase.And(names)
	}
	return ""
}

func describeTaints(taints []corev1.Taint) string {
	texts := make([]string, len(taints))
	for i := range taints {
		texts[i] = taints[i].ToString()
	}
	return "the taint " + phrase.And(texts)
}
