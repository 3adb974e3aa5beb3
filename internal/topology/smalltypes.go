package topology

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

type narrowing struct {
	requirement string
	rest        int
}

type narrowingKey struct {
	plugin *Plugin
	least  int
}

// WithoutTypesBelow returns the requirement that keeps pools off a plugin's types with fewer safe slots than this,
// and the limit that suits all its other nodes. That is 0 where a pool would have no type left.
func (t *Topology) WithoutTypesBelow(p *Plugin, least int) (requirement string, rest int) {
	n, isAsked := t.narrowings[narrowingKey{p, least}]
	if !isAsked {
		n.requirement, n.rest = t.withoutTypesBelow(p, least)
		t.narrowings[narrowingKey{p, least}] = n
	}
	return n.requirement, n.rest
}

func (t *Topology) withoutTypesBelow(p *Plugin, least int) (requirement string, rest int) {
	const mostTypes = 12
	var nodes []*Node
	for _, g := range t.PluginGroups() {
		nodes = append(nodes, list.Where(g.Nodes, func(n *Node) bool { return slices.Contains(n.Runs, p) })...)
	}
	isOfPool := func(n *Node) bool { return n.Group.Manager == cluster.Karpenter && n.HasType() }
	small := list.Where(nodes, func(n *Node) bool { return isOfPool(n) && t.LikelySafe(n) < least })
	key, nameOf := corev1.LabelInstanceTypeStable, func(n *Node) string { return n.Type.Name }
	if len(TypeNames(small)) > mostTypes {
		key, nameOf = "karpenter.k8s.aws/instance-family", func(n *Node) string { return n.Type.Family() }
	}
	excluded := list.Distinct(list.Map(small, nameOf))
	kept := slices.DeleteFunc(nodes, func(n *Node) bool { return isOfPool(n) && slices.Contains(excluded, nameOf(n)) })
	hasOthers := map[*Group]bool{}
	rest = Unbounded
	for _, n := range kept {
		if hasOthers[n.Of] = true; t.LikelySafe(n) > 0 {
			rest = min(rest, t.LikelySafe(n))
		}
	}
	if slices.ContainsFunc(small, func(n *Node) bool { return !hasOthers[n.Of] }) {
		return "", 0
	}
	return fmt.Sprintf("%s NotIn [%s]", key, strings.Join(excluded, ", ")), rest
}
