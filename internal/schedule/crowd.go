package schedule

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Crowd is the pods that look for nodes at one time, as after a drain. Place tries one order of them.
// Prospect says what holds in every order, whichever node the scheduler prefers.
type Crowd struct {
	cluster *Cluster
	open    []*Node
	kinds   []*kind
	kindOf  map[string]*kind
	// waiting has the pods on no node, so that terms find those that they select.
	waiting Cluster
	members map[*Pod]*member
	// isRestless is set once it is known whether some pod may have to preempt others, who then look for nodes too.
	isRestless *bool
}

// Seeker is a pod of a crowd. From is the node that it may be slow to leave, or nil.
type Seeker struct {
	*Pod
	From *Node
}

type member struct {
	Seeker
	kind *kind
	// contends is false for a pod that no node has room for, and that so takes nobody's.
	contends bool
}

// kind is what the pods that choose nodes alike have in common.
type kind struct {
	// reach lists the nodes that may take them if there is room, and sure tells those that do.
	reach []*Node
	sure  map[*Node]bool
	// next is where in reach Place goes on, so that it fills the nodes evenly.
	next int
	// unfit is the last pod for which none of them had the resources.
	unfit *Pod
	own   *demand
	// These are worked out when first asked for.
	overlaps map[*kind]bool
	rivals   *demand
	domains  map[string][]domain
	left     map[need][]int64
}

// NewCrowd takes pods that have no node, and the nodes of the cluster that they may go to.
func (c *Cluster) NewCrowd(open []*Node, seekers []Seeker) *Crowd {
	crowd := &Crowd{cluster: c, open: open, kindOf: map[string]*kind{}, members: map[*Pod]*member{}}
	for _, seeker := range seekers {
		m := &member{Seeker: seeker, kind: crowd.kindFor(seeker.Pod)}
		m.contends = slices.ContainsFunc(m.kind.reach, func(n *Node) bool {
			return n.refusesForRoom(m.Pod).Sure == 0 || n.mayYieldTo(m.Pod)
		})
		if m.contends {
			m.kind.own.add(needsOf(m.Pod))
		}
		crowd.members[m.Pod] = m
		crowd.waiting.push(resident{pod: m.Pod})
	}
	return crowd
}

func (c *Crowd) kindFor(pod *Pod) *kind {
	if k := c.kindOf[pod.kind()]; k != nil {
		return k
	}
	k := &kind{sure: map[*Node]bool{}, own: newDemand(), domains: map[string][]domain{}, left: map[need][]int64{}}
	for _, n := range c.open {
		if fits := n.refusesAlways(pod).Fits(); fits != verdict.No {
			k.reach, k.sure[n] = append(k.reach, n), fits == verdict.Yes
		}
	}
	c.kinds, c.kindOf[pod.kind()] = append(c.kinds, k), k
	return k
}

// Reach lists the nodes that may take a pod of the crowd if they have room.
func (c *Crowd) Reach(pod *Pod) []*Node { return c.members[pod].kind.reach }

// Place puts a pod of the crowd on a node that takes it at least so surely. It returns nil if there is none.
// It must not be called after Preempt, which can leave a node more room than it had.
func (c *Crowd) Place(pod *Pod, atLeast verdict.Verdict) *Node {
	k := c.members[pod].kind
	if k.unfit != nil && pod.asksAtLeast(k.unfit) {
		return nil
	}
	always := NoRoom
	for range k.reach {
		n := k.reach[k.next]
		k.next = (k.next + 1) % len(k.reach)
		room := n.refusesForRoom(pod)
		if room.Fits() >= atLeast && (k.sure[n] || atLeast < verdict.Yes) && n.RefusesForPeers(pod).Fits() >= atLeast {
			n.Add(pod)
			return n
		}
		always &= room.Sure
	}
	if always == NoRoom {
		k.unfit = pod
	}
	return nil
}

func (p *Pod) asksAtLeast(other *Pod) bool {
	for name, amount := range other.Requests {
		if p.Requests[name] < amount {
			return false
		}
	}
	return true
}

// Preempt puts a pod of the crowd on a node where pods of lower priority make room for it, and returns those too.
// They go on counting for the rules between pods.
func (c *Crowd) Preempt(pod *Pod) (*Node, []*Pod) {
	for _, n := range c.Reach(pod) {
		if !n.mayYieldTo(pod) || n.RefusesForPeers(pod).Sure != 0 {
			continue
		}
		lowestFirst := slices.SortedStableFunc(slices.Values(n.pods), func(a, b *Pod) int { return cmp.Compare(a.priority, b.priority) })
		gone := 0
		for ; gone < len(lowestFirst) && lowestFirst[gone].priority < pod.priority && n.refusesForRoom(pod).Sure != 0; gone++ {
			n.count(lowestFirst[gone], -1)
		}
		if n.refusesForRoom(pod).Sure == 0 {
			n.pods = lowestFirst[gone:]
			n.Add(pod)
			return n, lowestFirst[:gone:gone]
		}
		for _, spared := range lowestFirst[:gone] {
			n.count(spared, 1)
		}
	}
	return nil, nil
}

func (n *Node) mayYieldTo(pod *Pod) bool { return pod.mayPreempt && n.lowest < pod.priority }

// InQueue orders pods as the scheduler takes them, by priority. Among equals the larger ones go first.
func InQueue(a, b *Pod) int {
	return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(len(a.Volumes), len(b.Volumes)),
		cmp.Compare(b.Requests[corev1.ResourceMemory], a.Requests[corev1.ResourceMemory]),
		cmp.Compare(b.Requests[corev1.ResourceCPU], a.Requests[corev1.ResourceCPU]))
}
