package csi_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

// pluginsOn matches with Kubernetes' own helpers, and not with the placement package that the generator uses.
func pluginsOn(t *testing.T, rendered chart.Rendered, labels map[string]string, taints []corev1.Taint) []cluster.Plugin {
	t.Helper()
	node := &corev1.Node{}
	node.Labels = labels
	return slices.DeleteFunc(slices.Clone(rendered.Plugins), func(set cluster.Plugin) bool {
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
		if slices.ContainsFunc(rendered.Diagnostics, isRejection) || strings.Contains(result.Values, "null") {
			t.Fatalf("seed %d: %+v in %s", seed, rendered.Diagnostics, result.Values)
		}
		resolved, _ := topology.ResolveNodes(c, catalog.Embedded())
		nodes := slices.Collect(resolved.Nodes())
		lowest := map[string]int{}
		for _, node := range nodes {
			if limit := node.Attach(c.Network).Safe().Limit - options.Headroom; lowest[node.Type.Name] == 0 || limit < lowest[node.Type.Name] {
				lowest[node.Type.Name] = limit
			}
		}
		if own, reserves := chart.Render(c.Driver()).Plugins[0].FixedReserve(); reserves && options.Strategy != csi.Reserved {
			for _, node := range nodes {
				lowest[node.Type.Name] = min(lowest[node.Type.Name], attach.Advertised(*node.Type, own))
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
	labels, taints := labelsOf(node), node.Group.Taints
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
	if strategy == csi.Compact {
		if fixed && reserves || advertised(plugins[0], *node.Type) > safe {
			t.Errorf("%s on %s: limit %d, reserved %d, safe %d", plugins[0].Name, node.Type.Name, limit, reserved, safe)
		}
		return
	}
	if strategy == csi.Reserved && (fixed || !reserves || attach.Advertised(*node.Type, reserved) > safe) ||
		strategy != csi.Reserved && (reserves || limit != safe) {
		t.Errorf("%s on %s: limit %d, reserved %d, safe %d", plugins[0].Name, node.Type.Name, limit, reserved, safe)
	}
}

func isRejection(d finding.Finding) bool { return d.Rule == finding.ValuesInvalid }

func labelsOf(node cluster.Node) map[string]string {
	labels := map[string]string{
		corev1.LabelInstanceTypeStable: node.Type.Name,
		corev1.LabelArchStable:         string(node.Type.Architecture),
		corev1.LabelOSStable:           node.Group.Image.OS(),
		corev1.LabelTopologyZone:       node.Zone,
	}
	maps.Copy(labels, node.Group.ToolLabels)
	maps.Copy(labels, node.Group.Labels)
	return labels
}
