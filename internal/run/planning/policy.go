package planning

import (
	"errors"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
)

// readPolicy refuses what names no rule, and takes in the ignores.
func (j *judge) readPolicy() {
	for _, named := range j.policy.Named {
		_, err := check.ParseLevel(named.ID, string(cluster.Off))
		j.fail(named.At, err)
	}
	for _, ignore := range j.policy.Ignores {
		entry, err := accept.NewEntry(ignore.Block.Place(), ignore.Rule, ignore.Object, ignore.Reason)
		switch {
		case errors.Is(err, accept.ErrNoObject):
			j.fail(ignore.Block.AtName("object"), err)
		case errors.Is(err, accept.ErrNoReason):
			j.fail(ignore.Block.AtName("reason"), err)
		case err != nil:
			j.fail(ignore.Block.AtName("rule"), err)
		default:
			j.entries = append(j.entries, entry)
		}
	}
}

// unaccepted returns the findings that no ignore block accepts.
func (j *judge) unaccepted(findings []finding.Finding) []finding.Finding {
	kept, _ := j.ignores.Sift(j.entries, findings)
	return kept
}

// notify shows notices at the levels that rules gives them.
func (j *judge) notify(notices ...finding.Finding) {
	if !j.policy.IsPending {
		j.show(j.unaccepted(finding.WithLevels(notices, j.policy.Levels))...)
	}
}

// warnOfUnusedIgnores needs the whole input. It passes over notices and the rules on changes, which show only until
// they are applied, and over rules that have not run.
func (j *judge) warnOfUnusedIgnores(askedEC2 bool) {
	for _, entry := range j.entries {
		rule, err := check.Find(entry.Rule)
		hasRun := err == nil && j.policy.Levels[entry.Rule] != cluster.Off && !rule.NeedsPlan &&
			(askedEC2 || !rule.NeedsAWS)
		if hasRun && !j.ignores.IsUsed(entry) {
			j.notify(j.ignores.Unused(entry))
		}
	}
}
