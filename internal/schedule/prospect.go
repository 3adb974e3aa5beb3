package schedule

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// This file proves what holds however a crowd is placed. No order is searched for: it takes the other pods for an
// opponent who wants to leave one pod no node, and counts whether they are enough for that.

// need is a resource, or the slots of a driver.
type need struct {
	name   corev1.ResourceName
	driver string
}

type amount struct {
	of   need
	size int64
}

func needsOf(pod *Pod) []amount {
	if pod.knownNeeds != nil {
		return pod.knownNeeds
	}
	needs := map[need]int64{{name: corev1.ResourcePods}: 1}
	for name, amount := range pod.Requests {
		if amount > 0 {
			needs[need{name: name}] = amount
		}
	}
	for _, volume := range pod.Volumes {
		needs[need{driver: volume.Driver}]++
	}
	if pod.MayAskMore {
		const more = 1 << 40
		needs[need{name: corev1.ResourceCPU}], needs[need{name: corev1.ResourceMemory}] = more, more
	}
	for of, size := range needs {
		pod.knownNeeds = append(pod.knownNeeds, amount{of, size})
	}
	return pod.knownNeeds
}

// left returns what the node is sure to have free.
func (n *Node) left(of need) int64 {
	limit, isLimited := n.Limits[of.driver]
	room, isStated := n.Allocatable[of.name]
	switch isCounted := of.name == "" || of.name == corev1.ResourcePods; {
	case of.name == "" && isLimited:
		return limit.Least - int64(n.used[of.driver])
	case isStated && (isCounted || n.vague == 0):
		return room.Least - n.requested[of.name]
	case isCounted:
		return math.MaxInt64
	}
	return 0
}

// leftOf returns that for each node in reach, before any pod is placed. One that is not sure to take them has nothing.
func (k *kind) leftOf(of need) []int64 {
	if k.left[of] == nil {
		k.left[of] = make([]int64, len(k.reach))
		for i, n := range k.reach {
			if k.sure[n] {
				k.left[of][i] = n.left(of)
			}
		}
	}
	return k.left[of]
}

// demand is what some pods need together, and the most that one of them does.
type demand struct {
	pods           int64
	total, largest map[need]int64
}

func newDemand() *demand { return &demand{total: map[need]int64{}, largest: map[need]int64{}} }

func (d *demand) add(needs []amount) {
	d.pods++
	for _, own := range needs {
		d.total[own.of], d.largest[own.of] = d.total[own.of]+own.size, max(d.largest[own.of], own.size)
	}
}

func (d *demand) join(other *demand) {
	d.pods += other.pods
	for of, amount := range other.total {
		d.total[of], d.largest[of] = d.total[of]+amount, max(d.largest[of], other.largest[of])
	}
}

// rivalsOf returns the demand of all pods that can take a node of this kind's, its own among them.
func (c *Crowd) rivalsOf(k *kind) *demand {
	if k.rivals == nil {
		k.rivals, k.overlaps = newDemand(), map[*kind]bool{}
		for _, other := range c.kinds {
			k.overlaps[other] = slices.ContainsFunc(other.reach, func(n *Node) bool { _, has := k.sure[n]; return has })
			if k.overlaps[other] {
				k.rivals.join(other.own)
			}
		}
	}
	return k.rivals
}

// MostVolumes returns how many volumes of a driver the crowd can bring to a node that takes this pod.
func (c *Crowd) MostVolumes(pod *Pod, driver string) int {
	return int(c.rivalsOf(c.members[pod].kind).total[need{driver: driver}])
}

// Prospect is yes if some open node takes the pod in every order, and no if none does in any.
// It must be asked before any pod is placed.
func (c *Crowd) Prospect(pod *Pod) verdict.Verdict {
	m := c.members[pod]
	switch {
	case len(m.kind.reach) == 0:
		return verdict.No
	case c.mayPreempt():
		return verdict.Maybe
	case c.isSure(m):
		return verdict.Yes
	}
	var lifted Obstacles
	if c.awaitsOthers(pod) {
		lifted = Alone | Skewed
	}
	mayTake := func(n *Node) bool { return n.refusesForRoom(pod).Sure == 0 && n.RefusesForPeers(pod).Sure&^lifted == 0 }
	return min(verdict.Of(slices.ContainsFunc(m.kind.reach, mayTake)), verdict.Maybe)
}

func (c *Crowd) mayPreempt() bool {
	if c.isRestless == nil {
		c.isRestless = new(slices.ContainsFunc(c.waiting.residents, func(r resident) bool {
			m := c.members[r.pod]
			return slices.ContainsFunc(m.kind.reach, func(n *Node) bool { return n.mayYieldTo(m.Pod) }) && !c.isSure(m)
		}))
	}
	return *c.isRestless
}

// othersOf calls back with each other pod of the crowd that a term may select.
func (c *Crowd) othersOf(pod *Pod, term *Term, each func(*member)) {
	for _, r := range c.waiting.candidatesFor(term) {
		if r.pod != pod && term.Selects(r.pod) != verdict.No {
			each(c.members[r.pod])
		}
	}
}

// awaitsOthers tells whether the place of another pod of the crowd can open a node to this one.
func (c *Crowd) awaitsOthers(pod *Pod) (awaits bool) {
	for _, term := range pod.Affinity() {
		c.othersOf(pod, term, func(*member) { awaits = true })
	}
	for _, spread := range pod.Spreads() {
		c.othersOf(pod, spread.Term, func(*member) { awaits = true })
	}
	return awaits
}

