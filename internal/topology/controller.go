package topology

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// TaintsAgainst returns the taints that leave a controller with no node at the start. It is nil if one may take it.
func (t *Topology) TaintsAgainst(controller *cluster.Controller) []corev1.Taint {
	if t.LacksNodes() != nil || t.ControllerOnFargate(controller).Verdict != verdict.No {
		return nil
	}
	pod := schedule.NewPod(controller.Pod)
	var taints []corev1.Taint
	for _, g := range t.Groups {
		switch {
		case g.Manager == cluster.Fargate || !g.MayStartWithNodes() || g.isSelectedBy(pod) == verdict.No:
		case pod.Tolerates(g.AnyNode()) != verdict.No:
			return nil
		default:
			taints = append(taints, g.LastingTaints()...)
		}
	}
	return taints
}

// FargateAnswer tells whether a Fargate profile claims some pods, and which one.
type FargateAnswer struct {
	Answer
	Profile *Group
}

// OnFargate tells whether a profile claims the pods with this namespace and these labels.
func (t *Topology) OnFargate(namespace string, labels map[string]string) FargateAnswer {
	found := FargateAnswer{Answer: No}
	for _, g := range t.Groups {
		switch schedule.OnFargate(g.Group, namespace, labels) {
		case verdict.Yes:
			return FargateAnswer{Yes, g}
		case verdict.Maybe:
			found.Answer = found.Or(UnsureOf(g.Object(),
				"which pods the Fargate profile selects is not known. Check again once it is."))
		}
	}
	return found
}

// ControllerOnFargate tells whether a profile claims the controller's pods.
func (t *Topology) ControllerOnFargate(controller *cluster.Controller) FargateAnswer {
	return t.OnFargate(t.Driver.RunsIn(), controller.Labels)
}
