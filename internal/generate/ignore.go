package generate

import (
	"errors"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
)

// ignores holds a resource's ignore blocks, and remembers which were of use.
type ignores struct {
	entries []accept.Entry
	list    accept.List
}

func (r *clusterRun) readIgnores() {
	for _, block := range r.knownItems(r.root.at("ignore")) {
		if block.node.HoldsUnknown() {
			continue
		}
		rule, object, reason := block.at("rule"), block.at("object"), block.at("reason")
		entry, err := accept.NewEntry(block.place(), r.text(rule), r.text(object), r.text(reason))
		switch {
		case errors.Is(err, accept.ErrNoObject):
			r.fail(object, err)
		case errors.Is(err, accept.ErrNoReason):
			r.fail(reason, err)
		case err != nil:
			r.fail(rule, err)
		default:
			r.ignores.entries = append(r.ignores.entries, entry)
		}
	}
}

// unaccepted returns the diagnostics that no ignore block accepts.
func (i *ignores) unaccepted(diagnostics []finding.Finding) []finding.Finding {
	kept, _ := i.list.Sift(i.entries, diagnostics)
	return kept
}

func (i *ignores) sift(found check.Report) check.Report {
	found.Findings = i.unaccepted(found.Findings)
	found.NotChecked = i.list.SiftGaps(i.entries, found.NotChecked)
	return found
}

// warnOfUnusedIgnores needs the whole input. It passes over notices and the rules on changes, which show only until
// they are applied, and over rules that have not run.
func (r *clusterRun) warnOfUnusedIgnores(askedEC2 bool) {
	for _, entry := range r.ignores.entries {
		rule, err := check.Find(entry.Rule)
		hasRun := err == nil && r.levels[entry.Rule] != cluster.Off && !rule.NeedsPlan &&
			(askedEC2 || !rule.NeedsAWS)
		if hasRun && !r.ignores.list.IsUsed(entry) {
			r.notify(r.ignores.list.Unused(entry))
		}
	}
}
