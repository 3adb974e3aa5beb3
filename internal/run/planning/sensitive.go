package planning

import (
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// The rules see sensitive_values, and may quote them. So they first run without, and of the real run only that is
// shown in full which they said then too.

// transcript holds all that was said in one run, each finding or gap as one text.
type transcript map[string]bool

func (j *judge) rehearse() {
	if j.trial.Public == nil {
		return
	}
	public := newJudge(*j.trial.Public, nil)
	public.said = transcript{}
	if public.trial != nil {
		public.check()
	}
	j.public = public.said
}

// mayPrint tells whether some words are free of sensitive values.
func (j *judge) mayPrint(words ...string) bool {
	if j.said != nil {
		j.said[strings.Join(words, "\n")] = true
	}
	return j.public == nil || j.public[strings.Join(words, "\n")]
}

// printable returns a report without what may be secret.
func (j *judge) printable(found check.Report) check.Report {
	found.Findings = j.withhold(found.Findings)
	for i, g := range found.NotChecked {
		if !j.mayPrint(g.Object.Name, g.Reason) {
			const reason = "The reason lies in sensitive_values, and is withheld."
			found.NotChecked[i] = cluster.Gap{Rule: g.Rule, Reason: reason}
		}
	}
	found.NotChecked = slices.Compact(found.NotChecked)
	return found
}

func (j *judge) withhold(findings []finding.Finding) []finding.Finding {
	for i, f := range findings {
		if j.mayPrint(f.Object.Namespace, f.Object.Name, f.Message, f.Detail, f.Fix) {
			continue
		}
		rule, _ := check.Find(f.Rule)
		if rule.NeedsAWS {
			continue // the rehearsal does not ask EC2, and these rules read no values
		}
		if !f.Object.IsGroup() {
			f.Object = j.trial.Cluster.Driver().Object()
		}
		findings[i] = finding.Finding{
			Rule: f.Rule, Severity: f.Severity, Object: f.Object, Message: "would fail " + f.Rule, Fix: rule.Fix,
			Detail: "The details depend on sensitive_values, and are withheld. " +
				"To see them, move all but the secrets to values.",
		}
	}
	return slices.Compact(findings)
}
