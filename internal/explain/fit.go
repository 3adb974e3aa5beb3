package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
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
	load      *schedule.Node
	obstacles schedule.Obstacles
}

// survey is how a pod fits all nodes. kube-scheduler reports only the first obstacle on each, so we ask our own.
// It leaves out the rules between pods, so that many pods share one, as they must when a whole zone is stuck.
type survey struct {
	// with holds the nodes by their obstacles. Each list is sorted.
	with map[schedule.Obstacles][]fit
	// inZone holds those that suit the volumes, and elsewhere the others that would take the pod without them.
	inZone, elsewhere []fit
	// starting holds the new nodes that will take the pod.
	starting []fit
}

func (v *view) loadOf(node *snapshot.Node) *schedule.Node {
	at, _ := slices.BinarySearchFunc(v.nodes, node, byName)
	return v.scheduled().Nodes[at]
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
	foreign := list.Where(q.wishes.Volumes, isForeign)
	q.wishes.Volumes = slices.DeleteFunc(q.wishes.Volumes, isForeign)
	if q.surveyed = q.surveys[likeness]; q.surveyed != nil {
		return q.surveyed
	}

	s := &survey{with: map[schedule.Obstacles][]fit{}}
	for i, load := range q.scheduled().Nodes {
		node := q.nodes[i]
		obstacles := q.obstaclesOn(node, load)
		if waitsForPlugin && q.lacksDriver(node) {
			obstacles |= noPlugin
		}
		if slices.ContainsFunc(foreign, func(v *schedule.Volume) bool { return v.Reaches(load.Node) == verdict.No }) {
			obstacles |= schedule.Unselected
		}
		f := fit{node, load, obstacles}
		s.with[obstacles] = append(s.with[obstacles], f)
		if obstacles&schedule.OtherZone == 0 {
			s.inZone = append(s.inZone, f)
		} else if obstacles&^ofVolumes == 0 {
			s.elsewhere = append(s.elsewhere, f)
		}
		if obstacles&^(noPlugin|notReady) == 0 && q.isRecent(node.Created) {
			s.starting = append(s.starting, f)
		}
	}
	q.surveys[likeness], q.surveyed = s, s
	return s
}

// ofVolumes are the obstacles that a pod without EBS volumes would not meet.
const ofVolumes = schedule.OtherZone | schedule.NoSlot | noPlugin

// obstaclesOn leaves out those that are only possible. The scheduler's own words stand in for them.
func (q *inquiry) obstaclesOn(node *snapshot.Node, load *schedule.Node) schedule.Obstacles {
	sure := load.RefusesItself(q.wishes).Sure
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
	if node.Cordoned && node.IsLeaving() {
		obstacles |= leaving
	}
	return obstacles
}

func (q *inquiry) obstaclesOfPeers(f fit) schedule.Obstacles {
	obstacles := f.load.RefusesForPeers(q.wishes).Sure
	if obstacles != 0 && !q.Shows(snapshot.Pods) {
		obstacles &^= schedule.Alone | schedule.Skewed // a pod that was not read may lift them
	}
	return obstacles
}

// firstOf returns up to so many nodes of a survey's list, from which no rule between pods keeps the pod.
func (q *inquiry) firstOf(fits []fit, most int) []*snapshot.Node {
	var nodes []*snapshot.Node
	for _, f := range fits {
		if q.obstaclesOfPeers(f) == 0 {
			if nodes = append(nodes, f.node); len(nodes) == most {
				break
			}
		}
	}
	return nodes
}

func (q *inquiry) anyOf(fits []fit) bool { return len(q.firstOf(fits, 1)) > 0 }

// lacksDriver is also true of a node that has no CSINode.
func (q *inquiry) lacksDriver(node *snapshot.Node) bool {
	return q.Shows(snapshot.CSINodes) && slices.ContainsFunc(q.mounts, func(m mount) bool {
		_, registered := q.Registrations[node.Name][m.Driver]
		return m.isEBS() && !registered
	})
}

// nodeThatLacksOnly returns a node that would take the pod but for this, or nil.
func (q *inquiry) nodeThatLacksOnly(obstacle schedule.Obstacles) *snapshot.Node {
	if nodes := q.firstOf(q.survey().with[obstacle], 1); len(nodes) > 0 {
		return nodes[0]
	}
	return nil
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
	return list.Map(taints, func(taint corev1.Taint) string { return taint.ToString() })
}
