package tfplan

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
)

// grantKind is a type of resource that gives roles a policy, by its arguments for each. An inline policy has no ARN.
type grantKind struct{ roles, arns string }

var grantKinds = map[string]grantKind{
	"aws_iam_role_policy_attachment":            {"role", "policy_arn"},
	"aws_iam_policy_attachment":                 {"roles", "policy_arn"},
	"aws_iam_role_policy_attachments_exclusive": {"role_name", "policy_arns"},
	"aws_iam_role_policy":                       {roles: "role"},
}

func accessBy(arns value) cluster.Access {
	most := cluster.Denied
	for _, arn := range oneOrMany(arns) {
		most = max(most, cluster.AccessBy(arn.text()))
	}
	return most
}

func oneOrMany(v value) []value {
	if _, one := v.data.(string); one {
		return []value{v}
	}
	return v.items()
}

// grants holds what the policies in the input allow each role.
type grants struct {
	byRole map[*resource]cluster.Access
	// untraced is set when a policy that may matter goes to a role that may be any.
	untraced bool
}

func (p *plan) readGrants() grants {
	all := grants{byRole: map[*resource]cluster.Access{}}
	for _, role := range p.managed(iamRole) {
		if !role.leftToProvider("managed_policy_arns") {
			all.byRole[role] = accessBy(role.at("managed_policy_arns"))
		}
		if !role.leftToProvider("inline_policy") && role.at("inline_policy", "policy").text() != "" {
			all.byRole[role] = max(all.byRole[role], cluster.Unclear)
		}
	}
	for kind, arguments := range grantKinds {
		for _, r := range p.managed(kind) {
			given := cluster.Unclear
			if arguments.arns != "" {
				given = accessBy(r.at(arguments.arns))
			}
			if given != cluster.Denied {
				p.grant(&all, r, arguments.roles, given)
			}
		}
	}
	return all
}

func (p *plan) grant(all *grants, r *resource, argument string, given cluster.Access) {
	for _, name := range oneOrMany(r.at(argument)) {
		roles := trail{found: p.lookup(iamRole, "name", name.text())}
		if name.hidden() {
			roles = r.trace([]string{argument}, iamRole)
			all.untraced = all.untraced || roles.opaque || !name.isUnknown()
			if roles.opaque || len(roles.found) > 1 {
				given = cluster.Unclear
			}
		}
		for _, role := range roles.found {
			all.byRole[role] = max(all.byRole[role], given)
		}
	}
}

// addTo records what a group's role allows, given the roles that it may have.
func (all grants) addTo(g *cluster.Group, roles []*resource) {
	each := func(wanted cluster.Access) bool {
		return len(roles) > 0 && !slices.ContainsFunc(roles, func(role *resource) bool { return all.byRole[role] != wanted })
	}
	g.RoleHasPolicy = each(cluster.Allowed)
	if !g.RoleHasPolicy && (all.untraced || !each(cluster.Denied)) {
		g.Unknown |= cluster.NodeRole
	}
}

// rolesOfTemplates returns the roles that nodes from one of these launch templates may have.
func (p *plan) rolesOfTemplates(templates []*resource) []*resource {
	var roles []*resource
	for _, template := range templates {
		profiles := slices.Concat(
			p.link(template, []string{"iam_instance_profile", "arn"}, instanceProfile, "arn"),
			p.link(template, []string{"iam_instance_profile", "name"}, instanceProfile, "name"))
		if len(profiles) != 1 {
			return nil
		}
		found := p.link(profiles[0], []string{"role"}, iamRole, "name")
		if len(found) == 0 {
			return nil
		}
		roles = append(roles, found...)
	}
	return roles
}

func (p *plan) readPodIdentities() {
	accounts := []string{cluster.ControllerServiceAccount, cluster.UnknownText}
	for _, part := range p.parts {
		for _, driver := range part.Drivers {
			for _, file := range driver.Values {
				accounts = append(accounts, file.Root.TextAt("controller", "serviceAccount", "name"))
			}
		}
	}
	for _, r := range p.managed(podIdentity) {
		if account := r.at("service_account"); account.hidden() {
			p.partOf(r).ControllerHasRole = true
		} else if slices.Contains(accounts, account.text()) {
			p.addRole(p.partOf(r), r, "role_arn", r.at("role_arn"))
		}
	}
}

func (p *plan) addRole(part *cluster.Cluster, r *resource, field string, arn value) {
	part.ControllerHasRole = part.ControllerHasRole || arn.text() != ""
	if arn.knownText() != "" {
		part.Roles = append(part.Roles, cluster.Role{Field: field, ARN: arn.text(), Place: p.place(r)})
	}
}
