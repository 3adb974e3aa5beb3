package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

// WhatIf is what ebsk8s whatif found.
type WhatIf struct {
	Clusters []Tried
	// Skipped lists input that belongs to no cluster, and may hold groups or workloads.
	Skipped []cluster.Gap
	// Verbose is set when text is to leave nothing out.
	Verbose bool
}

// Tried holds one scenario on a cluster or, as a table, all of them with the worst first.
type Tried struct {
	Cluster *cluster.Cluster
	IsTable bool
	Results []whatif.Result
}

// Fails tells whether a scenario that was asked for strands or blocks a pod.
func (y WhatIf) Fails() bool {
	return slices.ContainsFunc(y.Clusters, func(t Tried) bool { return !t.IsTable && t.Results[0].Fails() })
}

// What a screen has room for.
const (
	shownRows, shownPassages, shownWorkloads = 12, 4, 4
	shownChanges, shownGaps                  = 5, 3
)

var outcomeColours = map[whatif.Outcome]string{
	whatif.Stranded: LevelColours[cluster.Error], whatif.Blocked: LevelColours[cluster.Error],
	whatif.NeedsNode: LevelColours[cluster.Warning], whatif.Moves: "1;32",
}

// some returns the items that a screen has room for, and the number of the others.
func some[T any](all []T, most int, verbose bool) (shown []T, more int) {
	if verbose || len(all) <= most+1 {
		return all, 0
	}
	return all[:most], len(all) - most
}

// Text writes each cluster's scenario or table, and what was not checked.
func (y WhatIf) Text(w io.Writer, style Style) error {
	p := &Page{Style: style}
	for _, tried := range y.Clusters {
		if p.Blank(); len(y.Clusters) > 1 {
			p.Paragraph("", Plain, cmp.Or(Result{Cluster: tried.Cluster, hasSiblings: true}.title(), "Other objects"), Bold)
		}
		if tried.IsTable {
			y.table(p, tried.Results)
		} else {
			y.scenario(p, tried.Results[0])
		}
	}
	gaps, more := some(y.gaps(), shownGaps, y.Verbose)
	if len(gaps) > 0 {
		p.Blank()
		p.Paragraph("", Plain, "Not checked", Bold)
	}
	for _, same := range list.Group(gaps, func(g gapOf) gap.Step { return g.Step }) {
		for _, g := range same {
			p.Paragraph("  - ", Plain, g.Reason, Plain)
		}
		if step := same[0].Step.String(); step != "" {
			p.Paragraph("    Fix: ", Bold, step, Plain)
		}
	}
	if more > 0 {
		p.Paragraph("  - ", Plain, fmt.Sprintf("And %d more, which --verbose lists.", more), Plain)
	}
	return p.Print(w)
}

type gapOf struct {
	cluster.Gap
	cluster *cluster.Cluster
}

func (y WhatIf) gaps() []gapOf {
	var all []gapOf
	for _, tried := range y.Clusters {
		for _, r := range tried.Results {
			all = append(all, list.Map(r.NotChecked, func(g cluster.Gap) gapOf { return gapOf{g, tried.Cluster} })...)
		}
	}
	all = append(all, list.Map(y.Skipped, func(g cluster.Gap) gapOf { return gapOf{g, &cluster.Cluster{}} })...)
	return list.Map(list.Group(all, func(g gapOf) string { return g.Reason }), func(same []gapOf) gapOf { return same[0] })
}

func (y WhatIf) scenario(p *Page, r whatif.Result) {
	p.Paragraph("", Plain, headline(r), Bold)
	for _, lines := range [][]string{changeLines(r), budgetLines(r)} {
		shown, more := some(lines, shownChanges, y.Verbose)
		if more > 0 {
			shown = append(slices.Clip(shown), fmt.Sprintf("And %d more.", more))
		}
		for _, line := range shown {
			p.Paragraph("  - ", Plain, line, Plain)
		}
	}
	passages, more := some(passagesOf(r), shownPassages, y.Verbose)
	for _, said := range passages {
		p.Blank()
		label := fmt.Sprintf("%-12s", said.outcome)
		workloads, others := some(said.workloads, shownWorkloads, y.Verbose)
		for _, line := range workloads {
			p.Paragraph(label, outcomeColours[said.outcome], line, Bold)
			label = strings.Repeat(" ", len(label))
		}
		if others > 0 {
			p.Paragraph(label, Plain, "and "+phrase.Count(others, "more workload"), Bold)
		}
		p.Paragraph(label, Plain, said.summary, Plain)
		if said.fix != "" {
			p.Paragraph(label+"Fix: ", Bold, said.fix, Plain)
		}
	}
	if more > 0 {
		p.Blank()
		p.Paragraph("", Plain, fmt.Sprintf("And %d more such entries, none of them worse, which --verbose lists.", more), Plain)
	}
	if r.OthersStranded > 0 {
		p.Blank()
		p.Paragraph("", Plain, phrase.Count(r.OthersStranded, "pod")+" without an EBS volume would find no node.", Plain)
	}
}

