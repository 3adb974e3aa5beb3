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
	identities := t.Identities()
	if len(identities) == 0 && len(t.ControllerRoles()) > 0 {
		out.NotChecked(t.Driver.LacksController()) // its values decide which role it gets, if any
	}
	for _, identity := range identities {
		controller, serves := t.Driver.ControllerObject(), topology.Yes
		var hurdles []hurdle
		if identity.Given != nil {
			controller.Place = identity.Given.Place
			hurdles = append(hurdlesOfDelivery(t, identity, fallsBack()), hurdleOfTrust(t, identity))
		}
		for _, h := range append(hurdles, hurdleOfCalls(t, identity)) {
			if serves, h.Object = serves.And(h.clears), controller; h.clears.Verdict == verdict.No {
				if identity.Displaces != nil {
					h.Detail += " The association wins over the role in " + identity.Displaces.Field + "."
				}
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
func hurdlesOfDelivery(t *topology.Topology, identity topology.Identity, fallsBack topology.Answer) []hurdle {
	given := identity.Given
	profile, onFargate := t.ControllerOnFargate(t.Driver.Deployed.Controller)
	fargate := "A Fargate profile"
	if profile != nil {
		fargate = fmt.Sprintf("Fargate profile %q", profile.Name)
	}
	noAgent := "nothing installs " + cluster.PodIdentityAgent + ", which hands out the credentials."
	if t.HasAutoMode() {
		noAgent += " Auto Mode has it only on its own nodes, and the controller prefers the others."
	}
	return []hurdle{
		{topology.Reaches(*given, t.ControllerAccount()).Or(fallsBack), finding.Finding{
			Message: "would not get the role that is meant for it",
			Detail: fmt.Sprintf("The role goes to the service account %s, and the controller runs as %s.",
				describeAccount(accountOf(t, given)), describeAccount(t.ControllerAccount())),
			Fix: advise(restartsController.to("Give the role to the controller's service account, in its namespace" +
				thenRestart)),
		}, only("another service account")},
		{topology.Certain(!given.FollowsDriver || identity.Displaces != nil).Or(fallsBack), finding.Finding{
			Message: "would start before its Pod Identity association exists",
			Detail: "The association waits for the driver, by depends_on or by a reference, " +
				"so the first pods get no credentials. " +
				"From driver 1.49 they never become ready, and Terraform times out before it makes the association.",
			Fix: advise(restartsController.to("Remove that dependency, let the driver depend on the association" +
				thenRestart)),
		}, only("association too late")},
		{topology.Certain(!given.ByPodIdentity).Or(onFargate.Not()), finding.Finding{
			Message: "would run on Fargate, which Pod Identity does not serve",
			Detail:  fargate + " selects its pods, and its role comes by an association.",
			Fix: advise(restartsController.to("Give it the role by IAM roles for service accounts, " +
				"delete the association" + thenRestart)),
		}, only("Fargate")},
		{topology.Certain(!given.ByPodIdentity || profile != nil).Or(clusterHasAgent(t)), finding.Finding{
			Message: "would wait for a Pod Identity agent that the cluster lacks",
			Detail:  "Its role comes by Pod Identity, and " + noAgent,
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
	switch region := t.Region(); {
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
		Message: "would be denied by EC2",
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

func describeAccount(account iam.ServiceAccount) string {
	return knownOr(account.Namespace, "<namespace>") + ":" + knownOr(account.Name, "<service account>")
}

// accountOf returns the service account that assumes a role.
func accountOf(t *topology.Topology, given *cluster.Role) iam.ServiceAccount {
	controller := t.ControllerAccount()
	return iam.ServiceAccount{
		Namespace: cmp.Or(given.Account.Namespace, controller.Namespace),
		Name:      cmp.Or(given.Account.Name, controller.Name),
	}
}

func clusterHasAgent(t *topology.Topology) topology.Answer {
	switch ordinary, _ := t.ControllerHosts(); {
	case t.Cluster.Access.HasAgent, len(ordinary) == 0 && t.HasAutoMode():
		return topology.Yes
	case t.Cluster.Access.LacksAgent:
	case !t.Driver.RoleShown || t.Cluster.MayLack(gap.Access):
		return topology.Maybe(topology.Lacking("The input does not show whether the cluster has " + cluster.PodIdentityAgent + ". " +
			"Check all of the cluster's code together.").OrInProvider("Or set pod_identity_agent in controller_role."))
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
