package explain

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// isOff tells whether EC2 says that the node can no longer write to a volume.
func (v *view) isOff(node *snapshot.Node) bool {
	instance := v.InstanceOf(node)
	return instance != nil && instance.IsOff()
}

// isLost tells whether the node's kubelet has been silent for too long, or its instance is off.
func (v *view) isLost(node *snapshot.Node) bool {
	return v.isOff(node) || node.Ready.Status == string(corev1.ConditionUnknown) && !v.isRecent(node.Ready.Since)
}

func (v *view) lossOf(node *snapshot.Node) []string {
	age := Span(v.age(node.Ready.Since))
	evidence := []string{fmt.Sprintf("Node %s has been Ready=%s for %s.", node.Name, node.Ready.Status, age)}
	if v.EC2 == nil {
		return evidence
	}
	switch instance, asked := v.EC2.Instances[node.Instance]; {
	case asked && instance == nil:
		return append(evidence,
			fmt.Sprintf("EC2 does not know its instance %s: it is long gone, or in another account.", node.Instance))
	case asked:
		return append(evidence, fmt.Sprintf("EC2 says that its instance %s is %s.", node.Instance, instance.State))
	}
	return evidence
}

// releaseFrom says how to get volumes off a lost node without two writers.
func (v *view) releaseFrom(node *snapshot.Node) Fix {
	const afterwards = " That deletes all its pods. Remove the taint if the node comes back:"
	taint := v.kubectl("taint", "node", node.Name, corev1.TaintNodeOutOfService+"=nodeshutdown:NoExecute")
	if v.isOff(node) {
		return do("EC2 says that the instance is off, so it is safe to release its pods and volumes."+afterwards, taint)
	}
	instance := "the instance"
	if node.Instance != "" {
		instance = "instance " + node.Instance
	}
	first := "Bring the node back if you can, as its pods may still be running: check its kubelet and its network."
	if v.lostNodes > 1 {
		first += fmt.Sprintf(" %d nodes are silent, so look for a common cause before you stop any.", v.lostNodes)
	}
	return do(first).then("Otherwise stop "+instance+". "+endsInstance).then(
		"Only once EC2 shows it stopped or terminated, release its pods and volumes. Before that, the taint or a "+
			"forced deletion or detachment can corrupt the data."+afterwards, taint)
}

var nodeLost = &Cause{
	ID: "node-lost", Title: "The pod's node is dead", stages: starting | running | terminating, find: findLostNode,
}

func findLostNode(q *inquiry) *Finding {
	node := q.node
	if node == nil {
		return nil
	}
	isUnready := node.Ready.IsFalse() && !q.isRecent(node.Ready.Since)
	if !q.isLost(node) && (!isUnready || q.stage == running) {
		return nil
	}
	f := &Finding{
		Summary:  fmt.Sprintf("Node %s has stopped working, and its pods keep their volumes there.", node.Name),
		Evidence: q.lossOf(node),
		Fix:      q.releaseFrom(node),
		Inferred: !q.isLost(node),
		stops:    q.podsOn[node.Name],
	}
	if !q.isLost(node) {
		f.Summary = fmt.Sprintf("Node %s reports that it is not ready, so it starts and stops no pods.", node.Name)
		f.Fix = do("Its kubelet is alive and its pods may be running, so force nothing. Its conditions say what to "+
			"repair, such as the container runtime or the CNI:", q.kubectl("describe", "node/"+node.Name),
		).then("If it cannot be repaired, see that its zone has room for its pods, drain it, which restarts them " +
			"all, and stop its instance. " + endsInstance)
	}
	if q.stage == terminating {
		f.Evidence = append(f.Evidence, "The pod is deleted, and no kubelet confirms that it has stopped.")
	}
	return f
}
