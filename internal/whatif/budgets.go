package whatif

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// budget is a PodDisruptionBudget with the displaced pods that it selects.
type budget struct {
	cluster.Budget
	cluster.BudgetStatus
	moves []*move
	// mayRecover is set where a pod that is not ready may become so, which would let another go.
	mayRecover bool
}

// hold says why the eviction API keeps a pod, or may.
type hold struct {
	isCertain   bool
	reason, fix string
}

func (b *budget) name() string { return "PodDisruptionBudget " + b.Object().QualifiedName() }

// findBudgets returns those of each displaced pod. They matter only to a drain, and to a plan's reviewer.
func (t *trial) findBudgets() map[*move][]*budget {
	of := map[*move][]*budget{}
	if len(t.scenario.Drains) == 0 && !t.scenario.Plan {
		return of
	}
	moves, inNamespace := map[*pod]*move{}, map[string][]*pod{}
	for _, m := range t.displaced {
		moves[m.pod] = m
	}
	for _, p := range t.pods {
		inNamespace[p.Namespace] = append(inNamespace[p.Namespace], p)
	}
	for _, namesakes := range list.Group(topology.SortedByObject(t.Cluster.Budgets), cluster.Budget.Object) {
		b := &budget{Budget: namesakes[0]}
		selector, err := metav1.LabelSelectorAsSelector(b.Selector)
		if b.IsUnknown || err != nil {
			continue
		}
		pods, healthy := 0, 0
		for _, p := range inNamespace[b.Namespace] {
			if !selector.Matches(labels.Set(p.Labels)) {
				continue
			}
			if pods++; p.isReady && p.node != nil {
				healthy++
			} else {
				b.mayRecover = true
			}
			if m := moves[p]; m != nil && p.hasStarted {
				b.moves, of[m] = append(b.moves, m), append(of[m], b)
			}
		}
		if b.BudgetStatus = b.StatusWith(pods, healthy); len(b.moves) > 0 {
			t.budgets = append(t.budgets, b)
		}
	}
	return of
}

// counts tells whether the pod's eviction needs the budget's leave. One that is not ready goes while enough others are.
func (b *budget) counts(m *move) bool {
	isSpare := b.EvictsUnready || b.CurrentHealthy >= b.DesiredHealthy && b.DesiredHealthy > 0
	return m.way != lost && (m.isReady || !isSpare)
}

// holdAtOnce blocks the pods of which the very first eviction is refused.
func (t *trial) holdAtOnce() {
	of := t.findBudgets()
	for _, m := range t.displaced {
		switch budgets := of[m]; {
		case len(budgets) == 0 || m.way == lost:
			continue
		case len(budgets) > 1:
			names := phrase.And(list.Map(budgets, func(b *budget) string { return b.Name }))
			m.hold = &hold{true, "The eviction API refuses a pod with several budgets, and it has " + names + ".",
				"Change their selectors so that one budget has the pod."}
		case budgets[0].DisruptionsAllowed > 0 || !budgets[0].counts(m):
			continue
		default:
			m.hold = budgets[0].refusal()
		}
		m.outcome = Blocked
	}
}

func (b *budget) refusal() *hold {
	h := &hold{
		isCertain: !b.mayRecover,
		reason: fmt.Sprintf("%s allows no disruption: it wants %s ready, and has %d.",
			b.name(), phrase.Count(b.DesiredHealthy, "pod"), b.CurrentHealthy),
		fix: "Add a replica, or switch over to another by the application's own means. " +
			"Loosen the budget only if the application can bear the restart.",
	}
	if b.mayRecover {
		h.reason += " That may change, as not all of its pods are ready."
		h.fix = "First get its other pods ready; ebsk8s why says why one is stuck. Do not delete a pod to get past the budget."
	}
	return h
}

// holdInTurn follows a drain on. An evicted pod uses up its budget until it runs again, which a stranded one never does.
func (t *trial) holdInTurn() {
	for _, b := range t.budgets {
		evicted := list.Where(b.moves, func(m *move) bool { return m.outcome != Blocked && b.counts(m) })
		mayNotReturn := func(m *move) bool {
			isSure := m.outcome == Moves && m.prospect == verdict.Yes ||
				m.outcome == NeedsNode && min(m.fits, m.arrival().Verdict) == verdict.Yes
			return !isSure || !m.isReady || m.caveat != ""
		}
		// Pods that are lost in the same scenario use it up too.
		doubtful := len(list.Where(b.moves, func(m *move) bool { return m.outcome != Blocked && (b.counts(m) || m.isReady) && mayNotReturn(m) }))
		waits := &hold{
			reason: b.name() + " may hold it until the pods that were evicted before it run again.",
		}
		stranded := 0
		for _, m := range evicted {
			others := doubtful
			if mayNotReturn(m) {
				others--
			}
			if others >= b.DisruptionsAllowed {
				m.hold = waits
			}
		}
		for _, m := range list.Where(evicted, func(m *move) bool { return m.outcome == Stranded }) {
			if stranded++; stranded > b.DisruptionsAllowed {
				m.outcome, m.hold = Blocked, &hold{
					reason: fmt.Sprintf("%s allows %s, and the pods that are evicted first find no node. Which those are depends on the order.",
						b.name(), phrase.Count(b.DisruptionsAllowed, "disruption")),
				}
			}
		}
	}
}

func (t *trial) touchedBudgets() []Budget {
	return list.Map(t.budgets, func(b *budget) Budget {
		unasked := list.Where(b.moves, func(m *move) bool { return m.way == lost && m.isReady })
		return Budget{Object: b.Object(), Allows: b.DisruptionsAllowed, Pods: len(b.moves), IsBroken: len(unasked) > b.DisruptionsAllowed}
	})
}

func (t *trial) unreadBudgets() (gaps []cluster.Gap) {
	for _, b := range t.Cluster.Budgets {
		if b.IsUnknown && (len(t.scenario.Drains) > 0 || t.scenario.Plan) {
			gaps = append(gaps, cluster.NotRead(gap.Live, gap.Nothing,
				"PodDisruptionBudget %s was left out, as its selector or its number is invalid or not known.", b.Object().QualifiedName()))
		}
	}
	return gaps
}
