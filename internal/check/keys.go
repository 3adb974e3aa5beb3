package check

import (
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var kmsKeyDenied = Rule{
	ID: "kms-key-denied", Level: cluster.Warning, check: checkKeys,
	Title: "The controller may not use the KMS key of a storage class",
	Symptom: "timed out waiting for volume to create: InvalidVolume.NotFound\n" +
		"parameters on this idempotent request are inconsistent\n" +
		"CustomerKeyHasBeenRevoked",
	Why: "EC2 accepts the request, fails to encrypt the volume, and deletes it. No message names KMS. " +
		"AmazonEBSCSIDriverPolicy allows nothing on keys, and a key's default policy leaves the decision to the " +
		"role's policies. The rule reads those, the key's policy and its grants. It also follows a class without a " +
		"key to the account's default key, and is silent on AWS's own key, alias/aws/ebs.",
	Fix: advise(restartsNothing.to("Allow the controller's role kms:CreateGrant, kms:Decrypt and " +
		"kms:GenerateDataKeyWithoutPlaintext on the key").but(usesKey)),
}

const usesKey = "the role can decrypt all else under that key"

func checkKeys(t *topology.Topology, out *output) {
	for _, class := range t.ClassesInPlay() {
		refusal, isRefused := t.KeyIsRefused(class)
		out.NotChecked(isRefused.Missing)
		if isRefused.Verdict == verdict.Yes {
			out.Report(class.Object(), describeKeyRefusal(refusal), keyGrounds(refusal))
		}
	}
}

func keyGrounds(refusal topology.KeyRefusal) Grounds {
	if refusal.Role == nil {
		return because("disabled", refusal.Key.Name)
	}
	return because(refusal.Key.Name+" refuses", refusal.Actions...)
}

func describeKeyRefusal(refusal topology.KeyRefusal) finding.Finding {
	const vanishes = " EC2 would delete each new volume, and its claim would stay Pending."
	f := finding.Finding{Message: "would be refused the key " + refusal.Key.Name}
	if refusal.IsDefault {
		f.Message += ", the account's default"
	}
	if refusal.Role == nil {
		f.Detail = "The key is disabled." + vanishes
		f.Fix = advise(restartsNothing.to("Enable the key, without which its volumes cannot be attached either").
			but("someone disabled it on purpose, so ask first"))
		return f
	}
	actions, role := phrase.And(refusal.Actions), refusal.Role.Name
	f.Detail = fmt.Sprintf("No policy or grant allows %s to %s.", actions, role) + vanishes
	switch {
	case refusal.IsDenied:
		f.Detail = fmt.Sprintf("A Deny keeps %s from using it, and the role lacks %s.", role, actions) + vanishes
		f.Fix = advise(restartsNothing.to("Exempt the role from the statement that denies it, in the key's policy " +
			"or its own, and allow it these actions").but(liftsDeny))
	case refusal.ShutsOutIAM:
		f.Detail += " The key's policy does not name the account, so the role's own policies have no say."
		f.Fix = advise(restartsNothing.to("Add a statement to the key's policy that allows the role these actions").
			but(usesKey))
	default:
		f.Fix = advise(restartsNothing.to("Allow these actions on the key, in a policy of the role").but(usesKey))
	}
	return f
}
