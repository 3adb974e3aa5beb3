package schedule

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// domain is a value of a topology key. A node whose value is not known stands for it.
type domain struct {
	value string
	node  *Node
}

// domainOf also tells whether the node has the label, and whether it is known which other nodes share the domain.
func (n *Node) domainOf(key string) (d domain, has verdict.Verdict, isKnown bool) {
	value, has := n.Label(key)
	switch {
	case cluster.IsUnknown(key):
		has = verdict.Maybe
	case has != verdict.Maybe:
		return domain{value: value}, has, true
	case cluster.IsOnEveryNode(key):
		has = verdict.Yes
	}
	return domain{node: n}, has, key == corev1.LabelHostname
}

// tally counts pods by domain.
type tally struct {
	key  string
	pods map[domain]int64
	// sure is the sum of pods, and loose counts those that may be in any domain.
	sure, loose int64
}

func newTally(key string) *tally { return &tally{key: key, pods: map[domain]int64{}} }

func (t *tally) add(n *Node, counts verdict.Verdict) {
	d, has, isKnown := n.domainOf(t.key)
	counts = min(counts, has)
	if counts == verdict.Yes {
		t.pods[d]++
		t.sure++
	}
	if counts == verdict.Maybe || counts == verdict.Yes && !isKnown {
		t.loose++
	}
}

// beside counts the pods in the node's domain, and tells whether it has one.
func (t *tally) beside(n *Node) (Range, verdict.Verdict) {
	switch d, has, isKnown := n.domainOf(t.key); {
	case has == verdict.No:
		return Range{}, has
	case isKnown:
		return Range{t.pods[d], t.pods[d] + t.loose}, has
	default:
		return Range{t.pods[d], t.sure + t.loose}, has
	}
}

// peers is where the pods are that bear on one pod.
type peers struct {
	pod                         *Pod
	leaders, shunned, repellers []*tally
	// isFirst tells whether the pod may go anywhere, as it follows its own kind and none of those has a node.
	isFirst verdict.Verdict
	skews   []skew
}

// skew is the state of one spread.
type skew struct {
	*tally
	// floor is the count of the emptiest domain, and allowed how many more another may have before the pod comes.
	floor, allowed Range
	// atLeast is maybe for a spread that is not known to refuse anything.
	atLeast verdict.Verdict
}

func (c *Cluster) peersOf(pod *Pod) *peers {
	if c.asked != nil && c.asked.pod == pod {
		return c.asked
	}
	p := &peers{pod: pod, repellers: c.repellersOf(pod)}
	for _, term := range pod.AntiAffinity() {
		p.shunned = append(p.shunned, c.tally(term, func(r resident) verdict.Verdict { return term.Selects(r.pod) }))
	}
	// Only a pod that all of the terms select is a leader.
	leads := func(r resident) verdict.Verdict {
		all := verdict.Yes
		for _, term := range pod.Affinity() {
			all = min(all, term.Selects(r.pod))
		}
		return all
	}
	p.isFirst = leads(resident{pod: pod})
	for _, term := range pod.Affinity() {
		t := c.tally(term, leads)
		p.leaders = append(p.leaders, t)
		p.isFirst = min(p.isFirst, Range{t.sure, t.sure + t.loose}.Reaches(1).Not())
	}
	for _, spread := range pod.Spreads() {
		p.skews = append(p.skews, c.skewOf(pod, spread))
	}
	c.asked = p
	return p
}

func (c *Cluster) tally(term *Term, counts func(resident) verdict.Verdict) *tally {
	t := newTally(term.Key)
	for _, r := range c.candidatesFor(term) {
		t.add(r.node, counts(r))
	}
	return t
}

// repellersOf has a tally for each topology key by which other pods keep this one away.
func (c *Cluster) repellersOf(pod *Pod) []*tally {
	var all []*tally
	for _, r := range c.repellersNear(pod) {
		at := slices.IndexFunc(all, func(t *tally) bool { return t.key == r.Key })
		if at < 0 {
			at, all = len(all), append(all, newTally(r.Key))
		}
		all[at].add(r.node, r.Selects(pod))
	}
	return all
}

