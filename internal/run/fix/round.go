package fix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/edit"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/change"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// task is a finding that edits could end.
type task struct {
	about
	finding finding.Finding
	grounds check.Grounds
	// index is that of its cluster in the outcome.
	index int
	cures []worded
}

// worded is a cure with its edits in words. Its id tells it from all other cures of a round.
type worded struct {
	change.Cure
	words []report.Step
	id    string
}

func wordsOf(cure change.Cure) worded {
	w := worded{Cure: cure}
	for _, e := range cure.Edits {
		text, at := edit.Describe(e)
		w.words = append(w.words, report.Step{Text: text, At: at})
	}
	w.id = fmt.Sprint(w.words)
	return w
}

// attempt is a cure for a finding, in terms that outlast the moving of lines.
type attempt struct {
	about
	words string
}

func (t task) attemptBy(cure worded) attempt {
	return attempt{t.about, strings.Join(list.Map(cure.words, func(s report.Step) string { return s.Text }), "\n")}
}

// step is a cure with all the findings that ask for it.
type step struct {
	cure     worded
	tasks    []task
	attempts []attempt
	// alone has its edits and no others. Without it, reason says why they are not made.
	alone  *edit.Editor
	reason string
}

func (s *step) isIn(cluster string) bool {
	return slices.ContainsFunc(s.attempts, func(a attempt) bool { return a.cluster == cluster })
}

// refusal is the same for steps that are told as one. A group that many clusters share would be split in each.
func (s *step) refusal() string {
	if _, isSplit := s.cure.Edits[0].(change.Split); isSplit {
		return fmt.Sprintln(s.cure.words[0].At.File, s.cure.words[0].At.Line, s.reason)
	}
	return s.cure.id + s.reason
}

// round is the edits that are tried together.
type round struct {
	*session
	input     *input
	none, all *edit.Editor
	// askers holds the objects for which each cure is offered, by its id.
	askers map[string][]cluster.Object
	// held are the steps that need --disruptive.
	steps, held []*step
	byID        map[string]*step
	postponed   []task
	left        []report.Change
}

// plan takes for each finding the best cure that can be written and has not failed.
func (s *session) plan() *round {
	r := &round{session: s, byID: map[string]*step{}, askers: map[string][]cluster.Object{}}
	r.input = &input{disk: s.disk, drafts: s.drafts, sharing: s.sharing}
	r.none = edit.New(r.input)
	r.all = r.none.Clone()
	tasks := s.tasks()
	for _, t := range tasks {
		for _, cure := range t.cures {
			r.askers[cure.id] = append(r.askers[cure.id], t.finding.Object)
		}
	}
	var refused []*step
	for _, t := range tasks {
		if st := r.take(t); st != nil {
			refused = append(refused, st)
		}
	}
	for _, same := range list.Group(refused, (*step).refusal) {
		for _, other := range same[1:] {
			same[0].tasks = append(same[0].tasks, other.tasks...)
			// The sizes that suit one environment could halve another.
			if split, isSplit := other.cure.Edits[0].(change.Split); isSplit && other.cure.id != same[0].cure.id {
				same[0].cure.words = wordsOf(change.Cure{Edits: []change.Edit{change.Split{Of: split.Of}}}).words
			}
		}
		r.left = append(r.left, r.changes(same[:1])...)
	}
	return r
}

// tasks puts first, of the cures that change what nodes advertise, the one that most findings would take.
func (s *session) tasks() []task {
	var tasks []task
	votes := map[string]int{}
	for i, found := range s.outcome.Reports {
		for _, f := range found.Findings {
			if cures := found.Cures[f]; cures != nil && s.wants(f) {
				t := task{aboutOf(&s.outcome.Clusters[i], f.Rule, f.Object), f, found.Grounds[f], i, nil}
				t.cures = list.Map(list.Group(list.Map(cures, wordsOf), func(w worded) string { return w.id }),
					func(same []worded) worded { return same[0] })
				tasks = append(tasks, t)
			}
		}
	}
	for _, t := range tasks {
		for _, cure := range t.cures {
			if cure.SetsCount && !isGenerated(cure.Cure) {
				votes[cure.id]++
			}
		}
	}
	quietFirst := func(w worded) int { return map[bool]int{true: 1}[w.IsDisruptive] }
	better := func(a, b worded) int {
		return cmp.Or(cmp.Compare(quietFirst(a), quietFirst(b)), cmp.Compare(max(votes[b.id], 1), max(votes[a.id], 1)))
	}
	for _, t := range tasks {
		slices.SortStableFunc(t.cures, better)
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return better(a.cures[0], b.cures[0]) })
	return tasks
}

