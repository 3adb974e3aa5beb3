package check

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

func checkRoles(t *topology.Topology, out *output) {
	faults, missing := roleFaults(t)
	out.NotChecked(missing)
	for _, fault := range faults {
		controller := t.Driver.ControllerObject()
		if fault.Given != nil {
			controller.Place = fault.Given.Place
		}
		f := describeRoleFault(t, fault)
		f.Severity = cluster.Warning
		f.Detail += " Claims would stay Pending, or their pods in ContainerCreating."
		out.Report(controller, f, roleGrounds(fault))
	}
}

func checkRestores(t *topology.Topology, out *output) {
	for _, claim := range t.Claims {
		role, isRefused := restoreIsRefused(t, claim)
		if role == nil {
			continue
		}
		out.Judge(claim.Object(), isRefused, finding.Finding{
			Severity: cluster.Warning,
			Message:  "could not be restored from its snapshot",
			Detail: fmt.Sprintf("The policies of %s do not allow %s on a snapshot, where a condition on "+
				"aws:RequestTag never holds. The claim would stay Pending.", role.Name, iam.CreateVolume),
			Fix: advise(restartsNothing.to("Allow the role %s on arn:*:ec2:*:*:snapshot/*", iam.CreateVolume).
				but("it can restore any snapshot that the account can")),
		}, only("restore"))
	}
}

func describeAccount(account iam.ServiceAccount) string {
	return knownOr(account.Namespace, "<namespace>") + ":" + knownOr(account.Name, "<service account>")
}

func describeRoleFault(t *topology.Topology, fault roleFault) finding.Finding {
	switch fault.Hurdle {
	case goesToController:
		return finding.Finding{
			Message: "would not get the role that is meant for it",
			Detail: fmt.Sprintf("The role goes to the service account %s, and the controller runs as %s.",
				describeAccount(accountOf(t, fault.Given)), describeAccount(controllerAccount(t))),
			Fix: advise(restartsController.to("Give the role to the controller's service account, in its namespace" +
				thenRestart)),
		}
	case comesInTime:
		return finding.Finding{
			Message: "would start before its Pod Identity association exists",
			Detail: "The association waits for the driver, by depends_on or by a reference, " +
				"so the first pods get no credentials. " +
				"From driver 1.49 they never become ready, and Terraform times out before it makes the association.",
			Fix: advise(restartsController.to("Remove that dependency, let the driver depend on the association" +
				thenRestart)),
		}
	case hasAgent:
		return finding.Finding{
			Message: "would wait for a Pod Identity agent that the cluster lacks",
			Detail: "Its role comes by Pod Identity, and " +
				"nothing installs " + cluster.PodIdentityAgent + ", which hands out the credentials.",
			Fix: advise(restartsController.to("Add the add-on %s, and then restart the controller's pods",
				cluster.PodIdentityAgent)),
		}
	case isTrusted:
		return describeDistrust(t, fault)
	}
	f := finding.Finding{
		Message: "would be refused by EC2",
		Detail:  fmt.Sprintf("The policies of %s do not allow %s.", fault.Role.Name, phrase.Or(fault.Refused)),
		Fix:     advise(restartsNothing.to("Attach %s to the role", iam.DriverPolicy)),
	}
	if slices.Equal(fault.Refused, []string{iam.DescribeZones}) {
		f.Detail += fmt.Sprintf(" Driver %s needs that for its health check, which older releases lack.",
			t.Driver.Deployed.Version)
	}
	switch {
	case fault.IsDenied:
		f.Fix = advise(restartsNothing.to("Exempt this role from the statement that denies these calls, "+
			"and attach %s if it lacks that", iam.DriverPolicy).but(liftsDeny))
	case fault.Role.Boundary != nil:
		f.Fix += " If its permissions boundary lacks these calls, allow them there too."
	}
	return f
}

var hurdleGrounds = map[roleHurdle]string{
	goesToController: "another service account",
	comesInTime:      "association too late",
	hasAgent:         "no agent",
	isTrusted:        "not trusted",
}

func roleGrounds(fault roleFault) Grounds {
	if name, isNamed := hurdleGrounds[fault.Hurdle]; isNamed {
		return only(name)
	}
	return because("refused", fault.Refused...)
}

func describeDistrust(t *topology.Topology, fault roleFault) finding.Finding {
	account := describeAccount(accountOf(t, fault.Given))
	f := finding.Finding{
		Message: "could not assume " + fault.Role.Name,
		Detail:  fmt.Sprintf("The role's trust policy does not let in the OIDC token of %s.", account),
		Fix: advise(restartsNothing.to("Add a statement that allows sts:AssumeRoleWithWebIdentity to the cluster's "+
			"OIDC provider, with <issuer>:sub equal to system:serviceaccount:%s, "+
			"where the issuer has no https://", account)),
	}
	switch region := t.Cluster.Region(); {
	case fault.Given.ByPodIdentity:
		f.Detail = fmt.Sprintf("The role's trust policy does not let in Pod Identity for %s.", account)
		f.Fix = advise(restartsNothing.to("Add a statement that allows sts:AssumeRole and sts:TagSession "+
			"to the service %s", iam.PodIdentityService))
	case fault.Role.TrustsOnlyOtherRegions(region):
		f.Detail += " The cluster is in " + region + ", and the policy names no OIDC provider of that region."
	}
	return f
}

