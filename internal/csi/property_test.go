package csi_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/csi/chart"
)

// pluginsOn matches with Kubernetes' own helpers, and not with the placement package that the generator uses.
func pluginsOn(t *testing.T, rendered chart.Rendered, labels map[string]string, taints []corev1.Taint) []chart.DaemonSet {
	t.Helper()
	node := &corev1.Node{}
	node.Labels = labels
	return slices.DeleteFunc(slices.Clone(rendered.DaemonSets), func(set chart.DaemonSet) bool {
		selected, err := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: set.Pod}).Match(node)
		if err != nil {
			t.Fatal(err)
		}
		return !selected || slices.ContainsFunc(taints, func(taint corev1.Taint) bool {
			at := slices.IndexFunc(set.Pod.Tolerations, func(toleration corev1.Toleration) bool {
				return toleration.ToleratesTaint(klog.Logger{}, &taint, false)
			})
			return taint.Effect != corev1.TaintEffectPreferNoSchedule && (at < 0 || set.Pod.Tolerations[at].TolerationSeconds != nil)
		})
	})
}

func withLabel(labels map[string]string, key, value string) map[string]string {
	labels = maps.Clone(labels)
	labels[key] = value
	return labels
}

func TestEveryNodeRunsOnePluginWithASafeLimit(t *testing.T) {
	for seed := range uint64(300) {
		c, options := randomFleet(t, seed)
		result, rendered := generate(t, c, options)
		if slices.ContainsFunc(rendered.Problems, func(p chart.Problem) bool { return p.Verdict == chart.Rejected }) || strings.Contains(result.Values, "null") {
			t.Fatalf("seed %d: %+v in %s", seed, rendered.Problems, result.Values)
		}
		nodes, _ := c.Nodes(catalog.Embedded())
		lowest := map[string]int{}
		for _, node := range nodes {
			if limit := node.Attach(c.Network).Safe().Limit - options.Headroom; lowest[node.Type.Name] == 0 || limit < lowest[node.Type.Name] {
				lowest[node.Type.Name] = limit
			}
		}
		for _, node := range nodes {
			checkNode(t, rendered, node, options.Strategy, lowest[node.Type.Name])
		}
		if !maps.Equal(result.Limits, lowest) {
			t.Errorf("limits = %v, want %v", result.Limits, lowest)
		}

		slices.Reverse(c.Groups)
		for _, g := range c.Groups {
			slices.Reverse(g.InstanceTypes)
			slices.Reverse(g.Taints)
		}
		if reordered, _ := generate(t, c, options); reordered.Values != result.Values {
			t.Errorf("reordering changes the values to %s", reordered.Values)
		}
		if t.Failed() {
			t.Fatalf("seed %d: %s", seed, result.Values)
		}
	}
}

func checkNode(t *testing.T, rendered chart.Rendered, node cluster.Node, strategy csi.Strategy, safe int) {
	t.Helper()
	labels, taints := node.Object.Labels, node.Group.Taints
	if undeclared := pluginsOn(t, rendered, withLabel(labels, corev1.LabelInstanceTypeStable, "z9.large"), taints); len(undeclared) != 1 {
		t.Errorf("%d plugins on an undeclared type in %s", len(undeclared), node.Group.Name)
	}
	for _, foreign := range cluster.ForeignComputeTypes {
		if stray := pluginsOn(t, rendered, withLabel(labels, cluster.ComputeTypeLabel, foreign), nil); len(stray) > 0 {
			t.Errorf("%s runs on a node of type %s", stray[0].Name, foreign)
		}
	}
	plugins := pluginsOn(t, rendered, labels, taints)
	if len(plugins) != 1 || plugins[0].OS != node.Group.Image.OS() {
		t.Errorf("%d plugins on %s in %s", len(plugins), node.Type.Name, node.Group.Name)
		return
	}
	limit, fixed := plugins[0].FixedLimit()
	reserved, reserves := plugins[0].FixedReserve()
	if strategy == csi.Reserved && (fixed || !reserves || attach.Advertised(node.Type, reserved) > safe) ||
		strategy != csi.Reserved && (reserves || limit != safe) {
		t.Errorf("%s on %s: limit %d, reserved %d, safe %d", plugins[0].Name, node.Type.Name, limit, reserved, safe)
	}
}
