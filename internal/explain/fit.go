package explain

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// These obstacles are ours. They tell apart some that are all the same to the scheduler, and have other cures.
const (
	// noPlugin is the start-up taint, or the lack of a label that the plugin adds.
	noPlugin schedule.Obstacles = 1 << (iota + 16)
	notReady
	// leaving is a node that is being deleted.
	leaving
)

// fit is how a pod fits a node.
type fit struct {
	node      *snapshot.Node
	obstacles schedule.Obstacles
}

// survey is how a pod fits all nodes. kube-scheduler reports only the first obstacle on each, so we ask our own.
// Pods that are alike share one, so that a zone's loss takes no more time than the dump takes to read.
type survey struct {
	// with holds the nodes by their obstacles, and inZone those that suit the volumes. Each list is sorted.
	with   map[schedule.Obstacles][]*snapshot.Node
	inZone []fit
	// elsewhere is the first node that would take the pod without its volumes, or nil.
	elsewhere *snapshot.Node
	// hasNewNode is set when a node that is still starting will take the pod.
	hasNewNode bool
}

// scheduled returns the nodes as the scheduler sees them, in the order of view.nodes.
func (v *view) scheduled() *schedule.Cluster {
	if v.cluster == nil {
		v.cluster = schedule.Observe(v.Snapshot)
	}
	return v.cluster
}

func (v *view) loadOf(node *snapshot.Node) *schedule.Node {
	nodes := v.scheduled().Nodes
	at, _ := slices.BinarySearchFunc(nodes, node.Name, func(n *schedule.Node, name string) int {
		return strings.Compare(n.Name, name)
	})
	return nodes[at]
}

func (q *inquiry) survey() *survey {
	if q.surveyed != nil {
		return q.surveyed
	}
	q.wishes = schedule.PodOf(q.Snapshot, q.pod)
	likeness := q.scheduled().Likeness(q.wishes)
	waitsForPlugin := q.schedulerSays().has(driverNotInstalled)
	if waitsForPlugin {
		likeness += driverNotInstalled
	}
	// What another driver's volumes ask of a node is no fault of EBS.
	isForeign := func(volume *schedule.Volume) bool { return !mayBeEBS(volume.Driver) }
	foreign := where(q.wishes.Volumes, isForeign)
	q.wishes.Volumes = slices.DeleteFunc(q.wishes.Volumes, isForeign)
	if q.surveyed = q.surveys[likeness]; q.surveyed != nil {
		return q.surveyed
	}

	s := &survey{with: map[schedule.Obstacles][]*snapshot.Node{}}
	for i, load := range q.scheduled().Nodes {
		node := q.nodes[i]
		obstacles := q.obstaclesOn(node, load)
		if waitsForPlugin && q.lacksDriver(node) {
			obstacles |= noPlugin
		}
		if slices.ContainsFunc(foreign, func(v *schedule.Volume) bool { return v.Reaches(load.Node) == verdict.No }) {
			obstacles |= schedule.Unselected
		}
		s.with[obstacles] = append(s.with[obstacles], node)
		if obstacles&schedule.OtherZone == 0 {
			s.inZone = append(s.inZone, fit{node, obstacles})
		} else if s.elsewhere == nil && obstacles&^ofVolumes == 0 {
			s.elsewhere = node
		}
		s.hasNewNode = s.hasNewNode || obstacles&^(noPlugin|notReady) == 0 && q.isRecent(node.Created)
	}
	q.surveys[likeness], q.surveyed = s, s
	return s
}

// ofVolumes are the obstacles that a pod without EBS volumes would not meet.
const ofVolumes = schedule.OtherZone | schedule.NoSlot | noPlugin

// obstaclesOn leaves out those that are only possible. The scheduler's own words stand in for them.
func (q *inquiry) obstaclesOn(node *snapshot.Node, load *schedule.Node) schedule.Obstacles {
	sure := load.Refuses(q.wishes).Sure
	obstacles := sure &^ (schedule.Tainted | schedule.OutOfReach)
	if sure&schedule.Tainted != 0 {
		for _, taint := range q.wishes.BlockedBy(load.Node) {
			obstacles |= obstacleOf(taint)
		}
	}
	if sure&schedule.OutOfReach != 0 {
		if slices.ContainsFunc(q.mounts, func(m mount) bool { return q.isUnregistered(node, m.Driver) }) {
			obstacles |= noPlugin
		} else {
			obstacles |= schedule.OtherZone
		}
	}
	if obstacles&(schedule.Alone|schedule.Skewed) != 0 && !q.Shows(snapshot.Pods) {
		obstacles &^= schedule.Alone | schedule.Skewed // a pod that was not read may lift them
	}
	if node.Cordoned && isLeaving(node) {
		obstacles |= leaving
	}
	return obstacles
}

// lacksDriver is also true of a node that has no CSINode.
func (q *inquiry) lacksDriver(node *snapshot.Node) bool {
	return q.Shows(snapshot.CSINodes) && slices.ContainsFunc(q.mounts, func(m mount) bool {
		_, registered := q.Registrations[node.Name][m.Driver]
		return m.isEBS() && !registered
	})
}

// nodeThatLacksOnly returns a node that would take the pod but for this, or nil.
func (q *inquiry) nodeThatLacksOnly(obstacle schedule.Obstacles) *snapshot.Node {
	if nodes := q.survey().with[obstacle]; len(nodes) > 0 {
		return nodes[0]
	}
	return nil
}

// leavingTaints are put on a node by what is about to terminate it.
var leavingTaints = []string{
	"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption", corev1.TaintNodeOutOfService,
}

func isLeaving(node *snapshot.Node) bool {
	return node.Deleted || slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool {
		return slices.Contains(leavingTaints, taint.Key) || strings.HasPrefix(taint.Key, "aws-node-termination-handler/")
	})
}

func obstacleOf(taint corev1.Taint) schedule.Obstacles {
	switch taint.Key {
	case cluster.StartupTaintKey:
		return noPlugin
	case corev1.TaintNodeUnschedulable:
		return schedule.Cordoned
	case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, "karpenter.sh/unregistered",
		"node.cloudprovider.kubernetes.io/uninitialized":
		return notReady
	}
	if cluster.IsTransient(taint) {
		return notReady
	}
	return schedule.Tainted
}

func taintNames(taints []corev1.Taint) []string {
	var names []string
	for _, taint := range taints {
		names = append(names, taint.ToString())
	}
	return names
}