// repellersNear returns few of the residents' anti-affinity terms, among which are all that select the pod.
func (c *Cluster) repellersNear(pod *Pod) []repeller {
	if len(c.repellers) == 0 {
		return nil
	}
	anchors := []label{{}}
	for key, value := range pod.Labels {
		anchors = append(anchors, label{key, value})
	}
	if pod.hasVagueLabels() {
		anchors = slices.Collect(maps.Keys(c.repellers))
	}
	var near []repeller
	for _, anchor := range anchors {
		near = append(near, c.repellers[anchor]...)
	}
	return near
}

// isDomain is no for a node that lacks the key of any of the pod's spreads.
func (n *Node) isDomain(pod *Pod, spread Spread) verdict.Verdict {
	counts := pod.CountsOn(spread, n.Node)
	for _, other := range pod.Spreads() {
		_, has, _ := n.domainOf(other.Key)
		counts = min(counts, has)
	}
	return counts
}

// domains are those over which a pod spreads. doubtful counts the nodes that may add one.
type domains struct {
	sure     map[domain]bool
	doubtful int
}

// domainsOf asks the nodes once for all pods that choose nodes alike.
func (c *Cluster) domainsOf(pod *Pod, spread Spread) domains {
	keys := list.Map(pod.Spreads(), func(other Spread) string { return other.Key })
	likeness := encode(pod.choice(), spread.Key, keys, spread.NodeAffinityPolicy, spread.NodeTaintsPolicy)
	if all, isAsked := c.domains[likeness]; isAsked {
		return all
	}
	all := domains{sure: map[domain]bool{}}
	for _, n := range c.Nodes {
		d, _, isKnown := n.domainOf(spread.Key)
		if counts := n.isDomain(pod, spread); counts == verdict.Yes && isKnown {
			all.sure[d] = true
		} else if counts != verdict.No {
			all.doubtful++
		}
	}
	if c.domains == nil {
		c.domains = map[string]domains{}
	}
	c.domains[likeness] = all
	return all
}

func (c *Cluster) skewOf(pod *Pod, spread Spread) skew {
	s := skew{tally: c.tally(spread.Term, func(r resident) verdict.Verdict {
		// An empty selector counts no pod here, though it selects all.
		if r.pod.IsTerminating || len(spread.requirements) == 0 && spread.atMost == verdict.Yes {
			return verdict.No
		}
		return min(spread.Selects(r.pod), r.node.isDomain(pod, spread))
	})}

	s.atLeast = min(verdict.Of(!spread.IsKnown()), verdict.Maybe)

	all, emptiest := c.domainsOf(pod, spread), int64(math.MaxInt32)
	for d := range all.sure {
		if emptiest = min(emptiest, s.pods[d]); emptiest == 0 {
			break
		}
	}
	// With too few domains, the floor is 0.
	if len(all.sure)+all.doubtful >= spread.minDomains() {
		s.floor.Most = emptiest + s.loose
	}
	if len(all.sure) >= spread.minDomains() && all.doubtful == 0 {
		s.floor.Least = emptiest
	}

	s.allowed = Exactly(int64(max(spread.MaxSkew, 1)))
	switch spread.Selects(pod) {
	case verdict.Yes:
		s.allowed = Exactly(s.allowed.Least - 1)
	case verdict.Maybe:
		s.allowed.Least--
	}
	return s
}

// roomBeside counts the further pods that the node's domain may get before the spread keeps this one out.
func (s skew) roomBeside(n *Node) (room Range, has verdict.Verdict) {
	pods, has := s.beside(n)
	return Range{s.floor.Least + s.allowed.Least - pods.Most, s.floor.Most + s.allowed.Most - pods.Least}, has
}

// RefusesForPeers is the other half of Refuses: spreading, affinity and anti-affinity.
func (n *Node) RefusesForPeers(pod *Pod) Refusal {
	var r Refusal
	p := n.among.peersOf(pod)
	for _, s := range p.skews {
		room, has := s.roomBeside(n)
		r.unless(max(min(has, room.Reaches(0)), s.atLeast), Skewed)
	}
	for _, t := range p.leaders {
		pods, has := t.beside(n)
		r.unless(min(has, max(pods.Reaches(1), p.isFirst)), Alone)
	}
	for _, t := range p.shunned {
		pods, _ := t.beside(n)
		r.unless(pods.Reaches(1).Not(), Shunned)
	}
	for _, t := range p.repellers {
		pods, _ := t.beside(n)
		r.unless(pods.Reaches(1).Not(), Repelled)
	}
	return r
}