// take finds a task its step. Where there is none, it returns the best cure with the reason.
func (r *round) take(t task) (refused *step) {
	isUnwritable := false
	for _, cure := range t.cures {
		// Many lines are no way around a single one that may not be edited.
		if isUnwritable && isGenerated(cure.Cure) {
			continue
		}
		tried := t.attemptBy(cure)
		st := &step{cure: cure, tasks: []task{t}, attempts: []attempt{tried}}
		st.reason = cmp.Or(cure.Doubt, r.failed[tried].reason)
		if same := r.byID[cure.id]; same != nil && st.reason == "" {
			same.tasks, same.attempts = append(same.tasks, t), append(same.attempts, tried)
			return nil
		}
		if st.reason == "" {
			if isUnwritable = !r.write(st); !isUnwritable {
				return nil
			}
		}
		refused = cmp.Or(refused, st)
	}
	return refused
}

// write is false, with a reason in the step, for edits that cannot be made even alone.
func (r *round) write(st *step) bool {
	t := st.tasks[0]
	edits, err := r.resolve(t.index, st.cure.Edits)
	alone := r.none.Clone()
	r.input.askers = r.askers[st.cure.id]
	if err == nil {
		err = alone.Apply(edits...)
	}
	if err != nil {
		st.reason = err.Error()
		if _, isShared := errors.AsType[sharedError](err); isShared {
			st.reason += ". Edit it there only if that suits all, and else override it"
		}
		return false
	}
	isRival := func(other *step) bool { return other.cure.SetsCount && other.isIn(t.cluster) }
	switch st.alone = alone; {
	case st.cure.IsDisruptive && !r.Disruptive:
		r.held, r.byID[st.cure.id] = append(r.held, st), st
	case r.waiting[st.attempts[0]], st.cure.SetsCount && slices.ContainsFunc(r.steps, isRival), r.all.Apply(edits...) != nil:
		// Edits that overlap are made one after the other, each on what the last has left.
		r.postponed = append(r.postponed, t)
	default:
		r.steps, r.byID[st.cure.id] = append(r.steps, st), st
	}
	return true
}

func (r *round) attempts() []attempt {
	return slices.Concat(list.Map(r.steps, func(st *step) []attempt { return st.attempts })...)
}

// splits lists the groups that the round copies.
func (r *round) splits() (split []about) {
	for _, st := range r.steps {
		if _, isSplit := st.cure.Edits[0].(change.Split); isSplit {
			split = append(split, list.Map(st.attempts, func(a attempt) about { return a.about })...)
		}
	}
	return split
}

func (r *round) changes(steps []*step) []report.Change {
	return list.Map(steps, func(st *step) report.Change {
		c := report.Change{
			Findings: list.Map(st.tasks, func(t task) finding.Finding { return t.finding }),
			Steps:    st.cure.words, Cost: st.cure.Cost, Then: st.cure.Then, Refusal: st.reason,
			IsDisruptive: st.cure.IsDisruptive, IsHeld: st.cure.IsDisruptive && !r.Disruptive,
		}
		if st.alone != nil {
			c.At = st.alone.Touched()
		}
		// Only before any edit are the lines those of the files on disk.
		if st.reason != "" || len(r.drafts) > 0 {
			return c
		}
		changed := st.alone.Changed()
		for _, identity := range slices.Sorted(maps.Keys(changed)) {
			for _, section := range changed[identity].Changed() {
				c.Edited = append(c.Edited, report.Edited{
					Path: r.disk.read[identity].path, LinesAbove: section.Line - 1, Before: section.Before, After: section.After,
				})
			}
		}
		return c
	})
}