// restoreIsRefused tells whether the controller may make volumes, but not one from the claim's snapshot.
// A role that is not in the input, or may make no volume at all, is for RoleFaults to name.
func restoreIsRefused(t *topology.Topology, claim topology.Claim) (*iam.Role, topology.Answer) {
	if !claim.Restores || !claim.NeedsVolume() || !slices.ContainsFunc(claim.Classes, cluster.Class.NeedsDriver) {
		return nil, topology.No
	}
	var refused *iam.Role
	var mayRestore []topology.Answer
	for _, identity := range t.Identities() {
		if identity.Role == nil {
			return nil, topology.No
		}
		if identity.Role.Allows(iam.CreateVolume).Verdict() != verdict.No {
			refused = identity.Role
			mayRestore = append(mayRestore, t.OrUnread(refused.AllowsRestore()))
		}
	}
	if refused == nil {
		return nil, topology.No
	}
	return refused, topology.AnyOf(mayRestore).Not()
}

// roleHurdle is one of the things that must hold before a role serves the controller.
type roleHurdle int

// The hurdles.
const (
	goesToController roleHurdle = iota
	comesInTime
	hasAgent
	isTrusted
	mayManageVolumes
)

// roleFault is a hurdle at which a role fails.
type roleFault struct {
	topology.Identity
	Hurdle roleHurdle
	// Refused lists the actions that the role lacks. IsDenied is set where a statement denies one of them.
	Refused  []string
	IsDenied bool
}

// roleFaults lists why none of the controller's roles serves it. One that may serve leaves only what is missing.
func roleFaults(t *topology.Topology) ([]roleFault, topology.Missing) {
	var faults []roleFault
	var answers []topology.Answer
	fallsBack := sync.OnceValue(func() topology.Answer { return fallsBackOnNodes(t) }) // it asks every group
	for _, identity := range t.Identities() {
		serves := topology.Yes
		for hurdle := goesToController; hurdle <= mayManageVolumes; hurdle++ {
			fault := roleFault{Identity: identity, Hurdle: hurdle}
			clears := clearsHurdle(t, &fault, fallsBack)
			if clears.Verdict == verdict.No {
				faults = append(faults, fault)
			}
			serves = serves.And(clears)
		}
		answers = append(answers, serves)
	}
	if anyServes := topology.AnyOf(answers); anyServes.Verdict != verdict.No {
		return nil, anyServes.Missing
	}
	return faults, nil
}

func clearsHurdle(t *topology.Topology, fault *roleFault, fallsBack func() topology.Answer) topology.Answer {
	given := fault.Given
	switch {
	case fault.Hurdle == mayManageVolumes:
		return allowsVolumeCalls(t, fault)
	case given == nil:
		return topology.Yes
	case fault.Hurdle == goesToController:
		return isMeantForController(t, given.Account).Or(fallsBack())
	case fault.Hurdle == comesInTime:
		return topology.Certain(!given.FollowsDriver).Or(fallsBack())
	case fault.Hurdle == hasAgent:
		return topology.Certain(!given.ByPodIdentity).Or(clusterHasAgent(t))
	case fault.Role == nil:
		return topology.Maybe(fault.MissingRole())
	case given.ByPodIdentity:
		return topology.AnswerOf(fault.Role.TrustsPodIdentity(accountOf(t, given), !given.SkipsSessionTags))
	case fault.Role.TrustsOnlyOtherRegions(t.Cluster.Region()):
		return topology.No
	}
	return topology.AnswerOf(fault.Role.TrustsWebIdentity(accountOf(t, given)))
}

// accountOf returns the service account that assumes a role.
func accountOf(t *topology.Topology, given *cluster.Role) iam.ServiceAccount {
	controller := controllerAccount(t)
	return iam.ServiceAccount{
		Namespace: cmp.Or(given.Account.Namespace, controller.Namespace),
		Name:      cmp.Or(given.Account.Name, controller.Name),
	}
}

// isMeantForController gives the benefit of the doubt where the input does not say what the controller runs as.
func isMeantForController(t *topology.Topology, account iam.ServiceAccount) topology.Answer {
	if cluster.IsUnknown(account.Namespace + account.Name) {
		return topology.Unsure("The service account that gets a role is not known. Check again once it is.")
	}
	controller := controllerAccount(t)
	agree := func(given, own string) bool { return given == "" || given == own || cluster.IsUnknown(own) }
	return topology.Certain(agree(account.Namespace, controller.Namespace) && agree(account.Name, controller.Name))
}

func fallsBackOnNodes(t *topology.Topology) topology.Answer {
	hosts, _ := t.ControllerHosts()
	return anyLendsRole(t, hosts)
}

func clusterHasAgent(t *topology.Topology) topology.Answer {
	switch {
	case t.Cluster.Access.HasAgent, t.HasAutoMode():
		return topology.Yes
	case t.Cluster.Access.LacksAgent:
	case !t.Driver.RoleShown || t.Cluster.MayLack(gap.Access):
		return topology.Unsure("The input does not show whether the cluster has " + cluster.PodIdentityAgent + ". " +
			"Check all of the cluster's code together, or set pod_identity_agent in controller_role.")
	}
	return topology.No
}

func allowsVolumeCalls(t *topology.Topology, fault *roleFault) topology.Answer {
	if fault.Role == nil {
		return topology.Maybe(fault.MissingRole())
	}
	all := topology.Yes
	for _, action := range iam.VolumeActions {
		decision := fault.Role.Allows(action)
		allows := t.OrUnread(decision)
		if action == iam.DescribeZones {
			allows = allows.Or(checksItsAccess(t).Not())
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
func checksItsAccess(t *topology.Topology) topology.Answer {
	if t.Driver.VersionUnknown {
		return topology.Unsure("Whether the role needs " + iam.DescribeZones + " depends on the driver's version. " +
			"Pass it with --addon-version or --chart-version.")
	}
	return t.Driver.Has(release.DriverChecksItsAccess)
}
