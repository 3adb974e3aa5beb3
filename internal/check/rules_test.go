package check_test

import (
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func TestEveryRuleHasATable(t *testing.T) {
	files, _ := filepath.Glob("*_test.go")
	var tables strings.Builder
	for _, file := range files {
		tables.WriteString(harness.ReadFile(t, file))
	}
	for _, rule := range check.Rules {
		if !strings.Contains(tables.String(), `.judge(t, "`+rule.ID+`")`) {
			t.Errorf("%s has no table", rule.ID)
		}
	}
}

func TestInputAndValues(t *testing.T) {
	valuesUnknown := func(c *cluster.Cluster) { c.Drivers[0].ValuesUnknown = true }
	cases{
		"a key":          {scene{more: class("a", "parametrs: {}")}, `warning: Key "parametrs" is a near miss of "parameters"`},
		"a provisioner":  {scene{more: class("a", "provisioner: ebs.csi.aws.comm")}, `Provisioner "ebs.csi.aws.comm"`},
		"an API version": {scene{more: object("app/v1", "StatefulSet", "a", "")}, `API version "app/v1"`},
		"a real key":     {scene{more: class("a", "reclaimPolicy: Retain, mountOptions: []")}, silent},
	}.judge(t, "input-misspelled")
	cases{
		"a wrong type":  {scene{values: "node: {volumeAttachLimit: many}"}, `error: Driver value "node.volumeAttachLimit" must be`},
		"a sound value": {scene{values: "node: {volumeAttachLimit: 9}"}, silent},
		"a newer key":   {scene{addon: "v1.90.0-eksbuild.1", values: "node: {brandNew: 1}"}, notChecked + "newest known"},
		"not known":     {scene{change: valuesUnknown}, notChecked + "values are not known"},
	}.judge(t, "values-invalid")
	cases{
		"all is tolerated": {scene{values: "node: {tolerations: [{key: a, operator: Exists}]}"}, `"node.tolerations" has no effect`},
		"they count":       {scene{values: picky + "]}"}, silent},
		"not known":        {scene{change: valuesUnknown}, notChecked + "values are not known"},
	}.judge(t, "values-ignored")
}

func TestNodePluginCrashes(t *testing.T) {
	const blind, onlyIMDS = large + ", disablePodIMDS: true", "node: {metadataSources: imds"
	const disabled = ", env: [{name: AWS_EC2_METADATA_DISABLED, value: 'true'}]}"
	overlay := func(c *cluster.Cluster) { c.Network.CNI = attach.Overlay }
	cases{
		"falls back":      {scene{group: blind}, silent},
		"nothing works":   {scene{group: blind, values: onlyIMDS + "}"}, `warning: Node group "db" would run an EBS plugin that exits`},
		"advice: a last":  {scene{group: blind, values: "node: {metadataSources: 'imds,kubernetes'}"}, silent},
		"host network":    {scene{group: blind, values: onlyIMDS + ", hostNetwork: true}"}, silent},
		"switched off":    {scene{values: onlyIMDS + disabled}, "AWS_EC2_METADATA_DISABLED is set"},
		"no labeler":      {scene{values: "node: {metadataSources: metadata-labeler}"}, "labeler does not run"},
		"no such source":  {scene{values: "node: {metadataSources: 'imds,k8s'}"}, `"node.metadataSources" names the metadata source "k8s"`},
		"an overlay":      {scene{values: onlyIMDS + "}", change: overlay}, notChecked + "hop limit of 2 may not"},
		"hops not stated": {scene{group: large, values: onlyIMDS + "}", change: unknown(cluster.Metadata)}, notChecked + "IMDS hop limit"},
	}.judge(t, "node-plugin-crashes")
}

func TestKarpenterRules(t *testing.T) {
	karpenter := func(version string) func(*cluster.Cluster) {
		return func(c *cluster.Cluster) { c.Versions.Karpenter = release.Must(version) }
	}
	const split = "additionalDaemonSets: {a: {nodeSelector: {node.kubernetes.io/instance-type: m5.large}}}"
	cases{
		"old":           {scene{values: split, more: nodePool(""), change: karpenter("1.8.0")}, `NodePool "apps" would budget for 2`},
		"current":       {scene{values: split, more: nodePool(""), change: karpenter("1.14.0")}, silent},
		"one DaemonSet": {scene{more: nodePool("")}, silent},
		"no version":    {scene{values: split, more: nodePool("")}, notChecked + "--karpenter-version"},
	}.judge(t, "karpenter-daemonset-overhead")

	under := func(list string) string {
		taint := "{key: " + cluster.StartupTaintKey + ", effect: " + string(corev1.TaintEffectNoExecute) + "}"
		return strings.Replace(nodePool(""), "requirements", list+": ["+taint+"], requirements", 1)
	}
	cases{
		"permanent":       {scene{more: under("taints")}, `error: NodePool "apps" would launch no node for ordinary pods`},
		"at start-up":     {scene{more: under("startupTaints")}, silent},
		"a managed group": {scene{group: tainted(cluster.StartupTaintKey, "NoSchedule")}, silent},
	}.judge(t, "startup-taint-misplaced")
}

func TestInstanceTypeRules(t *testing.T) {
	cases{
		"alone":          {scene{group: large}, `note: Node group "db" would depend on m5.4xlarge alone`},
		"two types":      {scene{group: "instanceTypes: [m5.large, m6i.large]"}, silent},
		"a second group": {scene{group: large, others: []string{"name: b, instanceType: m6i.large, availabilityZones: [us-east-1a]"}}, silent},
		"in part":        {scene{group: large, change: partial}, notChecked + "only in part"},
	}.judge(t, "single-instance-type")
	const al2 = large + ", amiFamily: AmazonLinux2"
	poolOn := func(image string) string { return strings.Replace(nodePool(""), "amiFamily: AL2023", image, 1) }
	x86Image := func(c *cluster.Cluster) { c.Groups[1].Image, _ = attach.ParseImage("AL2023_x86_64_STANDARD") }
	cases{
		"mixed":          {scene{group: "instanceTypes: [m5.large, m7g.large]"}, `error: Node group "db" would mix x86 and arm64`},
		"wrong image":    {scene{group: "instanceType: m7g.large", change: x86Image}, "cannot boot AL2023_x86_64_STANDARD on m7g.large"},
		"AL2 on 1.33":    {scene{group: al2}, `warning: Node group "db" asks for Amazon Linux 2`},
		"AL2 on 1.32":    {scene{kubernetes: "1.32", group: al2}, silent},
		"held at 1.32":   {scene{group: al2, change: func(c *cluster.Cluster) { c.Groups[1].Kubernetes = "1.32" }}, silent},
		"an own AL2":     {scene{group: al2 + ", ami: ami-1"}, silent},
		"a pool's alias": {scene{more: poolOn("amiSelectorTerms: [{alias: al2@latest}]")}, "Move its EC2NodeClass"},
		"a pool's own":   {scene{more: poolOn("amiFamily: AL2, amiSelectorTerms: [{id: ami-1}]")}, silent},
		"all arm64":      {scene{group: "instanceTypes: [m6g.large, m7g.large]"}, silent},
	}.judge(t, "architecture-mismatch")
}

func TestRulesThatAskEC2(t *testing.T) {
	selling := func(region string, types ...string) *cluster.EC2Facts {
		facts := &cluster.EC2Facts{
			Region: region, Offerings: map[string][]string{"m7i.large": {"us-east-1a"}},
			SubnetZones: map[string]string{"subnet-a": "us-east-1a", "subnet-b": "us-east-1b"},
		}
		for _, name := range types {
			facts.Offerings[name] = []string{"us-east-1a"}
		}
		return facts
	}
	cases{
		"sold":           {scene{group: large, ec2: selling("us-east-1", "m5.4xlarge")}, silent},
		"not sold":       {scene{group: large, ec2: selling("us-east-1")}, `error: Node group "db" would get no node in us-east-1a`},
		"another region": {scene{ec2: selling("eu-west-1")}, "warning: Node group \"system\" cannot be checked against EC2 in eu-west-1"},
	}.judge(t, "type-not-offered")
	in := func(subnet string) scene {
		return scene{group: large, ec2: selling("us-east-1"), change: func(c *cluster.Cluster) {
			c.Groups[1].Subnets = map[string][]string{"us-east-1a": {subnet}}
		}}
	}
	cases{
		"its own zone": {in("subnet-a"), silent},
		"another zone": {in("subnet-b"), "subnet-b is in us-east-1b, not us-east-1a"},
		"no such one":  {in("subnet-c"), "which EC2 does not know"},
	}.judge(t, "subnet-zone-mismatch")
}
