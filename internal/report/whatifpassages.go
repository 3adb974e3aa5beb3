package report

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

// outcomePassage is what is said once of pods whose outcome has the same words.
type outcomePassage struct {
	outcome      whatif.Outcome
	lines        []string
	summary, fix string
}

// struck is a workload, with those of its pods that share a passage.
type struck struct {
	whatif.Workload
	pods []whatif.Pod
}

// passagesOf fits a scenario to a screen. It leaves out causes before names, as readers look for their own workloads.
func passagesOf(r whatif.Result, verbose bool) (passages []outcomePassage) {
	all := list.Group(struckBy(r), func(s struck) [3]string { return wordsOf(s.pods[0]) })
	_, overflow := some(all, shownPassages, verbose)
	room := shownWorkloads
	if len(all) == 1 {
		room = shownRows
	}
	for i, ofOutcome := range list.Group(all, func(same []struck) whatif.Outcome { return same[0].pods[0].Outcome }) {
		outcome, explained := ofOutcome[0][0].pods[0].Outcome, 0
		var rest []whatif.Workload
		isNamed := map[string]bool{}
		for _, same := range ofOutcome {
			fresh := list.Where(same, func(s struck) bool { return !isNamed[s.QualifiedName()] })
			for _, s := range fresh {
				isNamed[s.QualifiedName()] = true
			}
			// The worst outcome gets two causes, and each other gets one.
			addsLittle := len(fresh) == 0 && (overflow > 0 || same[0].pods[0].Fix == "")
			if !verbose && addsLittle || overflow > 0 && explained >= 2-min(i, 1) {
				rest = append(rest, workloadsOf(fresh)...)
				continue
			}
			lines := list.Map(same, func(s struck) string { return s.line(r.IsAssumed) })
			if _, more := some(lines, room, verbose); more > 0 {
				lines = briefly(workloadsOf(same), room)
			}
			passages, explained = append(passages, outcomePassage{outcome, lines, same[0].pods[0].Summary, same[0].pods[0].Fix}), explained+1
		}
		if len(rest) > 0 {
			passages = append(passages, outcomePassage{outcome, briefly(rest, room), "For the causes, add --verbose.", ""})
		}
	}
	return passages
}

func wordsOf(p whatif.Pod) [3]string { return [3]string{string(p.Outcome), p.Summary, p.Fix} }

// struckBy has a workload only under its worst outcome, and under a blocked pod.
func struckBy(r whatif.Result) (all []struck) {
	for _, outcome := range whatif.Outcomes {
		for _, w := range r.Workloads {
			if w.Worst() != outcome && outcome != whatif.Blocked {
				continue
			}
			for _, alike := range list.Group(list.Where(w.Pods, func(p whatif.Pod) bool { return p.Outcome == outcome }), wordsOf) {
				all = append(all, struck{w, alike})
			}
		}
	}
	return all
}

func workloadsOf(all []struck) []whatif.Workload {
	return list.Map(all, func(s struck) whatif.Workload { return s.Workload })
}

func (s struck) line(isAssumed bool) string {
	line := s.QualifiedName() + " " + s.Summary
	if s.Replicas > 1 && !isAssumed {
		line += " (" + phrase.Some(list.Map(s.pods, func(p whatif.Pod) string { return p.Name })) + ")"
	}
	return line
}

// briefly gives one line to the workloads that fare alike.
func briefly(workloads []whatif.Workload, room int) []string {
	alike := list.Group(workloads, func(w whatif.Workload) string { return w.Summary })
	shown, more := some(alike, room, false)
	lines := list.Map(shown, func(same []whatif.Workload) string {
		if len(same) == 1 {
			return same[0].QualifiedName() + " " + same[0].Summary
		}
		return "each of " + phrase.Many(list.Map(same, whatif.Workload.QualifiedName)) + " " + same[0].Summary
	})
	if more > 0 {
		lines = append(lines, "and "+phrase.Many(list.Map(slices.Concat(alike[len(shown):]...), whatif.Workload.QualifiedName)))
	}
	return lines
}
