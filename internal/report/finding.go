package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Finding is one cause, with every object that it is true of.
type Finding struct {
	Rule     string
	Severity cluster.Level
	// Subject names the objects, joined by commas.
	Subject string
	// Summary is one line, unique in its report, since Terraform folds warnings that share one.
	Summary     string
	Detail, Fix string
	// Condition ends the Detail of a finding that cannot strike yet, and says what would make it matter.
	Condition string
	// AtRisk names the workloads that it can strike.
	AtRisk []string
	// SetAt is the line of the setting at fault, where that is not a part of the objects.
	SetAt cluster.Place
	// Objects are of one kind, or all groups. There is at least one.
	Objects []cluster.Object
	// At holds, for each object, where the setting that causes the finding is written, or else the object's place.
	At []cluster.Place

	// message is the Summary without the objects, and gist is that without the numbers.
	message, gist string
	// weight is highest for the worst of one gist.
	weight int
	// curedAt and limit are those of finding.Shared.
	curedAt cluster.Place
	limit   int
}

// Place is where the finding is caused for the first object.
func (f Finding) Place() cluster.Place { return f.At[0] }

// Explanation is all that follows the summary.
func (f Finding) Explanation() string { return fmt.Sprintf("%s %s (%s)", f.Detail, f.Fix, f.Rule) }

// Message is the whole finding as one text.
func (f Finding) Message() string { return f.Summary + ". " + f.Explanation() }

var bySeverity = []cluster.Level{cluster.Error, cluster.Warning, cluster.Note}

func compareLevels(a, b cluster.Level) int {
	return cmp.Compare(slices.Index(bySeverity, a), slices.Index(bySeverity, b))
}

// byHarm puts first what is surest to stop pods, and of that what strikes most workloads.
func byHarm(a, b Finding) int {
	return cmp.Or(
		compareLevels(a.Severity, b.Severity),
		cmp.Compare(check.RankByHarm(a.Rule), check.RankByHarm(b.Rule)),
		cmp.Compare(len(b.AtRisk), len(a.AtRisk)),
	)
}

// Merge joins the diagnostics that say the same of several objects, or that one cure ends. The worst come first.
func Merge(diagnostics []finding.Finding) []Finding {
	var causes []finding.Finding
	byCause := map[finding.Finding][]finding.Finding{}
	needed := map[finding.Finding]bool{}
	for _, d := range diagnostics {
		needed[causeOf(d)] = d.Severity == cluster.Warning && d.Shared.Cure != ""
	}
	for _, d := range diagnostics {
		// A note goes with the warning whose cure would end it too.
		cause, asWarning := causeOf(d), causeOf(d)
		if asWarning.Severity = cluster.Warning; d.Severity == cluster.Note && needed[asWarning] {
			cause = asWarning
		}
		if byCause[cause] == nil {
			causes = append(causes, cause)
		}
		byCause[cause] = append(byCause[cause], d)
	}
	findings := make([]Finding, len(causes))
	repeats := map[string]int{}
	for i, cause := range causes {
		f := merged(byCause[cause])
		repeats[f.Summary]++
		if repeats[f.Summary] > 1 {
			f.Summary += fmt.Sprintf(" (%d)", repeats[f.Summary])
		}
		findings[i] = f
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(byHarm(a, b), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Rule, b.Rule))
	})
	return findings
}

// causeOf returns what diagnostics must have in common to become one finding.
func causeOf(d finding.Finding) finding.Finding {
	if d.Shared.Message != "" {
		shared := finding.Shared{Message: d.Shared.Message, Cure: d.Shared.Cure}
		return finding.Finding{Rule: d.Rule, Severity: d.Severity, SetAt: d.SetAt, Shared: shared}
	}
	d.Object, d.At, d.AtRisk = cluster.Object{Kind: d.Object.Kind}, cluster.Place{}, finding.Workloads{}
	return d
}

