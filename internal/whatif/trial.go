package whatif

import (
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// trial is one scenario being carried out.
type trial struct {
	*fleet
	*layout
	scenario Scenario
	// open holds the nodes that remain, as they are in this trial, and cordoned those that are drained.
	open     map[*schedule.Node]*node
	cordoned map[*node]*schedule.Node
	crowd    *schedule.Crowd
	// displaced holds the pods whose nodes go, in the layout's order.
	displaced []*move
	budgets   []*budget
	gone      int
	// owed is the size to which each group comes back by itself, and left the size that it is left with.
	owed   map[*group]int
	left   map[*group]size
	isDown map[snapshot.Scaler]bool
	// users counts the displaced pods of each volume.
	users map[string]int
	// spans tells the groups that are left with several zones.
	spans             map[*group]bool
	hasLostController bool
	// pending counts, for each group that was asked about, the Pending pods that its new nodes could take.
	pending map[*group]int
	// unheld is the same trial without budgets, once a blocked pod has asked for it.
	unheld *trial
}

// move is what becomes of one displaced pod.
type move struct {
	*pod
	way     way
	outcome Outcome
	// prospect tells whether a node that remains takes it in every order of placement.
	prospect verdict.Verdict
	// to is its node afterwards, and fits how sure that is to take it.
	to      *node
	fits    verdict.Verdict
	victims []*schedule.Pod
	// hold is set where a budget keeps it, or may.
	hold *hold
}

// goesInTurn tells a pod of a group that EKS updates. It replaces a few nodes at a time, so the group is never empty.
func (m *move) goesInTurn() bool { return m.way == rolled && m.node.group.turnover() == cluster.Rolls }

func (w *World) try(s Scenario) Result {
	l, homeless := w.running, []*workload(nil)
	if l == nil && s.Plan {
		// A plan's groups are those of afterwards, which say nothing of where the pods are now.
		return Result{Scenario: s, Changes: w.changes(s), IsAssumed: true, NotChecked: []cluster.Gap{
			cluster.NotRead(gap.Live, gap.Workloads, "Only the running cluster shows the pods and budgets that the plan touches."),
		}}
	} else if l == nil {
		l, homeless = w.assume(s)
	}
	t := w.carryOut(s, l, true)
	r := t.result()
	if s.Plan {
		r.UntriedChanges = w.gapsOfPlan()
		r.NotChecked = slices.Concat(r.UntriedChanges, w.gapsBeyondGroups())
	}
	r.LacksBudgets = w.snapshot != nil && !w.snapshot.Shows(snapshot.Budgets)
	r.NotChecked = slices.Concat(r.NotChecked, t.unreadBudgets(), w.gaps(s, homeless))
	return r
}

func (w *World) carryOut(s Scenario, l *layout, heedsBudgets bool) *trial {
	t := &trial{
		fleet: w.newFleet(), layout: l, scenario: s,
		open: map[*schedule.Node]*node{}, cordoned: map[*node]*schedule.Node{},
		owed: map[*group]int{}, left: map[*group]size{}, isDown: map[snapshot.Scaler]bool{}, users: map[string]int{},
		pending: map[*group]int{},
	}
	t.lostTypes = s.Types
	ways := map[*node]way{nil: stays}
	for _, n := range l.nodes {
		ways[n] = s.wayOf(n)
	}
	for _, p := range l.pods {
		if ways[p.node] != stays {
			t.displaced = append(t.displaced, &move{pod: p, way: ways[p.node]})
		}
	}
	if heedsBudgets {
		t.holdAtOnce()
	}
	open := t.takeNodesAway(ways)
	seeking := t.gather(open)
	waiting := t.placeOnOpenNodes(seeking)
	t.findOffers()
	t.placeOnNewNodes(waiting)
	t.holdInTurn()
	return t
}

// takeNodesAway copies the nodes that are still there, and returns those that take pods.
func (t *trial) takeNodesAway(ways map[*node]way) (open []*schedule.Node) {
	leaving := map[*pod]bool{}
	for _, m := range t.displaced {
		leaving[m.pod] = m.outcome != Blocked
	}
	for _, n := range t.nodes {
		way := ways[n]
		switch way {
		case stays:
			own := t.scheduled.Copy(n.Node, nil)
			if n.group != nil {
				open, t.open[own] = append(open, own), n
			}
		case drained:
			t.cordoned[n] = t.scheduled.Copy(n.Node, func(resident *schedule.Pod) bool { return leaving[t.podOf[resident]] })
			t.cordoned[n].Cordon()
		}
		if way != stays {
			t.gone++
		}
		if n.group != nil {
			if t.owed[n.group]++; way == stays || way == drained {
				t.sizes[n.group].add(n.group, t.rowOf(n))
			}
		}
	}
	for g, s := range t.sizes {
		isNew := g.next != nil && g.prior == nil && g.next.Fate == cluster.Created
		if turnover := g.turnover(); t.scenario.Plan && g.next != nil && (isNew || turnover != "" && turnover != cluster.Rolls) {
			t.owed[g] = g.next.Start
		}
		t.left[g] = size{s.nodes, maps.Clone(s.used)}
	}
	return open
}

// gather returns the displaced pods in the order in which they get their nodes. A pod without a volume is replaced at
// once, where one with a volume waits until its predecessor has ended. So those without go first.
func (t *trial) gather(open []*schedule.Node) []*move {
	for _, m := range t.displaced {
		if m.losesClaim && m.outcome != Blocked {
			m.outcome = Stranded
		}
	}
	seeking := list.Where(t.displaced, func(m *move) bool { return m.outcome == "" })
	seekers := list.Map(seeking, func(m *move) schedule.Seeker {
		for _, v := range m.Volumes {
			t.users[v.Key]++
		}
		return schedule.Seeker{Pod: m.Pod, From: t.cordoned[m.node]}
	})
	for _, p := range t.pods {
		if p.node == nil && t.running != nil {
			seekers = append(seekers, schedule.Seeker{Pod: p.Pod}) // it has none now, and may get one before they do
		}
	}
	t.crowd = t.scheduled.NewCrowd(open, seekers)
	for _, m := range seeking {
		if m.prospect = verdict.Maybe; m.hasVolume() || m.of.isController || m.way != lost {
			m.prospect = t.crowd.Prospect(m.Pod)
		}
	}
	slices.SortStableFunc(seeking, func(a, b *move) int { return schedule.InQueue(a.Pod, b.Pod) })
	return seeking
}

// placeOnOpenNodes returns the pods that no node takes.
func (t *trial) placeOnOpenNodes(waiting []*move) []*move {
	pass := func(fits verdict.Verdict, place func(*move) *schedule.Node) bool {
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(m *move) bool {
			if n := place(m); n != nil {
				m.outcome, m.to, m.fits = Moves, t.open[n], fits
			}
			return m.to != nil
		})
		return len(waiting) < before
	}
	for _, fits := range []verdict.Verdict{verdict.Yes, verdict.Maybe} {
		// One pod's place can open a node to another, through an affinity or a spread.
		for isFirst := true; pass(fits, func(m *move) *schedule.Node {
			if !isFirst && len(m.Affinity())+len(m.Spreads()) == 0 {
				return nil
			}
			return t.crowd.Place(m.Pod, fits)
		}); {
			isFirst = false
		}
	}
	pass(verdict.Maybe, func(m *move) (n *schedule.Node) {
		n, m.victims = t.crowd.Preempt(m.Pod)
		return n
	})
	return waiting
}

