package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// worstOf returns the node whose plugin advertises most beyond its safe limit, and a sentence on the other types.
func worstOf(t *topology.Topology, faulty []topology.Running) (topology.Running, string) {
	type excess struct {
		topology.Running
		volumes int
	}
	all := list.Map(faulty, func(r topology.Running) excess { return excess{r, excessOf(t, r)} })
	slices.SortFunc(all, func(a, b excess) int {
		return cmp.Or(
			cmp.Compare(b.volumes, a.volumes),
			cmp.Compare(a.Type.Name, b.Type.Name),
			cmp.Compare(a.Plugin.Name, b.Plugin.Name),
		)
	})
	worst := all[0].Running
	var others []string
	for _, e := range all {
		if e.Type != worst.Type {
			others = append(others, fmt.Sprintf("%s (%d safe)", e.Type.Name, e.Safe.Limit))
		}
	}
	if len(others) == 0 {
		return worst, ""
	}
	return worst, " The same goes for " + phrase.Some(slices.Compact(others)) + "."
}

func excessOf(t *topology.Topology, r topology.Running) int { return t.Advertises(r) - r.Safe.Limit }

func advertisesTooMany(t *topology.Topology, r topology.Running) string {
	volumes := phrase.Count(t.Advertises(r), "volume")
	if t.Advertises(r) == cluster.NoLimit {
		volumes = "any number of volumes"
	}
	safe := strconv.Itoa(r.Safe.Limit)
	if r.Inexact() != nil {
		safe = "at most " + safe
	}
	return fmt.Sprintf("advertise %s on %s, where the safe limit is %s", volumes, r.Type.Name, safe)
}

// sumOf gives the arithmetic of a node's safe limit as sentences, with what could make it lower.
func sumOf(t *topology.Topology, n *topology.Node) string {
	switch likely := t.LikelySafe(n); {
	case likely < n.Safe.Limit:
		return fmt.Sprintf("%s. The CNI is not known, and the VPC CNI's defaults leave only %d.", n.Safe.Sum(), likely)
	case n.Inexact() != nil:
		return n.Safe.Sum() + ". The input does not show all that takes a slot, such as further disks."
	}
	return n.Safe.Sum() + "."
}

// byOneLimit lets the groups that the same cure serves share a finding.
func byOneLimit(t *topology.Topology, message string, worst topology.Running, cures []cure) finding.Shared {
	return finding.Shared{
		Message: message, Cure: cheapestFirst(cures)[0].step, Weight: excessOf(t, worst),
		CuredAt: lineOf(t.Driver.Place), Limit: t.LowestSafe(worst.Plugin),
		Brief: fmt.Sprintf("with %d safe on %s", worst.Safe.Limit, worst.Type.Name),
	}
}

// orGenerated adds, as the last resort of an edit, the cure that advice leaves to those who have Terraform.
func orGenerated(t *topology.Topology, p *topology.Plugin, cures []cure) []cure {
	return append(cheapestFirst(cures), generated(t, p))
}

const findsNoSlot = " A pod whose volume finds no slot hangs in ContainerCreating."

var attachLimitTooHigh = Rule{
	ID: "attach-limit-too-high", Level: cluster.Error, check: checkLimitTooHigh, quotesValues: true,
	Title:   "A fixed attach limit is higher than a node can honour",
	Symptom: attachHangs + "\n" + attachRefused,
	Why: "The scheduler trusts the limit that a node advertises. " +
		"On most instance types volumes share their slots with network interfaces, so a limit that suits one type is " +
		"too high for another, and the pod that asks for the slot too many hangs in ContainerCreating.",
	Fix: advise(restartsPlugin.to("Lower the limit to the safe one").but(fewerSlots), limitEachType),
}

