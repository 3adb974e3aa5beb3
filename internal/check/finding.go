package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
)

// Finding is one cause of stuck pods.
type Finding struct {
	Rule     string
	Severity cluster.Level
	// Subject names what is at fault: several things, joined by commas, when they share the cause.
	Subject string
	// Summary is one line, unique in its report, since Terraform folds warnings that share one.
	Summary string
	// Detail gives the numbers and what would happen, and Fix what to do.
	Detail, Fix string
	Place       cluster.Place
	// ToldByPool is set when the subject is an ebsk8s_node_pool that reports the same on its own.
	ToldByPool bool
}

// Explanation is all that follows the summary.
func (f Finding) Explanation() string { return fmt.Sprintf("%s %s (%s)", f.Detail, f.Fix, f.Rule) }

// Message is the whole finding as one text.
func (f Finding) Message() string { return f.Summary + ". " + f.Explanation() }

// Report is the outcome of a run: findings with errors first, and what could not be examined.
type Report struct {
	Findings   []Finding
	NotChecked []cluster.Gap
}

// Has tells whether any finding has this severity.
func (r Report) Has(severity cluster.Level) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == severity })
}
