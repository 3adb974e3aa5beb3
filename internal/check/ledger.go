package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// subject is what a finding is about.
type subject struct {
	noun, name string
	// label is the name as a sentence shows it.
	label string
	place cluster.Place
	group *cluster.Group
}

func named(noun, name string, place cluster.Place) subject {
	s := subject{noun: noun, name: name, label: strconv.Quote(name), place: place}
	if place.Address != "" {
		s.name = name + " in " + place.Address
	}
	return s
}

func (g group) subject() subject {
	s := subject{noun: "Node group", name: g.Subject(), label: strconv.Quote(g.Subject()), place: g.Place, group: g.Group}
	switch {
	case g.Pool != "":
		s.noun = "Node pool"
	case g.Manager == cluster.Karpenter:
		s.noun = "NodePool"
	}
	if g.Place.Address != "" {
		s.label = s.name
	}
	return s
}

// claim is a finding without its subject. Subjects of which the same is claimed share one finding.
// says follows the subject, and begins with its verb.
type claim struct {
	says, detail, fix string
	// level replaces the rule's own.
	level cluster.Level
}

type entry struct {
	claim
	rule, noun string
	toldByPool bool
}

type omission struct{ rule, reason string }

// ledger collects findings and omissions in order, each with its subjects.
type ledger struct {
	entries    []entry
	subjects   map[entry]map[string]subject
	omissions  []omission
	omittedFor map[omission]map[string]bool
}

func newLedger() ledger {
	return ledger{subjects: map[entry]map[string]subject{}, omittedFor: map[omission]map[string]bool{}}
}

// level returns the level of the running rule for a group, or for the cluster. A group's own setting wins.
func (r *run) level(g *cluster.Group, usual cluster.Level) cluster.Level {
	if g != nil && g.Rules[r.rule.ID] != "" {
		return g.Rules[r.rule.ID]
	}
	return cmp.Or(r.Levels[r.rule.ID], usual)
}

func (r *run) withholds() bool { return r.driver.Sensitive && r.rule.quotesValues }

func (r *run) report(s subject, c claim) {
	usual := cmp.Or(c.level, r.rule.Level)
	if c.level = r.level(s.group, usual); c.level == cluster.Off {
		return
	}
	if r.withholds() {
		c.says, c.fix = "would fail "+r.rule.ID, r.rule.Fix
		c.detail = r.rule.Title + ". The driver's values are marked sensitive, so the details are withheld."
		if s.group == nil {
			s = r.driverSubject()
		}
	}
	e := entry{claim: c, rule: r.rule.ID, noun: s.noun}
	e.toldByPool = r.rule.OfGroup && !r.GroupRulesOnly && s.group != nil && s.group.Pool != "" && c.level == cmp.Or(s.group.Rules[r.rule.ID], usual)
	if r.subjects[e] == nil {
		r.entries, r.subjects[e] = append(r.entries, e), map[string]subject{}
	}
	if _, seen := r.subjects[e][s.name]; !seen {
		r.subjects[e][s.name] = s
	}
}

func (r *run) driverSubject() subject {
	return subject{noun: "The driver", name: cmp.Or(r.driver.Place.Address, cluster.DriverName), place: r.driver.Place}
}

// skip records that the running rule lacks an input. The reason says what to supply.
func (r *run) skip(reason string) { r.skipFor(subject{}, reason) }

// skipFor is skip for one subject.
func (r *run) skipFor(s subject, reason string) {
	if r.level(s.group, r.rule.Level) == cluster.Off {
		return
	}
	o := omission{r.rule.ID, reason}
	if r.omittedFor[o] == nil {
		r.omissions, r.omittedFor[o] = append(r.omissions, o), map[string]bool{}
	}
	if s.label != "" {
		r.omittedFor[o][s.label] = true
	}
}

func (r *run) finish() Report {
	report := Report{NotChecked: slices.Clone(r.Cluster.Gaps)}
	repeats := map[string]int{}
	for _, e := range r.entries {
		finding := e.finding(r.subjects[e])
		if repeats[finding.Summary]++; repeats[finding.Summary] > 1 {
			finding.Summary += fmt.Sprintf(" (%d)", repeats[finding.Summary])
		}
		report.Findings = append(report.Findings, finding)
	}
	order := []cluster.Level{cluster.Error, cluster.Warning, cluster.Note}
	slices.SortStableFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity)),
			cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Rule, b.Rule))
	})
	for _, o := range r.omissions {
		if labels := slices.Sorted(maps.Keys(r.omittedFor[o])); len(labels) > 0 {
			o.reason = fmt.Sprintf("For %s: %s", phrase.And(labels), o.reason)
		}
		report.NotChecked = append(report.NotChecked, cluster.Gap{Rule: o.rule, Reason: o.reason})
	}
	slices.SortStableFunc(report.NotChecked, func(a, b cluster.Gap) int { return cmp.Compare(a.Rule, b.Rule) })
	return report
}

func (e entry) finding(subjects map[string]subject) Finding {
	names := slices.Sorted(maps.Keys(subjects))
	labels := make([]string, len(names))
	for i, name := range names {
		labels[i] = subjects[name].label
	}
	noun, says := e.noun, e.says
	if len(subjects) > 1 {
		noun, says = phrase.Plural(noun), phrase.PluralVerb(says)
	}
	return Finding{
		Rule: e.rule, Severity: e.level, Subject: strings.Join(names, ", "), Place: subjects[names[0]].place,
		Summary: strings.TrimSpace(noun+" "+phrase.And(labels)) + " " + says,
		Detail:  e.detail, Fix: e.fix, ToldByPool: e.toldByPool,
	}
}
