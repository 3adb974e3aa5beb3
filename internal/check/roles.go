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
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// hurdle is one of the things that must hold before a role serves the controller, with what to say if it does not.
type hurdle struct {
	clears topology.Answer
	finding.Finding
	grounds Grounds
}

// checkRoles says why none of the controller's roles serves it. One that may serve leaves only what is missing.
func checkRoles(t *topology.Topology, out *output) {
	var failed []hurdle
	var answers []topology.Answer
	fallsBack := sync.OnceValue(func() topology.Answer { // it asks every group
		hosts, _ := t.ControllerHosts()
		return anyLendsRole(t, hosts)
	})
	for _, identity := range t.Identities() {
		controller, serves := t.Driver.ControllerObject(), topology.Yes
		var hurdles []hurdle
		if identity.Given != nil {
			controller.Place = identity.Given.Place
			hurdles = append(hurdlesOfDelivery(t, identity.Given, fallsBack()), hurdleOfTrust(t, identity))
		}
		for _, h := range append(hurdles, hurdleOfCalls(t, identity)) {
			if serves, h.Object = serves.And(h.clears), controller; h.clears.Verdict == verdict.No {
				failed = append(failed, h)
			}
		}
		answers = append(answers, serves)
	}
	if anyServes := topology.AnyOf(answers); anyServes.Verdict != verdict.No {
		out.NotChecked(anyServes.Missing)
		return
	}
	for _, h := range failed {
		h.Severity = cluster.Warning
		h.Detail += " Claims would stay Pending, or their pods in ContainerCreating."
		out.Report(h.Object, h.Finding, h.grounds)
	}
}

// hurdlesOfDelivery are those by which a role does not reach the controller's pods.
func hurdlesOfDelivery(t *topology.Topology, given *cluster.Role, fallsBack topology.Answer) []hurdle {
	return []hurdle{
		{isMeantForController(t, given.Account).Or(fallsBack), finding.Finding{
			Message: "would not get the role that is meant for it",
			Detail: fmt.Sprintf("The role goes to the service account %s, and the controller runs as %s.",
				describeAccount(accountOf(t, given)), describeAccount(controllerAccount(t))),
			Fix: advise(restartsController.to("Give the role to the controller's service account, in its namespace" +
				thenRestart)),
		}, only("another service account")},
		{topology.Certain(!given.FollowsDriver).Or(fallsBack), finding.Finding{
			Message: "would start before its Pod Identity association exists",
			Detail: "The association waits for the driver, by depends_on or by a reference, " +
				"so the first pods get no credentials. " +
				"From driver 1.49 they never become ready, and Terraform times out before it makes the association.",
			Fix: advise(restartsController.to("Remove that dependency, let the driver depend on the association" +
				thenRestart)),
		}, only("association too late")},
		{topology.Certain(!given.ByPodIdentity).Or(clusterHasAgent(t)), finding.Finding{
			Message: "would wait for a Pod Identity agent that the cluster lacks",
			Detail: "Its role comes by Pod Identity, and " +
				"nothing installs " + cluster.PodIdentityAgent + ", which hands out the credentials.",
			Fix: advise(restartsController.to("Add the add-on %s, and then restart the controller's pods",
				cluster.PodIdentityAgent)),
		}, only("no agent")},
	}
}

func hurdleOfTrust(t *topology.Topology, identity topology.Identity) hurdle {
	role, given := identity.Role, identity.Given
	if role == nil {
		return hurdle{clears: topology.Maybe(identity.MissingRole())}
	}
	account := describeAccount(accountOf(t, given))
	h := hurdle{topology.No, finding.Finding{
		Message: "could not assume " + role.Name,
		Detail:  fmt.Sprintf("The role's trust policy does not let in the OIDC token of %s.", account),
		Fix: advise(restartsNothing.to("Add a statement that allows sts:AssumeRoleWithWebIdentity to the cluster's "+
			"OIDC provider, with <issuer>:sub equal to system:serviceaccount:%s, "+
			"where the issuer has no https://", account)),
	}, only("not trusted")}
	switch region := t.Cluster.Region(); {
	case given.ByPodIdentity:
		h.clears = topology.AnswerOf(role.TrustsPodIdentity(accountOf(t, given), !given.SkipsSessionTags))
		h.Detail = fmt.Sprintf("The role's trust policy does not let in Pod Identity for %s.", account)
		h.Fix = advise(restartsNothing.to("Add a statement that allows sts:AssumeRole and sts:TagSession "+
			"to the service %s", iam.PodIdentityService))
	case role.TrustsOnlyOtherRegions(region):
		h.Detail += " The cluster is in " + region + ", and the policy names no OIDC provider of that region."
	default:
		h.clears = topology.AnswerOf(role.TrustsWebIdentity(accountOf(t, given)))
	}
	return h
}

