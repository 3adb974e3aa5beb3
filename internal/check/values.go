package check

import (
	"fmt"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/csi/chart"
)

var valuesInvalid = Rule{
	ID: "values-invalid", Level: cluster.Error, quotesValues: true,
	check: func(r *run) {
		r.reportProblems(chart.Rejected, "The driver would fail to install or update.")
		r.skipUnjudged()
	},
	Title:   "The add-on, the chart or the API server rejects the driver's values",
	Symptom: "InvalidParameterException: ConfigurationValue provided in request is not supported: Json schema validation failed",
	Why: "Each release of the add-on and of the chart takes its own set of keys, and the add-on takes fewer than the chart. " +
		"Helm also renders names, selectors and tolerations that the API server then refuses, by which time the default " +
		"DaemonSet may have let go of the nodes.",
	Fix: "Correct the key or its type, or move to the release that the finding names.",
}

var valuesIgnored = Rule{
	ID: "values-ignored", Level: cluster.Warning, quotesValues: true,
	check:   func(r *run) { r.reportProblems(chart.Ignored, "Nothing would tell you that it is ignored.") },
	Title:   "A setting in the driver's values has no effect",
	Symptom: "None: the release installs, and the setting is not in `kubectl -n kube-system get daemonset ebs-csi-node -o yaml`.",
	Why: "The chart drops a limit of 0, lets node's value win over false or empty in an additionalDaemonSets entry, " +
		"and ignores node.tolerations while tolerateAllTaints is true. Before 2.40 it also ignores misspelled keys.",
	Fix: "Remove the setting, or move it to where it takes effect.",
}

func (r *run) reportProblems(verdict chart.Verdict, outcome string) {
	if r.driver.ValuesUnknown {
		r.lacksValues()
	}
	for _, problem := range r.rendered.Problems {
		if problem.Verdict == verdict {
			r.report(r.keySubject(problem.Path...), claim{says: problem.Fault, detail: outcome, fix: problem.Advice})
		}
	}
}

func (r *run) skipUnjudged() {
	for _, problem := range r.rendered.Problems {
		if problem.Verdict == chart.Unjudged && r.driver.Sensitive {
			r.skip("The values have a key that the newest known release lacks. Upgrade ebsk8s.")
		} else if problem.Verdict == chart.Unjudged {
			r.skip(fmt.Sprintf("%s %s. %s", problem.Key(), problem.Fault, problem.Advice))
		}
	}
}

// keySubject is a key of the driver's values.
func (r *run) keySubject(path ...string) subject {
	return named("Driver value", strings.Join(path, "."), r.driver.PlaceOf(path...))
}
