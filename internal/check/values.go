package check

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var valuesInvalid = Rule{
	ID: finding.ValuesInvalid, Level: cluster.Error, check: checkValues, quotesValues: true,
	Title: "The add-on, the chart or the API server rejects the driver's values",
	Symptom: "InvalidParameterException: ConfigurationValue provided in request is not supported: " +
		"Json schema validation failed",
	Why: "Each release of the add-on and of the chart takes its own set of keys, and the add-on takes fewer " +
		"than the chart. Helm also renders names, selectors and tolerations that the API server then refuses, " +
		"by which time the default DaemonSet may have let go of the nodes.",
	Fix: advise(restartsDriver.to("Correct the key or its type, or move to the release that the finding names")),
}

var valuesIgnored = Rule{
	ID: finding.ValuesIgnored, Level: cluster.Warning, check: checkValues, quotesValues: true,
	Title: "A setting in the driver's values has no effect",
	Symptom: "None: the release installs, and the setting is not in `kubectl -n kube-system get " +
		"daemonset ebs-csi-node -o yaml`.",
	Why: "The chart drops a limit of 0, lets node's value win over false or empty in an additionalDaemonSets entry, " +
		"and ignores node.tolerations while tolerateAllTaints is true. Before 2.40 it also ignores misspelled keys.",
	Fix: advise(restartsNothing.to("Remove the setting"), restartsDriver.to("Move it to where it takes effect")),
}

// checkValues passes on what the chart's model says under the running rule.
func checkValues(t *topology.Topology, out *output) {
	if t.Driver.ValuesUnknown {
		out.NotChecked(t.Driver.MissingValues())
	}
	faults := map[cluster.Object]int{}
	for _, d := range t.Driver.Diagnostics {
		if d.Rule == out.rule.ID {
			faults[d.Object]++
		}
	}
	for _, d := range t.Driver.Diagnostics {
		if d.Rule == out.rule.ID {
			d.Fix += " " + advise(restartsDriver.to("Apply the corrected values"))
			out.Report(d.Object, d, measured("faults", faults[d.Object]))
		}
	}
	for _, gap := range t.Driver.Gaps {
		if gap.Rule == out.rule.ID {
			out.NotChecked(topology.Missing{gap})
		}
	}
}
