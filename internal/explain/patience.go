package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// tooEarly says why a pod may yet come right by itself, or returns "".
func (q *inquiry) tooEarly() string {
	switch {
	case q.stage == running && q.pod.Phase == corev1.PodRunning:
		return "" // the causes of a running pod have clocks of their own
	case q.stage == terminating && q.pod.Deadline.After(q.Now) && !q.isOnLostNode():
		return "that are within their time to stop"
	case q.isRecent(q.since()):
		return "that made progress in the last " + Span(q.minAge)
	case q.stage == starting && q.node == nil && q.Shows(snapshot.Nodes):
		return "whose node has just gone"
	case q.node != nil && q.isRecent(q.node.Created), q.stage == unscheduled && q.anyOf(q.survey().starting):
		return "whose node has only just started"
	case q.stage == unscheduled && q.awaitsScaleUp():
		return "for which an autoscaler is adding a node"
	case slices.ContainsFunc(q.mounts, q.isBeingReleased):
		return "whose volume's last user is still shutting down"
	}
	return ""
}

func (q *inquiry) isOnLostNode() bool { return q.node != nil && q.isLost(q.node) }

// awaitsScaleUp gives an autoscaler's promise only so long, as it may add nodes in the wrong zone for ever.
func (q *inquiry) awaitsScaleUp() bool {
	events := q.podEvents(q.pod, "TriggeredScaleUp", "Nominated", "NotTriggerScaleUp")
	return len(events) > 0 && events[0].Reason != "NotTriggerScaleUp" && q.age(q.since()) < slowSteps*q.minAge
}

// isBeingReleased tells whether another pod holds the volume, and is within its time to stop.
func (q *inquiry) isBeingReleased(m mount) bool {
	if q.stage != starting && !m.asks(corev1.ReadWriteOncePod) {
		return false
	}
	return slices.ContainsFunc(q.otherUsers(m), func(other *snapshot.Pod) bool {
		node := q.Nodes[other.Node]
		isAlive := node == nil || !q.isLost(node)
		return other.IsDeleted() && isAlive && (other.Deadline.After(q.Now) || q.isRecent(other.Deadline))
	})
}

// otherUsers returns the other pods that mount a volume.
func (q *inquiry) otherUsers(m mount) []*snapshot.Pod {
	return list.Where(q.holdersOf(m), func(pod *snapshot.Pod) bool { return pod != q.pod && !pod.HasEnded() })
}
