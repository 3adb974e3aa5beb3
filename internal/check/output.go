package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/change"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

// output takes what the running rule says, each thing once, at the level that the user has set.
type output struct {
	rule   Rule
	report *Report
	// settings are those that cause what is reported, the most specific first.
	settings   []cluster.Setting
	cures      []cure
	origins    map[cluster.Object]cluster.Origins
	dependents *dependents

	levels      cluster.Levels
	groupLevels map[cluster.Object]cluster.Levels
	topology    *topology.Topology
	planned     *whatif.Result
	omitted     map[cluster.Gap]bool
}

func newOutput(t *topology.Topology, levels cluster.Levels) *output {
	out := &output{
		levels: levels, topology: t,
		report:      &Report{Grounds: map[finding.Finding]Grounds{}, Cures: map[finding.Finding][]change.Cure{}},
		groupLevels: map[cluster.Object]cluster.Levels{}, omitted: map[cluster.Gap]bool{},
		origins: map[cluster.Object]cluster.Origins{}, dependents: &dependents{},
	}
	for _, g := range t.Groups {
		out.groupLevels[g.Object()], out.origins[g.Object()] = g.Rules, g.Origins
	}
	for _, class := range t.Classes {
		out.origins[class.Object()] = class.Origins
	}
	for _, class := range t.Cluster.AttributesClasses {
		out.origins[class.Object()] = class.Origins
	}
	for _, claim := range t.Claims {
		out.origins[claim.Object()] = claim.Origins
	}
	for _, volume := range t.Volumes {
		out.origins[volume.Object()] = volume.Origins
	}
	for _, w := range t.Workloads {
		out.origins[w.Object()] = w.Origins
	}
	return out
}

// At returns an output whose findings point at the first of these settings that their object has written.
func (o *output) At(settings ...cluster.Setting) *output {
	pointing := *o
	pointing.settings = settings
	return &pointing
}

// CuredBy returns an output whose findings can be ended by the edits of these cures, the best first.
func (o *output) CuredBy(cures ...cure) *output {
	curing := *o
	curing.cures = list.Where(cures, func(c cure) bool { return c.edits != nil })
	return &curing
}

// AtType is At for one of a group's instance types.
func (o *output) AtType(name string) *output { return o.At(cluster.OfType(name), cluster.OfTypes) }

// AtTaint is At for one of a group's taints.
func (o *output) AtTaint(key string) *output { return o.At(cluster.OfTaint(key), cluster.OfTaints) }

// placeOf is zero where none of the settings is known to be written.
func placeOf(object cluster.Place, origins cluster.Origins, settings ...cluster.Setting) cluster.Place {
	if origin := origins.Of(settings...); origin.Line > 0 {
		return object.From(origin)
	}
	return cluster.Place{}
}

// lineOf gives a place the form of Finding.SetAt.
func lineOf(place cluster.Place) cluster.Place {
	if place.Line == 0 {
		return cluster.Place{}
	}
	return cluster.Place{File: place.File, Line: place.Line}
}

// lineOfVersion is for a finding that another release of the driver would end.
func lineOfVersion(d *topology.Driver) cluster.Place {
	return lineOf(placeOf(d.Place, d.Origins, cluster.OfVersion))
}

// placeOfValue returns where the first of these keys is set, under a path of the driver's values.
func placeOfValue(d *topology.Driver, path []string, keys ...string) cluster.Place {
	for _, key := range keys {
		if whole := append(slices.Clone(path), key); d.Sets(whole...) && !d.Generated {
			return d.PlaceOf(whole...)
		}
	}
	return cluster.Place{}
}

// lineOfPlugin returns the line of the first of these values that a plugin has or inherits, or its DaemonSet's.
func lineOfPlugin(d *topology.Driver, p *topology.Plugin, keys ...string) cluster.Place {
	return lineOf(cmp.Or(p.Place, placeOfValue(d, p.Path, keys...), placeOfValue(d, []string{"node"}, keys...)))
}

// level returns the running rule's level for an object. A group's own setting wins over the cluster's.
func (o *output) level(object cluster.Object, usual cluster.Level) cluster.Level {
	return cmp.Or(o.groupLevels[object][o.rule.ID], o.levels[o.rule.ID], usual, o.rule.Level)
}

// isAskedOf tells whether the user wants the running rule's word on a group, even where it endangers nothing in sight.
func (o *output) isAskedOf(g *topology.Group) bool {
	return o.topology.InProvider || cmp.Or(g.Rules[o.rule.ID], o.levels[o.rule.ID]) != ""
}

// Report records a finding. Without a Severity it has the rule's level, and without a Fix the rule's.
// One that is Off is moot, unless the user has given the rule a level.
// The grounds must tell apart all that the rule can say of one object.
func (o *output) Report(object cluster.Object, f finding.Finding, grounds ...Grounds) {
	all, cures := Grounds{}, o.cures
	for _, g := range grounds {
		all.Add(g)
	}
	f.Rule = o.rule.ID
	f.Object = object
	f.At = cmp.Or(f.At, placeOf(object.Place, o.origins[object], o.settings...))
	f.Severity = o.level(object, f.Severity)
	f.Fix = cmp.Or(f.Fix, o.rule.Fix)
	if f.AtRisk == (finding.Workloads{}) && !object.IsGroup() {
		f.AtRisk = o.dependents.of(o.topology, object)
	}
	if f.Condition != "" {
		f.Detail += " " + f.Condition
	}
	if o.topology.Driver.Sensitive && o.rule.quotesValues {
		f, all, cures = o.withheld(f), all.withheld(), nil
	}
	if f.Severity == cluster.Off {
		if o.level(object, "") != cluster.Off {
			o.report.Moot = append(o.report.Moot, f)
		}
		return
	}
	if known, isFound := o.report.Grounds[f]; isFound {
		known.Add(all)
		return
	}
	o.report.Grounds[f] = all
	if cures != nil {
		o.report.Cures[f] = list.Map(cures, cure.asData)
	}
	o.report.Findings = append(o.report.Findings, f)
}

func (o *output) withheld(f finding.Finding) finding.Finding {
	f.Message = "would fail " + o.rule.ID
	f.Detail = o.rule.Title + ". The driver's values are marked sensitive, so the details are withheld."
	f.Fix = o.rule.Fix
	f.Shared, f.Condition = finding.Shared{}, ""
	if !f.Object.IsGroup() {
		f.Object, f.At = o.topology.Driver.Object(), cluster.Place{}
	}
	return f
}

// NotChecked records the inputs that the running rule lacks, if any.
func (o *output) NotChecked(missing topology.Missing) {
	for _, gap := range missing {
		gap.Rule = o.rule.ID
		gap.Reason = strings.TrimSpace(gap.Reason + " " + either(o.topology, gap.InCommand, gap.InProvider))
		if !o.omitted[gap] && o.level(gap.Object, "") != cluster.Off {
			o.omitted[gap] = true
			o.report.NotChecked = append(o.report.NotChecked, gap)
		}
	}
}

// Holds tells whether the answer is yes. Where it is maybe, it records what is missing.
func (o *output) Holds(answer topology.Answer) bool {
	o.NotChecked(answer.Missing)
	return answer.Verdict == verdict.Yes
}

// Judge reports a finding if a fault holds.
func (o *output) Judge(object cluster.Object, fault topology.Answer, f finding.Finding, grounds ...Grounds) {
	if o.Holds(fault) {
		o.Report(object, f, grounds...)
	}
}
