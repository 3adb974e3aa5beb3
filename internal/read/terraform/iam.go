package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

const (
	iamPolicy    = "aws_iam_policy"
	inlinePolicy = "aws_iam_role_policy"
)

// attachment is a type of resource that gives roles a policy, by its arguments for each. An inline policy has no ARN.
type attachment struct{ resourceType, roles, arns string }

var attachments = []attachment{
	{"aws_iam_role_policy_attachment", "role", "policy_arn"},
	{"aws_iam_policy_attachment", "roles", "policy_arn"},
	{"aws_iam_role_policy_attachments_exclusive", "role_name", "policy_arns"},
	{resourceType: inlinePolicy, roles: "role"},
}

// grants holds each role that the input makes, with its policies.
type grants map[*resource.Resource]*iam.Role

func (in *reader) readGrants() grants {
	all := grants{}
	for _, r := range in.Managed(iamRole) {
		all[r] = &iam.Role{
			Name: r.Address, ARNs: roleARNs(r), Policies: in.ownPolicies(r), Boundary: in.boundaryOf(r),
			Trust: policyIn("the trust policy of "+r.Address, r.At("assume_role_policy")),
		}
	}
	for _, kind := range attachments {
		for _, r := range in.Managed(kind.resourceType) {
			policies := []iam.Policy{policyIn(r.Address, r.At("policy"))}
			if kind.arns != "" {
				policies = in.policiesNamed(r, kind.arns, r.At(kind.arns).Items())
			}
			for _, name := range r.At(kind.roles).Items() {
				roles, isSure := in.rolesNamed(r, kind.roles, name)
				all.attach(roles, policies, isSure && !r.IsDoubtful)
			}
		}
	}
	return all
}

// roleARNs lets a literal ARN lead to a role that is yet to be made.
func roleARNs(role *resource.Resource) []string {
	var arns []string
	if arn := role.At("arn").Identity(); arn != "" {
		arns = append(arns, arn)
	}
	if role.At("arn").KnownText() == "" {
		path := strings.TrimPrefix(role.At("path").KnownText(), "/")
		arns = append(arns, iam.Named(path+cmp.Or(role.At("name").Identity(), standInFor(role))))
	}
	return arns
}

func standInFor(r *resource.Resource) string {
	return resource.Marked(resource.ForID.Named(r.Place.String()))
}

// policyIn reads a document. One that Terraform would refuse, or that may not be printed, stays unread.
func policyIn(name string, document resource.Value) iam.Policy {
	documents, err := document.Documents()
	if err != nil || len(documents) != 1 {
		return iam.Unread(name)
	}
	policy, _ := iam.Read(name, documents[0])
	return policy
}

// ownPolicies reads the two arguments in which a role lists its policies. Where the code leaves them out,
// a plan shows what the role had before, and so also what the plan takes away.
func (in *reader) ownPolicies(role *resource.Resource) []iam.Policy {
	var policies []iam.Policy
	if !role.LeftToProvider("managed_policy_arns") {
		arns := slices.DeleteFunc(role.At("managed_policy_arns").Items(), func(arn resource.Value) bool {
			return role.Config.Sets("managed_policy_arns") == verdict.No && in.wasAttached(role, arn.Text())
		})
		policies = in.policiesNamed(role, "managed_policy_arns", arns)
	}
	if role.LeftToProvider("inline_policy") {
		return policies
	}
	for _, inline := range role.At("inline_policy").Items() {
		if inline.At("policy").Text() != "" && !in.wasInline(role, inline.At("name").Text()) {
			policies = append(policies, policyIn("an inline policy of "+role.Address, inline.At("policy")))
		}
	}
	return policies
}

// wasAttached tells whether a resource of its own attached a policy before the plan. That resource then decides.
func (in *reader) wasAttached(role *resource.Resource, arn string) bool {
	return slices.ContainsFunc(attachments, func(kind attachment) bool {
		return kind.arns != "" && in.wasGiven(role, kind.resourceType, kind.roles, kind.arns, arn)
	})
}

func (in *reader) wasInline(role *resource.Resource, name string) bool {
	return in.wasGiven(role, inlinePolicy, "role", "name", name)
}

