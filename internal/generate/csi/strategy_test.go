package csi_test

import (
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func TestTheStrategyThatIsChosenUnasked(t *testing.T) {
	for name, c := range map[string]struct {
		types     int
		karpenter string
		driver    cluster.Driver
		options   csi.Options
		want      csi.Strategy
	}{
		"four types":                  {4, "", newestAddon, csi.Options{}, csi.PerType},
		"five types":                  {5, "", newestAddon, csi.Options{}, csi.Compact},
		"room for five":               {5, "", newestAddon, csi.Options{MaxDaemonSets: 5}, csi.PerType},
		"room for one":                {2, "", newestAddon, csi.Options{MaxDaemonSets: 1}, csi.Compact},
		"a Karpenter that budgets":    {2, "1.6.0", newestAddon, csi.Options{}, csi.Reserved},
		"a Karpenter that does not":   {2, "1.14.0", newestAddon, csi.Options{}, csi.PerType},
		"an add-on without a reserve": {5, "1.6.0", addonAt("v1.23.0"), csi.Options{}, csi.Compact},
		"one in state":                {9, "1.6.0", newestAddon, csi.Options{Applied: csi.Applied{Strategy: csi.PerType}}, csi.PerType},
	} {
		fleet := clusterOf(t, c.driver, nil, group("a", roomyTypes[:c.types]...))
		if c.karpenter != "" {
			fleet.Versions.Karpenter = release.Must(c.karpenter)
		}
		if result, _ := generate(t, fleet, c.options); result.InForce != c.want || len(result.Notices) > 0 {
			t.Errorf("%s: %s, want %s; notices %v", name, result.InForce, c.want, result.Notices)
		}
	}
}
