package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/ebs"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var storageClassParameters = Rule{
	ID: "storage-class-parameters", Level: cluster.Error, check: checkClassParameters,
	Title: "The driver or EC2 rejects a storage class's parameters",
	Symptom: "Volume provisioning failed with infeasible error\n" +
		"rpc error: code = InvalidArgument desc = Invalid parameter key volumeType for CreateVolume",
	Why: "The API server stores any parameters, and the driver reads them only when a claim arrives. " +
		"It rejects keys that its release does not know and numbers that are not whole, and EC2 rejects io1 " +
		"and io2 without IOPS, unless every claim takes those from a VolumeAttributesClass. These are errors. " +
		"The rest are warnings: an empty number, too few IOPS (the driver lowers too many), " +
		"throughput outside the type's range, a file system or an " +
		"option for it that the driver lacks, a reserved or malformed tag, and any fault in a VolumeAttributesClass.",
	Fix: advise(recreatesClass.to("Correct the parameter")),
}

func checkClassParameters(t *topology.Topology, out *output) {
	for _, class := range t.ClassesInPlay() {
		refusals := t.RefusalsOfClass(class)
		f := finding.Finding{Message: "would fail to make volumes", Detail: "Its claims would stay Pending."}
		if !slices.ContainsFunc(refusals.Faults, func(fault ebs.Fault) bool { return fault.Level == cluster.Error }) {
			f.Severity = cluster.Warning
		}
		reportRefusals(out, class.Object(), refusals, f)
	}
	for _, attributes := range t.AttributesClasses() {
		reportRefusals(out, attributes.Object(), t.RefusalsOfAttributes(attributes), finding.Finding{
			Severity: cluster.Warning,
			Message:  "would fail to make or change volumes",
			Detail:   "A new claim that names it would stay Pending.",
			Fix: advise(restartsNothing.to("Make another with corrected parameters, and name that in the claims").
				but("EC2 then modifies their volumes")),
		})
	}
}

var claimDoesNotSuitClass = Rule{
	ID: "claim-does-not-suit-class", Level: cluster.Warning, check: checkClaimsSuitClasses,
	Title: "A claim asks for a volume that its storage class cannot make",
	Symptom: "Volume provisioning failed with infeasible error\n" +
		"could not create volume in EC2: InvalidParameterValue",
	Why: "Each volume type has a range of sizes: st1 and sc1 begin at 125 GiB, and io1 and io2 at 4 GiB. " +
		"With iopsPerGB, the size also decides the IOPS, and so the throughput that is allowed. " +
		"EC2 takes volumeInitializationRate only for a volume from a snapshot, and the driver takes no file system's " +
		"options for a raw block device. The rule is silent where the driver raises or lowers the IOPS by itself.",
	Fix: advise(needsClaim.to("Ask for a size that suits the class, or name another class")),
}

func checkClaimsSuitClasses(t *topology.Topology, out *output) {
	for _, claim := range t.Claims {
		refusals := t.RefusalsOfClaim(claim)
		f := finding.Finding{Detail: "It would stay Pending."}
		if len(refusals.Faults) > 0 {
			f.Message = fmt.Sprintf("would get no volume from the class %q", claim.Classes[0].Name)
		}
		reportRefusals(out, claim.Object(), refusals, f)
	}
}

// reportRefusals puts the reasons before the finding's own detail.
func reportRefusals(out *output, object cluster.Object, refusals topology.Refusals, f finding.Finding) {
	out.NotChecked(refusals.Missing)
	if len(refusals.Faults) == 0 {
		return
	}
	var sentences []string
	grounds := Grounds{}
	for _, fault := range refusals.Faults {
		sentences = append(sentences, fault.Sentence)
		grounds.Add(only(fault.Ground))
	}
	f.Detail = strings.Join(append(sentences, f.Detail), " ")
	out.Report(object, f, grounds)
}
