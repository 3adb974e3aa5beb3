package eksctl

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

type eksctlIAM struct {
	WithOIDC                bool
	ServiceAccounts         []iamServiceAccount
	PodIdentityAssociations []podIdentity
}

type iamServiceAccount struct {
	value.Node
	Metadata                    struct{ Name, Namespace string }
	AttachRoleARN, AttachPolicy *value.Node
	AttachPolicyARNs            []string
	WellKnownPolicies           wellKnownPolicies
	RoleName                    string
	RoleOnly                    bool
}

type podIdentity struct {
	value.Node
	Namespace, ServiceAccountName string
	RoleARN, PermissionPolicy     *value.Node
	PermissionPolicyARNs          []string
	WellKnownPolicies             wellKnownPolicies
	TargetRoleARN                 *value.Node
	_                             value.Unread `keys:"permissionPolicyName"`
}

type wellKnownPolicies struct {
	EBSCSIController bool         `json:"ebsCSIController"`
	_                value.Unread `keys:"efsCSIController"`
}

type eksctlNodeIAM struct {
	InstanceRoleARN, InstanceProfileARN string
	AttachPolicy                        *value.Node
	AttachPolicyARNs                    []string
	WithAddonPolicies                   struct {
		EBS bool
		_   value.Unread `keys:"efs"`
	}
}

func (r reader) nodeRole(written eksctlNodeIAM, g *cluster.Group) {
	policies := r.policies(written.WithAddonPolicies.EBS, written.AttachPolicyARNs, written.AttachPolicy)
	if written.InstanceRoleARN+written.InstanceProfileARN != "" {
		policies = append(policies, iam.Unread("the role that the group names"))
	}
	g.SetRole(iam.NodeRole(strconv.Quote(g.Name), policies...))
}

func (r reader) policies(hasDrivers bool, arns []string, inline *value.Node) []iam.Policy {
	var policies []iam.Policy
	if hasDrivers {
		policies = append(policies, iam.Managed(iam.DriverPolicy))
	}
	policies = append(policies, list.Map(arns, iam.ByARN)...)
	if inline != nil {
		policy, err := iam.Read(fmt.Sprintf("the policy at %s", r.Place.From(inline.Origin)), inline)
		if err != nil {
			r.Gapf(gap.Fix, gap.Nothing, "a policy was not read: %v", err)
		}
		policies = append(policies, policy)
	}
	return policies
}

// madeByEksctl returns a role that eksctl makes, with the trust policy that its user needs.
func madeByEksctl(policies ...iam.Policy) *iam.Role {
	return &iam.Role{Name: "the role that eksctl makes", Trust: iam.TrustsAll(), Policies: policies}
}

// addonRole follows eksctl's order: associations, a role or policies for OIDC, and last what AWS recommends.
func (r reader) addonRole(config *clusterConfig, addon eksctlAddon, part *cluster.Cluster) {
	role := cluster.Role{Field: "the add-on", Place: r.PlaceOf(addon.Origin)}
	hasOwn := addon.ServiceAccountRoleARN != nil || addon.AttachPolicy != nil || len(addon.AttachPolicyARNs) > 0
	asksForAssociation := addon.UseDefaultPodIdentityAssociations ||
		config.AddonsConfig.AutoApplyPodIdentityAssociations
	switch {
	case len(addon.PodIdentityAssociations) > 0:
		for _, association := range addon.PodIdentityAssociations {
			part.GiveRole(r.associate(association))
		}
		return
	case !config.IAM.WithOIDC && !asksForAssociation:
		return
	case !config.IAM.WithOIDC || !hasOwn:
		role.Made, role.ByPodIdentity = madeByEksctl(iam.Managed(iam.DriverPolicy)), asksForAssociation
	case r.namesRole(&role, "serviceAccountRoleARN", addon.ServiceAccountRoleARN):
	case len(addon.AttachPolicyARNs) > 0:
		role.Made = madeByEksctl(r.policies(false, addon.AttachPolicyARNs, nil)...)
	case addon.WellKnownPolicies.EBSCSIController || addon.AttachPolicy == nil:
		role.Made = madeByEksctl(iam.Managed(iam.DriverPolicy))
	default:
		role.Made = madeByEksctl(r.policies(false, nil, addon.AttachPolicy)...)
	}
	part.GiveRole(role)
}