// headline sums a scenario up in a line or two.
func headline(r whatif.Result) string {
	name := r.Scenario.String()
	line := strings.ToUpper(name[:1]) + name[1:] + ": "
	switch {
	case r.Nodes == 0 && r.Scenario.Plan && len(r.Changes) == 0:
		return line + "it destroys, replaces and rolls no node group."
	case r.Nodes == 0 && r.IsAssumed && r.Scenario.Plan:
		return line + "which pods that touches is not known."
	case r.Nodes == 0:
		return line + "no node is touched."
	}
	var counts []string
	for _, outcome := range whatif.Outcomes {
		if count := r.Count(outcome); count > 0 {
			counts = append(counts, fmt.Sprint(count, " ", outcome))
		}
	}
	line += fmt.Sprintf("%s, with %s. ", phrase.Count(r.Nodes, "node"), phrase.Count(r.Displaced, "pod"))
	if counts == nil {
		return line + "None has an EBS volume."
	}
	return line + "Of those with EBS volumes: " + strings.Join(counts, ", ") + "."
}

func changeLines(r whatif.Result) []string {
	return list.Map(r.Changes, func(c whatif.Change) string {
		if r.IsAssumed {
			return fmt.Sprintf("It %s %s.", c.Turnover, c.Group.Name)
		}
		return fmt.Sprintf("It %s %s, which has %s.", c.Turnover, c.Group.Name, phrase.Count(c.Nodes, "node"))
	})
}

// budgetLines is for a plan, first those that it breaks. In a drain only a budget that blocks is worth a word.
func budgetLines(r whatif.Result) []string {
	if !r.Scenario.Plan {
		return nil
	}
	isKept := func(b whatif.Budget) bool { return !b.IsBroken }
	broken := slices.DeleteFunc(slices.Clone(r.Budgets), isKept)
	return list.Map(append(broken, list.Where(r.Budgets, isKept)...), budgetLine)
}

func budgetLine(b whatif.Budget) string {
	line := fmt.Sprintf("PodDisruptionBudget %s allows %s, and %d of its pods must go",
		b.QualifiedName(), phrase.Count(b.Allows, "disruption"), b.Pods)
	if b.IsBroken {
		line += ". They do not wait for it: drain their nodes first"
	}
	return line + "."
}

// outcomePassage is what is said once of pods whose outcome has the same words.
type outcomePassage struct {
	outcome      whatif.Outcome
	workloads    []string
	summary, fix string
}

// passagesOf names a workload only under its worst outcome, and under a stranded or a blocked pod.
func passagesOf(r whatif.Result) []outcomePassage {
	type entry struct {
		whatif.Pod
		line string
	}
	wordsOf := func(p whatif.Pod) [3]string { return [3]string{string(p.Outcome), p.Summary, p.Fix} }
	var entries []entry
	for _, outcome := range whatif.Outcomes {
		for _, w := range r.Workloads {
			if w.Worst() != outcome && outcome != whatif.Blocked {
				continue
			}
			pods := list.Where(w.Pods, func(p whatif.Pod) bool { return p.Outcome == outcome })
			for _, alike := range list.Group(pods, wordsOf) {
				line := w.QualifiedName() + " " + w.Summary
				if w.Replicas > 1 && !r.IsAssumed {
					line += " (" + phrase.Some(list.Map(alike, func(p whatif.Pod) string { return p.Name })) + ")"
				}
				entries = append(entries, entry{alike[0], line})
			}
		}
	}
	return list.Map(list.Group(entries, func(e entry) [3]string { return wordsOf(e.Pod) }), func(same []entry) outcomePassage {
		return outcomePassage{same[0].Outcome, list.Map(same, func(e entry) string { return e.line }), same[0].Summary, same[0].Fix}
	})
}

