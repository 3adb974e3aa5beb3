// Package report presents what the rules found. It merges findings that share a cause, and prints them in each format.
package report

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

// Result is the outcome for one cluster.
type Result struct {
	Cluster    *cluster.Cluster
	Findings   []Finding
	NotChecked []cluster.Gap
	// hasSiblings is set where the run holds other variants of the cluster.
	hasSiblings bool
	// OfIgnores is set for the findings about ignores, which are of no cluster.
	OfIgnores bool
}

// NewResult merges what the rules said of a cluster.
func NewResult(c *cluster.Cluster, found check.Report) Result {
	return Result{Cluster: c, Findings: Merge(found.Findings), NotChecked: MergeGaps(found.NotChecked)}
}

// Run is the outcome for all of the input.
type Run struct {
	// Clusters are those that were checked, each variant apart. Results may also hold what variants share.
	Clusters []cluster.Cluster
	Results  []Result
	// Skipped lists input that was passed over, and so belongs to no cluster.
	Skipped []cluster.Gap
	// Unrelated lists input that was not read, and cannot bear on volumes.
	Unrelated  []cluster.Gap
	Invocation Invocation
	// NamedFiles are those among the paths that are no folders.
	NamedFiles []string
	// FirstFile is where SARIF, which needs a place for everything, puts what has none.
	FirstFile string
	Read      Counts
	// Verbose is set when text is to list all that was not checked.
	Verbose bool
	// Root is the real path of the repository, or "".
	Root string

	// Planned holds what each plan does to the pods of a running cluster.
	Planned []whatif.Result

	Fixes    Fixes
	Accepted []Accepted
	Baseline Baseline
	Failure  Failure

	// offered is the last line of the text, which is laid out many times.
	offered string
}

// Has tells whether any finding has this severity.
func (r Run) Has(severity cluster.Level) bool {
	isAsSevere := func(f Finding) bool { return f.Severity == severity }
	hasOne := func(result Result) bool { return slices.ContainsFunc(result.Findings, isAsSevere) }
	return slices.ContainsFunc(r.Results, hasOne)
}

// prefix names a result's cluster where a message could be about another.
func (r Run) prefix(result Result) string {
	if !r.isOfSeveral() || result.title() == "" {
		return ""
	}
	return result.title() + ": "
}

func (r Run) isOfSeveral() bool {
	return len(r.Results) > 2 || len(r.Results) == 2 && !r.Results[1].OfIgnores
}
