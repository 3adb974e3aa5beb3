package whatif

import (
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// arrival says whether a node is added without anybody's doing.
type arrival struct {
	verdict.Verdict
	// reason is a sentence, and fix is one unless the node is sure to come.
	reason, fix string
}

const discoveryTag = "k8s.io/cluster-autoscaler/enabled"

// arrival is that of the new node which a pod is given.
func (m *move) arrival() arrival {
	takes := func(o *offer) bool { return o.takes(m.pod) }
	if offers := m.to.group.offers; !m.hasVolume() && len(m.Spreads())+len(m.Affinity()) == 0 && len(list.Where(offers, takes)) == len(offers) {
		return m.to.comesAnywhere
	}
	return m.to.comes
}

// arrivalOf is for the next node of an offer.
func (t *trial) arrivalOf(o *offer, needsZone bool) arrival {
	g := o.group.next
	addOne := fmt.Sprintf("First add a node of %s in %s.", o.group.name, o.Zone)
	unless := func(v verdict.Verdict, reason string) arrival { return arrival{v, reason, addOne} }
	scaler := snapshot.Autoscaler
	if !g.IsAutoScalingGroup() {
		scaler = snapshot.Karpenter
	}
	isOwed := t.sizes[o.group].nodes < t.owed[o.group]
	hasAutoscaler := len(t.Cluster.Autoscalers) > 0 || t.Cluster.Versions.Autoscaler.Known() ||
		t.snapshot != nil && t.snapshot.HasScaled()
	_, isTagged := g.Tags[discoveryTag]
	switch {
	case g.IsUnready:
		return arrival{verdict.No, "None comes, as the NodePool is not ready.",
			fmt.Sprintf("First get it ready; kubectl describe nodepool %s says what it lacks.", phrase.ShellWord(g.Name))}
	case g.Manager == cluster.AutoMode:
		return arrival{Verdict: verdict.Yes, reason: "Auto Mode adds one."}
	case !isOwed && t.isDown[scaler]:
		return arrival{verdict.No, fmt.Sprintf("None comes, as %s loses its own pods.", scaler),
			fmt.Sprintf("Give %s a node that stays.", scaler)}
	case !isOwed && g.IsAutoScalingGroup() && !hasAutoscaler && t.snapshot != nil && t.snapshot.Shows(snapshot.Deployments):
		return unless(verdict.No, "None comes by itself, as the cluster has no Cluster Autoscaler.")
	case g.IsAutoScalingGroup() && t.spans[o.group] && needsZone:
		return arrival{verdict.Maybe, "It may come in another zone, as the group spans zones.",
			fmt.Sprintf("First add a group like %s that is in %s alone.", o.group.name, o.Zone)}
	case g.IsObserved && g.IsAutoScalingGroup():
		return unless(verdict.Maybe, "One may come: the input does not show the group's size and zones.")
	case g.IsObserved:
		return arrival{verdict.Maybe, "One may come: its NodePool is not in the input.", "Ask the cluster itself, which shows its NodePools."}
	case !o.isSure:
		return arrival{verdict.Maybe, "One may come: the input does not show that it has a subnet there.",
			fmt.Sprintf("See that %s has a subnet in %s.", o.group.name, o.Zone)}
	case !g.IsAutoScalingGroup():
		return arrival{Verdict: verdict.Yes, reason: "Karpenter adds one."}
	case isOwed:
		return arrival{Verdict: verdict.Yes, reason: "The group starts one by itself."}
	case !hasAutoscaler:
		return unless(verdict.Maybe, "One may come: the input shows no Cluster Autoscaler.")
	case g.Unknown.Has(cluster.MaxSize):
		return unless(verdict.Maybe, "One may come: the group's maximum size is not known.")
	case g.Manager != cluster.EKS && (!isTagged || t.sizes[o.group].nodes == 0):
		return unless(verdict.Maybe, "One may come, if the group's tags tell Cluster Autoscaler of it and of its labels.")
	case t.snapshot != nil && len(o.group.nodes) < g.Min && g.Fate != cluster.Created:
		return unless(verdict.Maybe, "One may come: the group has fewer nodes than its minimum, so it may not exist yet.")
	}
	return arrival{Verdict: verdict.Yes, reason: "Cluster Autoscaler adds one."}
}