// table folds the scenarios in which every pod is sure to move into one line.
func (y WhatIf) table(p *Page, results []whatif.Result) {
	isHarmless := func(r whatif.Result) bool {
		return !y.Verbose && !slices.ContainsFunc(r.Workloads, func(w whatif.Workload) bool { return w.Worst() != whatif.Moves || w.IsDoubtful })
	}
	rows, more := some(slices.DeleteFunc(slices.Clone(results), isHarmless), shownRows, y.Verbose)
	if len(rows) > 0 {
		width := len("IF YOU")
		for _, r := range rows {
			width = max(width, len([]rune(Printable(r.Scenario.String()))))
		}
		const columns = "%-*s  %8s  %7s  %10s  %5s  "
		p.Line(p.Paint(Bold, fmt.Sprintf("  "+columns+"WORST", width, "IF YOU", "STRANDED", "BLOCKED", "NEEDS-NODE", "MOVES")))
		for _, r := range rows {
			cells := []any{width, Printable(r.Scenario.String())}
			for _, outcome := range whatif.Outcomes {
				cells = append(cells, strconv.Itoa(r.Count(outcome)))
			}
			mark := " "
			if r.IsSinglePoint() {
				mark = p.Paint(LevelColours[cluster.Error], SinglePointMark)
			}
			p.Line(strings.TrimRight(mark+" "+fmt.Sprintf(columns, cells...)+Printable(Worst(r)), " "))
		}
		p.Blank()
	}
	if more > 0 {
		p.Paragraph("", Plain, fmt.Sprintf("And %d more, none of them worse, which --verbose lists.", more), Plain)
	}
	if harmless := list.Map(list.Where(results, isHarmless), func(r whatif.Result) string { return r.Scenario.String() }); len(harmless) > 0 {
		p.Paragraph("", Plain, "Each of these leaves every pod with an EBS volume a node: "+phrase.Some(harmless)+".", Plain)
	}
	if len(rows) > 0 {
		p.Paragraph("", Plain, "The numbers are pods with EBS volumes, and "+SinglePointMark+" marks a single point of failure. "+
			"For a row's causes and fixes, name it: ebsk8s whatif "+flagsOf(rows[0].Scenario), Faint)
	}
}

// SinglePointMark stands beside a single point of failure.
const SinglePointMark = "✕"

// Worst names the workload that a scenario hits hardest, with what becomes of it.
func Worst(r whatif.Result) string {
	if len(r.Workloads) == 0 {
		return ""
	}
	w := r.Workloads[0]
	text := w.QualifiedName() + " " + w.Summary
	if others := len(r.Down()) - 1; others > 0 {
		text += fmt.Sprintf("; %d more go down", others)
	}
	return strings.Replace(text, "; 1 more go ", "; 1 more goes ", 1)
}

func flagsOf(s whatif.Scenario) string {
	var words []string
	for i, names := range [][]string{s.Zones, s.Types, s.Groups, s.Drains} {
		for _, name := range names[:min(len(names), 3)] {
			words = append(words, [...]string{"--lose-zone", "--lose-type", "--lose-group", "--drain"}[i], phrase.ShellWord(name))
		}
	}
	return strings.Join(words, " ")
}

// markdownPlans is a short section on what each plan does to the pods that run.
func (r Run) markdownPlans() (blocks []string) {
	const roomForPlans = 5_000
	for _, planned := range r.Planned {
		if len(planned.Changes) == 0 {
			continue
		}
		lines := slices.Concat(changeLines(planned), list.Map(planned.Workloads, func(w whatif.Workload) string {
			return fmt.Sprintf("%s %s (%s).", w.QualifiedName(), w.Summary, w.Worst())
		}))
		lines, more := some(lines, len(planned.Changes)+2*shownWorkloads, false)
		if more > 0 {
			lines = append(slices.Clip(lines), "And "+phrase.Count(more, "more workload")+", none of them worse off.")
		}
		budgets, _ := some(budgetLines(planned), shownChanges, false)
		lines = slices.Concat(lines, budgets)
		if more := len(planned.Budgets) - len(budgets); more > 0 {
			lines = append(lines, "And "+phrase.Count(more, "more budget")+".")
		}
		if planned.LacksBudgets {
			lines = append(lines, "No PodDisruptionBudget was read.")
		}
		blocks = append(blocks, "#### What the plan does to running pods", asMarkdown(headline(planned)))
		blocks = append(blocks, list.Map(lines, func(line string) string { return "- " + asMarkdown(line) })...)
	}
	return fit(blocks, roomForPlans)
}
