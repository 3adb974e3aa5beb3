package check_test

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func limitedPool(limits string) string {
	return strings.Replace(nodePool(""), "spec: {template", "spec: {limits: {"+limits+"}, template", 1)
}

func TestOnlyTypesThatAPoolLaunchesAreNamed(t *testing.T) {
	const noAccelerator = "{key: karpenter.k8s.aws/instance-accelerator-count, operator: DoesNotExist}"
	const noDisks = "{key: karpenter.k8s.aws/instance-category, operator: NotIn, values: [d]}"
	cases{
		"few processors":    {scene{more: limitedPool("cpu: 8")}, silent},
		"enough for one":    {scene{more: limitedPool("cpu: '32'")}, "NotIn [d3.8xlarge]"},
		"little memory":     {scene{more: limitedPool("memory: 64Gi")}, silent},
		"by hardware":       {scene{more: nodePool(noAccelerator + ", " + noDisks)}, silent},
		"a paused pool":     {scene{more: limitedPool("cpu: 0")}, "d3.8xlarge"},
		"an unknown limit":  {scene{more: limitedPool("cpu: '${cpus}'")}, notChecked + "whether cpu rules them out"},
		"a limit on others": {scene{more: limitedPool("example.com/widgets: 0")}, "d3.8xlarge"},
	}.judge(t, "no-volume-slots")
}

func TestEFAsTakeSlots(t *testing.T) {
	pool := nodePool("{key: node.kubernetes.io/instance-type, operator: In, values: [dl1.24xlarge]}")
	job := func(pod string) string {
		return object("batch/v1", "Job", "train", "spec: {template: {spec: {"+pod+
			"containers: [{resources: {limits: {vpc.amazonaws.com/efa: 4}}}]}}}")
	}
	listing := strings.Replace(pool, "AL2023", "AL2023, networkInterfaces: [{networkCardIndex: 0}]", 1)
	const limit = "node: {volumeAttachLimit: 30}"
	cases{
		"no pod asks":      {scene{values: limit, more: pool}, "14 further network interfaces"},
		"a pod asks":       {scene{values: limit, more: pool + job("")}, "17 further network interfaces"},
		"a pod elsewhere":  {scene{values: limit, more: pool + job("nodeSelector: {pool: system}, ")}, "14 further"},
		"the class's list": {scene{values: limit, more: listing + job("")}, "14 further"},
	}.judge(t, "attach-limit-too-high")
}

func TestKarpenterLabelRefused(t *testing.T) {
	pool := func(version, key string) scene {
		return scene{more: nodePool("{key: " + key + ", operator: In, values: [x]}"), change: func(c *cluster.Cluster) {
			c.Versions.Karpenter, _ = release.Parse(version)
		}}
	}
	const role = "node-role.kubernetes.io/db"
	cases{
		"before 1.9":       {pool("1.8.6", role), `NodePool "apps" would be rejected for ` + role},
		"upgraded":         {pool("1.9.0", role), silent},
		"an own prefix":    {pool("1.8.6", "example.com/db"), silent},
		"an exempt one":    {pool("1.8.6", "node.kubernetes.io/lifecycle"), silent},
		"a well-known one": {pool("1.8.6", "topology.kubernetes.io/region"), silent},
		"no version":       {pool("", role), notChecked + "--karpenter-version"},
	}.judge(t, "karpenter-label-refused")
}
