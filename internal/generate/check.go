package generate

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// ClusterCheck computes an ebsk8s_cluster_check.
func ClusterCheck(request Request) Result {
	r := startCluster(request, false)
	if r.cluster.IsEmpty() && !r.Arguments.HoldsUnknown() && len(r.diagnostics) == 0 {
		r.notify(finding.NothingToCheck.About(r.root.at("manifests").path.Object(),
			"holds nothing to check, and no other argument does",
			"There is no node group, driver value, or manifest of a kind that the rules read.",
			"Add the cluster's node groups, the driver's values, or its storage classes and workloads."))
	}
	if types, ready := r.catalogFor(r.cluster.InstanceTypes()); ready {
		r.check(types)
		r.warnOfLastValues(types)
		r.checkSuccession(types)
	}
	return r.result()
}

func (r *clusterRun) runsRules() bool {
	return r.ok() && !r.OutputsOnly && r.knowsWhatToShow()
}

// check runs the rules, and shows at once what they find in the known part of the input.
// The outputs wait until the input is final, since they must not change at apply.
func (r *clusterRun) check(types catalog.Catalog) {
	if !r.runsRules() {
		return
	}
	if r.hasUnfollowed {
		r.cluster.AddUnlisted(gap.Anything)
	}
	input := check.Input{
		Cluster: r.cluster, Catalog: types, Levels: r.levels, EC2: r.Facts.EC2(r.cluster.Groups, r.levels),
	}
	found, err := check.Run(input)
	if err != nil {
		r.fail(r.root, err)
		return
	}
	found = r.ignores.sift(r.printable(found))
	r.show(untoldByPools(input, found.Findings)...)
	if r.Arguments.HoldsUnknown() {
		return
	}
	r.warnOfUnusedIgnores(input.EC2 != nil)
	if input.EC2 != nil {
		// What EC2 says can differ between plan and apply, so none of it reaches an output.
		input.EC2 = nil
		found, _ = check.Run(input) // it fails only where the first run has
		found = r.ignores.sift(r.printable(found))
	}
	r.setReport(found)
}

// untoldByPools leaves out what each ebsk8s_node_pool has shown already.
func untoldByPools(input check.Input, findings []finding.Finding) []finding.Finding {
	ofPools, _ := check.RunOnPools(input) // it fails only where the whole run has
	withoutValues(ofPools.Findings)
	told := map[finding.Finding]bool{}
	for _, finding := range ofPools.Findings {
		told[finding] = true
	}
	return slices.DeleteFunc(slices.Clone(findings), func(finding finding.Finding) bool { return told[finding] })
}

func (r *clusterRun) setReport(found check.Report) {
	r.outputs["findings"] = listOf(report.Merge(found.Findings), func(f report.Finding) *value.Node {
		return object(fields{
			"rule": text(f.Rule), "severity": text(f.Severity), "subject": text(f.Subject),
			"message": text(f.Message()),
		})
	})
	r.outputs["not_checked"] = listOf(report.MergeGaps(found.NotChecked), func(gap cluster.Gap) *value.Node {
		return object(fields{"rule": text(gap.Rule), "reason": text(gap.Reason)})
	})
}