// findOffers lists the nodes that can come, first those that are sure to.
func (t *trial) findOffers() {
	staying := map[snapshot.Scaler]int{}
	for _, p := range t.pods {
		if p.of.scaler != "" && p.node != nil {
			staying[p.of.scaler]++
		}
	}
	for _, m := range t.displaced {
		if scaler := m.of.scaler; scaler != "" && m.outcome == "" && !m.goesInTurn() {
			staying[scaler]--
			t.isDown[scaler] = staying[scaler] == 0
		}
	}
	for _, g := range t.groups {
		t.offers = append(t.offers, list.Where(g.offers, t.scenario.allows)...)
	}
	t.spans = map[*group]bool{}
	for i, o := range t.offers {
		t.spans[o.group] = t.spans[o.group] || i > 0 && t.offers[i-1].group == o.group && t.offers[i-1].Zone != o.Zone
	}
	t.offers = byRank(t.offers, func(o *offer) int { return -int(t.arrivalOf(o, true).Verdict) })
}

// placeOnNewNodes begins with the pods that have volumes, as an autoscaler sees all at once, and the others can follow.
func (t *trial) placeOnNewNodes(waiting []*move) {
	for _, m := range byRank(waiting, func(m *move) int { return -int(verdict.Of(m.hasVolume() || m.of.isController)) }) {
		if m.outcome = Stranded; t.hasLostZone(m) {
			continue
		}
		for _, m.fits = range []verdict.Verdict{verdict.Yes, verdict.Maybe} {
			if m.to = t.addedFor(m.pod, m.fits); m.to != nil {
				break
			}
			if o, blank := t.offerFor(m.pod, t.offers, m.fits); o != nil {
				inZone, anywhere := t.arrivalOf(o, true), t.arrivalOf(o, false)
				m.to = t.launchFor(m.pod, blank)
				m.to.comes, m.to.comesAnywhere = inZone, anywhere
				break
			}
		}
		if m.to != nil {
			m.outcome = NeedsNode
		}
	}
}

func (t *trial) hasLostZone(m *move) bool {
	zones := m.zones()
	return len(zones) > 0 && !slices.ContainsFunc(zones, func(zone string) bool { return !slices.Contains(t.scenario.Zones, zone) })
}
