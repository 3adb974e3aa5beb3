package chart

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// mostDiagnostics keeps a file that is no values file at all from filling the report.
const mostDiagnostics = 100

// reject reports a key that the schema or the API server refuses. message follows the key's name.
func (r *renderer) reject(path []string, message, fix string) {
	r.report(path, finding.Finding{
		Rule: finding.ValuesInvalid, Message: message, Fix: fix,
		Detail: "The driver would fail to install or update.",
	})
	if len(r.rejected) < mostDiagnostics {
		r.rejected = append(r.rejected, slices.Clone(path))
	}
}

// ignore reports a key that is accepted, and has no effect.
func (r *renderer) ignore(path []string, message, fix string) {
	r.report(path, finding.Finding{
		Rule: finding.ValuesIgnored, Message: message, Fix: fix,
		Detail: "Nothing would tell you that it is ignored.",
	})
}

// report records a diagnostic once, unless the key or one above it has been rejected already.
func (r *renderer) report(path []string, d finding.Finding) {
	within := func(above []string) bool { return len(above) <= len(path) && slices.Equal(above, path[:len(above)]) }
	if len(r.Diagnostics) == mostDiagnostics || slices.ContainsFunc(r.rejected, within) {
		return
	}
	d.Object = r.driver.Key(path...)
	if !slices.Contains(r.Diagnostics, d) {
		r.Diagnostics = append(r.Diagnostics, d)
	}
}

// leaveUnjudged records why values-invalid cannot tell whether the values would install.
func (r *renderer) leaveUnjudged(reason string) {
	if len(r.Gaps) < mostDiagnostics {
		r.Gaps = append(r.Gaps, cluster.Gap{Rule: finding.ValuesInvalid, Reason: reason})
	}
}
