// Package check holds the rules. Each asks a cluster's topology, and gives one finding for each object at fault.
package check

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/change"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

// Input is what the rules examine.
type Input struct {
	Cluster *cluster.Cluster
	Catalog catalog.Catalog
	Levels  cluster.Levels
	// EC2 is nil without access to AWS.
	EC2 *cluster.EC2Facts
	// Planned is what the plan does to the running pods. It is nil without either.
	Planned *whatif.Result
	// InProvider is set for a resource of the provider. It decides some levels, and the terms of the advice.
	InProvider bool
}

// Report is the outcome of a run, in the order of the rules.
type Report struct {
	Findings   []finding.Finding
	NotChecked []cluster.Gap
	// Moot holds what is true and endangers nothing in sight. It is not printed, but an ignore for it is not unused.
	Moot []finding.Finding
	// Grounds holds those of each finding.
	Grounds map[finding.Finding]Grounds
	// Cures holds those of each finding that edits can make, the best first.
	Cures map[finding.Finding][]change.Cure
}

// Run applies every rule that is not switched off. It fails on an instance type that the catalog lacks.
func Run(input Input) (Report, error) {
	t, err := topology.Resolve(input.Cluster, input.Catalog)
	if err != nil {
		return Report{}, err
	}
	return judge(t, input, Rules), nil
}

// RunOnPools gives what each ebsk8s_node_pool of the cluster reports on its own: the rules that judge a group alone,
// at the levels that the pool sets.
func RunOnPools(input Input) (Report, error) {
	pools := slices.DeleteFunc(slices.Clone(input.Cluster.Groups), func(g cluster.Group) bool { return g.Pool == "" })
	t, err := topology.ResolveNodes(&cluster.Cluster{Groups: pools}, input.Catalog)
	if err != nil {
		return Report{}, err
	}
	input.Levels = nil
	return judge(t, input, slices.DeleteFunc(slices.Clone(Rules), func(rule Rule) bool { return !rule.OfGroup })), nil
}

func judge(t *topology.Topology, input Input, rules []Rule) Report {
	t.EC2, t.InProvider = input.EC2, input.InProvider
	out := newOutput(t, input.Levels)
	out.planned = input.Planned
	for _, rule := range rules {
		if input.EC2 != nil || !rule.NeedsAWS {
			out.rule = rule
			rule.check(t, out)
		}
	}
	t.Cluster.AddCures(out.report.NotChecked)
	ofReaders := slices.SortedStableFunc(slices.Values(cluster.Listed(t.Cluster.Gaps)), func(a, b cluster.Gap) int {
		return cmp.Compare(a.Reason, b.Reason)
	})
	out.report.NotChecked = slices.Concat(ofReaders, out.report.NotChecked)
	return *out.report
}

// RunOnChange gives what the provider finds between its state and its arguments. There a sure finding is an error,
// since nothing else stands between it and the apply.
func RunOnChange(input Input) []finding.Finding {
	t, err := topology.ResolveNodes(input.Cluster, input.Catalog)
	if err != nil {
		return nil // Run reports it
	}
	rules := slices.DeleteFunc(slices.Clone(Rules), func(rule Rule) bool { return !rule.OfState })
	for i := range rules {
		rules[i].Level = cluster.Error
	}
	findings := judge(t, input, rules).Findings
	for i := range findings {
		findings[i].Fix += " If a moved block keeps the group, which the provider cannot see, go on."
	}
	return findings
}
