package topology

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// TaintsAgainst returns the taints that leave a controller with no node at the start. It is nil if one may take it.
func (t *Topology) TaintsAgainst(controller *cluster.Controller) []corev1.Taint {
	if _, onFargate := t.ControllerOnFargate(controller); t.LacksNodes() != nil || onFargate.Verdict != verdict.No {
		return nil
	}
	pod := schedule.NewPod(controller.Pod)
	var taints []corev1.Taint
	for _, g := range t.Groups {
		switch {
		case g.Manager == cluster.Fargate || !g.MayStartWithNodes() || g.isSelectedBy(pod) == verdict.No:
		case pod.Tolerates(g.AnyNode()) != verdict.No:
			return nil
		default:
			taints = append(taints, g.LastingTaints()...)
		}
	}
	return taints
}

// OnFargate tells whether a profile claims the pods with this namespace and these labels, and returns one that does.
func (t *Topology) OnFargate(namespace string, labels map[string]string) (*Group, Answer) {
	claims := No
	for _, g := range t.Groups {
		switch schedule.OnFargate(g.Group, namespace, labels) {
		case verdict.Yes:
			return g, Yes
		case verdict.Maybe:
			claims = claims.Or(UnsureOf(g.Object(),
				"which pods the Fargate profile selects is not known. Check again once it is."))
		}
	}
	return nil, claims
}

