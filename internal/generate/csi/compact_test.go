package csi_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// advertised is what a plugin reports if it cannot reach instance metadata, and so takes it that there is one disk.
func advertised(plugin cluster.Plugin, row catalog.InstanceType) int {
	if limit, fixed := plugin.FixedLimit(); fixed {
		return limit
	}
	reserved, _ := plugin.FixedReserve()
	return attach.Advertised(row, max(reserved, 1))
}

var generalType = regexp.MustCompile(`^[cmr]\d`)

// widePool launches every c, m and r type, and keeps pods from instance metadata.
func widePool(disks int) cluster.Group {
	types := slices.DeleteFunc(catalog.Embedded().Names(), func(name string) bool { return !generalType.MatchString(name) })
	return cluster.Group{Name: "wide", Manager: cluster.Karpenter, InstanceTypes: types, HopLimit: 1, ExtraVolumes: disks - 1}
}

// wantOneSafePluginEach returns the share of the safe slots that the pool keeps.
func wantOneSafePluginEach(t *testing.T, pool cluster.Group, rendered chart.Rendered) float64 {
	t.Helper()
	kept, all := 0, 0
	for _, name := range pool.InstanceTypes {
		row, _ := catalog.Embedded().Lookup(name)
		plugins := pluginsOn(t, rendered, map[string]string{corev1.LabelOSStable: "linux", corev1.LabelInstanceTypeStable: name}, nil)
		if len(plugins) != 1 {
			t.Fatalf("%d plugins on %s", len(plugins), name)
		}
		safe := attach.Node{Type: row, ExtraVolumes: pool.ExtraVolumes}.Safe().Limit
		got := advertised(plugins[0], row)
		if got > safe {
			t.Errorf("%s advertises %d, and %d are safe", name, got, safe)
		}
		kept += got
		all += safe
	}
	return float64(kept) / float64(all)
}

func TestCompactServesAWidePool(t *testing.T) {
	for name, disks := range map[string]int{"one disk": 1, "two disks": 2} {
		t.Run(name, func(t *testing.T) {
			pool := widePool(disks)
			result, rendered := generate(t, clusterOf(t, newestAddon, nil, pool), csi.Options{})
			share := wantOneSafePluginEach(t, pool, rendered)
			entries := strings.Count(result.Values, `"tier-`)
			t.Logf("%d types, %d entries, %d bytes, %.1f%% of the slots", len(pool.InstanceTypes), entries, len(result.Values), 100*share)
			if result.InForce != csi.Compact || entries > 4 || len(result.Values) > 24<<10 || share < 0.97 {
				t.Errorf("%s misses a target", result.InForce)
			}
		})
	}
}

func TestCompactLeavesTheDefaultDaemonSetItsOwn(t *testing.T) {
	twoDisks := changed(group("db", "m7i.large"), func(g *cluster.Group) { g.ExtraVolumes = 1 })
	for name, test := range map[string]struct {
		driver      cluster.Driver
		values      string
		group       cluster.Group
		partial     bool
		has, hasNot string
	}{
		"dedicated slots":             {newestAddon, "", group("db", "m7i.large"), false, "{}", "m7i"},
		"a second disk":               {newestAddon, "", twoDisks, false, `"reservedVolumeAttachments":2`, "m7i"},
		"groups that are unseen":      {newestAddon, "", twoDisks, true, `"volumeAttachLimit":30`, "reserved"},
		"an add-on without a reserve": {addonAt("v1.23.0"), "", twoDisks, false, "tier-1", "reserved"},
		"the user's low limit":        {newestAddon, "node: {volumeAttachLimit: 10}", twoDisks, false, ":10", "m7i"},
		"the user's low reserve":      {newestAddon, "node: {reservedVolumeAttachments: 1}", twoDisks, false, ":30", ":2}"},
		"a driver that miscounts":     {addonAt("v1.59.0"), "", group("gpu", "p3.2xlarge"), false, "p3.2xlarge", "reserved"},
	} {
		t.Run(name, func(t *testing.T) {
			c := clusterOf(t, test.driver, []string{test.values}, test.group)
			c.Apply(cluster.Settings{Partial: test.partial})
			result, _ := generate(t, c, csi.Options{Strategy: csi.Compact})
			if !strings.Contains(result.Values, test.has) || strings.Contains(result.Values, test.hasNot) {
				t.Errorf("got %s, want %s and no %s", result.Values, test.has, test.hasNot)
			}
		})
	}
}