// wording returns the texts for diagnostics of one cause. Where their numbers differ, it gives those of the worst.
func wording(alike []finding.Finding) finding.Finding {
	worst := slices.MaxFunc(alike, func(a, b finding.Finding) int {
		return cmp.Or(compareLevels(b.Severity, a.Severity), cmp.Compare(a.Shared.Weight, b.Shared.Weight),
			b.Object.Compare(a.Object))
	})
	others := list.Where(alike, func(d finding.Finding) bool { return d.Message != worst.Message || d.Detail != worst.Detail })
	switch {
	case len(others) == 0:
		return worst
	case slices.ContainsFunc(others, func(d finding.Finding) bool { return d.Message != worst.Message }):
		worst.Detail = fmt.Sprintf("At worst, %s %s. %s", labelOf(worst.Object), worst.Message, worst.Detail)
		worst.Message = worst.Shared.Message
	default:
		worst.Detail = fmt.Sprintf("For %s: %s", labelOf(worst.Object), worst.Detail)
	}
	// Karpenter's pools are many, and differ mostly in which types they take.
	isTold := func(d finding.Finding) bool {
		return d.Shared.Brief != "" && d.Shared.Brief != worst.Shared.Brief && d.Object.Kind != cluster.KindKarpenterPool
	}
	brief := func(d finding.Finding) string { return labelOf(d.Object) + " " + d.Shared.Brief }
	if briefs := list.Distinct(list.Map(list.Where(others, isTold), brief)); len(briefs) > 0 {
		worst.Detail += " Likewise " + phrase.And(briefs) + "."
	}
	return worst
}

func merged(alike []finding.Finding) Finding {
	cause := wording(alike)
	slices.SortStableFunc(alike, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(subjectOf(a.Object), subjectOf(b.Object)), a.Object.Compare(b.Object))
	})
	var objects []cluster.Object
	var places []cluster.Place
	var subjects, atRisk []string
	for _, f := range alike {
		objects = append(objects, f.Object)
		places = append(places, cmp.Or(f.At, f.Object.Place))
		subjects = append(subjects, subjectOf(f.Object))
		atRisk = append(atRisk, f.AtRisk.Names()...)
	}
	return Finding{
		Rule: cause.Rule, Severity: cause.Severity, Detail: cause.Detail, Fix: cause.Fix, SetAt: cause.SetAt,
		Objects: objects, At: places, Condition: cause.Condition, AtRisk: list.Distinct(atRisk),
		gist: cmp.Or(cause.Shared.Message, cause.Message), weight: cause.Shared.Weight,
		curedAt: cause.Shared.CuredAt, limit: cause.Shared.Limit,
		Subject: strings.Join(slices.Compact(subjects), ", "),
		Summary: summaryOf(objects, cause.Message), message: cause.Message,
	}
}

func summaryOf(objects []cluster.Object, message string) string {
	name, several := nameAll(objects)
	if several {
		message = phrase.PluralVerb(message)
	}
	return name + " " + message
}

// MergeGaps joins the gaps that several objects share, and names those in the reason. They come sorted by rule.
func MergeGaps(gaps []cluster.Gap) []cluster.Gap {
	var causes []cluster.Gap
	labels := map[cluster.Gap][]string{}
	for _, gap := range gaps {
		cause := gap
		cause.Object = cluster.Object{}
		if _, seen := labels[cause]; !seen {
			causes = append(causes, cause)
			labels[cause] = nil
		}
		if label := labelOf(gap.Object); label != "" {
			labels[cause] = append(labels[cause], label)
		}
	}
	for i, cause := range causes {
		if named := slices.Sorted(slices.Values(labels[cause])); len(named) > 0 {
			causes[i].Reason = fmt.Sprintf("For %s: %s", phrase.And(slices.Compact(named)), cause.Reason)
		}
	}
	slices.SortStableFunc(causes, func(a, b cluster.Gap) int { return cmp.Compare(a.Rule, b.Rule) })
	return causes
}
