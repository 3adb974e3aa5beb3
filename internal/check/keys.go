package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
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
		"key to its region's default key, and is silent on AWS's own key, alias/aws/ebs. " +
		"A key must also be enabled, symmetric and in the cluster's region.",
	Fix: advise(restartsNothing.to("Allow the controller's role kms:CreateGrant, kms:Decrypt and " +
		"kms:GenerateDataKeyWithoutPlaintext on the key").but(usesKey)),
}

const usesKey = "the role can decrypt all else under that key"

const volumesVanish = " EC2 would delete each new volume, and its claim would stay Pending."

func checkKeys(t *topology.Topology, out *output) {
	for _, class := range t.ClassesInPlay() {
		checkKeyOf(t, class, out.At(cluster.OfParameter("kmsKeyId"), cluster.OfParameter("encrypted")))
	}
}

// keyOf returns the name of the customer key that encrypts a class's volumes, or "", and words for whose choice it is.
func keyOf(t *topology.Topology, class cluster.Class) (reference, whose string) {
	defaults := t.Cluster.Access.DefaultsIn(t.Region())
	reference = strings.TrimSpace(class.Parameter("kmsKeyId"))
	if reference == "" && (defaults.EncryptsAll || class.Parameter("encrypted") == "true") {
		reference, whose = defaults.Key, ", the account's default"
	}
	if iam.IsAWSManaged(reference) {
		return "", ""
	}
	return reference, whose
}

// checkKeyOf asks whether the controller may use the customer key that encrypts a class's volumes.
func checkKeyOf(t *topology.Topology, class cluster.Class, out *output) {
	reference, whose := keyOf(t, class)
	if reference == "" {
		return
	}
	key := iam.KeyNamed(t.Cluster.Access.Keys, reference, t.Region())
	region := iam.RegionOf(reference)
	if key != nil {
		region = cmp.Or(key.Region, region)
	}
	if region != "" && t.Region() != "" && region != t.Region() && whose == "" {
		out.Report(class.Object(), finding.Finding{
			Message: "names a key in " + region + ", and the cluster is in " + t.Region(),
			Detail:  "EBS takes only a key of the volume's own region." + volumesVanish,
			Fix:     advise(recreatesClass.to("Set kmsKeyId to a key in %s, or to a replica there", t.Region())),
		}, only("another region"))
		return
	}
	var f finding.Finding
	var grounds Grounds
	mayUse := topology.No
	switch identities := t.Identities(); {
	case key == nil:
		out.NotChecked(topology.MissingFor(class.Object(), "its KMS key is not in the input. "+
			"Check the Terraform code that makes the key too.").OrInProvider("Or describe it in kms_keys."))
		return
	case key.IsUnfit:
		f.Detail, grounds = "EBS takes only a symmetric key for encryption."+volumesVanish, because("unfit", key.Name)
		f.Fix = advise(recreatesClass.to("Leave this key as it is, make another with the default spec and usage, " +
			"and name that in kmsKeyId"))
	case key.IsDisabled:
		f.Detail, grounds = "The key is disabled."+volumesVanish, because("disabled", key.Name)
		f.Fix = advise(restartsNothing.to("Enable the key, without which its volumes cannot be attached either").
			but("someone disabled it on purpose, so ask first"))
	case !class.NeedsDriver():
		mayUse = topology.UnsureOf(class.Object(), "under Auto Mode the cluster's role uses the key, "+
			"and that role is not judged. Try it in IAM's policy simulator.")
	case len(identities) == 0 && !t.ShowsDriver():
		return
	case len(identities) == 0:
		mayUse = topology.Maybe(topology.MissingIAM)
	default:
		actions := iam.KeyActions
		restores := func(claim topology.Claim) bool { return claim.Restores && claim.NeedsVolume() && claim.Wants(class) }
		if slices.ContainsFunc(t.Claims, restores) {
			actions = list.Distinct(slices.Concat(actions, iam.RestoreActions))
		}
		mayUse, f, grounds = mayAnyUseKey(t, key, identities, actions, topology.Identity.MissingRole)
		f.Detail += volumesVanish
	}
	f.Message = "would be denied the key " + key.Name + whose
	out.Judge(class.Object(), mayUse.Not(), f, grounds)
}

// mayAnyUseKey is mayUseKey for the roles that a pod may act as. lacks is asked of one that is not in the input.
func mayAnyUseKey(
	t *topology.Topology, key *iam.Key, identities []topology.Identity, needed []string,
	lacks func(topology.Identity) topology.Missing,
) (_ topology.Answer, f finding.Finding, grounds Grounds) {
	answers := make([]topology.Answer, len(identities))
	for i, identity := range identities {
		if identity.Role == nil {
			answers[i] = topology.Maybe(lacks(identity))
		} else {
			answers[i], f, grounds = mayUseKey(t, key, identity.Role, needed)
		}
	}
	return topology.AnyOf(answers), f, grounds
}

// mayUseKey also returns what to say if the role may not.
func mayUseKey(
	t *topology.Topology, key *iam.Key, role *iam.Role, needed []string,
) (all topology.Answer, f finding.Finding, _ Grounds) {
	var refused []string
	var isDenied, shutsOutIAM bool
	all = topology.Yes
	for _, action := range needed {
		use := key.Use(role, action)
		allows := t.OrUnread(use.Decision)
		if all = all.And(allows); allows.Verdict == verdict.No {
			refused = append(refused, action)
			isDenied, shutsOutIAM = isDenied || use.Denies == verdict.Yes, shutsOutIAM || use.Delegates != verdict.Yes
		}
	}
	actions := phrase.And(refused)
	f.Detail = fmt.Sprintf("No policy or grant allows %s to %s.", actions, role.Name)
	switch {
	case isDenied:
		f.Detail = fmt.Sprintf("A Deny keeps %s from using it, and the role lacks %s.", role.Name, actions)
		f.Fix = advise(restartsNothing.to("Exempt the role from the statement that denies it, in the key's policy " +
			"or its own, and allow it these actions").but(liftsDeny))
	case shutsOutIAM:
		f.Detail += " The key's policy does not name the account, so the role's own policies have no say."
		f.Fix = advise(restartsNothing.to("Add a statement to the key's policy that allows the role these actions").
			but(usesKey))
	default:
		f.Fix = advise(restartsNothing.to("Allow these actions on the key, in a policy of the role").but(usesKey))
	}
	return all, f, because(key.Name+" refuses", refused...)
}
