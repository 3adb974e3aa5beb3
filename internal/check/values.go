package check

import (
	"strings"

	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

var valuesInvalid = Rule{
	ID: finding.ValuesInvalid, Level: cluster.Error, check: checkValues, quotesValues: true,
	Title: "The add-on, the chart or the API server rejects the driver's values",
	Symptom: "InvalidParameterException: ConfigurationValue provided in request is not supported: " +
		"Json schema validation failed",
	Why: "Each release of the add-on and of the chart takes its own set of keys, and the add-on takes fewer " +
		"than the chart. Helm also renders names, selectors and tolerations that the API server then rejects, " +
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
	own := list.Where(t.Driver.Diagnostics, func(d finding.Finding) bool { return d.Rule == out.rule.ID })
	faults := map[cluster.Object]int{}
	for _, d := range own {
		faults[d.Object]++
	}
	for _, d := range own {
		d.Fix += " " + advise(restartsDriver.to("Apply the corrected values"))
		var cures []cure
		for _, m := range t.Driver.NearMisses {
			if m.Place == d.Object.Place && strings.HasSuffix("."+d.Object.Name, "."+m.Written) {
				cures = append(cures, respelling(m, cluster.KindKey))
			}
		}
		out.CuredBy(cures...).Report(d.Object, d, measured("faults", faults[d.Object]))
	}
	out.NotChecked(list.Where(t.Driver.Gaps, func(gap cluster.Gap) bool { return gap.Rule == out.rule.ID }))
}

var secretInValues = Rule{
	ID: "secret-in-values", Level: cluster.Warning, check: checkExposed, NeedsSource: true,
	Title:   "A sensitive value reaches an output that plans print",
	Symptom: `+ http_proxy = "http://user:password@proxy.example.com:3128"`,
	Why: "Terraform does not tell a provider which values are sensitive. So what goes into values or vpc_cni_values " +
		"comes out unmarked, and every plan that changes it prints it. The provider rejects what looks like a " +
		"credential. This rule finds all that Terraform marks as sensitive.",
	Fix: advise(restartsNothing.to("Move it to sensitive_values, and install sensitive_configuration_values")) + rotate,
}

const rotate = " If a plan has printed it, rotate it."

func checkExposed(t *topology.Topology, out *output) {
	for _, argument := range slices.SortedFunc(slices.Values(t.Cluster.Exposed), cluster.Object.Compare) {
		f := finding.Finding{
			Message: "is made from a sensitive value, which plans would print",
			Detail:  "The resource's outputs hold that value, and are not marked sensitive.",
		}
		if argument.Name == "vpc_cni_values" {
			f.Fix = advise(restartsCNI.to("Merge it into the vpc-cni add-on's values outside this resource")) + rotate
		}
		out.Report(argument, f, only("exposed"))
	}
}
