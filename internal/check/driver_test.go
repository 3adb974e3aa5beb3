package check_test

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const (
	large = "instanceType: m5.4xlarge"
	picky = "node: {tolerateAllTaints: false, tolerations: [{key: CriticalAddonsOnly, operator: Exists}, "
)

func tainted(key, effect string) string {
	return large + ", taints: [{key: " + key + ", effect: " + effect + "}]"
}

func TestNodePluginMissing(t *testing.T) {
	const brief, lasting = "{operator: Exists, effect: NoExecute, tolerationSeconds: 300}", "{key: a, operator: Exists}"
	cases{
		"preference":        {scene{group: tainted("a", "PreferNoSchedule"), values: picky + "]}"}, silent},
		"start-up taint":    {scene{group: tainted("node.cilium.io/agent-not-ready", "NoExecute"), values: picky + "]}"}, silent},
		"brief toleration":  {scene{group: tainted("a", "NoExecute"), values: picky + brief + "]}"}, "only for a time"},
		"brief one first":   {scene{group: tainted("a", "NoExecute"), values: picky + brief + "," + lasting + "]}"}, "only for a time"},
		"lasting one first": {scene{group: tainted("a", "NoExecute"), values: picky + lasting + "," + brief + "]}"}, silent},
		"no volumes":        {scene{group: tainted("a", "NoSchedule"), values: picky + "]}", change: func(c *cluster.Cluster) { c.MarkNoEBS("db") }}, silent},
		"hybrid":            {scene{group: large + ", labels: {eks.amazonaws.com/compute-type: hybrid}"}, silent},
		"taints unknown":    {scene{group: large, values: picky + "]}", change: unknown(cluster.Taints)}, notChecked + "resolve the taints"},
		"any taint will do": {scene{group: large, change: unknown(cluster.Taints | cluster.Labels)}, silent},
		"labels unknown":    {scene{group: large, values: "node: {nodeSelector: {pool: system}}", change: unknown(cluster.Labels)}, notChecked + "selects nodes by pool"},
		"one zone left out": {scene{group: large + ", availabilityZones: [us-east-1a, us-east-1b]", values: "node: {nodeSelector: {topology.kubernetes.io/zone: us-east-1a}}"}, "No DaemonSet's nodeSelector"},
		"old Windows":       {scene{addon: "v1.39.0-eksbuild.1", group: large + ", amiFamily: WindowsServer2022CoreContainer"}, "node.enableWindows"},
		"a1":                {scene{addon: "v1.50.3-eksbuild.1", group: "instanceTypes: [a1.large, m6g.large]"}, "on a1.large"},
		"a1 catered for":    {scene{addon: "v1.50.3-eksbuild.1", group: "instanceType: a1.large", values: "a1CompatibilityDaemonSet: true"}, silent},
	}.judge(t, "node-plugin-missing")
}

func TestNodePluginDoubled(t *testing.T) {
	helmToo := func(c *cluster.Cluster) { c.Apply(cluster.Settings{ChartVersion: release.NewestChart}) }
	cases{
		"twin, in two groups": {scene{group: large, values: "node: {nodeSelector: {kubernetes.io/os: linux}}"}, `groups "db" and "system"`},
		"twin switched off":   {scene{values: "node: {enableWindows: false, nodeSelector: {kubernetes.io/os: linux}}"}, silent},
		"second one evicted":  {scene{group: tainted("a", "NoExecute") + ", labels: {pool: db}", values: "node: {tolerateAllTaints: false}\nadditionalDaemonSets: {db: {tolerateAllTaints: true, nodeSelector: {pool: db}}}"}, "ebs-csi-node-db and ebs-csi-node"},
		"installed twice":     {scene{change: helmToo}, "installed 2 times"},
	}.judge(t, "node-plugin-doubled")
}

