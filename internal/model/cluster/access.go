package cluster

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// PodIdentityAgent is the name of the add-on, the chart and the DaemonSet that hand out Pod Identity's credentials.
const PodIdentityAgent = "eks-pod-identity-agent"

// Access is what the input shows of IAM and KMS.
type Access struct {
	// Roles holds those that the input makes, whoever uses them.
	Roles []*iam.Role
	Keys  []*iam.Key
	// DefaultKey names the key that EBS uses where a class names none. It is empty for AWS's own.
	DefaultKey string
	// EncryptsAll is set when EBS encrypts a volume whatever its class says.
	EncryptsAll bool
	// HasAgent is set when the cluster has, or may have, the Pod Identity agent.
	HasAgent bool
	// LacksAgent is set when the user says that it has none.
	LacksAgent bool
}

// Add takes in what another part of the input shows.
func (a *Access) Add(part Access) {
	a.Roles = slices.Concat(a.Roles, part.Roles)
	a.Keys = slices.Concat(a.Keys, part.Keys)
	a.DefaultKey = cmp.Or(a.DefaultKey, part.DefaultKey)
	a.EncryptsAll = a.EncryptsAll || part.EncryptsAll
	a.HasAgent = a.HasAgent || part.HasAgent
	a.LacksAgent = a.LacksAgent || part.LacksAgent
}

// Role is a field that gives the controller an IAM role.
type Role struct {
	Field string
	ARN   string
	Place Place
	// Made is set in place of ARN for a role that is made for this very purpose, as by eksctl.
	Made *iam.Role
	// IsStated is set for a role that the user describes to us. It wins over all others.
	IsStated bool
	// Account is the service account that gets the role. A part that is empty is the controller's.
	Account iam.ServiceAccount

	// ByPodIdentity is set for an association. Otherwise the account's OIDC token assumes the role.
	ByPodIdentity bool
	// SkipsSessionTags is set for an association that disables them.
	SkipsSessionTags bool
	// FollowsDriver is set for an association that is made only once the driver has been installed.
	FollowsDriver bool
}

// GiveRole records a role of the controller's own.
func (c *Cluster) GiveRole(role Role) {
	c.ControllerHasRole = true
	c.Roles = append(c.Roles, role)
}

// SetRole records what the group's nodes may do with volumes. Their role is one of these, and unknown with none.
func (g *Group) SetRole(roles ...*iam.Role) {
	attaches := func(role *iam.Role) verdict.Verdict { return role.Allows(iam.AttachVolume).Verdict() }
	differs := func(role *iam.Role) bool { return attaches(role) != attaches(roles[0]) }
	if len(roles) == 0 || attaches(roles[0]) == verdict.Maybe || slices.ContainsFunc(roles, differs) {
		g.Unknown |= NodeRole
	} else if attaches(roles[0]) == verdict.Yes {
		g.VolumeRoles = roles
	}
}