// controllerIAM reads the roles under iam, which serve the add-on and the chart alike.
func (r reader) controllerIAM(written eksctlIAM, part *cluster.Cluster) {
	for _, association := range written.PodIdentityAssociations {
		isControllers := association.ServiceAccountName == cluster.ControllerServiceAccount
		if isControllers || association.WellKnownPolicies.EBSCSIController {
			part.GiveRole(r.associate(association))
		} else {
			part.Accounts = append(part.Accounts, r.associate(association))
		}
	}
	if !written.WithOIDC {
		return
	}
	for _, account := range written.ServiceAccounts {
		r.iamServiceAccount(account, part)
	}
}

func (r reader) iamServiceAccount(account iamServiceAccount, part *cluster.Cluster) {
	hasDrivers := account.WellKnownPolicies.EBSCSIController
	isControllers := account.Metadata.Name == cluster.ControllerServiceAccount || hasDrivers
	role := cluster.Role{
		Field: "iam.serviceAccounts", Place: r.PlaceOf(account.Origin),
		Account: accountNamed(cmp.Or(account.Metadata.Namespace, "default"), account.Metadata.Name),
	}
	if !r.namesRole(&role, "attachRoleARN", account.AttachRoleARN) {
		role.Made = madeByEksctl(r.policies(hasDrivers, account.AttachPolicyARNs, account.AttachPolicy)...)
		if account.RoleName != "" {
			role.Made.ARNs = []string{iam.Named(object.OrUnknown(account.RoleName))}
			part.Access.Roles = append(part.Access.Roles, role.Made)
		}
	}
	if isControllers {
		part.GiveRole(role)
	} else if !account.RoleOnly {
		part.Accounts = append(part.Accounts, role)
	}
}

// hasAgent goes by eksctl, which makes no association without the agent, unless the cluster has Auto Mode.
func hasAgent(config *clusterConfig, roles []cluster.Role) bool {
	isAgent := func(addon eksctlAddon) bool { return addon.Name == cluster.PodIdentityAgent }
	associates := slices.ContainsFunc(roles, func(role cluster.Role) bool { return role.ByPodIdentity })
	return slices.ContainsFunc(config.Addons, isAgent) || associates && !config.AutoModeConfig.Enabled
}

func (r reader) associate(association podIdentity) cluster.Role {
	role := cluster.Role{
		Field: "podIdentityAssociations", Place: r.PlaceOf(association.Origin), ByPodIdentity: true,
		Account: accountNamed(association.Namespace, association.ServiceAccountName),
	}
	exists := r.namesRole(&role, "targetRoleARN", association.TargetRoleARN) ||
		r.namesRole(&role, "roleARN", association.RoleARN)
	if !exists {
		hasDrivers := association.WellKnownPolicies.EBSCSIController
		policies := r.policies(hasDrivers, association.PermissionPolicyARNs, association.PermissionPolicy)
		role.Made = madeByEksctl(policies...)
	}
	return role
}

func accountNamed(namespace, name string) iam.ServiceAccount {
	return iam.ServiceAccount{Namespace: object.OrUnknown(namespace), Name: object.OrUnknown(name)}
}

// namesRole tells whether a field holds an ARN, and if so points the role at it.
func (r reader) namesRole(role *cluster.Role, field string, node *value.Node) bool {
	var arn string
	if node == nil || !r.Decode(node, &arn) || arn == "" {
		return false
	}
	role.Field, role.ARN, role.Place = field, arn, r.Place.From(node.Origin)
	return true
}