func TestAttachLimitTooHigh(t *testing.T) {
	const limit = "node: {volumeAttachLimit: 25}"
	otherCNI := func(c *cluster.Cluster) { c.NetworkUnknown = true }
	onlyDB := func(c *cluster.Cluster) { c.MarkNoEBS("system") }
	boundByMaxPods := func(unknown cluster.Aspects) func(*cluster.Cluster) {
		return func(c *cluster.Cluster) {
			c.Network = attach.Network{ENIBound: attach.MaxPods, PrefixDelegation: new(true)}
			c.Groups[1].Unknown |= unknown
		}
	}
	cases{
		"second disk":             {scene{group: "instanceType: m7i.large, amiFamily: Bottlerocket", values: "node: {volumeAttachLimit: 31}"}, "safe limit is 30"},
		"by an argument":          {scene{group: large, values: "node: {volumeAttachLimit: 19, additionalArgs: [--volume-attach-limit=20]}"}, "in additionalArgs to 19"},
		"0 is no limit":           {scene{group: large, values: "node: {additionalArgs: [--volume-attach-limit=0]}", change: onlyDB}, `warning: Node group "db" would advertise any number of volumes on m5.4xlarge, where the safe limit is 19`},
		"whatever the disks":      {scene{group: large, values: limit, change: unknown(cluster.Disks)}, "safe limit is at most 19"},
		"depends on the disks":    {scene{group: large, values: "node: {volumeAttachLimit: 19}", change: unknown(cluster.Disks)}, notChecked + "resolve the disks"},
		"bound by max pods":       {scene{group: large, values: limit, change: boundByMaxPods(0)}, silent},
		"depends on max pods":     {scene{group: large, values: limit, change: boundByMaxPods(cluster.MaxPods)}, notChecked + "resolve the max pods"},
		"depends on the CNI":      {scene{group: large, values: limit, change: otherCNI}, notChecked + "--cni"},
		"whatever the CNI":        {scene{group: large, values: "node: {volumeAttachLimit: 27}", change: otherCNI}, "27 volumes"},
		"hundreds of types":       {scene{values: limit, more: nodePool("")}, " more."},
		"requirements rule out":   {scene{values: limit, more: nodePool("{key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ['7']}, {key: karpenter.k8s.aws/instance-category, operator: In, values: [m]}")}, silent},
		"requirement beyond us":   {scene{values: limit, more: nodePool("{key: karpenter.k8s.aws/instance-not-yet-invented, operator: Exists}")}, notChecked + "instance-not-yet-invented"},
		"values not known so far": {scene{group: large, values: limit, change: func(c *cluster.Cluster) { c.Drivers[0].ValuesUnknown = true }}, notChecked + "values are not known"},
	}.judge(t, "attach-limit-too-high")
}

func TestAttachCountDrifts(t *testing.T) {
	const blind = large + ", disablePodIMDS: true"
	cases{
		"few pods":             {scene{group: "instanceType: t3.medium"}, silent},
		"enough reserved":      {scene{group: large, values: "node: {reservedVolumeAttachments: 8}"}, silent},
		"too little reserved":  {scene{group: large, values: "node: {reservedVolumeAttachments: 7}"}, "20 volumes"},
		"host network":         {scene{kubernetes: "1.34", group: blind, values: "node: {hostNetwork: true}"}, silent},
		"IMDSv1":               {scene{kubernetes: "1.34", group: blind, change: func(c *cluster.Cluster) { c.Groups[1].TokensOptional = true }}, silent},
		"hop limit":            {scene{kubernetes: "1.34", group: blind}, "was read. Set node.hostNetwork to true"},
		"metadata not used":    {scene{kubernetes: "1.34", group: large, values: "node: {metadataSources: kubernetes}"}, "Add imds"},
		"hop limit unknown":    {scene{kubernetes: "1.34", group: large, change: unknown(cluster.Metadata)}, notChecked + "IMDS hop limit"},
		"whatever the hops":    {scene{group: large, change: unknown(cluster.Metadata)}, "counts once"},
		"old driver":           {scene{kubernetes: "1.34", addon: "v1.45.0-eksbuild.2", group: large}, "counts once"},
		"refresh switched off": {scene{kubernetes: "1.34", group: large, values: "nodeAllocatableUpdatePeriodSeconds: 0"}, "counts once"},
		"hidden disk":          {scene{kubernetes: "1.34", group: "instanceType: m7i.4xlarge, amiFamily: Bottlerocket, disablePodIMDS: true"}, "safe limit is 30"},
		"reserve hides a disk": {scene{kubernetes: "1.34", group: "instanceType: m7i.4xlarge, amiFamily: Bottlerocket", values: "node: {reservedVolumeAttachments: 1}"}, "lower than"},
		"upstream 1.34":        {scene{kubernetes: "1.34", group: large, change: func(c *cluster.Cluster) { c.ByKops = true }}, "counts once"},
	}.judge(t, "attach-count-drifts")
}

func TestOtherAttachmentRules(t *testing.T) {
	cases{
		"fixed limit":       {scene{addon: "v1.50.2-eksbuild.1", group: large, values: "node: {volumeAttachLimit: 19}"}, silent},
		"type with its row": {scene{addon: "v1.50.2-eksbuild.1", group: "instanceType: m5d.4xlarge"}, silent},
		"accelerators":      {scene{addon: "v1.33.0-eksbuild.1", group: "instanceType: g5.xlarge"}, "1.34.0"},
		"measured ceiling":  {scene{kubernetes: "1.34", group: "instanceType: t4g.xlarge"}, "no release corrects"},
	}.judge(t, "driver-miscounts")
	cases{
		"among usable types": {scene{more: nodePool("")}, "NotIn [d3.8xlarge, d3en.12xlarge, inf1.24xlarge]"},
		"as a warning":       {inProvider(scene{more: nodePool("")}), "warning: "},
		"alone":              {scene{more: nodePool("{key: node.kubernetes.io/instance-type, operator: In, values: [d3.8xlarge]}")}, "error: "},
	}.judge(t, "no-volume-slots")
	cases{
		"cancelled": {scene{values: "node: {reservedVolumeAttachments: 2}\nadditionalDaemonSets: {a: {volumeAttachLimit: 9, reservedVolumeAttachments: -1}}"}, silent},
		"inherited": {scene{values: "node: {reservedVolumeAttachments: 2, volumeAttachLimit: 9}\nadditionalDaemonSets: {a: {}}"}, `value "node" would`},
	}.judge(t, "attach-limit-conflict")
	cases{
		"just enough":      {scene{group: large + ", maxPodsPerNode: 234"}, silent},
		"small types only": {scene{group: "instanceTypes: [m5.4xlarge, t3.small], maxPodsPerNode: 110"}, "leave out t3.small"},
		"one more":         {scene{group: large + ", maxPodsPerNode: 235"}, "addresses for 234"},
		"IPv6":             {scene{group: large + ", maxPodsPerNode: 235", change: func(c *cluster.Cluster) { c.Network.IPv6 = new(true) }}, silent},
	}.judge(t, "max-pods-exceeds-addresses")
}

