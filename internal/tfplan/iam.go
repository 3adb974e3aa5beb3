package tfplan

import (
	"regexp"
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

// access says whether a role lets the controller manage volumes. The greatest that any of its policies gives holds.
type access int

const (
	denied access = iota
	unclear
	allowed
)

var (
	volumePolicy = regexp.MustCompile(`:aws:policy/(service-role/)?(AmazonEBSCSIDriver\w*|AdministratorAccess|PowerUserAccess|AmazonEC2FullAccess)$`)
	// nodePolicy matches the policies of AWS that nodes commonly have, and that allow nothing on volumes.
	nodePolicy = regexp.MustCompile(`:aws:policy/(service-role/)?(AmazonEKSWorkerNode|AmazonEKS_CNI|AmazonEC2ContainerRegistry|AmazonSSM|CloudWatch|AmazonS3|AmazonEFS)\w*$`)
)

func accessBy(arns value) access {
	most := denied
	for _, arn := range oneOrMany(arns) {
		if volumePolicy.MatchString(arn.text()) {
			return allowed
		} else if !nodePolicy.MatchString(arn.text()) {
			most = unclear
		}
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
	byRole map[*resource]access
	// untraced is set when a policy that may matter goes to a role that may be any.
	untraced bool
}

func (p *plan) readGrants() grants {
	all := grants{byRole: map[*resource]access{}}
	for _, role := range p.managed(iamRole) {
		if !role.leftToProvider("managed_policy_arns") {
			all.byRole[role] = accessBy(role.at("managed_policy_arns"))
		}
		if !role.leftToProvider("inline_policy") && role.at("inline_policy", "policy").text() != "" {
			all.byRole[role] = max(all.byRole[role], unclear)
		}
	}
	for kind, arguments := range grantKinds {
		for _, r := range p.managed(kind) {
			given := unclear
			if arguments.arns != "" {
				given = accessBy(r.at(arguments.arns))
			}
			if given != denied {
				p.grant(&all, r, arguments.roles, given)
			}
		}
	}
	return all
}

func (p *plan) grant(all *grants, r *resource, argument string, given access) {
	for _, name := range oneOrMany(r.at(argument)) {
		roles := trail{found: p.lookup(iamRole, "name", name.text())}
		if name.hidden() {
			roles = r.trace([]string{argument}, iamRole)
			all.untraced = all.untraced || roles.opaque || !name.isUnknown()
			if roles.opaque || len(roles.found) > 1 {
				given = unclear
			}
		}
		for _, role := range roles.found {
			all.byRole[role] = max(all.byRole[role], given)
		}
	}
}

// addTo records what a group's role allows, given the roles that it may have.
func (all grants) addTo(g *cluster.Group, roles []*resource) {
	each := func(wanted access) bool {
		return len(roles) > 0 && !slices.ContainsFunc(roles, func(role *resource) bool { return all.byRole[role] != wanted })
	}
	g.RoleHasPolicy = each(allowed)
	if !g.RoleHasPolicy && (all.untraced || !each(denied)) {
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