// ControllerOnFargate is OnFargate for the controller's pods.
func (t *Topology) ControllerOnFargate(controller *cluster.Controller) (*Group, Answer) {
	return t.OnFargate(t.Driver.RunsIn(), controller.Labels)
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

// Reaches tells whether a role goes to a service account. What is not known of that account is taken to agree.
func Reaches(role cluster.Role, account iam.ServiceAccount) Answer {
	given := role.Account
	if cluster.IsUnknown(given.Namespace + given.Name) {
		return Unsure("The service account that gets a role is not known. Check again once it is.")
	}
	agree := func(given, own string) bool {
		return given == "" || own == "" || given == own || cluster.IsUnknown(own)
	}
	return Certain(agree(given.Namespace, account.Namespace) && agree(given.Name, account.Name))
}

// ControllerRoles lists the fields that are meant to give the controller an IAM role.
func (t *Topology) ControllerRoles() []cluster.Role {
	roles := slices.Clone(t.Cluster.Roles)
	if controller := t.Driver.Deployed.Controller; controller != nil && controller.Role.ARN != "" {
		roles = append(roles, controller.Role)
	}
	name := t.ControllerAccount().Name
	if cluster.IsUnknown(name) {
		name = cluster.ControllerServiceAccount
	}
	for _, role := range t.Cluster.Accounts {
		isSame := func(other cluster.Role) bool {
			return other.ARN == role.ARN && other.Made == role.Made && other.ByPodIdentity == role.ByPodIdentity
		}
		if role.Account.Name == name && !slices.ContainsFunc(roles, isSame) {
			roles = append(roles, role)
		}
	}
	slices.SortStableFunc(roles, func(a, b cluster.Role) int { return a.Place.Compare(b.Place) })
	return roles
}

// Region is the cluster's. It is "" where that is not known, or where its provider and its zones disagree.
func (t *Topology) Region() string {
	if region := t.Cluster.Region(); region == cmp.Or(t.Cluster.StatedRegion, region) {
		return region
	}
	return ""
}

// MissingIAM stands for settings that would give the controller a role.
var MissingIAM = Lacking("The controller's IAM settings are not in the input. " +
	"Check the eksctl file or the Terraform code that holds them.")

// ControllerHosts lists the groups that may lend the controller their role, and tells whether anything takes it.
// All callers get the same list.
func (t *Topology) ControllerHosts() (lenders []*Group, isHosted bool) { return t.controllerHosts() }

func (t *Topology) findControllerHosts() (lenders []*Group, isHosted bool) {
	controller := t.Driver.Deployed.Controller
	pod := schedule.NewPod(controller.Pod)
	profile, _ := t.ControllerOnFargate(controller)
	isHosted = profile != nil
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

// LendsRole tells whether the controller can manage volumes with the role of the group's nodes.
func (t *Topology) LendsRole(g *Group) Answer {
	controller := t.Driver.Deployed.Controller
	if controller.IMDSDisabled {
		return No
	}
	hasPolicy := Certain(len(g.VolumeRoles) > 0).Unless(g.Lacks(cluster.NodeRole))
	lends := hasPolicy.And(t.reachesIMDS(g, controller.Pod.HostNetwork))
	if lends.Verdict == verdict.Maybe {
		return lends.Unless(g.Lacks(cluster.NodeRole | cluster.Metadata))
	}
	return lends
}

// Identity is a role that a pod is meant to act as.
type Identity struct {
	// Given is the field that gives it the role. It is nil for the role of its nodes.
	Given *cluster.Role
	// Role is nil where the input does not hold it.
	Role *iam.Role
	// Displaces is the role for IRSA that the pod would get, but for this association. It is nil without one.
	Displaces *cluster.Role
}

// IdentitiesOf is Identities for a service account that is not the controller's.
func (t *Topology) IdentitiesOf(account iam.ServiceAccount) []Identity {
	roles := list.Where(t.Cluster.Accounts, func(role cluster.Role) bool {
		return role.Account.Name == account.Name && Reaches(role, account).Verdict != verdict.No
	})
	slices.SortStableFunc(roles, func(a, b cluster.Role) int { return a.Place.Compare(b.Place) })
	return t.identitiesAmong(roles, account)
}

// identitiesAmong follows EKS's webhook, which gives a pod that has an association no other role.
func (t *Topology) identitiesAmong(roles []cluster.Role, account iam.ServiceAccount) []Identity {
	isAssociation := func(role cluster.Role) bool {
		return role.ByPodIdentity && Reaches(role, account).Verdict == verdict.Yes
	}
	var displaced *cluster.Role
	if slices.ContainsFunc(roles, isAssociation) {
		if at := slices.IndexFunc(roles, func(role cluster.Role) bool { return !role.ByPodIdentity }); at >= 0 {
			displaced = &roles[at]
		}
		roles = list.Where(roles, isAssociation)
	}
	return list.Map(roles, func(given cluster.Role) Identity {
		role := cmp.Or(given.Made, iam.RoleNamed(t.Cluster.Access.Roles, given.ARN))
		return Identity{Given: &given, Role: role.In(t.Region()), Displaces: displaced}
	})
}

// Identities is empty where the controller has no role, or gets its credentials in a way that the input does not show.
func (t *Topology) Identities() []Identity {
	controller := t.Driver.Deployed.Controller
	if controller == nil {
		return nil
	}
	if at := slices.IndexFunc(t.Cluster.Roles, func(given cluster.Role) bool { return given.IsStated }); at >= 0 {
		return []Identity{{Given: &t.Cluster.Roles[at], Role: t.Cluster.Roles[at].Made.In(t.Region())}}
	}
	if controller.HasOtherCredentials || t.Cluster.ByKops || t.Driver.Assumed && t.HasOnlyAutoMode() {
		return nil
	}
	identities := t.identitiesAmong(t.ControllerRoles(), t.ControllerAccount())
	if len(identities) > 0 || t.Cluster.ControllerHasRole || controller.HasCredentials || !t.Driver.RoleShown {
		return identities
	}
	hosts, _ := t.ControllerHosts()
	region := t.Region()
	for _, g := range hosts {
		if t.LendsRole(g).Verdict == verdict.Yes {
			for _, role := range g.VolumeRoles {
				identities = append(identities, Identity{Role: role.In(region)})
			}
		}
	}
	return identities
}

// MissingRole says what to supply where Role is nil.
func (i Identity) MissingRole() Missing {
	if i.Given.ARN == cluster.UnknownText {
		return Lacking(fmt.Sprintf("The controller's role, from %s, is not known. "+
			"Check the Terraform source, or a plan made once the role exists.", i.Given.Field))
	}
	return Lacking(fmt.Sprintf("The controller's role, from %s, is not in the input. "+
		"Check the Terraform code that makes it too.", i.Given.Field)).
		OrInProvider("Or describe it in a controller_role block.")
}

// AnswerOf turns what policies decide into an answer.
func AnswerOf(d iam.Decision) Answer {
	var lacks Missing
	for _, name := range d.Unread {
		lacks = lacks.With(Lacking(fmt.Sprintf("The answer depends on %s, whose text is not known. "+
			"Check the Terraform source that holds it, or a plan made once it exists.", name)))
	}
	for _, name := range d.Unjudged {
		lacks = lacks.With(Lacking(fmt.Sprintf("The answer depends on a condition or an unknown value in %s. "+
			"Try the call in IAM's policy simulator.", name)))
	}
	return Doubting(d.Verdict(), lacks)
}

// OrUnread keeps a refusal open while unread input could attach a further policy.
func (t *Topology) OrUnread(d iam.Decision) Answer {
	if d.Allows == verdict.No && d.Denies != verdict.Yes && t.Cluster.MayLack(gap.Access) {
		return Unsure("Some input was not read, and may hold a further policy. Check again once it is.")
	}
	return AnswerOf(d)
}
