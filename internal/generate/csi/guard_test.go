package csi_test

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
)

func appliedAs(t *testing.T, result csi.Result) csi.Applied {
	t.Helper()
	return csi.Applied{Strategy: result.InForce, Values: chart.UserValues(clusterOf(t, newestAddon, []string{result.Values}).Driver())}
}

func TestAnAppliedGuardStaysUnderEveryStrategy(t *testing.T) {
	c := clusterOf(t, newestChart, []string{"nameOverride: ebs"}, group("db", "m5d.4xlarge"))
	result, _ := generate(t, c, csi.Options{Strategy: csi.PerType})
	for _, strategy := range []csi.Strategy{csi.Reserved, csi.Reserved, csi.ByDriver, csi.Compact, csi.ByDriver} {
		result, _ = generate(t, c, csi.Options{Strategy: strategy, Applied: appliedAs(t, result)})
		if strings.Count(result.Values, "podAntiAffinity") != 1 {
			t.Fatalf("%s gives %s", strategy, result.Values)
		}
	}
}

func TestTheGuardGoesOnlyWhileNoNodeMoves(t *testing.T) {
	c := clusterOf(t, newestAddon, nil, group("db", "m5d.4xlarge"))
	split, _ := generate(t, c, csi.Options{Strategy: csi.PerType})
	lone, _ := generate(t, c, csi.Options{Strategy: csi.Reserved, Applied: appliedAs(t, split)})
	for name, test := range map[string]struct {
		from    csi.Result
		to      csi.Strategy
		refused bool
	}{
		"the same entries":      {split, csi.PerType, false},
		"other entries":         {split, csi.PerLimit, true},
		"no more entries":       {split, csi.ByDriver, true},
		"one DaemonSet to many": {lone, csi.PerType, true},
		"one DaemonSet still":   {lone, csi.ByDriver, false},
	} {
		result, err := csi.Generate(c, catalog.Embedded(), csi.Options{Strategy: test.to, NoOverlapGuard: true, Applied: appliedAs(t, test.from)})
		if (err != nil) != test.refused || strings.Contains(result.Values, "podAntiAffinity") {
			t.Errorf("%s: %v, %s", name, err, result.Values)
		}
	}
	if len(appliedAs(t, split).RemovalHazards()) != 1 || len(appliedAs(t, lone).RemovalHazards()) != 0 {
		t.Error("only entries stand in the way of leaving")
	}
}