func TestController(t *testing.T) {
	const apart = "controller: {replicaCount: 3, affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: ebs-csi-controller}}}]}}}"
	const ownList = "controller: {tolerations: [{key: other, operator: Exists}]}"
	onFargate := func(selected, installedIn string) func(*cluster.Cluster) {
		return func(c *cluster.Cluster) {
			c.Groups = append(c.Groups, cluster.NewFargate("fp", cluster.Place{}, []cluster.FargateSelector{{Namespace: selected}}))
			c.Drivers[0].Namespace = installedIn
		}
	}
	cases{
		"on Fargate":           {scene{values: ownList, change: onFargate("kube-system", "")}, silent},
		"on Fargate elsewhere": {scene{values: ownList, change: onFargate("storage", "storage")}, silent},
		"beside Fargate":       {scene{values: ownList, change: onFargate("kube-system", "storage")}, "no node to run on"},
		"CriticalAddonsOnly":   {scene{}, silent},
		"default replaced":     {scene{values: ownList}, "CriticalAddonsOnly"},
		"in part":              {scene{values: ownList, change: partial}, notChecked + "only in part"},
		"Karpenter supplies":   {scene{values: ownList, more: nodePool("")}, silent},
		"other group at zero":  {scene{values: ownList, group: large + ", minSize: 0, desiredCapacity: 0, maxSize: 3"}, "no node to run on"},
		"too few hosts":        {scene{values: apart}, "2 of its 3 replicas"},
		"one tiny node":        {scene{values: ownList, group: "instanceType: t3.micro, desiredCapacity: 1"}, "warning: The driver's controller would run 1 of its 2"},
		"two tiny nodes":       {scene{values: ownList, group: "instanceType: t3.micro, desiredCapacity: 2"}, silent},
		"enough hosts":         {scene{values: apart, group: large}, silent},
	}.judge(t, "controller-unschedulable")

	noRole := func(c *cluster.Cluster) { c.ControllerHasRole, c.Roles = false, nil }
	cases{
		"node role": {scene{group: large + ", iam: {withAddonPolicies: {ebs: true}}", values: "controller: {nodeSelector: {eks.amazonaws.com/nodegroup: db}}", change: noRole}, silent},
		"Fargate lends none": {scene{
			group: large + ", iam: {withAddonPolicies: {ebs: true}}", values: "controller: {tolerations: [{key: other, operator: Exists}]}",
			change: func(c *cluster.Cluster) { noRole(c); onFargate("kube-system", "")(c) },
		}, `warning: Node group "fp" can take the driver's controller`},
		"out of reach": {scene{group: large + ", iam: {withAddonPolicies: {ebs: true}}, disablePodIMDS: true", change: noRole}, "no AWS credentials"},
		"own role":     {scene{group: large + ", iam: {instanceRoleARN: 'arn:aws:iam::1:role/n'}", change: noRole}, notChecked + "node role's policies"},
		"policy": {scene{change: func(c *cluster.Cluster) {
			c.Roles = []cluster.Role{{Field: "serviceAccountRoleARN", ARN: "arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy"}}
		}}, "policy in place of a role"},
	}.judge(t, "controller-credentials")
}

func TestSensitiveValuesAreJudgedAndNotQuoted(t *testing.T) {
	report := scene{
		group: large, values: "hunter2: 1\nadditionalDaemonSets: {hunter2: {volumeAttachLimit: 4242}}",
		change: func(c *cluster.Cluster) { c.Drivers[0].Sensitive = true },
	}.run(t)
	var text string
	for _, f := range report.Findings {
		text += f.Subject + f.Message()
	}
	if strings.Contains(text, "hunter2") || strings.Contains(text, "4242") || !strings.Contains(text, "attach-limit-too-high") || !strings.Contains(text, "values-invalid") {
		t.Error(text)
	}
}

func TestAdviceForOneLimitSuitsEveryGroup(t *testing.T) {
	report := scene{group: large, values: "node: {volumeAttachLimit: 40}"}.run(t)
	f := report.Findings[0]
	if f.Subject != "db, system" || !strings.Contains(f.Fix, "node.volumeAttachLimit to 19") ||
		!strings.Contains(f.Detail, `Likewise "system" with 31 safe on m7a.large.`) {
		t.Error(f.Message())
	}
}
