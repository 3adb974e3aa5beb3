// Package schedule is the one answer to "does this pod fit on this node?", as kube-scheduler would give it.
// It serves nodes that run and nodes that a group can come to have. Where something is unknown, the answer is maybe.
//
// It does not model host ports or dynamic resource claims, and only a Crowd knows of preemption.
package schedule

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Obstacles is a set of reasons for which a node does not take a pod.
type Obstacles uint

// The obstacles. kube-scheduler names only the first that it meets on a node, in this order.
const (
	Cordoned Obstacles = 1 << iota
	Tainted
	// Unselected is the pod's node selector or node affinity.
	Unselected
	// NoRoom is too little of a resource, or too many pods.
	NoRoom
	NoSlot
	OtherZone
	// OutOfReach is a node in a volume's zone that lacks another label which the volume requires.
	OutOfReach
	// Skewed is a hard topology spread.
	Skewed
	// Alone is the pod's required affinity, Shunned its anti-affinity, and Repelled that of another pod.
	Alone
	Shunned
	Repelled
)

// Refusal is what keeps a pod off a node. Possible holds the obstacles that depend on something unknown.
type Refusal struct{ Sure, Possible Obstacles }

// Fits tells whether the node takes the pod.
func (r Refusal) Fits() verdict.Verdict {
	return min(verdict.Of(r.Sure == 0), max(verdict.Of(r.Possible == 0), verdict.Maybe))
}

func (r Refusal) with(other Refusal) Refusal {
	return Refusal{r.Sure | other.Sure, r.Possible | other.Possible}
}

func (r *Refusal) unless(passes verdict.Verdict, obstacle Obstacles) {
	switch passes {
	case verdict.No:
		r.Sure |= obstacle
		r.Possible &^= obstacle
	case verdict.Maybe:
		r.Possible |= obstacle &^ r.Sure
	}
}

// Range holds an amount that may be known only by its bounds.
type Range struct{ Least, Most int64 }

// AnyAmount is an amount of which nothing is known.
var AnyAmount = Range{0, math.MaxInt64}

// Exactly is an amount that is known.
func Exactly(amount int64) Range { return Range{amount, amount} }

// Reaches tells whether the amount is at least this one.
func (r Range) Reaches(amount int64) verdict.Verdict {
	return max(verdict.Of(r.Least >= amount), min(verdict.Of(r.Most >= amount), verdict.Maybe))
}

// Node is one node with the pods that it has.
type Node struct {
	cluster.Node
	// Allocatable without an entry for pods takes any number of them. Of another resource without one,
	// a running node has none, and any other may have some.
	Allocatable map[corev1.ResourceName]Range
	// Limits holds, by driver, how many volumes the node advertises. Without one it takes any number.
	Limits map[string]Range
	// IsCordoned keeps pods off even before the node has its taint for that.
	IsCordoned bool

	among     *Cluster
	taints    []corev1.Taint
	requested cluster.Resources
	// vague counts the pods that may ask for more than requested holds.
	vague int
	// mounts counts the pods of each volume, and used the volumes of each driver. Attached ones count without a pod.
	mounts, used map[string]int
	attached     map[string]bool
	// pods are those that take room, and lowest is no more than the least of their priorities.
	pods   []*Pod
	lowest int32
}

// NewNode adds an empty node to the cluster.
func (c *Cluster) NewNode(node cluster.Node) *Node {
	n := &Node{
		Node: node, among: c, taints: node.Taints(), requested: cluster.Resources{}, lowest: math.MaxInt32,
		mounts: map[string]int{}, used: map[string]int{}, attached: map[string]bool{},
	}
	c.Nodes, c.asked, c.domains = append(c.Nodes, n), nil, nil
	return n
}

var cordon = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// Refuses returns all that keeps the pod off the node.
func (n *Node) Refuses(pod *Pod) Refusal { return n.RefusesItself(pod).with(n.RefusesForPeers(pod)) }

// RefusesItself is the half of Refuses that pods of one Likeness have in common: all but the rules between pods.
func (n *Node) RefusesItself(pod *Pod) Refusal {
	return n.refusesAlways(pod).with(n.refusesForRoom(pod))
}

// refusesAlways is the part of RefusesItself that no other pod bears on.
func (n *Node) refusesAlways(pod *Pod) Refusal {
	var r Refusal
	if n.IsCordoned {
		_, tolerated := pod.Toleration(cordon)
		r.unless(tolerated, Cordoned)
	}
	for _, taint := range n.taints {
		obstacle := Tainted
		if taint.Key == corev1.TaintNodeUnschedulable {
			obstacle = Cordoned
		}
		_, tolerated := pod.Toleration(taint)
		r.unless(tolerated, obstacle)
	}
	r.unless(pod.toleratesUnknown(n.Group), Tainted)
	r.unless(pod.Selects(n.Node), Unselected)
	for _, volume := range pod.Volumes {
		isInZone := volume.IsInZoneOf(n.Node)
		if r.unless(isInZone, OtherZone); isInZone != verdict.No {
			r.unless(volume.Reaches(n.Node), OutOfReach)
		}
	}
	return r
}

