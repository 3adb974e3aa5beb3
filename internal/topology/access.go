package topology

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// ControllerRoles lists the fields that give the controller an IAM role.
func (t *Topology) ControllerRoles() []cluster.Role {
	roles := slices.Clone(t.Cluster.Roles)
	if controller := t.Driver.Deployed.Controller; controller != nil && controller.Role.ARN != "" {
		roles = append(roles, controller.Role)
	}
	slices.SortStableFunc(roles, func(a, b cluster.Role) int { return a.Place.Compare(b.Place) })
	return roles
}

// ControllerAccount returns the controller's service account. Either part may be unknown text.
func (t *Topology) ControllerAccount() iam.ServiceAccount {
	account := iam.ServiceAccount{Namespace: cmp.Or(t.Driver.Namespace, cluster.UnknownText), Name: cluster.UnknownText}
	isShown := !t.Driver.Assumed || t.Cluster.DefaultValues
	if t.Driver.Namespace == "" && t.Driver.Installer == cluster.Addon && isShown {
		account.Namespace = chart.Namespace
	}
	if controller := t.Driver.Deployed.Controller; controller != nil && isShown {
		account.Name = cmp.Or(controller.ServiceAccount, account.Name)
	}
	return account
}

var (
	missingIAM = missing("The controller's IAM settings are not in the input. " +
		"Check the eksctl file or the Terraform code that holds them.")
	missingDriver = missing("The input shows no driver, and so no role for its controller. " +
		"If the cluster has a driver, add what installs it.")
)

// ControllerHasCredentials tells whether the controller gets a role, a secret, or a node's role that will do.
func (t *Topology) ControllerHasCredentials() Answer {
	controller := t.Driver.Deployed.Controller
	needless := t.Driver.Assumed && t.hasOnlyAutoMode()
	switch {
	case needless, t.Cluster.ByKops, t.Cluster.ControllerHasRole:
		return yes
	case t.Driver.lacksController() != nil:
		return maybe(t.Driver.lacksController())
	case controller == nil || controller.HasCredentials:
		return yes
	case t.Driver.Assumed && (t.Cluster.ByTerraform || t.Cluster.ByEksctl):
		return maybe(missingDriver)
	case !t.Driver.RoleShown:
		return maybe(missingIAM)
	}
	hosts, isHosted := t.controllerHosts()
	if !isHosted {
		return yes // it has no node at all, which is another fault
	}
	return t.anyLendsRole(hosts)
}

// controllerHosts lists the groups that may lend the controller their role, and tells whether anything takes it.
func (t *Topology) controllerHosts() (lenders []*Group, isHosted bool) {
	controller := t.Driver.Deployed.Controller
	pod := schedule.NewPod(controller.Pod)
	isHosted = t.controllerOnFargate(controller).Verdict == verdict.Yes
	for _, g := range t.Groups {
		if g.Manager == cluster.Fargate || g.Takes(pod) == verdict.No {
			continue
		}
		isHosted = true
		// Auto Mode, like Fargate, lends pods no role of the node's.
		if !g.IsServerless() {
			lenders = append(lenders, g)
		}
	}
	return lenders, isHosted
}

// HostsWithoutRole lists the groups that take the controller and lend it no role, where it lives on other nodes' role.
func (t *Topology) HostsWithoutRole() []*Group {
	identities := t.identities()
	if len(identities) == 0 || identities[0].Given != nil {
		return nil
	}
	controller := t.Driver.Deployed.Controller
	if fargate := t.controllerOnFargate(controller); fargate.Verdict == verdict.Yes {
		return []*Group{fargate.Profile} // it gets the controller, whichever nodes would take it
	}
	pod := schedule.NewPod(controller.Pod)
	hosts, _ := t.controllerHosts()
	return slices.DeleteFunc(hosts, func(g *Group) bool {
		return !g.MayHaveNodes() || g.Takes(pod) != verdict.Yes || t.lendsRole(g).Verdict != verdict.No
	})
}

