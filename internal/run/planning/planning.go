// Package planning runs the rules for one of the provider's resources, while Terraform plans it.
package planning

import (
	"errors"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// EC2 returns what the rules that need AWS ask about these groups, or nil.
type EC2 func(groups []cluster.Group, levels cluster.Levels) *cluster.EC2Facts

// Outcome is a resource's result, once the rules have had it.
type Outcome struct {
	// Outputs are unknown after a fault.
	Outputs *value.Node
	Faults  []*cluster.InputError
	// Findings are those to show, notices too, at the levels that the user has set.
	Findings []finding.Finding
}

// judge is the work on one result.
type judge struct {
	Outcome
	policy generate.Policy
	trial  *generate.Trial
	ec2    EC2

	entries []accept.Entry
	ignores accept.List
	// said is set while the rules run without the sensitive values, and public holds what they said then.
	said, public transcript
}

// Judge runs the rules on a result. ec2 may be nil.
func Judge(result generate.Result, ec2 EC2) Outcome {
	j := newJudge(result, ec2)
	if len(j.Faults) == 0 && j.trial != nil {
		j.rehearse()
		j.check()
		// What a change risks depends on the last apply, and so reaches no output.
		if j.trial.Change != nil {
			j.show(j.unaccepted(check.RunOnChange(j.input(j.trial.Change)))...)
		}
	}
	j.notify(result.Notices...)
	if len(j.Faults) > 0 {
		for _, output := range j.Outputs.Entries() {
			j.Outputs = j.Outputs.With(output.Key, value.Unknown(0))
		}
	}
	return j.Outcome
}

func newJudge(result generate.Result, ec2 EC2) *judge {
	j := &judge{
		Outcome: Outcome{Outputs: result.Outputs, Faults: result.Faults},
		policy:  result.Policy, trial: result.Trial, ec2: ec2,
	}
	j.readPolicy()
	return j
}

func (j *judge) fail(at *cluster.Argument, err error) {
	if fault, placed := errors.AsType[*cluster.InputError](at.Place().Fault(err)); placed {
		j.Faults = append(j.Faults, fault)
	}
}

func (j *judge) show(findings ...finding.Finding) { j.Findings = append(j.Findings, findings...) }

func (j *judge) input(c *cluster.Cluster) check.Input {
	return check.Input{Cluster: c, Catalog: j.trial.Catalog, Levels: j.policy.Levels, InProvider: true}
}

// check shows at once what the rules find in the known part of the input.
// The outputs wait until the input is final, since they must not change at apply.
func (j *judge) check() {
	j.notify(j.withhold(j.trial.OfValues)...)
	input := j.input(j.trial.Cluster)
	if j.ec2 != nil {
		input.EC2 = j.ec2(input.Cluster.Groups, input.Levels)
	}
	ofPools, err := check.RunOnPools(input)
	if j.trial.OfPool {
		j.fail(cluster.ArgumentNamed("instance_types"), err)
		j.show(ofPools.Findings...)
		return
	}
	found, err := j.run(input)
	if err != nil {
		j.fail(nil, err)
		return
	}
	j.show(without(found.Findings, ofPools.Findings)...) // each ebsk8s_node_pool has shown its own
	if !j.trial.IsFinal {
		j.checkEarly()
		return
	}
	j.warnOfUnusedIgnores(input.EC2 != nil)
	if input.EC2 != nil {
		// What EC2 says can differ between plan and apply, so none of it reaches an output.
		found, _ = j.run(j.input(j.trial.Cluster)) // it fails only where the first run has
	}
	j.setOutputs(found)
}

// run returns what the rules say that may be printed, and is not accepted.
func (j *judge) run(input check.Input) (check.Report, error) {
	found, err := check.Run(input)
	found = j.printable(found)
	found.Findings = j.unaccepted(found.Findings)
	found.NotChecked = j.ignores.SiftGaps(j.entries, found.NotChecked)
	return found, err
}

func without(findings, others []finding.Finding) []finding.Finding {
	told := map[finding.Finding]bool{}
	for _, f := range others {
		told[f] = true
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		f.AtRisk = finding.Workloads{} // a pool alone knows none
		return told[f]
	})
}

// checkEarly finds the faults that need not wait for unknown values, by when other resources would have changed.
func (j *judge) checkEarly() {
	const limitTooHigh, limitConflict = "attach-limit-too-high", "attach-limit-conflict"
	driver := j.trial.Early
	if driver == nil {
		return
	}
	c := *j.trial.Cluster
	c.Drivers = []cluster.Driver{*driver}
	found, _ := j.run(j.input(&c)) // the whole run has passed
	// The add-on settles limits and their conflicts, but for its overrides.
	certain := map[string]bool{
		finding.ValuesInvalid: true, limitConflict: !driver.Generated,
		limitTooHigh: !driver.Generated || j.trial.HasOverrides,
	}
	shown := j.Findings
	for _, f := range found.Findings {
		isSame := func(other finding.Finding) bool { return other.Rule == f.Rule && other.Object.Name == f.Object.Name }
		if !certain[f.Rule] || slices.ContainsFunc(shown, isSame) {
			continue
		}
		// The unknown part cannot change the limit, but it could keep that plugin off the group.
		if f.Rule == limitTooHigh && !driver.Generated {
			f.Severity = cluster.Warning
			f.Detail += " This holds unless the values that are not known yet give those nodes another plugin."
		}
		j.show(f)
	}
}

func (j *judge) setOutputs(found check.Report) {
	findings, gaps := []any{}, []any{}
	for _, f := range report.Merge(found.Findings) {
		findings = append(findings,
			map[string]any{"rule": f.Rule, "severity": f.Severity, "subject": f.Subject, "message": f.Message()})
	}
	for _, g := range report.MergeGaps(found.NotChecked) {
		gaps = append(gaps, map[string]any{"rule": g.Rule, "reason": g.Reason})
	}
	j.Outputs = j.Outputs.With("findings", value.FromPlain(findings, 0)).With("not_checked", value.FromPlain(gaps, 0))
}
