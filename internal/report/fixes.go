package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Fixes are the edits for a run's findings.
type Fixes struct {
	Changes []Change
	// Files holds those that the changes which are made leave otherwise.
	Files []Edited
}

// Change is one cure, for all the findings that it ends.
type Change struct {
	Findings []finding.Finding
	Steps    []Step
	Cost     string
	// Then are the steps that remain for the user.
	Then []string
	// IsHeld is set for a disruptive change that was not asked for.
	IsDisruptive, IsHeld bool
	// Refusal says why it is not made.
	Refusal string
	// At holds the lines at which it is made.
	At []cluster.Place
	// Edited is what it alone does to the files. It lacks for a change that builds on another.
	Edited []Edited
}

// Step is one edit in words, and where it goes.
type Step struct {
	Text string
	At   cluster.Place
}

func (c Change) isMade() bool { return c.Refusal == "" && !c.IsHeld }

func (c Change) words() string {
	return strings.Join(list.Map(c.Steps, func(s Step) string { return s.Text }), "; ")
}

// Subject is what a finding is about, whatever line that has moved to.
type Subject struct {
	rule   string
	object cluster.Object
}

// SubjectOf returns that of a finding.
func SubjectOf(f finding.Finding) Subject { return subjectAt(f.Rule, f.Object) }

func subjectAt(rule string, o cluster.Object) Subject {
	o.Place.Line = 0
	return Subject{rule, o}
}

// Subjects returns those of all findings that the run shows.
func (r Run) Subjects() map[Subject]bool {
	all := map[Subject]bool{}
	for _, result := range r.Results {
		for _, f := range result.Findings {
			for _, o := range f.Objects {
				all[subjectAt(f.Rule, o)] = true
			}
		}
	}
	return all
}

// bySubject returns the changes that can be made.
func (f Fixes) bySubject() map[Subject][]*Change {
	all := map[Subject][]*Change{}
	for i := range f.Changes {
		for _, found := range f.Changes[i].Findings {
			if c, s := &f.Changes[i], SubjectOf(found); c.Refusal == "" && !slices.Contains(all[s], c) {
				all[s] = append(all[s], c)
			}
		}
	}
	return all
}

// curable counts the findings, as people read them, for which there are edits.
func (r Run) curable() (made, held int) {
	changes := r.Fixes.bySubject()
	if len(changes) == 0 {
		return 0, 0
	}
	for _, t := range r.once() {
		lacks := func(o cluster.Object) bool { return changes[subjectAt(t.Rule, o)] == nil }
		waits := func(o cluster.Object) bool { return changes[subjectAt(t.Rule, o)][0].IsHeld }
		switch cured := slices.DeleteFunc(slices.Clone(t.objects), lacks); {
		case len(cured) == 0:
		case slices.ContainsFunc(cured, waits):
			held++
		default:
			made++
		}
	}
	return made, held
}

// offer is the last line of a check, or "".
func (r Run) offer() string {
	switch made, held := r.curable(); {
	case made > 0 && held > 0:
		return fmt.Sprintf("ebsk8s fix can cure %s, and with --disruptive perhaps %d more.", phrase.Count(made, "finding"), held)
	case made > 0:
		return fmt.Sprintf("ebsk8s fix can cure %s.", phrase.Count(made, "finding"))
	case held > 0:
		return fmt.Sprintf("ebsk8s fix --disruptive may cure %s.", phrase.Count(held, "finding"))
	}
	return ""
}

// markdownDiff shows no line but those that change, since more people read a pull request than its files.
func (r Run) markdownDiff() []string {
	var lines, costs []string
	for _, file := range r.Fixes.Files {
		name := file.Path
		if inside, ok := r.InRepository(name); ok {
			name = inside
		}
		lines = append(lines, list.Map(file.Unified(name, 0), func(line string) string { return strings.TrimSuffix(line, "\r") })...)
	}
	diff := strings.Join(lines, "\n")
	if lines == nil || len(diff) > roomForDiff {
		return nil
	}
	for _, c := range list.Where(r.Fixes.Changes, Change.isMade) {
		costs = append(costs, "- "+asMarkdown(phrase.Sentence(c.words())+" Cost: "+c.Cost+"."))
	}
	fence := max("```", fenceFor(diff))
	return folded("What <code>ebsk8s fix --write</code> would change",
		append([]string{fence + "diff\n" + diff + "\n" + fence}, fit(costs, roomForDiff/2)...))
}

// lineEdit replaces whole lines of a file.
type lineEdit struct {
	File string `json:"file"`
	// Line is the first that goes or, where none does, the one before which the text goes.
	Line         int    `json:"line"`
	RemovedLines int    `json:"removed_lines"`
	Text         string `json:"text"`
	Cost         string `json:"cost"`
	Disruptive   bool   `json:"disruptive"`
}

// lineEdits is nil where a line that changes may hold a secret.
func (c Change) lineEdits() (edits []lineEdit) {
	for _, file := range c.Edited {
		for _, r := range file.replacements() {
			if len(r.secret) > 0 {
				return nil
			}
			edits = append(edits, lineEdit{file.Path, file.LinesAbove + r.at + 1, len(r.old), strings.Join(r.new, ""), c.Cost, c.IsDisruptive})
		}
	}
	return edits
}

// apart takes the lines from each change that meets an earlier one, so that all that are left can be applied together.
// Two that add the same key would otherwise repeat it.
func (f Fixes) apart() Fixes {
	f.Changes = slices.Clone(f.Changes)
	taken := map[cluster.Place]bool{}
	for i, c := range f.Changes {
		var lines []cluster.Place
		for _, e := range c.lineEdits() {
			for line := range max(e.RemovedLines, 1) {
				lines = append(lines, cluster.Place{File: e.File, Line: e.Line + line})
			}
		}
		if slices.ContainsFunc(lines, func(line cluster.Place) bool { return taken[line] }) {
			f.Changes[i].Edited = nil
			continue
		}
		for _, line := range lines {
			taken[line] = true
		}
	}
	return f
}

// changesFor returns those that end a finding for some objects. A line tells apart the same word misspelled twice.
func changesFor(changes map[Subject][]*Change, rule string, objects ...cluster.Object) (found []*Change) {
	for _, o := range objects {
		for _, c := range changes[subjectAt(rule, o)] {
			isFor := func(f finding.Finding) bool { return f.Object == o }
			if !slices.Contains(found, c) && (len(changes[subjectAt(rule, o)]) == 1 || slices.ContainsFunc(c.Findings, isFor)) {
				found = append(found, c)
			}
		}
	}
	return found
}
