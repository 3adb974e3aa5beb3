package planning

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
)

// Each · marks a place for a secret, and is followed by what stands there otherwise, up to the next ·.
const (
	secretNodes = `name: ·db·, managed_by: ·eks·, instance_types: [·m5.large·], zones: [·us-east-1a·], max_size: ·1·,
		ami_type: ·AL2023·, capacity_type: ·SPOT·, labels: {a: ·b·}, rules: {single-instance-type: ·off·},
		taint: [{key: ·a·, value: ·b·, effect: ·NoExecute·}]`
	secretCluster = `kubernetes_version: ·1.33·, addon_version: ·v1.64.0·, autoscaler_version: ·1.33.0·,
		limit_strategy: ·compact·, network: {cni: ·vpc·}, vpc_cni_values: ["·{}·", "env: ·{}·"],
		eks_module: {version: ·21·, node_groups: {a: {max_size: ·1·, ami_type: ·AL2023·, zone: ·us-east-1a·,
			instance_types: [·m5.large·], taints: {a: {key: a, effect: ·NO_EXECUTE·}}}}},
		values: ["·{}·", "node: {logLevel: ·2·, tolerations: [{key: ·a·, operator: ·Equal·, effect: ·NoExecute·}]}",
			"controller: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms:
			[{matchExpressions: [{key: a, operator: ·NotIn·, values: [·b·]}]}]}}}}"],
		manifests: ["·{kind: Service}·", "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {replicas: ·1·}}",
			"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: ebs.csi.aws.com,
			volumeBindingMode: ·WaitForFirstConsumer·, parameters: {type: ·gp3·, iops: ·3000·, encrypted: ·'true'·}}"]`
)

func TestNoMessageRepeatsARefusedValue(t *testing.T) {
	for resource, arguments := range map[string]string{
		"ebsk8s_node_pool": secretNodes, "ebsk8s_csi_addon": secretCluster + ", node_group: [{" + secretNodes + "}]",
	} {
		parts := strings.Split(arguments, "·")
		for i := 1; i < len(parts); i += 2 {
			t.Run(fmt.Sprint(resource, " ", parts[i], " ", i/2), func(t *testing.T) {
				text := strings.Join(parts[:i], "") + "'hunter 2!'" + strings.Join(parts[i+1:], "")
				result := judged(generate.Resources[resource])(generate.Request{Arguments: tree(t, "{"+text+"}")})
				got := fmt.Sprint(result.Faults)
				for _, finding := range report.Merge(result.Findings) {
					got += finding.Message()
				}
				if strings.Contains(got, "hunter") {
					t.Error(got)
				}
			})
		}
		sound := judged(generate.Resources[resource])(generate.Request{Arguments: tree(t, "{"+strings.Join(parts, "")+"}")})
		wantSaid(t, sound, "!fault at", "!error")
	}
}