func hurdleOfCalls(t *topology.Topology, identity topology.Identity) hurdle {
	role := identity.Role
	if role == nil {
		return hurdle{clears: topology.Maybe(identity.MissingRole())}
	}
	var refused []string
	all, isDenied := topology.Yes, false
	for _, action := range iam.VolumeActions {
		decision := role.Allows(action)
		allows := t.OrUnread(decision)
		if action == iam.DescribeZones {
			allows = allows.Or(checksItsAccess(t).Not())
		}
		if all = all.And(allows); allows.Verdict == verdict.No {
			refused, isDenied = append(refused, action), isDenied || decision.Denies == verdict.Yes
		}
	}
	f := finding.Finding{
		Message: "would be refused by EC2",
		Detail:  fmt.Sprintf("The policies of %s do not allow %s.", role.Name, phrase.Or(refused)),
		Fix:     advise(restartsNothing.to("Attach %s to the role", iam.DriverPolicy)),
	}
	if slices.Equal(refused, []string{iam.DescribeZones}) {
		f.Detail += fmt.Sprintf(" Driver %s needs that for its health check, which older releases lack.",
			t.Driver.Deployed.Version)
	}
	switch {
	case isDenied:
		f.Fix = advise(restartsNothing.to("Exempt this role from the statement that denies these calls, "+
			"and attach %s if it lacks that", iam.DriverPolicy).but(liftsDeny))
	case role.Boundary != nil:
		f.Fix += " If its permissions boundary lacks these calls, allow them there too."
	}
	return hurdle{all, f, because("refused", refused...)}
}

// checkRestores asks whether the controller may make volumes, but not one from a claim's snapshot.
// A role that is not in the input, or may make no volume at all, is for checkRoles to name.
func checkRestores(t *topology.Topology, out *output) {
	roles := list.Map(t.Identities(), func(identity topology.Identity) *iam.Role { return identity.Role })
	if slices.Contains(roles, nil) {
		return
	}
	roles = list.Where(roles, func(role *iam.Role) bool { return role.Allows(iam.CreateVolume).Verdict() != verdict.No })
	mayRestore := list.Map(roles, func(role *iam.Role) topology.Answer { return t.OrUnread(role.AllowsRestore()) })
	for _, claim := range t.Claims {
		needsDriver := claim.NeedsVolume() && slices.ContainsFunc(claim.Classes, cluster.Class.NeedsDriver)
		if claim.Restores && needsDriver && len(roles) > 0 {
			out.Judge(claim.Object(), topology.AnyOf(mayRestore).Not(), finding.Finding{
				Severity: cluster.Warning,
				Message:  "could not be restored from its snapshot",
				Detail: fmt.Sprintf("The policies of %s do not allow %s on a snapshot, where a condition on "+
					"aws:RequestTag never holds. The claim would stay Pending.", roles[len(roles)-1].Name, iam.CreateVolume),
				Fix: advise(restartsNothing.to("Allow the role %s on arn:*:ec2:*:*:snapshot/*", iam.CreateVolume).
					but("it can restore any snapshot that the account can")),
			}, only("restore"))
		}
	}
}

func describeAccount(account iam.ServiceAccount) string {
	return knownOr(account.Namespace, "<namespace>") + ":" + knownOr(account.Name, "<service account>")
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

// checksItsAccess does not go by a release that stands in, as here the newest one asks more than older ones.
func checksItsAccess(t *topology.Topology) topology.Answer {
	if t.Driver.VersionUnknown {
		return topology.Unsure("Whether the role needs " + iam.DescribeZones + " depends on the driver's version. " +
			"Pass it with --addon-version or --chart-version.")
	}
	return t.Driver.Has(release.DriverChecksItsAccess)
}