func (in *reader) wasGiven(role *resource.Resource, resourceType, roles, argument, value string) bool {
	holds := func(list resource.Value, wanted string) bool {
		texts, _ := list.Texts()
		return slices.Contains(texts, wanted)
	}
	return in.Changed != nil && slices.ContainsFunc(in.Changed.Managed(resourceType), func(r *resource.Resource) bool {
		return holds(r.At(roles), role.At("name").Text()) && holds(r.At(argument), value)
	})
}

// boundaryOf passes over a boundary that is not in the input, as one must over an organization's policies.
func (in *reader) boundaryOf(role *resource.Resource) *iam.Policy {
	const argument = "permissions_boundary"
	if role.At(argument).Text() == "" {
		return nil
	}
	if found := in.policiesNamed(role, argument, role.At(argument).Items()); len(found) == 1 && !found[0].IsUnread {
		return &found[0]
	}
	return nil
}

// policiesNamed returns the policies that some ARNs in an argument mean.
func (in *reader) policiesNamed(from *resource.Resource, argument string, arns []resource.Value) []iam.Policy {
	var policies []iam.Policy
	for _, arn := range arns {
		byARN := iam.ByARN(arn.PartialText())
		trail := resource.Trail{Found: in.Lookup(iamPolicy, "arn", arn.Identity())}
		if len(trail.Found) == 0 && arn.Identity() == "" {
			trail = from.Config.Trace([]string{argument}, iamPolicy)
		}
		if !byARN.IsUnread || trail.Opaque || len(trail.Found) == 0 {
			policies = append(policies, byARN)
			continue
		}
		for _, r := range trail.Found {
			policy := managedPolicy(r)
			policy.IsDoubtful = len(trail.Found) > len(arns) && arn.Identity() == ""
			policies = append(policies, policy)
		}
	}
	return policies
}

// managedPolicy takes a data source with the name of one of AWS's policies to mean that.
func managedPolicy(r *resource.Resource) iam.Policy {
	policy := policyIn(r.Address, r.At("policy"))
	if named := iam.Managed(r.At("name").KnownText()); policy.IsUnread && r.IsData && !named.IsUnread {
		return named
	}
	return policy
}

// rolesNamed returns the roles that a name in an argument may mean, and whether it surely means them.
func (in *reader) rolesNamed(
	from *resource.Resource, argument string, name resource.Value,
) ([]*resource.Resource, bool) {
	found := slices.Concat(in.Lookup(iamRole, "name", name.Identity()), in.Lookup(iamRole, "id", name.Identity()))
	if len(found) > 0 || !name.IsHidden() {
		return found, true
	}
	trail := from.Config.Trace([]string{argument}, iamRole)
	if trail.Opaque || !name.IsUnknown() {
		return in.Managed(iamRole), false
	}
	return trail.Found, len(trail.Found) == 1
}

func (all grants) attach(roles []*resource.Resource, policies []iam.Policy, isSure bool) {
	for _, r := range roles {
		role := all[r]
		if role == nil {
			continue // a data source
		}
		for _, policy := range policies {
			policy.IsDoubtful = policy.IsDoubtful || !isSure
			role.Policies = append(role.Policies, policy)
		}
	}
}

// addTo records what a group's role allows, given the roles that it may have.
func (all grants) addTo(g *cluster.Group, candidates []*resource.Resource) {
	roles := list.Map(candidates, func(r *resource.Resource) *iam.Role { return all[r] })
	g.SetRole(roles...)
}

// rolesOfTemplates returns the roles that nodes from one of these launch templates may have.
func (in *reader) rolesOfTemplates(templates []*resource.Resource) []*resource.Resource {
	var roles []*resource.Resource
	for _, template := range templates {
		profiles := slices.Concat(
			in.Link(template, []string{"iam_instance_profile", "arn"}, instanceProfile, "arn"),
			in.Link(template, []string{"iam_instance_profile", "name"}, instanceProfile, "name"))
		if len(profiles) != 1 {
			return nil
		}
		found := in.Link(profiles[0], []string{"role"}, iamRole, "name")
		if len(found) == 0 {
			return nil
		}
		roles = append(roles, found...)
	}
	return roles
}
