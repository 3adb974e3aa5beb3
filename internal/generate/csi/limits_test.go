package csi_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
)

// limitOn returns what a node of this type in the pool "a" reports.
func limitOn(t *testing.T, rendered chart.Rendered, name string) int {
	t.Helper()
	row, _ := catalog.Embedded().Lookup(name)
	plugins := pluginsOn(t, rendered, map[string]string{corev1.LabelOSStable: "linux", corev1.LabelInstanceTypeStable: name, "pool": "a"}, nil)
	if len(plugins) != 1 {
		t.Fatalf("%d plugins on %s", len(plugins), name)
	}
	_, fixed := plugins[0].FixedLimit()
	if _, reserves := plugins[0].FixedReserve(); fixed && reserves {
		t.Errorf("%s has both a limit and a reserve", plugins[0].Name)
	}
	return advertised(plugins[0], row)
}

func TestNoStrategyLoosensWhatTheUserHasSet(t *testing.T) {
	const elsewhere = "node: {nodeSelector: {pool: b}}\nadditionalDaemonSets: {a: {nodeSelector: {pool: a}, "
	types := []string{"m7i.large", "m5d.4xlarge", "m5.24xlarge"}
	for _, values := range []string{
		"node: {volumeAttachLimit: 10}", `node: {volumeAttachLimit: "15"}`, "node: {reservedVolumeAttachments: 18}",
		"node: {additionalArgs: [--volume-attach-limit=10]}", "node: {additionalArgs: [--volume-attach-limit, '15']}",
		"node: {additionalArgs: [--reserved-volume-attachments=18]}",
		elsewhere + "volumeAttachLimit: 10}}", elsewhere + "reservedVolumeAttachments: 18}}",
		elsewhere + "additionalArgs: [--volume-attach-limit=10]}}",
		"node: {volumeAttachLimit: 10, nodeSelector: {pool: b}}\nadditionalDaemonSets: {a: {nodeSelector: {pool: a}}}",
	} {
		c := clusterOf(t, newestChart, []string{values}, inPool("a", group("a", types...)))
		own := chart.Render(c.Driver())
		for _, strategy := range csi.Strategies {
			t.Run(string(strategy)+" "+values, func(t *testing.T) {
				result, rendered := generate(t, c, csi.Options{Strategy: strategy})
				for _, name := range types {
					before, after := limitOn(t, own, name), limitOn(t, rendered, name)
					if after > before || strategy != csi.ByDriver && after > result.Limits[name] {
						t.Errorf("%s goes from %d to %d, and its limit is given as %d", name, before, after, result.Limits[name])
					}
				}
			})
		}
	}
}

func TestOnlyAnOverrideGoesAboveTheUsersLimit(t *testing.T) {
	c := clusterOf(t, newestAddon, []string{"node: {volumeAttachLimit: 10}"}, group("a", "m7i.large", "m7i.xlarge"))
	for _, strategy := range []csi.Strategy{csi.PerType, csi.PerLimit, csi.Compact} {
		result, rendered := generate(t, c, csi.Options{Strategy: strategy, Overrides: map[string]int{"m7i.xlarge": 20}})
		for name, want := range map[string]int{"m7i.large": 10, "m7i.xlarge": 20} {
			if got := limitOn(t, rendered, name); got != want || result.Limits[name] != want {
				t.Errorf("%s: %s reports %d and is given as %d, want %d", strategy, name, got, result.Limits[name], want)
			}
		}
	}
}
