package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live/livetest"
)

func TestAPlanIsAScenario(t *testing.T) {
	plan := caseFile(t, "zone-loses-its-group", "plan.json") // it destroys the group b, in us-east-1b
	cluster := newFleet().nodes("a-a", "b-b").run("db", app{}, "a-a", "b-b", "b-b").budget("db", "db", "maxUnavailable: 1")
	server := livetest.Start(t, cluster.String())
	const budget = "allows 1 disruption, and 2 of its pods must go. They do not wait for it"
	ebsk8s(plan, "whatif", "--live", "--kubeconfig", server.Kubeconfig, "-").
		expect(t, exitFindings, "It destroys b, which has 1 node.", budget, "shop/db keeps 1 of 3 (db-1 and db-2)")
	ebsk8s(plan, "check", "--format", "markdown", "--live", "--kubeconfig", server.Kubeconfig, "-").
		expect(t, exitFindings, "#### What the plan does to running pods", "- It destroys b", "- shop/db keeps 1 of 3 (stranded).", budget)
	ebsk8s(plan, "whatif", "-").expect(t, exitClean, "It destroys b.", "which pods that touches is not known", "--live")
}

// planOfOne changes one resource beside a subnet. Its values afterwards are empty for a deletion.
func planOfOne(resourceType, before, after string) string {
	const subnet = `{"address": "aws_subnet.a", "mode": "managed", "type": "aws_subnet", "name": "a",
		"values": {"id": "subnet-a", "availability_zone": "us-east-1a"}}`
	head := fmt.Sprintf(`"address": "%s.this", "mode": "managed", "type": %[1]q, "name": "this"`, resourceType)
	action, planned := "update", fmt.Sprintf(`, {%s, "values": %s}`, head, after)
	if after == "" {
		action, planned, after = "delete", "", "null"
	}
	return fmt.Sprintf(`{"format_version": "1.2", "terraform_version": "1.15.5", "planned_values": {"root_module": {"resources": [%s%s]}},
		"resource_changes": [{%s, "change": {"actions": [%q], "before": %s, "after": %s}}],
		"prior_state": {"values": {"root_module": {"resources": [%[1]s, {%[3]s, "values": %[5]s}]}}}, "configuration": {"root_module": {}}}`,
		subnet, planned, head, action, before, after)
}

func TestWhatAPlanDoesBeyondDestroyingAGroup(t *testing.T) {
	const group = `{"cluster_name": "shop", "node_group_name": "x", "instance_types": ["m7i.xlarge"], "subnet_ids": ["subnet-a"],
		"labels": {"role": "db"}, "release_version": "1", "scaling_config": [{"min_size": 1, "desired_size": 1, "max_size": 1}]}`
	groupWith := func(pairs ...string) string {
		return planOfOne("aws_eks_node_group", group, strings.NewReplacer(pairs...).Replace(group))
	}
	body, err := json.Marshal("{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: k}, spec: {template: {spec: {nodeClassRef: {name: k}}}}}")
	if err != nil {
		t.Fatal(err)
	}
	pool := func(more string) string { return fmt.Sprintf(`{"yaml_body": %s%s}`, body, more) }
	inGroup := func() *fleet {
		return newFleet().node("x-a", machine{labels: "eks.amazonaws.com/nodegroup: x, role: db"}).
			run("db", app{spec: "nodeSelector: {role: db}"}, "x-a", "x-a").run("csi", app{kind: "Deployment", container: controllerContainer}, "x-a")
	}
	inPool := func() *fleet {
		return newFleet().node("k-a", machine{labels: "karpenter.sh/nodepool: k"}).run("db", app{}, "k-a").pool("", "")
	}
	const untouched = "rolls no node group"
	for name, c := range map[string]struct {
		plan        string
		cluster     *fleet
		exit        int
		says, never string
	}{
		"a roll is no outage": {groupWith(`"1"`, `"2"`), inGroup(), exitClean, "shop/db restarts both pods", "controller"},
		"a budget fails it":   {groupWith(`"1"`, `"2"`), inGroup().budget("b", "db", "maxUnavailable: 0"), exitFindings, "fails the update", "forced"},
		"unless it is forced": {
			groupWith(`"1"`, `"2", "force_update_version": true`), inGroup().budget("b", "db", "maxUnavailable: 0"), exitFindings, "EKS ends the pod", "fails the update",
		},
		"another label":     {groupWith(`"db"`, `"web"`), inGroup(), exitClean, "x no longer suits shop/db", "shop/csi"},
		"a further label":   {groupWith(`"db"`, `"db", "team": "a"`), inGroup(), exitClean, untouched, "suits"},
		"a NodePool goes":   {planOfOne("kubectl_manifest", pool(""), ""), inPool(), exitFindings, "shop/db loses its only pod", "may take pods"},
		"it is only let go": {planOfOne("kubectl_manifest", pool(`, "apply_only": true`), ""), inPool(), exitClean, untouched, "shop/db"},
		"a namespace goes":  {planOfOne("kubernetes_namespace_v1", `{"id": "shop"}`, ""), inGroup(), exitClean, "deletes kubernetes_namespace_v1.this", "shop/db"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"shop.yaml": c.cluster.String(), "plan.json": c.plan})
			said := ebsk8s("", "whatif", "plan.json", "shop.yaml")
			if said.expect(t, c.exit, c.says); strings.Contains(said.stdout, c.never) {
				t.Errorf("want no %q in:\n%s", c.never, said.stdout)
			}
		})
	}
}
