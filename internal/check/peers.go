package check

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
)

// peers finds the groups that take another group's pods, without comparing every group with every other.
// It files one group of each make under its first taint, once with each of its labels and once with none.
type peers map[peerKey][]group

type peerKey struct {
	taint        corev1.Taint
	label, value string
}

func indexPeers(groups []group) peers {
	index, seen := peers{}, map[string]bool{}
	for _, g := range groups {
		taints := g.LastingTaints()
		makeOf := fmt.Sprint(g.Labels, taints, g.Image.OS(), g.Zones, g.InstanceTypes, g.Requirements, g.Unknown&(cluster.Zones|cluster.Types))
		if seen[makeOf] {
			continue
		}
		seen[makeOf] = true
		var first corev1.Taint
		if len(taints) > 0 {
			first = taints[0]
		}
		index[peerKey{taint: first}] = append(index[peerKey{taint: first}], g)
		for label, value := range g.Labels {
			key := peerKey{first, label, value}
			index[key] = append(index[key], g)
		}
	}
	return index
}

// anyTakesPodsOf tells whether a group that passes the test admits every pod that g's labels and taints do.
func (index peers) anyTakesPodsOf(g group, test func(group) bool) bool {
	taints := g.LastingTaints()
	for _, first := range append(taints, corev1.Taint{}) {
		candidates := index[peerKey{taint: first}]
		for label, value := range g.Labels {
			if fewer := index[peerKey{first, label, value}]; len(fewer) < len(candidates) {
				candidates = fewer
			}
		}
		if slices.ContainsFunc(candidates, func(other group) bool { return test(other) && other.admits(g, taints) }) {
			return true
		}
	}
	return false
}

func (g group) admits(like group, tolerated []corev1.Taint) bool {
	for key, value := range like.Labels {
		if own, has := g.Labels[key]; !has || own != value {
			return false
		}
	}
	return g.Image.OS() == like.Image.OS() &&
		!slices.ContainsFunc(g.LastingTaints(), func(taint corev1.Taint) bool { return !slices.Contains(tolerated, taint) })
}
