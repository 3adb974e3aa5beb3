package kube

import (
	"cmp"
	"strconv"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// scaler reads a HorizontalPodAutoscaler, or KEDA's ScaledObject, which makes one. One whose target or maximum is not
// known is passed over, as it can only raise a level.
func (r *reader) scaler(node *value.Node) {
	spec := node.At("spec")
	most := spec.At("maxReplicas")
	if r.Object.Kind == "ScaledObject" {
		most = cmp.Or(spec.At("maxReplicaCount"), &value.Node{Text: "100"})
	}
	if most == nil {
		return
	}
	if count, err := strconv.ParseUint(most.Text, 10, 31); err == nil {
		r.Part.Scalers = append(r.Part.Scalers, cluster.Scaler{
			Kind: cmp.Or(spec.TextAt("scaleTargetRef", "kind"), cluster.Deployment), Name: spec.TextAt("scaleTargetRef", "name"),
			Namespace: cmp.Or(node.TextAt("metadata", "namespace"), defaultNamespace), Most: int(count),
		})
	}
}
