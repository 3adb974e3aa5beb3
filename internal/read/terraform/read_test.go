package terraform

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/assemble"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/plan"
)

func casePlan(t testing.TB, name string) []byte {
	t.Helper()
	return []byte(harness.ReadFile(t, filepath.Join(harness.Root(), "testdata", "cases", name, "plan.json")))
}

func checked(t testing.TB, data []byte) check.Report {
	t.Helper()
	report, err := check.Run(check.Input{Cluster: &clustersOf(t, data)[0], Catalog: catalog.Embedded()})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestBadInput(t *testing.T) {
	const shown = `{"format_version":"1.2","terraform_version":"1.9.0"}`
	for text, want := range map[string]string{
		"PK\x03\x04..tfplan..": "binary plan: run `terraform show -json`",
		`{"version": 4, "terraform_version": "1.5.7", "lineage": "x"}`: "raw state file: run `terraform show -json`",
		`{"@level": "info"}` + "\n" + `{"@level": "info"}`:             "log, not a plan",
		`{"format_version": "1.2", "planned_values": {"ro`:             "cut short",
		`{"format_version": "1.2", "values": hunter2}`:                 "not valid JSON at byte 37",
		`{"format_version": "1.2", "values": 12345}`:                   "wrong type",
		"[command]/bin/terraform show -json\n" + shown:                 "before the plan, which begins on line 2",
		"12:00:01.123 STDOUT tofu: " + shown:                           "before the plan, which begins on line 1",
		"Refreshing\r\n\r\n{\r\n  " + shown[1:]:                        "before the plan, which begins on line 3",
		shown + "\n::debug::exitcode: 0":                               "other text follows the plan",
		`{"configuration": {}, "format_version": "2.0"}`:               "must be 1.x",
	} {
		_, err := partsOfPlan("in", []byte(text))
		if !plan.Recognize([]byte(text)) || err == nil || !strings.HasPrefix(err.Error(), "in: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: recognized: %v; got %v, want %q", text, plan.Recognize([]byte(text)), err, want)
		}
	}
	for _, text := range []string{
		"", "kind: Pod", `{"kind": "Pod", "labels": {"terraform_version": "1"}}`, "PK\x03\x04", "[1]",
		`{"terraform_version": "1.9.0", "workspace": "prod"}`, `{"format_version": "1.0", "provider_schemas": {}}`,
		`{"lineage": "x"}`, "kind: ConfigMap\ndata:\n  plan: |\n    " + shown,
	} {
		if plan.Recognize([]byte(text)) {
			t.Errorf("%q is recognized", text)
		}
	}
	if _, err := partsOfPlan("in", make([]byte, plan.MaxSize+1)); err == nil || !strings.Contains(err.Error(), "200 MiB") {
		t.Errorf("got %v", err)
	}
}

func addresses(c cluster.Cluster) (names []string) {
	for _, g := range c.Groups {
		names = append(names, g.Place.Address)
	}
	return names
}

func TestOnlyWhatRemainsIsRead(t *testing.T) {
	change := func(name, actions, more string) string {
		return fmt.Sprintf(`{"address": "aws_eks_node_group.%s", "type": "aws_eks_node_group", %s "change": {"actions": %s, "after": {}}}`, name, more, actions)
	}
	prior := func(name, more string) string {
		return fmt.Sprintf(`{"address": "aws_eks_node_group.%s", "type": "aws_eks_node_group", %s "values": {}}`, name, more)
	}
	changes := []string{
		change("gone", `["delete"]`, ""), change("forgotten", `["forget"]`, ""), change("replaced", `["delete", "create"]`, ""),
		change("kept", `["no-op"]`, `"previous_address": "aws_eks_node_group.moved",`), change("untargeted", `["delete"]`, `"deposed": "1",`),
	}
	state := []string{prior("gone", ""), prior("forgotten", ""), prior("moved", ""), prior("untargeted", ""), prior("untargeted", `"deposed_key": "1",`)}
	c := clustersOf(t, fmt.Appendf(nil, `{"format_version": "1.2", "complete": false, "resource_changes": [%s],
		"prior_state": {"values": {"root_module": {"child_modules": [{"resources": [%s]}]}}}}`, strings.Join(changes, ","), strings.Join(state, ",")))[0]
	want := []string{"aws_eks_node_group.kept", "aws_eks_node_group.replaced", "aws_eks_node_group.untargeted"}
	if got := addresses(c); !slices.Equal(got, want) || !c.MayLack(gap.Driver) {
		t.Errorf("got %v, incomplete: %v", got, c.MayLack(gap.Driver))
	}
}

func TestClustersStayApart(t *testing.T) {
	var got []string
	for _, c := range clustersOf(t, planOf(t,
		create("aws_eks_cluster.east", `"name": "main", "region": "us-east-1"`),
		create("aws_eks_cluster.random", `"name": "?"`),
		create("aws_eks_cluster.west", `"name": "main", "region": "us-west-2"`),
		group("aws_eks_node_group.a", `"cluster_name": "main", "region": "us-west-2"`),
		group("aws_eks_node_group.b", `"cluster_name": "?"`, "cluster_name", "aws_eks_cluster.random.name"),
		group("aws_eks_node_group.c", `"cluster_name": "elsewhere"`),
		group("aws_eks_node_group.d", `"cluster_name": "?"`, "cluster_name", "local.name"),
	)) {
		got = append(got, fmt.Sprint(c.Name, addresses(c)))
	}
	want := []string{
		"aws_eks_cluster.east[]", "aws_eks_cluster.random[aws_eks_node_group.b]", "aws_eks_cluster.west[aws_eks_node_group.a]",
		"elsewhere[aws_eks_node_group.c]", "[aws_eks_node_group.d]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(casePlan(f, "plan-sound"))
	f.Add(planOf(f, plannedRelease(cluster.DriverName, `"values": ["a: [1]"], "set": [{"name": "a[0].b", "value": "{1}"}]`)))
	f.Add(planOf(f, group(`module.m["a"].aws_eks_node_group.g`, `"launch_template": [{"id": "?"}]`, "subnet_ids", "var.ids"),
		call("module.m", "ids", "each.value.id", "for_each", "aws_subnet.s"), subnetIn(`aws_subnet.s["a"]`, "us-east-1a")))
	f.Fuzz(func(t *testing.T, data []byte) {
		parts, err := partsOfPlan("in", data)
		if err != nil && !strings.HasPrefix(err.Error(), "in") {
			t.Errorf("the error does not name the file: %v", err)
		}
		plan.Recognize(data)
		for _, c := range assemble.Join(parts) {
			_, _ = check.Run(check.Input{Cluster: &c, Catalog: catalog.Embedded()}) // it may refuse an instance type, but not panic
		}
	})
}
