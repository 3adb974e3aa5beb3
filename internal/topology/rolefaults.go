package topology

import (
	"cmp"
	"sync"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// RoleHurdle is one of the things that must hold before a role serves the controller.
type RoleHurdle int

// The hurdles.
const (
	GoesToController RoleHurdle = iota
	ComesInTime
	HasAgent
	IsTrusted
	MayManageVolumes
)

// RoleFault is a hurdle at which a role fails.
type RoleFault struct {
	Identity
	Hurdle RoleHurdle
	// Refused lists the actions that the role lacks. IsDenied is set where a statement denies one of them.
	Refused  []string
	IsDenied bool
}

// RoleFaults lists why none of the controller's roles serves it. One that may serve leaves only what is missing.
func (t *Topology) RoleFaults() ([]RoleFault, Missing) {
	var faults []RoleFault
	var answers []Answer
	fallsBack := sync.OnceValue(t.fallsBackOnNodes) // it asks every group
	for _, identity := range t.identities() {
		serves := yes
		for hurdle := GoesToController; hurdle <= MayManageVolumes; hurdle++ {
			fault := RoleFault{Identity: identity, Hurdle: hurdle}
			clears := t.clears(&fault, fallsBack)
			if clears.Verdict == verdict.No {
				faults = append(faults, fault)
			}
			serves = serves.And(clears)
		}
		answers = append(answers, serves)
	}
	if anyServes := anyOf(answers); anyServes.Verdict != verdict.No {
		return nil, anyServes.Missing
	}
	return faults, nil
}

func (t *Topology) clears(fault *RoleFault, fallsBack func() Answer) Answer {
	given := fault.Given
	switch {
	case fault.Hurdle == MayManageVolumes:
		return t.mayManageVolumes(fault)
	case given == nil:
		return yes
	case fault.Hurdle == GoesToController:
		return t.goesToController(given.Account).Or(fallsBack())
	case fault.Hurdle == ComesInTime:
		return certain(!given.FollowsDriver).Or(fallsBack())
	case fault.Hurdle == HasAgent:
		return certain(!given.ByPodIdentity).Or(t.hasAgent())
	case fault.Role == nil:
		return maybe(fault.missingRole())
	case given.ByPodIdentity:
		return answerOf(fault.Role.TrustsPodIdentity(t.AccountOf(given), !given.SkipsSessionTags))
	case fault.Role.TrustsOnlyOtherRegions(t.Cluster.Region()):
		return no
	}
	return answerOf(fault.Role.TrustsWebIdentity(t.AccountOf(given)))
}

// AccountOf returns the service account that assumes a role.
func (t *Topology) AccountOf(given *cluster.Role) iam.ServiceAccount {
	controller := t.ControllerAccount()
	return iam.ServiceAccount{
		Namespace: cmp.Or(given.Account.Namespace, controller.Namespace),
		Name:      cmp.Or(given.Account.Name, controller.Name),
	}
}

// goesToController believes a role that is meant for the controller, where the input does not say what that runs as.
func (t *Topology) goesToController(account iam.ServiceAccount) Answer {
	if cluster.IsUnknown(account.Namespace + account.Name) {
		return maybe(missing("The service account that gets a role is not known. Check again once it is."))
	}
	controller := t.ControllerAccount()
	agree := func(given, own string) bool { return given == "" || given == own || cluster.IsUnknown(own) }
	return certain(agree(account.Namespace, controller.Namespace) && agree(account.Name, controller.Name))
}

func (t *Topology) fallsBackOnNodes() Answer {
	hosts, _ := t.controllerHosts()
	return t.anyLendsRole(hosts)
}

func (t *Topology) hasAgent() Answer {
	switch {
	case t.Cluster.Access.HasAgent, t.HasAutoMode():
		return yes
	case t.Cluster.Access.LacksAgent:
	case !t.Driver.RoleShown || t.Cluster.MayLack(gap.Access):
		return maybe(missing("The input does not show whether the cluster has " + cluster.PodIdentityAgent + ". " +
			"Check all of the cluster's code together, or set pod_identity_agent in controller_role."))
	}
	return no
}

func (t *Topology) mayManageVolumes(fault *RoleFault) Answer {
	if fault.Role == nil {
		return maybe(fault.missingRole())
	}
	all := yes
	for _, action := range iam.VolumeActions {
		decision := fault.Role.Allows(action)
		allows := t.orUnread(decision)
		if action == iam.DescribeZones {
			allows = allows.Or(t.checksItsAccess().Not())
		}
		if allows.Verdict == verdict.No {
			fault.Refused = append(fault.Refused, action)
			fault.IsDenied = fault.IsDenied || decision.Denies == verdict.Yes
		}
		all = all.And(allows)
	}
	return all
}

// checksItsAccess does not go by a release that stands in, as here the newest one asks more than older ones.
func (t *Topology) checksItsAccess() Answer {
	if t.Driver.VersionUnknown {
		return maybe(missing("Whether the role needs " + iam.DescribeZones + " depends on the driver's version. " +
			"Pass it with --addon-version or --chart-version."))
	}
	return t.Driver.Has(release.DriverChecksItsAccess)
}
