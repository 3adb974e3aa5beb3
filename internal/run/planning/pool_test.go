package planning

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
)

func TestOnlyANewPoolGetsTheDriversTagUnasked(t *testing.T) {
	const tag = "node-template/csi-driver"
	without := applied(t, nodePool, pool("name: db, csi_driver_tag: false"))
	with := applied(t, nodePool, pool(""))
	wantSaid(t, nodePool(generate.Request{Arguments: tree(t, "{"+pool("")+"}")}), tag)
	wantSaid(t, nodePool(generate.Request{Arguments: tree(t, "{"+pool("")+"}"), Prior: with}), tag)
	wantSaid(t, nodePool(generate.Request{Arguments: tree(t, "{"+pool("")+"}"), Prior: without}), "!"+tag)
	wantSaid(t, nodePool(generate.Request{Arguments: tree(t, "{"+pool("name: db, csi_driver_tag: true")+"}"), Prior: without}), tag)

	groups, err := generate.Functions["eksctl_node_groups"](with)
	if err != nil || !strings.Contains(printed(groups), tag) {
		t.Errorf("eksctl's groups lack the tag: %v", err)
	}
}

func TestAPoolWarnsOfTheModuleUntilItIsApplied(t *testing.T) {
	long := pool("name: " + strings.Repeat("a", 26))
	adopting := pool("name: db, group_names: {us-east-1a: old}, labels: {a: b}")
	table{
		"the longest name": {pool("name: " + strings.Repeat("a", 25)), "!warning"},
		"a longer one":     {long, "warning name-too-long at name", "37 characters"},
		"switched off":     {adopting + ", rules: {default-hidden: 'off'}", "!warning"},
		"another manager":  {long + ", managed_by: self", "!warning"},
		"adoption":         {adopting, "warning default-hidden at group_names", "capacity_type, imds_hop_limit or taints"},
	}.run(t, nodePool)
	for _, arguments := range []string{long, adopting} {
		again := generate.Request{Arguments: tree(t, "{"+arguments+"}"), Prior: applied(t, nodePool, arguments)}
		wantSaid(t, nodePool(again), "!warning")
	}
}

func TestTheStartUpTaintReplacesKarpentersNodes(t *testing.T) {
	const karpenter = "name: db, managed_by: karpenter"
	request := generate.Request{Prior: applied(t, nodePool, pool(karpenter)), Arguments: tree(t, "{"+pool(karpenter+", startup_taint: true")+"}")}
	wantSaid(t, nodePool(request), "warning startup-taint-added", "Karpenter replaces its nodes")
}