// IsEntangled tells whether a rule between pods ties this one to another of the crowd.
func (c *Crowd) IsEntangled(pod *Pod) bool {
	isEntangled := c.awaitsOthers(pod)
	c.eachRepeller(pod, func(string, *member) { isEntangled = true })
	return isEntangled
}

// eachRepeller calls back with each pod of the crowd that may not share a domain with this one, and the domain's key.
func (c *Crowd) eachRepeller(pod *Pod, each func(key string, other *member)) {
	type pair struct {
		key   string
		other *member
	}
	seen := map[pair]bool{}
	once := func(key string, other *member) {
		if !seen[pair{key, other}] {
			seen[pair{key, other}] = true
			each(key, other)
		}
	}
	for _, term := range pod.AntiAffinity() {
		c.othersOf(pod, term, func(other *member) { once(term.Key, other) })
	}
	for _, r := range c.waiting.repellersNear(pod) {
		if r.pod != pod && r.Selects(pod) != verdict.No {
			once(r.Key, c.members[r.pod])
		}
	}
}

// threats is what the rules between pods let the others do against one pod.
type threats struct {
	// nodes counts the pods that can each close one node.
	nodes int64
	// repellers counts, by key, the pods that can come to each domain. spread does so for each of the pod's spreads.
	repellers map[string]map[domain]int64
	spread    []map[domain]int64
}

func (c *Crowd) threatsTo(m *member) threats {
	t := threats{repellers: map[string]map[domain]int64{}}
	count := func(byDomain map[domain]int64, key string, other *member) {
		if key == corev1.LabelHostname {
			if other.contends && m.kind.overlaps[other.kind] {
				t.nodes++
			}
			return
		}
		domains := other.kind.domainsBy(key)
		if other.From != nil {
			if d, _, _ := other.From.domainOf(key); !slices.Contains(domains, d) {
				byDomain[d]++
			}
		}
		for _, d := range domains {
			byDomain[d]++
		}
	}
	c.eachRepeller(m.Pod, func(key string, other *member) {
		if t.repellers[key] == nil {
			t.repellers[key] = map[domain]int64{}
		}
		count(t.repellers[key], key, other)
	})
	for _, spread := range m.Spreads() {
		byDomain := map[domain]int64{}
		c.othersOf(m.Pod, spread.Term, func(other *member) { count(byDomain, spread.Key, other) })
		t.spread = append(t.spread, byDomain)
	}
	return t
}

func (k *kind) domainsBy(key string) []domain {
	if _, isAsked := k.domains[key]; !isAsked {
		var all []domain
		for _, n := range k.reach {
			if d, _, _ := n.domainOf(key); !slices.Contains(all, d) {
				all = append(all, d)
			}
		}
		k.domains[key] = all
	}
	return k.domains[key]
}

// spare tells whether no pod can close the node's domains to this one.
func (t threats) spare(n *Node, skews []skew) bool {
	for key, byDomain := range t.repellers {
		if d, _, isKnown := n.domainOf(key); byDomain[d] > 0 || !isKnown && len(byDomain) > 0 {
			return false
		}
	}
	for i, s := range skews {
		d, _, _ := n.domainOf(s.key)
		if room, _ := s.roomBeside(n); room.Least < t.spread[i][d] {
			return false
		}
	}
	return true
}

// isSure tells whether more nodes take the pod now than the others can close.
func (c *Crowd) isSure(m *member) bool {
	if !m.contends || len(m.Affinity()) > 0 && c.cluster.peersOf(m.Pod).isFirst != verdict.No && c.awaitsOthers(m.Pod) {
		return false // the first of several that follow each other decides where the rest must go
	}
	rivals, threats := c.rivalsOf(m.kind), c.threatsTo(m)
	contests := list.Map(needsOf(m.Pod), func(own amount) contest {
		return contest{own: own.size, others: rivals.total[own.of] - own.size, largest: rivals.largest[own.of], left: m.kind.leftOf(own.of)}
	})
	var nodes, roomy, pods int64
	for at, n := range m.kind.reach {
		if m.MayAskMore || slices.ContainsFunc(contests, func(c contest) bool { return c.left[at] < c.own }) ||
			n.RefusesForPeers(m.Pod).Fits() != verdict.Yes || !threats.spare(n, c.cluster.peersOf(m.Pod).skews) {
			continue
		}
		fewest := int64(cluster.NoLimit)
		for i, c := range contests {
			if slack := c.left[at] - c.own; slack < c.others {
				contests[i].toClose, fewest = append(c.toClose, slack+1), min(fewest, slack/c.largest+1)
			}
		}
		if nodes++; fewest == cluster.NoLimit {
			roomy++
		}
		// Each of the others goes to one node.
		if pods += fewest; roomy > threats.nodes || threats.nodes == 0 && pods >= rivals.pods {
			return true
		}
	}
	closed := threats.nodes
	for _, c := range contests {
		slices.Sort(c.toClose)
		for i := 0; i < len(c.toClose) && c.toClose[i] <= c.others; i++ {
			c.others, closed = c.others-c.toClose[i], closed+1
		}
	}
	return nodes > min(closed, rivals.pods-1)
}

// contest is over one need of a pod.
type contest struct {
	// own is what the pod needs, others what its rivals do together, and largest the most that one of them does.
	own, others, largest int64
	// left is by node in reach. toClose holds how much the others must take to close each node, where they have that much.
	left, toClose []int64
}
