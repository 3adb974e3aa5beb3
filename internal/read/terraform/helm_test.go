package terraform

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

func plannedRelease(name, attributes string) planned {
	return create("helm_release.r", fmt.Sprintf(`"chart": %q, %s`, name, attributes))
}

func TestReleaseValues(t *testing.T) {
	const unknown = "unknown"
	for attributes, want := range map[string]string{
		`"values": ["a: {b: 1, c: 2}", "a: {b: 3}"]`:                                                `{"a":{"b":3,"c":2}}`,
		`"values": ["a: [{b: 1}, {b: 2}]"], "set": [{"name": "a[1].c", "value": "true"}]`:           `{"a":[{"b":1},{"b":2,"c":true}]}`,
		`"set": [{"name": "a\\.b.c", "value": "7"}, {"name": "d", "value": "7", "type": "string"}]`: `{"a.b":{"c":7},"d":"7"}`,
		`"set": [{"name": "a", "value": "{x,1}"}], "set_list": [{"name": "b", "value": ["y"]}]`:     `{"a":["x",1],"b":["y"]}`,
		`"set": [{"name": "controller.region", "value": "?"}]`:                                      `{"controller":{"region":"\u0000unknown"}}`,
		`"set_sensitive": [{"name": "token", "value": "hunter2"}]`:                                  `{"token":"\u0000unknown"}`,
		`"set_sensitive": [{"name": "node.volumeAttachLimit", "value": "9"}]`:                       `{"node":{"volumeAttachLimit":"\u0000unknown"}}`,
		`"set": [{"name": "node.tolerations[0].key", "value": "?"}]`:                                `{"node":{"tolerations":[{"key":"\u0000unknown"}]}}`,
		`"set": [{"name": "a[99999]", "value": "1"}]`:                                               unknown,
		`"set": "?"`:                             unknown,
		`"values": ["a: 1", "?"]`:                unknown,
		`"postrender": {"binary_path": "patch"}`: unknown,
	} {
		driver := readDemo(t, plannedRelease("./charts/aws-ebs-csi-driver-2.64.0.tgz", attributes)).Drivers[0]
		got, _ := json.Marshal(chart.UserValues(driver))
		if driver.ValuesUnknown {
			got = []byte(unknown)
		}
		if string(got) != want {
			t.Errorf("%s:\n got %s\nwant %s", attributes, got, want)
		}
	}
}

func TestSensitiveValues(t *testing.T) {
	driver := readDemo(t, plannedRelease(cluster.DriverName, `"values": ["!node: {volumeAttachLimit: 9}"]`)).Drivers[0]
	if !driver.Sensitive || driver.Values[0].Root.TextAt("node", "volumeAttachLimit") != "9" {
		t.Errorf("got %+v", driver)
	}
	_, err := partsOfPlan("plan.json", planOf(t, plannedRelease(cluster.DriverName, `"values": ["!hunter2: 1\nhunter2: 2"]`)))
	if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "helm_release.r") {
		t.Errorf("got %v", err)
	}
	g := readDemo(t, group("aws_eks_node_group.g", `"node_group_name": "!hunter2", "instance_types": ["!hunter2"],
		"labels": {"a": "!hunter2"}, "taint": [{"key": "!hunter2", "effect": "NO_SCHEDULE"}]`)).Groups[0]
	const aspects = cluster.Types | cluster.Labels | cluster.Taints
	if strings.Contains(fmt.Sprint(g), "hunter2") || g.Unknown&aspects != aspects {
		t.Errorf("got %+v", g)
	}
}

func TestAutoscalerVersion(t *testing.T) {
	for attributes, want := range map[string]string{
		`"values": ["image: {tag: v1.25.3}"]`:                                 "1.25.3",
		`"values": ["?"], "set": [{"name": "image.tag", "value": "v1.26.0"}]`: "1.26.0",
		`"version": "9.50.0", "set": [{"name": "image.tag", "value": "?"}]`:   "",
		`"version": "9.50.0", "set": [{"name": "awsRegion", "value": "?"}]`:   "1.33.0",
	} {
		if got := readDemo(t, plannedRelease("cluster-autoscaler", attributes)).Versions.Autoscaler.String(); got != want {
			t.Errorf("%s: got %q, want %q", attributes, got, want)
		}
	}
}

