package topology

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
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

// ControllerRoles lists the fields that give the controller an IAM role.
func (t *Topology) ControllerRoles() []cluster.Role {
	roles := slices.Clone(t.Cluster.Roles)
	if controller := t.Driver.Deployed.Controller; controller != nil && controller.Role.ARN != "" {
		roles = append(roles, controller.Role)
	}
	slices.SortStableFunc(roles, func(a, b cluster.Role) int { return a.Place.Compare(b.Place) })
	return roles
}

// MissingIAM stands for settings that would give the controller a role.
var MissingIAM = Lacking("The controller's IAM settings are not in the input. " +
	"Check the eksctl file or the Terraform code that holds them.")

// ControllerHosts lists the groups that may lend the controller their role, and tells whether anything takes it.
func (t *Topology) ControllerHosts() (lenders []*Group, isHosted bool) {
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

// LendsRole tells whether pods on the group's nodes can manage volumes with the node's role.
func (t *Topology) LendsRole(g *Group) Answer {
	hasPolicy := Certain(len(g.VolumeRoles) > 0).Unless(g.Lacks(cluster.NodeRole))
	lends := hasPolicy.And(t.reachesIMDS(g, false))
	if lends.Verdict == verdict.Maybe {
		return lends.Unless(g.Lacks(cluster.NodeRole | cluster.Metadata))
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

// Identities is empty where the controller has no role, or gets its credentials in a way that the input does not show.
func (t *Topology) Identities() []Identity {
	controller := t.Driver.Deployed.Controller
	if controller == nil {
		return nil
	}
	if at := slices.IndexFunc(t.Cluster.Roles, func(given cluster.Role) bool { return given.IsStated }); at >= 0 {
		return []Identity{{&t.Cluster.Roles[at], t.Cluster.Roles[at].Made}}
	}
	if controller.HasOtherCredentials || t.Cluster.ByKops || t.Driver.Assumed && t.HasOnlyAutoMode() {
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
	hosts, _ := t.ControllerHosts()
	for _, g := range hosts {
		if t.LendsRole(g).Verdict == verdict.Yes {
			for _, role := range g.VolumeRoles {
				identities = append(identities, Identity{Role: role})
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
		"Check the Terraform code that makes it too, or describe it in a controller_role block.", i.Given.Field))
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
