package csi

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

func (g *generator) hasWindows() bool {
	return slices.ContainsFunc(g.cluster.Groups, func(group cluster.Group) bool {
		return group.NeedsPlugin() && group.Image.Family == attach.Windows
	})
}

// serveOperatingSystems settles the Windows twin where the user has not.
func (g *generator) serveOperatingSystems() {
	if g.values.At("node", "enableWindows") != nil || !chart.Takes(g.driver, "node.enableWindows") {
		return
	}
	enabled := chart.Effective(g.driver, g.values).On("node", "enableWindows")
	// That selector would put the twin on Linux nodes, beside the Linux plugin.
	linuxOnly := g.values.Text("node", "nodeSelector", corev1.LabelOSStable) == "linux"
	if wanted := !linuxOnly && (enabled || g.hasWindows()); wanted != enabled {
		g.values.Set(wanted, "node", "enableWindows")
	}
}

// tolerateOnNodes makes each DaemonSet tolerate every declared taint, where the user has turned off tolerateAllTaints.
func (g *generator) tolerateOnNodes() {
	var taints []corev1.Taint
	for _, group := range g.cluster.Groups {
		taints = append(taints, group.Taints...)
		taints = append(taints, group.StartupTaints...)
	}
	for _, s := range g.sources() {
		// Between two DaemonSets that select the same nodes, a taint may be all that keeps one off.
		if len(g.values.Map(chart.EntriesKey)) > 0 {
			g.tolerate(s, g.taintsLeftTo(s))
		} else {
			g.tolerate(s, taints)
		}
	}
}

// taintsLeftTo returns the taints of the nodes that the source selects and on which no plugin stays so far.
func (g *generator) taintsLeftTo(s source) []corev1.Taint {
	podOf := func(plugin cluster.Plugin) *schedule.Pod { return schedule.NewDaemonPod(plugin.Pod) }
	all, own := list.Map(g.render().Plugins, podOf), list.Map(s.twins, podOf)
	var taints []corev1.Taint
	for node := range g.topology.Nodes() {
		served := slices.ContainsFunc(all, func(pod *schedule.Pod) bool { return pod.Stays(node) != verdict.No })
		isLeftTo := func(pod *schedule.Pod) bool {
			return pod.Stays(node) != verdict.No || !served && pod.Selects(node) != verdict.No
		}
		if slices.ContainsFunc(own, isLeftTo) {
			taints = append(taints, node.Group.Taints...)
			taints = append(taints, node.Group.StartupTaints...)
		}
	}
	return taints
}

func (g *generator) tolerate(s source, taints []corev1.Taint) {
	taints = slices.DeleteFunc(slices.Clone(taints), func(taint corev1.Taint) bool {
		repels := slices.ContainsFunc(s.twins, func(twin cluster.Plugin) bool {
			return !schedule.NewDaemonPod(twin.Pod).Withstands(taint)
		})
		return !repels || taint.Effect == corev1.TaintEffectPreferNoSchedule
	})
	if len(taints) == 0 {
		return
	}
	effective := chart.Effective(g.driver, g.values).Map("node")
	if !s.isDefault() {
		effective = chart.Inherit(g.driver, effective, g.values.Map(s.path...))
	}
	g.values.Set(tolerating(taints, effective), append(slices.Clone(s.path), "tolerations")...)
}

// tolerateOnController lets the controller onto tainted nodes when no other would take it.
func (g *generator) tolerateOnController() {
	controller := g.render().Controller
	if controller == nil {
		return
	}
	if taints := g.topology.TaintsAgainst(controller); len(taints) > 0 {
		own := chart.Effective(g.driver, g.values).Map("controller")
		g.values.Set(tolerating(taints, own), "controller", "tolerations")
	}
}

// tolerating returns a toleration for each taint, and then the component's own.
// Ours go first because eviction heeds the first match, and the chart's default lasts only 300 seconds.
func tolerating(taints []corev1.Taint, component chart.Values) []any {
	slices.SortFunc(taints, func(a, b corev1.Taint) int { return cmp.Compare(a.ToString(), b.ToString()) })
	var tolerations []any
	for _, taint := range slices.Compact(taints) {
		tolerations = append(tolerations, corev1.Toleration{
			Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect,
		})
	}
	return append(tolerations, component.List("tolerations")...)
}
