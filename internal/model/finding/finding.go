// Package finding holds the one form in which rules, the chart's model and the generators say that
// something is amiss.
package finding

import (
	"cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Finding is one fault of one object. Package report merges those that share a cause.
type Finding struct {
	// Rule is the id by which users set its level: that of a rule or of a Notice.
	Rule     string
	Severity cluster.Level
	Object   cluster.Object
	// Message follows the object's name, and begins with its verb in the singular: "has no effect".
	Message string
	// Detail gives the numbers and what would happen, and Fix what to do. Both are whole sentences.
	Detail, Fix string
	// At is where the object's own setting at fault is written. It is zero where that is the object as a whole.
	At cluster.Place
	// SetAt is the line of the setting at fault, where that is not a part of the object.
	SetAt cluster.Place
	// AtRisk holds the workloads that it can strike.
	AtRisk Workloads
	// Condition says what would make it matter, where it cannot strike with what the input shows. Detail ends with it.
	Condition string
	// Shared is set where one cure may end the findings of several objects, whose numbers differ.
	Shared Shared
}

// Shared lets diagnostics that differ in their numbers become one finding, which gives those of the worst.
type Shared struct {
	// Message is true of all of them.
	Message string
	// Cure tells apart the cures of one rule.
	Cure string
	// CuredAt is the driver's place, where that takes the cure. Clusters that share it need the lowest Limit.
	CuredAt cluster.Place
	Limit   int
	// Brief follows the object's name where it is not the worst: "with 24 safe on m5.large".
	Brief string
	// Weight is highest for the worst.
	Weight int
}

// The rules whose findings come from the chart's model.
const (
	ValuesInvalid = "values-invalid"
	ValuesIgnored = "values-ignored"
)

// WithLevels returns the diagnostics at the levels that a user has set, without those that are off.
func WithLevels(diagnostics []Finding, levels cluster.Levels) []Finding {
	var kept []Finding
	for _, d := range diagnostics {
		d.Severity = cmp.Or(levels[d.Rule], d.Severity)
		if d.Severity != cluster.Off {
			kept = append(kept, d)
		}
	}
	return kept
}