func (n *Node) refusesForRoom(pod *Pod) Refusal {
	var r Refusal
	r.unless(n.hasRoom(corev1.ResourcePods, 1), NoRoom)
	for name, amount := range pod.Requests {
		r.unless(n.hasRoom(name, amount), NoRoom)
	}
	if pod.MayAskMore {
		r.unless(verdict.Maybe, NoRoom)
	}
	for _, volume := range pod.Volumes {
		if limit, isLimited := n.Limits[volume.Driver]; isLimited && n.mounts[volume.Key] == 0 {
			r.unless(limit.Reaches(int64(n.used[volume.Driver]+n.SlotsNeeded(pod, volume.Driver))), NoSlot)
		}
	}
	return r
}

func (n *Node) hasRoom(name corev1.ResourceName, amount int64) verdict.Verdict {
	allocatable, isStated := n.Allocatable[name]
	switch {
	case amount <= 0, !isStated && name == corev1.ResourcePods:
		return verdict.Yes
	case !isStated && !n.IsRunning():
		allocatable = AnyAmount
	case n.vague > 0 && name != corev1.ResourcePods:
		allocatable.Least = 0
	}
	return allocatable.Reaches(n.requested[name] + amount)
}

// Lacks lists, sorted, the resources of which the node is sure to have too little left for the pod.
func (n *Node) Lacks(pod *Pod) []corev1.ResourceName {
	var names []corev1.ResourceName
	if n.hasRoom(corev1.ResourcePods, 1) == verdict.No {
		names = append(names, corev1.ResourcePods)
	}
	for name, amount := range pod.Requests {
		if n.hasRoom(name, amount) == verdict.No {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// SlotsUsed counts the volumes of a driver that the scheduler holds against the node's limit.
func (n *Node) SlotsUsed(driver string) int { return n.used[driver] }

// Mounts tells whether a pod on the node has the volume with this key.
func (n *Node) Mounts(key string) bool { return n.mounts[key] > 0 }

// SlotsNeeded leaves out the volumes that a pod on the node mounts already. One that is merely attached counts twice.
func (n *Node) SlotsNeeded(pod *Pod, driver string) int {
	needed := 0
	for _, volume := range pod.Volumes {
		if volume.Driver == driver && !n.Mounts(volume.Key) {
			needed++
		}
	}
	return needed
}

// Add puts a pod on the node, whether it fits or not. The pod must not change afterwards.
func (n *Node) Add(pod *Pod) {
	n.count(pod, 1)
	n.pods, n.lowest = append(n.pods, pod), min(n.lowest, pod.priority)
	n.among.push(resident{pod, n})
}

// MayAdd is Add for a pod that may or may not come. The room that it would take is no longer sure.
func (n *Node) MayAdd(pod *Pod) {
	for name, room := range n.Allocatable {
		if room.Least -= pod.Requests[name]; name == corev1.ResourcePods {
			room.Least--
		} else if pod.MayAskMore {
			room.Least = 0
		}
		n.Allocatable[name] = room
	}
}

// Emptied returns the node without its pods and volumes, in a cluster of its own.
func (n *Node) Emptied() *Node {
	empty := new(Cluster).NewNode(n.Node)
	empty.Allocatable, empty.Limits, empty.IsCordoned = n.Allocatable, n.Limits, n.IsCordoned
	return empty
}

// Copy adds a node like another to the cluster, with its attachments and without the pods that leave.
func (c *Cluster) Copy(n *Node, leaves func(*Pod) bool) *Node {
	own := c.NewNode(n.Node)
	own.Allocatable, own.Limits, own.IsCordoned = n.Allocatable, n.Limits, n.IsCordoned
	own.used, own.attached, own.mounts = maps.Clone(n.used), n.attached, maps.Clone(n.mounts)
	own.requested, own.vague = maps.Clone(n.requested), n.vague
	for _, pod := range n.pods {
		if leaves != nil && leaves(pod) {
			own.count(pod, -1)
		} else {
			own.pods, own.lowest = append(own.pods, pod), min(own.lowest, pod.priority)
			c.push(resident{pod, own})
		}
	}
	return own
}

// Withdraw takes back the last Copy, to whose node nothing has been added since.
func (c *Cluster) Withdraw() {
	for range len(c.Nodes[len(c.Nodes)-1].pods) {
		c.pop()
	}
	c.Nodes, c.asked, c.domains = withoutLast(c.Nodes), nil, nil
}

// Cordon closes a running node as kubectl does, with the taint that follows.
func (n *Node) Cordon() {
	closed := *n.Group
	closed.Taints = append(slices.Clip(closed.Taints), cordon)
	n.Group, n.IsCordoned = &closed, true
	n.taints, n.among.asked, n.among.domains = n.Taints(), nil, nil
}

// Pods lists those that take room on the node.
func (n *Node) Pods() []*Pod { return n.pods }

// count adds what a pod takes or, with -1, gives it back.
func (n *Node) count(pod *Pod, change int) {
	n.requested[corev1.ResourcePods] += int64(change)
	for name, amount := range pod.Requests {
		n.requested[name] += amount * int64(change)
	}
	if pod.MayAskMore {
		n.vague += change
	}
	for _, volume := range pod.Volumes {
		before := n.Mounts(volume.Key)
		if n.mounts[volume.Key] += change; before != n.Mounts(volume.Key) && !n.attached[volume.Key] {
			n.used[volume.Driver] += change
		}
	}
}

// attach records a VolumeAttachment. It takes a slot whatever its status, and whether a pod uses it or not.
func (n *Node) attach(driver, key string) {
	if !n.Mounts(key) && !n.attached[key] {
		n.used[driver]++
	}
	n.attached[key] = true
}
