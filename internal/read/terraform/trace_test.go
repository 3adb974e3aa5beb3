package terraform

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func TestZonesFollowReferences(t *testing.T) {
	const a, b = `aws_subnet.s["a"].id`, `aws_subnet.s["b"].id`
	network := []planned{
		subnetIn(`aws_subnet.s["a"]`, "a"), subnetIn(`aws_subnet.s["b"]`, "b"),
		subnetIn("aws_subnet.twins[0]", "c"), subnetIn("aws_subnet.twins[1]", "c"),
		subnetIn("module.vpc.aws_subnet.s[0]", "a"), subnetIn("module.vpc.aws_subnet.s[1]", "b"),
		call("module.vpc", "output all", "aws_subnet.s", "output first", "aws_subnet.s[0].id", "output loop", "var.loop", "loop", "module.vpc.loop"),
		create("data.aws_subnet.old", `"id": "subnet-1", "availability_zone": "d"`).doing("read"),
		create("time_sleep.wait", "", "triggers", b),
	}
	inRoot := func(references string) []planned {
		return []planned{group(`aws_eks_node_group.g["b"]`, "", "subnet_ids", references, "for_each", "aws_subnet.s")}
	}
	inModule := func(inner, passed string) []planned {
		return []planned{
			group(`module.m["b"].aws_eks_node_group.g[0]`, "", "subnet_ids", inner),
			call("module.m", "ids", passed, "for_each", "local.groups"),
		}
	}
	for name, test := range map[string]struct {
		resources []planned
		want      string
	}{
		"two instances":              {inRoot(a + " " + b), "a b"},
		"a whole collection":         {inRoot("aws_subnet.s"), "?"},
		"a collection in one zone":   {inRoot("aws_subnet.twins"), "c"},
		"each.key":                   {inRoot("aws_subnet.s each.key"), "b"},
		"each.key of another":        {inRoot("module.vpc.all each.key"), "?"},
		"each.value":                 {inRoot("each.value.id"), "b"},
		"count.index":                {inRoot(a + " " + b + " count.index"), "?"},
		"a condition on each.key":    {inRoot("each.key " + a + " " + b), "?"},
		"a condition on a count":     {inRoot("aws_subnet.twins " + a + " " + b), "?"},
		"a condition":                {inRoot("var.wide " + a + " " + b), "?"},
		"a local":                    {inRoot("local.more " + a + " " + b), "?"},
		"an output":                  {inRoot("module.vpc.first " + b), "a b"},
		"an item of an output":       {inRoot("module.vpc.all[0]"), "?"},
		"a circle":                   {inRoot("module.vpc.loop"), "?"},
		"time_sleep":                 {inRoot(`time_sleep.wait.triggers["id"]`), "b"},
		"a variable":                 {inModule("var.ids", a+" "+b), "a b"},
		"an item of a variable":      {inModule("var.ids[0]", a+" "+b), "?"},
		"a module's each.key":        {inModule("var.ids", "aws_subnet.s each.key"), "b"},
		"each.value over a local":    {inModule("var.ids", "each.value.ids "+a+" "+b), "?"},
		"a known id":                 {[]planned{group("aws_eks_node_group.g", `"subnet_ids": ["subnet-1"]`)}, "d"},
		"an id that is not in sight": {[]planned{group("aws_eks_node_group.g", `"subnet_ids": ["subnet-1", "subnet-2"]`)}, "d ?"},
		"an id beside a traced one":  {[]planned{group("aws_eks_node_group.g", `"subnet_ids": ["subnet-1", "?"]`, "subnet_ids", a)}, "a d"},
	} {
		t.Run(name, func(t *testing.T) {
			g := readDemo(t, append(test.resources, network...)...).Groups[0]
			if g.Unknown.Has(cluster.Zones) {
				g.Zones = append(g.Zones, "?")
			}
			if got := strings.Join(g.Zones, " "); got != test.want {
				t.Errorf("zones are %q, want %q", got, test.want)
			}
		})
	}
}

func TestUnsetValuesAreNotUnknown(t *testing.T) {
	addon := func(address string, references ...string) planned {
		return create(address, `"cluster_name": "demo", "addon_name": "aws-ebs-csi-driver", "configuration_values": "?"`, references...)
	}
	inModule := addon(`module.eks.aws_eks_addon.this["ebs"]`, "configuration_values", "each.value.values", "for_each", "var.addons local.create")
	for name, test := range map[string]struct {
		resources []planned
		unknown   bool
	}{
		"left out":                {[]planned{addon("aws_eks_addon.ebs")}, false},
		"a null variable":         {[]planned{addon("aws_eks_addon.ebs", "configuration_values", "var.values")}, false},
		"built from an id":        {[]planned{addon("aws_eks_addon.ebs", "configuration_values", "aws_vpc.this.id")}, true},
		"an entry written out":    {[]planned{inModule, call("module.eks", "addons", `{"ebs": {}}`)}, false},
		"an entry with reference": {[]planned{inModule, call("module.eks", "addons", "aws_iam_role.ebs.arn")}, true},
	} {
		t.Run(name, func(t *testing.T) {
			if got := readDemo(t, test.resources...).Drivers[0].ValuesUnknown; got != test.unknown {
				t.Errorf("ValuesUnknown is %v", got)
			}
		})
	}
}
