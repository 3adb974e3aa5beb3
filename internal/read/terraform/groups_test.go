package terraform

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

const (
	dataDisk = `"block_device_mappings": [{"device_name": "/dev/xvda", "ebs": [{}]}, {"device_name": "/dev/xvdb", "ebs": [{}]},
		{"device_name": "/dev/sdc", "ebs": [], "virtual_name": "ephemeral0"}]`
	oneHop = `"metadata_options": [{"http_put_response_hop_limit": 1}]`
)

func userData(text string) string {
	return fmt.Sprintf(`"user_data": %q`, base64.StdEncoding.EncodeToString([]byte(text)))
}

func TestLaunchTemplates(t *testing.T) {
	type facts struct {
		Disks, Hops int
		Unknown     bool
	}
	const pending = `"launch_template": [{"id": "?", "name": "?", "version": "?"}]`
	fresh := func(address string) planned { return create(address, `"id": "?", `+dataDisk+","+oneHop) }
	other := create("aws_launch_template.other", `"id": "?", `+oneHop)
	old := create("aws_launch_template.old", `"id": "lt-1", "default_version": 1, "latest_version": 2, `+dataDisk+","+oneHop).doing("no-op")
	version := func(version string) planned {
		return group("aws_eks_node_group.g", fmt.Sprintf(`"launch_template": [{"id": "lt-1", "version": %q}]`, version))
	}
	traced := func(references string) planned {
		return group("aws_eks_node_group.g", pending, "launch_template.id", references)
	}
	found, unknown := facts{Disks: 1, Hops: 1}, facts{Unknown: true}
	for name, test := range map[string]struct {
		resources []planned
		want      facts
	}{
		"none, on AL2023":        {[]planned{group("aws_eks_node_group.g", `"ami_type": "AL2023_x86_64_STANDARD"`), other}, facts{Hops: 1}},
		"none, on AL2":           {[]planned{group("aws_eks_node_group.g", `"ami_type": "AL2_x86_64"`), other}, facts{Hops: 2}},
		"by reference":           {[]planned{traced("aws_launch_template.t.id"), fresh("aws_launch_template.t"), other}, found},
		"one of several alike":   {[]planned{traced("aws_launch_template.t"), fresh("aws_launch_template.t[0]"), fresh("aws_launch_template.t[1]")}, found},
		"one of several unalike": {[]planned{traced("aws_launch_template.t.id aws_launch_template.other.id"), fresh("aws_launch_template.t"), other}, unknown},
		"through a local":        {[]planned{traced("local.id"), fresh("aws_launch_template.t")}, unknown},
		"dynamic, in a module":   {[]planned{group("module.m.aws_eks_node_group.g", pending), fresh("module.m.aws_launch_template.t"), other}, found},
		"dynamic, among two":     {[]planned{group("aws_eks_node_group.g", pending), fresh("aws_launch_template.t"), other}, unknown},
		"the latest version":     {[]planned{version("2"), old}, found},
		"an older version":       {[]planned{version("1"), old}, unknown},
		"an older default":       {[]planned{version("$Default"), old}, unknown},
		"not in the input":       {[]planned{version("2"), other}, unknown},
	} {
		t.Run(name, func(t *testing.T) {
			g := readDemo(t, test.resources...).Groups[0]
			if got := (facts{g.ExtraVolumes, g.HopLimit, g.Unknown.Has(cluster.Disks | cluster.Metadata)}); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestUserData(t *testing.T) {
	type facts struct {
		Family         attach.Family
		Pods           int
		Labels, Taints string
		Unknown        cluster.Aspects
	}
	const aspects = cluster.Image | cluster.MaxPods | cluster.Labels | cluster.Taints
	for attribute, want := range map[string]facts{
		userData("bootstrap.sh --use-max-pods false --kubelet-extra-args '--max-pods=17 --node-labels=a=b,c=$ZONE --register-with-taints=d=e:NoSchedule'"): {
			attach.Custom, 17, "map[a:b]", "[d=e:NoSchedule]", cluster.Labels,
		},
		userData("kubelet:\n  config:\n    maxPods: 20\n    # maxPods: 30\n"):                {attach.Custom, 20, "map[]", "[]", 0},
		userData("[settings.kubernetes]\nmax-pods = 9\n[settings.kubernetes.node-taints]\n"): {attach.Bottlerocket, 9, "map[]", "[]", cluster.Taints},
		userData("<powershell>Start --max-pods=$Pods</powershell>"):                          {attach.Windows, 0, "map[]", "[]", cluster.MaxPods},
		userData("\x1f\x8b\x08"): {attach.Custom, 0, "map[]", "[]", aspects},
		`"user_data": "?"`:       {attach.Custom, 0, "map[]", "[]", aspects},
	} {
		g := readDemo(t, create("aws_launch_template.t", `"id": "lt-1", "image_id": "ami-1", `+attribute),
			group("aws_eks_node_group.g", `"launch_template": [{"id": "lt-1", "version": "1"}]`)).Groups[0]
		var taints []string
		for _, taint := range g.Taints {
			taints = append(taints, taint.ToString())
		}
		got := facts{g.Image.Family, g.MaxPods, fmt.Sprint(g.Labels), fmt.Sprint(taints), g.Unknown & aspects}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", attribute, diff)
		}
	}
}

func TestScalingGroups(t *testing.T) {
	c := readDemo(t,
		create("aws_launch_template.t", `"name": "nodes", "instance_type": "t3.large", `+oneHop),
		create("aws_autoscaling_group.web", `"tag": [{"key": "team", "value": "web"}]`),
		create("aws_autoscaling_group.nodes", `"name": "nodes", "min_size": 2, "max_size": 3, "desired_capacity": "?",
			"availability_zones": ["b", "a"], "tag": [{"key": "kubernetes.io/cluster/demo", "value": "owned"}],
			"mixed_instances_policy": [{"launch_template": [{"override": [{"instance_type": "m5.large"}, {"instance_type": "m6i.large"}],
			"launch_template_specification": [{"launch_template_id": "?", "launch_template_name": "nodes"}]}]}]`),
		create("aws_autoscaling_group_tag.t", `"autoscaling_group_name": "nodes", "tag": [{"key": "k", "value": "v"}]`))
	want := []cluster.Group{{
		Name: "nodes", Place: cluster.Place{File: "plan.json", Address: "aws_autoscaling_group.nodes"}, Manager: cluster.Self,
		InstanceTypes: []string{"m5.large", "m6i.large"}, Zones: []string{"a", "b"}, Min: 2, Max: 3, Start: 2, HopLimit: 1,
		Image: attach.Image{Family: attach.Custom}, Labels: map[string]string{},
		Tags: map[string]string{"kubernetes.io/cluster/demo": "owned", "k": "v"}, Unknown: cluster.Labels | cluster.Taints | cluster.NodeRole,
	}}
	if diff := cmp.Diff(want, c.Groups); diff != "" || c.MayLack(gap.Groups) {
		t.Errorf("partial: %v\n%s", c.MayLack(gap.Groups), diff)
	}
	c = readDemo(t, create("aws_launch_template.t", `"id": "?", "instance_type": "t3.large"`), create("aws_autoscaling_group.g",
		`"tag": [{"key": "k8s.io/cluster/demo"}], "launch_template": [{"id": "?"}], "mixed_instances_policy": "?"`))
	if g := c.Groups[0]; g.Unknown.Has(cluster.Types) || g.InstanceTypes[0] != "t3.large" {
		t.Errorf("a group without a mixed policy gave %+v", g)
	}
	if c := readDemo(t, create("aws_autoscaling_group.g", `"tag": "?"`)); !c.MayLack(gap.Groups) || len(c.Gaps) != 1 || len(c.Groups) != 0 {
		t.Errorf("a group with unknown tags gave %+v", c)
	}
}

func TestALaunchTemplateTiesAScalingGroupToItsCluster(t *testing.T) {
	tagged := func(resourceType, value string) string {
		return fmt.Sprintf(`"tag_specifications": [{"resource_type": %q, "tags": {"kubernetes.io/cluster/demo": %q}}]`,
			resourceType, value)
	}
	for template, want := range map[string]int{
		userData("/etc/eks/bootstrap.sh demo"):  1,
		userData("/etc/eks/bootstrap.sh $NAME"): 1,
		userData("yum install nginx"):           0,
		tagged("instance", "owned"):             1,
		tagged("instance", "shared"):            0,
		tagged("volume", "owned"):               0,
	} {
		c := readDemo(t, create("aws_launch_template.t", `"name": "nodes", "instance_type": "t3.large", `+template),
			create("aws_autoscaling_group.g", `"launch_template": [{"name": "nodes"}]`))
		if len(c.Groups) != want {
			t.Errorf("%s: got %d groups, want %d", template, len(c.Groups), want)
		}
	}
}

func TestTagsOfManagedGroups(t *testing.T) {
	for references, want := range map[string]string{
		"aws_eks_node_group.g[0].resources[0].autoscaling_groups[0].name": "map[k:v] false, map[] false, ",
		"aws_eks_node_group.g":                  "map[] true, map[] true, ",
		"aws_eks_node_group.g each.value.group": "map[] true, map[] true, ",
	} {
		got := ""
		for _, g := range readDemo(t, group("aws_eks_node_group.g[0]", ""), group("aws_eks_node_group.g[1]", ""), create("aws_autoscaling_group_tag.t",
			`"autoscaling_group_name": "?", "tag": [{"key": "k", "value": "v"}]`, "autoscaling_group_name", references)).Groups {
			got += fmt.Sprintf("%v %v, ", g.Tags, g.Unknown.Has(cluster.Tags))
		}
		if got != want {
			t.Errorf("%s: got %s want %s", references, got, want)
		}
	}
}

func TestNodeRole(t *testing.T) {
	attachment := func(policy, role string) planned {
		return create("aws_iam_role_policy_attachment.a", fmt.Sprintf(`"role": "?", "policy_arn": %q`, policy), "role", role)
	}
	const ebs = "arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy"
	for name, test := range map[string]struct {
		grant planned
		want  verdict.Verdict
	}{
		"the driver's policy":  {attachment(ebs, "aws_iam_role.node.name"), verdict.Yes},
		"on another role":      {attachment(ebs, "aws_iam_role.other.name"), verdict.No},
		"on an untraced role":  {attachment(ebs, "local.role"), verdict.Maybe},
		"a node's policy":      {attachment("arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy", "local.role"), verdict.No},
		"an unrelated one":     {attachment("arn:aws:iam::aws:policy/AWSXRayDaemonWriteAccess", "aws_iam_role.node.name"), verdict.No},
		"a policy of the user": {attachment("arn:aws:iam::123456789012:policy/Mine", "aws_iam_role.node.name"), verdict.Maybe},
		"an inline policy":     {create("aws_iam_role_policy.p", `"role": "node"`), verdict.Maybe},
	} {
		g := readDemo(t, test.grant, group("aws_eks_node_group.g", "", "node_role_arn", "aws_iam_role.node.arn"),
			create("aws_iam_role.node", `"name": "node", "managed_policy_arns": "?", "inline_policy": "?"`),
			create("aws_iam_role.other", `"name": "other"`)).Groups[0]
		if len(g.VolumeRoles) > 0 != (test.want == verdict.Yes) || g.Unknown.Has(cluster.NodeRole) != (test.want == verdict.Maybe) {
			t.Errorf("%s: has the policy: %v; unknown: %v", name, g.VolumeRoles, g.Unknown.Names())
		}
	}
}

func TestServerlessCompute(t *testing.T) {
	c := clustersOf(t, planOf(t,
		create("aws_eks_cluster.this", `"name": "demo", "compute_config": [{"enabled": true}], "kubernetes_network_config": [{"ip_family": "ipv6"}]`),
		create("aws_eks_fargate_profile.p", `"cluster_name": "demo", "selector": [{"namespace": "kube-system"}]`)))[0]
	if len(c.Groups) != 2 || c.Groups[0].Manager != cluster.AutoMode || c.Groups[1].Selectors[0].Namespace != "kube-system" || c.Network.IPv6 == nil {
		t.Errorf("got %+v", c)
	}
}
