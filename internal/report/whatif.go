package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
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
	shownChanges, shownGaps                  = 3, 3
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
	p.liveGaps(list.Map(gaps, func(g gapOf) liveGap { return liveGap{Reason: g.Reason, Step: g.Step.String()} }))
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
	for _, line := range slices.Concat(changeLines(r, y.Verbose), budgetLines(r, y.Verbose)) {
		p.Paragraph("  - ", Plain, line, Plain)
	}
	if r.LacksController {
		p.Paragraph("  - ", Plain, "The driver's controller has no ready pod, so no volume can move. First run ebsk8s why.", Plain)
	}
	for _, said := range passagesOf(r, y.Verbose) {
		p.Blank()
		label := fmt.Sprintf("%-12s", said.outcome)
		for _, line := range said.lines {
			p.Paragraph(label, outcomeColours[said.outcome], line, Bold)
			label = strings.Repeat(" ", len(label))
		}
		p.Paragraph(label, Plain, said.summary, Plain)
		if said.fix != "" {
			p.Paragraph(label+"Fix: ", Bold, said.fix, Plain)
		}
	}
	if others := r.OthersStranded; len(others) > 0 {
		names := phrase.Some(others)
		if y.Verbose {
			names = strings.Join(others, ", ")
		}
		p.Blank()
		p.Paragraph("", Plain, phrase.Count(len(others), "pod")+" without an EBS volume would find no node: "+names+".", Plain)
	}
}

// headline sums a scenario up in a line or two.
func headline(r whatif.Result) string {
	line := phrase.Capitalized(r.Scenario.String()) + ": "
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

// changeLines has a line for each group or, where they are many, for each thing that happens to them.
func changeLines(r whatif.Result, verbose bool) []string {
	if _, more := some(r.Changes, shownChanges, verbose); more > 0 {
		return list.Map(list.Group(r.Changes, func(c whatif.Change) cluster.Turnover { return c.Turnover }), func(same []whatif.Change) string {
			return fmt.Sprintf("It %s %s.", same[0].Turnover, phrase.Many(list.Map(same, func(c whatif.Change) string { return c.Group.Stem() })))
		})
	}
	return list.Map(r.Changes, func(c whatif.Change) string {
		if r.IsAssumed {
			return fmt.Sprintf("It %s %s.", c.Turnover, c.Group.Name)
		}
		return fmt.Sprintf("It %s %s, which has %s.", c.Turnover, c.Group.Name, phrase.Count(c.Nodes, "node"))
	})
}

// budgetLines is for a plan: first those that it breaks, and then the tightest. In a drain, one that blocks is named there.
func budgetLines(r whatif.Result, verbose bool) []string {
	if !r.Scenario.Plan {
		return nil
	}
	all := slices.SortedStableFunc(slices.Values(r.Budgets), func(a, b whatif.Budget) int {
		return cmp.Or(cmp.Compare(verdict.Of(b.IsBroken), verdict.Of(a.IsBroken)), cmp.Compare(a.Allows, b.Allows))
	})
	shown, more := some(all, shownChanges, verbose)
	lines := list.Map(shown, budgetLine)
	if broken := len(list.Where(all[len(shown):], func(b whatif.Budget) bool { return b.IsBroken })); broken > 0 {
		return append(lines, fmt.Sprintf("And %d more budgets, of which it overrides %d.", more, broken))
	} else if more > 0 {
		return append(lines, fmt.Sprintf("And %d more budgets.", more))
	}
	return lines
}

func budgetLine(b whatif.Budget) string {
	line := fmt.Sprintf("PodDisruptionBudget %s allows %s, and %d of its pods must go",
		b.QualifiedName(), phrase.Count(b.Allows, "disruption"), b.Pods)
	if b.IsBroken {
		line += ". They do not wait for it: drain their nodes first"
	}
	return line + "."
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
		p.Paragraph("", Plain, "In these, every displaced pod with an EBS volume moves: "+phrase.Some(harmless)+".", Plain)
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
		lines := changeLines(planned, false)
		for _, same := range list.Group(planned.Workloads, whatif.Workload.Worst) {
			for _, line := range briefly(same, shownWorkloads) {
				lines = append(lines, fmt.Sprintf("%s (%s).", line, same[0].Worst()))
			}
		}
		lines = slices.Concat(lines, budgetLines(planned, false))
		if planned.LacksBudgets {
			lines = append(lines, "No PodDisruptionBudget was read.")
		}
		blocks = append(blocks, "#### What the plan does to running pods", asMarkdown(headline(planned)))
		blocks = append(blocks, list.Map(lines, func(line string) string { return "- " + asMarkdown(line) })...)
	}
	return fit(blocks, roomForPlans)
}
