package whatif

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// result sums the moves up by workload.
func (t *trial) result() Result {
	r := Result{
		Scenario: t.scenario, Nodes: t.gone, Displaced: len(t.displaced), IsAssumed: t.running == nil,
		Changes: t.changes(t.scenario), Budgets: t.touchedBudgets(),
		LacksController: t.lacksController && slices.ContainsFunc(t.displaced, (*move).needsController),
	}
	byWorkload := list.Group(t.displaced, func(m *move) *workload { return m.of })
	for _, moves := range byWorkload {
		t.hasLostController = t.hasLostController || moves[0].of.isController && keeps(moves) == 0 && !isOnlyRestarted(moves)
	}
	var others []*move
	for _, moves := range byWorkload {
		own := moves[0].of
		if !own.isController && !slices.ContainsFunc(moves, func(m *move) bool { return m.hasVolume() || m.outcome == Blocked }) {
			others = append(others, list.Where(moves, func(m *move) bool { return m.outcome == Stranded })...)
			continue
		}
		w := Workload{
			Object: own.Object, Replicas: len(own.pods), Keeps: keeps(moves), Pods: list.Map(moves, t.describe),
			IsController: own.isController,
		}
		worst := w.Worst()
		w.IsDoubtful = slices.ContainsFunc(w.Pods, func(p Pod) bool { return p.Outcome == worst && !p.IsCertain })
		w.Summary = w.summary()
		for i := range w.Pods {
			w.Pods[i].IsCertain = w.Pods[i].IsCertain && !r.IsAssumed
		}
		// While it has a pod that stays where it is, the controller is none of the reader's concern.
		if !own.isController || w.Keeps == w.Count(Moves) && !isOnlyRestarted(moves) || w.Count(Blocked) > 0 {
			r.Workloads = append(r.Workloads, w)
		}
	}
	for _, m := range byRank(others, func(m *move) int { return -len(m.Volumes) }) {
		r.OthersStranded = append(r.OthersStranded, m.Namespace+"/"+m.name)
	}
	slices.SortStableFunc(r.Workloads, worstWorkloadFirst)
	return r
}

func isOnlyRestarted(moves []*move) bool {
	return !slices.ContainsFunc(moves, func(m *move) bool {
		return !m.goesInTurn() || m.outcome == Stranded || m.outcome == NeedsNode && m.arrival().Verdict != verdict.Yes
	})
}

// keeps counts the pods of one workload that have a node afterwards, and need no new one.
// One that stays where it is and is not ready does not stand in for those that go.
func keeps(moves []*move) int {
	placed := list.Where(moves[0].of.pods, func(p *pod) bool { return p.node != nil && !p.isAiling })
	ailing := list.Where(moves, func(m *move) bool { return m.isAiling })
	return len(placed) + len(ailing) - len(list.Where(moves, func(m *move) bool { return m.outcome == Stranded || m.outcome == NeedsNode }))
}

func (w Workload) summary() string {
	worst := w.Worst()
	says := func(sure, doubtful string, arguments ...any) string {
		if w.IsDoubtful {
			sure = doubtful
		}
		return fmt.Sprintf(sure, arguments...)
	}
	all := fmt.Sprintf("all %d pods", w.Replicas)
	if w.Replicas <= 2 {
		all = [...]string{1: "its only pod", 2: "both pods"}[w.Replicas]
	}
	var text string
	switch {
	case worst == Stranded && w.IsDown() && len(w.Pods) < w.Replicas:
		text = says("keeps no ready pod", "may keep no ready pod")
	case worst == Stranded && w.IsDown():
		text = says("loses %s", "may lose %s", all)
	case worst == Stranded:
		text = says("keeps %d of %d", "may keep only %d of %d", w.Keeps, w.Replicas)
		if waiting := w.Count(NeedsNode); waiting > 0 {
			text += fmt.Sprintf(", and %d more on new nodes", waiting)
		}
	case worst == Blocked:
		return says("blocks the drain", "may block the drain")
	case worst == NeedsNode && !slices.ContainsFunc(w.Pods, func(p Pod) bool { return p.Outcome == NeedsNode && !p.GoesInTurn }):
		if text = "restarts " + all; len(w.Pods) < w.Replicas {
			text = fmt.Sprintf("restarts %d of %d", len(w.Pods), w.Replicas)
		}
		if slices.ContainsFunc(w.Pods, func(p Pod) bool { return p.Outcome == NeedsNode && p.NodeComes != verdict.Yes }) {
			text += ", and may wait for a node"
		}
		return text
	case worst == NeedsNode && w.Keeps == 0:
		text = says("is down until a node comes", "may be down until a node comes")
	case worst == NeedsNode:
		text = says("keeps %d of %d until a node comes", "may keep only %d of %d until a node comes", w.Keeps, w.Replicas)
	case w.Count(Moves) == w.Replicas:
		return says("moves %s", "may move %s", all)
	default:
		return says("moves %d of %d", "may move %d of %d", w.Count(Moves), w.Replicas)
	}
	switch {
	case w.IsController && w.Keeps == 0:
		text += ", and without it no volume attaches"
	case w.Count(Blocked) > 0:
		text += ", and blocks the drain"
	}
	return text
}