func checkLimitTooHigh(t *topology.Topology, out *output) {
	for _, g := range t.PluginGroups() {
		faulty := faultyPlugins(t, g, out, limitTooHigh)
		if len(faulty) == 0 {
			continue
		}
		worst, others := worstOf(t, faulty)
		cures := loweringCures(t, worst.Plugin)
		f := finding.Finding{
			Message: "would " + advertisesTooMany(t, worst),
			Detail:  sumOf(t, worst.Node) + findsNoSlot + others,
			Fix:     adviseOn(t, cures...) + lowerWorstCase(g, worst),
			SetAt:   lineOfLimit(&t.Driver, worst.Plugin),
			AtRisk:  atRisk(workloadsOn(t, g)...),
			Shared:  byOneLimit(t, "would advertise more volumes than some nodes can attach", worst, cures),
		}
		if t.Advertises(worst) == cluster.NoLimit {
			f.Severity = cluster.Warning // a newer ground than the rule
			f.Detail = "A limit of 0 means no limit. " + f.Detail
		}
		reportExcess(t, g, out.AtType(worst.Type.Name).CuredBy(orGenerated(t, worst.Plugin, cures)...), f, faulty)
	}
}

var attachLimitConflict = Rule{
	ID: "attach-limit-conflict", Level: cluster.Error, check: checkLimitConflict, quotesValues: true,
	Title:   "One DaemonSet gets both a fixed limit and a reserve",
	Symptom: "only one of --volume-attach-limit and --reserved-volume-attachments may be specified",
	Why: "The plugin exits when it is given both flags. An additionalDaemonSets entry inherits each from node on its " +
		"own, so one in node and the other in the entry is enough.",
	Fix: advise(restartsPlugin.to("Remove reservedVolumeAttachments where there is a limit, "+
		"or set it to -1 in an entry that inherits it")) +
		" If an entry needs the reserve, move volumeAttachLimit from node into entries, as none can cancel it.",
}

func checkLimitConflict(t *topology.Topology, out *output) {
	out.NotChecked(t.Driver.LacksPlugins())
	conflict := finding.Finding{
		Message: "would pass the plugin both volumeAttachLimit and reservedVolumeAttachments",
		Detail: "The plugin rejects that pair and exits, so its nodes would mount no volume. " +
			"Entries inherit both settings from node.",
	}
	if t.Driver.Generated {
		conflict.Fix = advise(restartsPlugin.to(`Keep only one of the two in your values: under limit_strategy `+
			`"reserved" the reserve, and otherwise the limit`)) +
			" If it is stricter than the generated one, it wins; limit_overrides is the way higher."
	}
	if t.Driver.Observed != nil {
		conflict.Detail = "The plugin rejects that pair and exits, so its nodes would mount no volume."
		conflict.Fix = advise(restartsPlugin.to("Remove %s from its arguments", cluster.ReservedFlag))
	}
	for _, p := range t.Driver.Plugins {
		both := hasBothFlags(&t.Driver, p)
		conflict.At = placeOfValue(&t.Driver, p.Path, chart.ReservedKey, "additionalArgs", chart.LimitKey)
		out.Judge(t.Driver.PluginObject(p), both, conflict, only("both flags"))
		if both.Verdict == verdict.Yes && slices.Equal(p.Path, []string{"node"}) {
			return // it is the one cause of those that entries inherit
		}
	}
}

// limitTooHigh tells whether the plugin has a fixed limit above the node's safe one. A node without any is left out.
func limitTooHigh(t *topology.Topology, r topology.Running) topology.Answer {
	_, fixed := r.Plugin.FixedLimit()
	switch {
	case !fixed, r.Safe.Limit == 0:
		return topology.No
	case t.Advertises(r) > r.Safe.Limit:
		return topology.Yes
	}
	return topology.No.Unless(r.Inexact())
}

// lineOfLimit returns the line that gives a plugin its fixed limit. It is zero where the input has no such line.
func lineOfLimit(d *topology.Driver, p *topology.Plugin) cluster.Place {
	key := chart.LimitKey
	if p.LimitIsArgument {
		key = "additionalArgs"
	}
	if d.Generated {
		return cluster.Place{}
	}
	// Under kOps the limit is no value, and is said to be where the driver is.
	return cmp.Or(lineOfPlugin(d, p, key), lineOf(d.Place))
}

// hasBothFlags tells whether the plugin gets a fixed limit and a reserve, on which it exits.
func hasBothFlags(d *topology.Driver, p *topology.Plugin) topology.Answer {
	_, fixed := p.FixedLimit()
	_, reserves := p.FixedReserve()
	if p.SettingsUnknown && (!fixed || !reserves) {
		return topology.Maybe(d.MissingValues())
	}
	return topology.Certain(fixed && reserves)
}
