package topology

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// FargateAnswer tells whether a Fargate profile claims some pods, and which one.
type FargateAnswer struct {
	Answer
	Profile *Group
}

// OnFargate tells whether a profile claims the pods with this namespace and these labels.
func (t *Topology) OnFargate(namespace string, labels map[string]string) FargateAnswer {
	found := FargateAnswer{Answer: no}
	for _, g := range t.Groups {
		switch schedule.OnFargate(g.Group, namespace, labels) {
		case verdict.Yes:
			return FargateAnswer{yes, g}
		case verdict.Maybe:
			found.Answer = found.Or(maybe(MissingFor(g.Object(),
				"which pods the Fargate profile selects is not known. Check again once it is.")))
		}
	}
	return found
}

// RunsOnFargate tells whether a Fargate profile claims the workload's pods.
func (t *Topology) RunsOnFargate(w *Workload) FargateAnswer {
	if w.Annotations[cluster.ComputeTypeLabel] == "ec2" {
		return FargateAnswer{Answer: no}
	}
	return t.OnFargate(w.Namespace, w.Labels)
}

func (t *Topology) controllerOnFargate(controller *cluster.Controller) FargateAnswer {
	return t.OnFargate(t.Driver.namespace(), controller.Labels)
}

// LacksNodesBesideFargate is set for a driver with Fargate alone. The nodes that it serves must then be elsewhere.
func (t *Topology) LacksNodesBesideFargate() Missing {
	hasNodes := func(g *Group) bool { return g.Manager != cluster.Fargate }
	if t.Driver.Assumed || len(t.Groups) == 0 || slices.ContainsFunc(t.Groups, hasNodes) {
		return nil
	}
	return missing("The input shows only Fargate, which mounts no EBS volume, so no node was checked. " +
		"Add the cluster's node groups or NodePools.")
}
