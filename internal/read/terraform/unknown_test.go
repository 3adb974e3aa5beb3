package terraform

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/plan"
)

func TestUnknownFargateSelectors(t *testing.T) {
	const unknown = cluster.UnknownText
	c := readDemo(t, create("aws_eks_fargate_profile.p", `"cluster_name": "demo", "selector": [
		{"namespace": "?"}, {"namespace": "a", "labels": {"app": "?"}}, {"namespace": "b", "labels": "?"}]`))
	want := []cluster.FargateSelector{
		{Namespace: unknown, Labels: map[string]string{}},
		{Namespace: "a", Labels: map[string]string{"app": unknown}},
		{Namespace: "b", Labels: map[string]string{unknown: unknown}},
	}
	if diff := cmp.Diff(want, c.Groups[0].Selectors); diff != "" {
		t.Error(diff)
	}
}

func TestUnknownPartsOfATemplate(t *testing.T) {
	const twoHops = `"metadata_options": [{"http_put_response_hop_limit": 2, %q: "?"}]`
	for name, test := range map[string]struct {
		attributes string
		references []string
		want       cluster.Aspects
	}{
		"an endpoint that is left out": {
			fmt.Sprintf(twoHops, "http_endpoint"), []string{"metadata_options.http_put_response_hop_limit", "2"}, 0,
		},
		"the endpoint": {
			fmt.Sprintf(twoHops, "http_endpoint"), []string{"metadata_options.http_endpoint", "local.x"}, cluster.Metadata,
		},
		"tokens in a dynamic block": {fmt.Sprintf(twoHops, "http_tokens"), nil, cluster.Metadata},
		"a disk":                    {oneHop + `, "block_device_mappings": [{"device_name": "b", "ebs": "?"}]`, nil, cluster.Disks},
		"interfaces":                {oneHop + `, "network_interfaces": "?"`, nil, cluster.Disks},
		"user data":                 {oneHop + `, "user_data": "?"`, nil, cluster.MaxPods | cluster.Labels | cluster.Taints},
	} {
		t.Run(name, func(t *testing.T) {
			template := create("aws_launch_template.t", `"id": "lt-1", `+test.attributes, test.references...)
			g := readDemo(t, template, group("aws_eks_node_group.g", `"launch_template": [{"id": "lt-1"}]`)).Groups[0]
			if got := g.Unknown &^ (cluster.Zones | cluster.NodeRole); got != test.want {
				t.Errorf("unknown are %v, want %v", got.Names(), test.want.Names())
			}
		})
	}
}

func TestUnknownSettingsOfACluster(t *testing.T) {
	for argument, attributes := range map[string]string{
		"kubernetes_network_config.ip_family": `"kubernetes_network_config": [{"ip_family": "?"}]`,
		"bootstrap_self_managed_addons":       `"bootstrap_self_managed_addons": "?"`,
		"compute_config.enabled":              `"compute_config": [{"enabled": "?"}]`,
	} {
		t.Run(argument, func(t *testing.T) {
			c := clustersOf(t, planOf(t, create("aws_eks_cluster.c", `"name": "c", `+attributes, argument, "local.x")))[0]
			if !c.NetworkUnknown && !c.MayLack(gap.Groups) {
				t.Errorf("got %+v", c)
			}
		})
	}
}

func TestSensitiveKeysAreNotRead(t *testing.T) {
	marked := planOf(t, create("kubernetes_storage_class.c", `"metadata": [{"name": "c"}], "parameters": {"hunter2": "x"}`))
	text := strings.Replace(string(marked), `"parameters":{"hunter2":false}`, `"parameters":true`, 1)
	if got := fmt.Sprint(clustersOf(t, []byte(text))); strings.Contains(got, "hunter2") {
		t.Errorf("got %s", got)
	}
}

func TestOrderInAPlan(t *testing.T) {
	addon := create("module.eks.aws_eks_addon.ebs", `"id": "?"`)
	association := func(dependsOn []string, references ...string) planned {
		r := create("aws_eks_pod_identity_association.a", `"id": "?"`, references...)
		r.dependsOn = dependsOn
		return r
	}
	for name, test := range map[string]struct {
		association planned
		want        bool
	}{
		"depends_on the module":  {association([]string{"module.eks"}), true},
		"an output of the addon": {association(nil, "tags", "module.eks.addon"), true},
		"another output":         {association(nil, "cluster_name", "module.eks.name"), false},
	} {
		t.Run(name, func(t *testing.T) {
			outputs := call("module.eks", "output addon", "aws_eks_addon.ebs.id", "output name", "aws_eks_cluster.c.name")
			decoded, err := plan.Decode("in", planOf(t, addon, outputs, test.association))
			if err != nil {
				t.Fatal(err)
			}
			first, second := decoded.Resources.All(eksAddon)[0], decoded.Resources.All(podIdentity)[0]
			if second.Config.WaitsFor(first) != test.want || first.Config.WaitsFor(second) {
				t.Errorf("want %v, and the add-on to wait for nothing", test.want)
			}
		})
	}
}

func TestACNIReleaseBesideTwoClustersGoesToNeither(t *testing.T) {
	clusters := clustersOf(t, planOf(t,
		create("aws_eks_cluster.a", `"name": "a"`), create("aws_eks_cluster.b", `"name": "b"`),
		plannedRelease("aws-vpc-cni", `"set": [{"name": "env.MAX_ENI", "value": "2"}]`)))
	if len(clusters) != 2 {
		t.Fatalf("got %d clusters", len(clusters))
	}
	for _, c := range clusters {
		if c.Network.MaxENIs != 0 || !c.NetworkUnknown {
			t.Errorf("%s has %+v; unknown: %v", c.Name, c.Network, c.NetworkUnknown)
		}
	}
}
