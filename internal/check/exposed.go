package check

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var secretInValues = Rule{
	ID: "secret-in-values", Level: cluster.Warning, check: checkExposed, NeedsSource: true,
	Title:   "A sensitive value reaches an output that plans print",
	Symptom: `+ http_proxy = "http://user:password@proxy.example.com:3128"`,
	Why: "Terraform does not tell a provider which values are sensitive. So what goes into values or vpc_cni_values " +
		"comes out unmarked, and every plan that changes it prints it. The provider refuses what looks like a " +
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