func TestNetwork(t *testing.T) {
	addon := func(values string) planned {
		return create("aws_eks_addon.cni", fmt.Sprintf(`"cluster_name": "demo", "addon_name": "vpc-cni", "configuration_values": %q`, values),
			"configuration_values", "local.values")
	}
	for name, test := range map[string]struct {
		resource planned
		want     attach.Network
		unknown  bool
	}{
		"the add-on":     {addon(`{"env": {"MAX_ENI": "3"}}`), attach.Network{MaxENIs: 3}, false},
		"unknown values": {addon("?"), attach.Network{}, true},
		"the chart":      {plannedRelease("aws-vpc-cni", `"set": [{"name": "env.MAX_ENI", "value": "2"}, {"name": "env.X", "value": "?"}]`), attach.Network{MaxENIs: 2}, false},
		"Cilium on ENIs": {plannedRelease("cilium", `"values": ["eni: {enabled: true}"]`), attach.Network{CNI: attach.CiliumENI}, false},
		"Calico":         {plannedRelease("tigera-operator", `"values": []`), attach.Network{}, true},
	} {
		if c := readDemo(t, test.resource); c.Network != test.want || c.NetworkUnknown != test.unknown {
			t.Errorf("%s: got %+v, unknown: %v", name, c.Network, c.NetworkUnknown)
		}
	}
}

func TestKarpenter(t *testing.T) {
	installed := plannedRelease("oci://example.com/karpenter/karpenter", `"version": "1.14.0"`)
	if c := readDemo(t, installed); !c.MayLack(gap.Groups) || c.Versions.Karpenter.String() != "1.14.0" {
		t.Errorf("without a NodePool, got %+v", c)
	}
	c := readDemo(t, installed,
		create("kubectl_manifest.pool", `"kind": "NodePool", "yaml_body": "!secret", "yaml_body_parsed":
			"{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: p}, spec: {template: {spec: {nodeClassRef: {name: c}}}}}"`),
		create("kubernetes_manifest.class", `"manifest": {"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass",
			"metadata": {"name": "c"}, "spec": {"role": "?", "metadataOptions": {"httpPutResponseHopLimit": 3}}}`))
	if c.MayLack(gap.Groups) || c.MayLack(gap.Driver) || len(c.Groups) != 1 || c.Groups[0].HopLimit != 3 {
		t.Errorf("with a NodePool, got %+v", c)
	}
}

func TestStorageClasses(t *testing.T) {
	class := func(attributes string) cluster.Cluster {
		return readDemo(t, create("kubernetes_storage_class_v1.c", `"metadata": [{"name": "gp3", "annotations":
			{"storageclass.kubernetes.io/is-default-class": "true"}}], "storage_provisioner": "ebs.csi.aws.com", `+attributes,
			"parameters", "local.parameters", "volume_binding_mode", "local.mode"))
	}
	c := class(`"volume_binding_mode": "WaitForFirstConsumer", "parameters": {"kmsKeyId": "?"},
		"allowed_topologies": [{"match_label_expressions": [{"key": "zone", "values": ["a"]}]}]`)
	if len(c.Classes) != 1 || !c.Classes[0].Default || !c.Classes[0].WaitsForPod || len(c.Classes[0].AllowedTopologies) != 1 {
		t.Errorf("got %+v", c.Classes)
	}
	if c := class(`"parameters": "?"`); len(c.Classes) != 1 || len(c.Gaps) != 1 || c.MayLack(gap.Driver) {
		t.Errorf("with unknown parameters, got %+v", c)
	}
	if c := class(`"volume_binding_mode": "?"`); len(c.Classes) != 0 || len(c.Gaps) != 1 {
		t.Errorf("with an unknown binding mode, got %+v", c)
	}
}

func TestControllerRole(t *testing.T) {
	identity := func(account string) planned {
		return create("aws_eks_pod_identity_association.a", fmt.Sprintf(`"cluster_name": "demo", "service_account": %q, "role_arn": "?"`, account))
	}
	driver := plannedRelease(cluster.DriverName, `"values": ["controller: {serviceAccount: {name: mine}}"]`)
	for account, want := range map[string]bool{cluster.ControllerServiceAccount: true, "mine": true, "?": true, "external-dns": false} {
		if c := readDemo(t, driver, identity(account)); c.ControllerHasRole != want || !c.Drivers[0].RoleShown {
			t.Errorf("%s: got %+v", account, c)
		}
	}
	if clustersOf(t, planOf(t, driver))[0].Drivers[0].RoleShown {
		t.Error("a plan without the cluster is taken to show the role")
	}
}
