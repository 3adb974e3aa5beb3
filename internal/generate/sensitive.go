package generate

import (
	"errors"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// The rules see sensitive_values, and may quote them. So they first run without, and of the real run only that is
// shown in full which they said then too.

const sensitiveValues = "sensitive_values"

// IsSensitive tells whether a place lies in sensitive_values.
func IsSensitive(place cluster.Place) bool {
	argument := place.Argument
	for argument != nil && argument.Parent != nil {
		argument = argument.Parent
	}
	return argument != nil && argument.Name == sensitiveValues
}

// transcript holds all that was said in one run, each finding or gap as one text.
type transcript map[string]bool

func (r *clusterRun) hasSensitiveValues() bool { return !r.root.at(sensitiveValues).isEmpty() }

// rehearse runs the add-on without the sensitive values that are known.
func (r *clusterRun) rehearse(types catalog.Catalog) {
	if !r.hasSensitiveValues() || !r.runsRules() {
		return
	}
	unknowns := slices.DeleteFunc(slices.Clone(r.root.at(sensitiveValues).node.Items), func(item *value.Node) bool {
		return !item.IsUnknown()
	})
	arguments := r.Arguments.With(sensitiveValues, &value.Node{Kind: value.List, Items: unknowns})
	public := startAddon(Request{Arguments: arguments, Prior: r.Prior})
	public.said = transcript{}
	if public.ok() {
		public.generateAndCheck(types)
	}
	r.public = public.said
}

// mayPrint tells whether some words are free of sensitive values.
func (r *clusterRun) mayPrint(words ...string) bool {
	if r.said != nil {
		r.said[strings.Join(words, "\n")] = true
	}
	return r.public == nil || r.public[strings.Join(words, "\n")]
}

// printable returns a report without what may be secret.
func (r *clusterRun) printable(found check.Report) check.Report {
	withoutValues(found.Findings)
	found.Findings = r.withhold(found.Findings)
	for i, gap := range found.NotChecked {
		if !r.mayPrint(gap.Object.Name, gap.Reason, gap.Step.String()) {
			const reason = "The reason lies in sensitive_values, and is withheld."
			found.NotChecked[i] = cluster.Gap{Rule: gap.Rule, Reason: reason}
		}
	}
	found.NotChecked = slices.Compact(found.NotChecked)
	return found
}

func (r *clusterRun) withhold(findings []finding.Finding) []finding.Finding {
	for i, f := range findings {
		if r.mayPrint(f.Object.Namespace, f.Object.Name, f.Message, f.Detail, f.Fix) {
			continue
		}
		rule, _ := check.Find(f.Rule)
		if rule.NeedsAWS {
			continue // the rehearsal does not ask EC2, and these rules read no values
		}
		if !f.Object.IsGroup() {
			f.Object = r.cluster.Driver().Object()
		}
		findings[i] = finding.Finding{
			Rule: f.Rule, Severity: f.Severity, Object: f.Object, Message: "would fail " + f.Rule, Fix: rule.Fix,
			Detail: "The details depend on sensitive_values, and are withheld. " +
				"To see them, move all but the secrets to values.",
		}
	}
	return slices.Compact(findings)
}

// withoutKeys keeps only the line of a fault in sensitive values, as the parser's messages name keys.
func withoutKeys(err error) error {
	if fault, placed := errors.AsType[*cluster.InputError](err); placed && IsSensitive(fault.Place) {
		return fault.Place.Fault(errors.New("this is not a valid map of YAML or JSON. The details are withheld"))
	}
	return err
}