func (t *Topology) anyLendsRole(hosts []*Group) Answer {
	var answers []Answer
	for _, g := range hosts {
		answers = append(answers, t.lendsRole(g))
	}
	lends := anyOf(answers)
	if lends.Verdict == verdict.No {
		return no.unless(t.lacksNodes())
	}
	return lends.firstMissing()
}

func (t *Topology) lendsRole(g *Group) Answer {
	hasPolicy := certain(len(g.VolumeRoles) > 0).unless(g.Lacks(cluster.NodeRole))
	lends := hasPolicy.And(t.reachesIMDS(g, false))
	if lends.Verdict == verdict.Maybe {
		return lends.unless(g.Lacks(cluster.NodeRole | cluster.Metadata))
	}
	return lends
}

// Identity is a role that the controller is meant to act as.
type Identity struct {
	// Given is the field that gives it the role. It is nil for the role of its nodes.
	Given *cluster.Role
	// Role is nil where the input does not hold it.
	Role *iam.Role
}

// identities is empty where the controller has no role, or gets its credentials in a way that the input does not show.
func (t *Topology) identities() []Identity {
	controller := t.Driver.Deployed.Controller
	if controller == nil {
		return nil
	}
	if at := slices.IndexFunc(t.Cluster.Roles, func(given cluster.Role) bool { return given.IsStated }); at >= 0 {
		return []Identity{{&t.Cluster.Roles[at], t.Cluster.Roles[at].Made}}
	}
	if controller.HasOtherCredentials || t.Cluster.ByKops || t.Driver.Assumed && t.hasOnlyAutoMode() {
		return nil
	}
	var identities []Identity
	for _, given := range t.ControllerRoles() {
		role := cmp.Or(given.Made, iam.RoleNamed(t.Cluster.Access.Roles, given.ARN))
		identities = append(identities, Identity{&given, role})
	}
	if len(identities) > 0 || t.Cluster.ControllerHasRole || controller.HasCredentials || !t.Driver.RoleShown {
		return identities
	}
	hosts, _ := t.controllerHosts()
	for _, g := range hosts {
		if t.lendsRole(g).Verdict == verdict.Yes {
			for _, role := range g.VolumeRoles {
				identities = append(identities, Identity{Role: role})
			}
		}
	}
	return identities
}

func (i Identity) missingRole() Missing {
	if i.Given.ARN == cluster.UnknownText {
		return missing(fmt.Sprintf("The controller's role, from %s, is not known. "+
			"Check the Terraform source, or a plan made once the role exists.", i.Given.Field))
	}
	return missing(fmt.Sprintf("The controller's role, from %s, is not in the input. "+
		"Check the Terraform code that makes it too, or describe it in a controller_role block.", i.Given.Field))
}

// answerOf turns what policies decide into an answer.
func answerOf(d iam.Decision) Answer {
	if d.Verdict() != verdict.Maybe {
		return Answer{Verdict: d.Verdict()}
	}
	var lacks Missing
	for _, name := range d.Unread {
		lacks = lacks.With(missing(fmt.Sprintf("The answer depends on %s, whose text is not known. "+
			"Check the Terraform source that holds it, or a plan made once it exists.", name)))
	}
	for _, name := range d.Unjudged {
		lacks = lacks.With(missing(fmt.Sprintf("The answer depends on a condition or an unknown value in %s. "+
			"Try the call in IAM's policy simulator.", name)))
	}
	return maybe(lacks)
}

// orUnread keeps a refusal open while unread input could attach a further policy.
func (t *Topology) orUnread(d iam.Decision) Answer {
	if d.Allows == verdict.No && d.Denies != verdict.Yes && t.Cluster.MayLack(gap.Access) {
		return maybe(missing("Some input was not read, and may hold a further policy. Check again once it is."))
	}
	return answerOf(d)
}
