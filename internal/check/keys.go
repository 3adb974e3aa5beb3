package check

import (
	"fmt"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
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
		refusal, isRefused := keyIsRefused(t, class)
		out.NotChecked(isRefused.Missing)
		if isRefused.Verdict == verdict.Yes {
			out.At(cluster.OfParameter("kmsKeyId"), cluster.OfParameter("encrypted")).
				Report(class.Object(), describeKeyRefusal(refusal), keyGrounds(refusal))
		}
	}
}

func keyGrounds(refusal keyRefusal) Grounds {
	if refusal.Role == nil {
		return because("disabled", refusal.Key.Name)
	}
	return because(refusal.Key.Name+" refuses", refusal.Actions...)
}

func describeKeyRefusal(refusal keyRefusal) finding.Finding {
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

// keyRefusal is why the controller cannot use a key.
type keyRefusal struct {
	Key *iam.Key
	// IsDefault is set where the class names no key, and gets the account's default.
	IsDefault bool
	// Role is nil for a key that is disabled.
	Role    *iam.Role
	Actions []string
	// IsDenied is set where a statement denies an action, and ShutsOutIAM where the role's own policies do not count.
	IsDenied, ShutsOutIAM bool
}

// keyIsRefused tells whether the controller may not use the customer key that encrypts a class's volumes.
func keyIsRefused(t *topology.Topology, class cluster.Class) (keyRefusal, topology.Answer) {
	access := t.Cluster.Access
	reference := strings.TrimSpace(class.Parameter("kmsKeyId"))
	var refusal keyRefusal
	if reference == "" && (access.EncryptsAll || class.Parameter("encrypted") == "true") {
		reference, refusal.IsDefault = access.DefaultKey, true
	}
	if reference == "" || iam.IsAWSManaged(reference) {
		return refusal, topology.No
	}
	refusal.Key = iam.KeyNamed(access.Keys, reference)
	identities := t.Identities()
	switch {
	case refusal.Key == nil:
		return refusal, topology.UnsureOf(class.Object(), "its KMS key is not in the input. "+
			"Check the Terraform code that makes the key too, or describe it in kms_keys.")
	case refusal.Key.IsDisabled:
		return refusal, topology.Yes
	case !class.NeedsDriver():
		return refusal, topology.UnsureOf(class.Object(), "under Auto Mode the cluster's role uses the key, "+
			"and that role is not judged. Try it in IAM's policy simulator.")
	case len(identities) == 0:
		return refusal, topology.Maybe(topology.MissingIAM)
	}
	var mayUse []topology.Answer
	for _, identity := range identities {
		if identity.Role == nil {
			mayUse = append(mayUse, topology.Maybe(identity.MissingRole()))
			continue
		}
		refusal = keyRefusal{Key: refusal.Key, IsDefault: refusal.IsDefault, Role: identity.Role}
		mayUse = append(mayUse, mayUseKey(t, &refusal))
	}
	return refusal, topology.AnyOf(mayUse).Not()
}

func mayUseKey(t *topology.Topology, refusal *keyRefusal) topology.Answer {
	all := topology.Yes
	for _, action := range iam.KeyActions {
		use := refusal.Key.Use(refusal.Role, action)
		allows := t.OrUnread(use.Decision)
		if allows.Verdict == verdict.No {
			refusal.Actions = append(refusal.Actions, action)
			refusal.IsDenied = refusal.IsDenied || use.Denies == verdict.Yes
			refusal.ShutsOutIAM = refusal.ShutsOutIAM || use.Delegates != verdict.Yes
		}
		all = all.And(allows)
	}
	return all
}
