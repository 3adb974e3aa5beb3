package topology

import (
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// KeyRefusal is why the controller cannot use a key.
type KeyRefusal struct {
	Key *iam.Key
	// IsDefault is set where the class names no key, and gets the account's default.
	IsDefault bool
	// Role is nil for a key that is disabled.
	Role    *iam.Role
	Actions []string
	// IsDenied is set where a statement denies an action, and ShutsOutIAM where the role's own policies do not count.
	IsDenied, ShutsOutIAM bool
}

// KeyIsRefused tells whether the controller may not use the customer key that encrypts a class's volumes.
func (t *Topology) KeyIsRefused(class cluster.Class) (KeyRefusal, Answer) {
	access := t.Cluster.Access
	reference := strings.TrimSpace(class.Parameter("kmsKeyId"))
	var refusal KeyRefusal
	if reference == "" && (access.EncryptsAll || class.Parameter("encrypted") == "true") {
		reference, refusal.IsDefault = access.DefaultKey, true
	}
	if reference == "" || iam.IsAWSManaged(reference) {
		return refusal, no
	}
	refusal.Key = iam.KeyNamed(access.Keys, reference)
	identities := t.identities()
	switch {
	case refusal.Key == nil:
		return refusal, maybe(MissingFor(class.Object(), "its KMS key is not in the input. "+
			"Check the Terraform code that makes the key too, or describe it in kms_keys."))
	case refusal.Key.IsDisabled:
		return refusal, yes
	case !class.NeedsDriver():
		return refusal, maybe(MissingFor(class.Object(), "under Auto Mode the cluster's role uses the key, "+
			"and that role is not judged. Try it in IAM's policy simulator."))
	case len(identities) == 0:
		return refusal, maybe(missingIAM)
	}
	var mayUse []Answer
	for _, identity := range identities {
		if identity.Role == nil {
			mayUse = append(mayUse, maybe(identity.missingRole()))
			continue
		}
		refusal = KeyRefusal{Key: refusal.Key, IsDefault: refusal.IsDefault, Role: identity.Role}
		mayUse = append(mayUse, t.mayUseKey(&refusal))
	}
	return refusal, anyOf(mayUse).Not()
}

func (t *Topology) mayUseKey(refusal *KeyRefusal) Answer {
	all := yes
	for _, action := range iam.KeyActions {
		use := refusal.Key.Use(refusal.Role, action)
		allows := t.orUnread(use.Decision)
		if allows.Verdict == verdict.No {
			refusal.Actions = append(refusal.Actions, action)
			refusal.IsDenied = refusal.IsDenied || use.Denies == verdict.Yes
			refusal.ShutsOutIAM = refusal.ShutsOutIAM || use.Delegates != verdict.Yes
		}
		all = all.And(allows)
	}
	return all
}
