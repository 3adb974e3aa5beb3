package topology

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// RestoreIsRefused tells whether the controller may make volumes, but not one from the claim's snapshot.
// A role that is not in the input, or may make no volume at all, is for RoleFaults to name.
func (t *Topology) RestoreIsRefused(claim Claim) (*iam.Role, Answer) {
	if !claim.Restores || !claim.needsVolume() || !slices.ContainsFunc(claim.Classes, cluster.Class.NeedsDriver) {
		return nil, no
	}
	var refused *iam.Role
	var mayRestore []Answer
	for _, identity := range t.identities() {
		if identity.Role == nil {
			return nil, no
		}
		if identity.Role.Allows(iam.CreateVolume).Verdict() != verdict.No {
			refused = identity.Role
			mayRestore = append(mayRestore, t.orUnread(refused.AllowsRestore()))
		}
	}
	if refused == nil {
		return nil, no
	}
	return refused, anyOf(mayRestore).Not()
}
