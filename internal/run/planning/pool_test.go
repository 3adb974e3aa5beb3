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

func TestAPoolWarnsOfAChangeThatReplacesItsGroups(t *testing.T) {
	const before = `{name: db, min_size: 0, instance_types: [m5.large, m5a.large], subnets_by_zone: {us-east-1a: [subnet-0a, subnet-0b]}}`
	for name, c := range map[string]struct{ from, to, want string }{
		"a further type":    {"m5a.large", "m5a.large, m5n.large", "warning pool-replaced at instance_types"},
		"types reordered":   {"m5.large, m5a.large", "m5a.large, m5.large", "starts with 0 nodes"},
		"an image":          {"name: db", "name: db, ami_type: Bottlerocket", "warning pool-replaced at ami_type"},
		"Spot":              {"name: db", "name: db, capacity_type: SPOT", "warning pool-replaced at capacity_type"},
		"a subnet":          {"subnet-0b", "subnet-0c", "warning pool-replaced at subnets_by_zone"},
		"subnets reordered": {"subnet-0a, subnet-0b", "subnet-0b, subnet-0a", "!pool-replaced"},
		"defaults stated":   {"name: db", "name: db, ami_type: AL2023, capacity_type: ON_DEMAND", "!pool-replaced"},
		"a further zone":    {"]}", "], us-east-1b: [subnet-0c]}", "!pool-replaced"},
		"switched off":      {"name: db", "name: db, capacity_type: SPOT, rules: {pool-replaced: 'off'}", "!warning"},
	} {
		t.Run(name, func(t *testing.T) {
			after := tree(t, strings.Replace(before, c.from, c.to, 1))
			wantSaid(t, nodePool(generate.Request{Prior: applied(t, nodePool, before[1:len(before)-1]), Arguments: after}), c.want)
		})
	}
	const self = "name: db, managed_by: self"
	request := generate.Request{Prior: applied(t, nodePool, pool(self)), Arguments: tree(t, "{"+pool(self+", capacity_type: SPOT")+"}")}
	wantSaid(t, nodePool(request), "!pool-replaced")
}
