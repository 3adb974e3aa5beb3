package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var controllerCredentials = Rule{
	ID: "controller-credentials", Level: cluster.Error, check: checkCredentials, quotesValues: true,
	Title: "The controller has no AWS credentials that let it manage volumes",
	Symptom: "could not create volume in EC2: UnauthorizedOperation: " +
		"You are not authorized to perform this operation\n" +
		"failed to refresh cached credentials, no EC2 IMDS role found\n" +
		"From driver 1.49, ebs-csi-controller restarts and logs: Failed health check",
	Why: "Without a role of its own, the controller falls back on its node's role, which needs the EBS policy and a " +
		"hop limit of 2. It is an error if that fails too, or if a policy's ARN stands in place of a role's. It is a " +
		"warning if only some groups lend a role, or if another root module may give one. A role that cannot serve " +
		"is a warning too: its policies lack a call, its trust policy shuts the controller out, it goes to another " +
		"service account, or Pod Identity lacks its agent, comes after the driver or meets Fargate.",
	Fix: advise(giveRole),
}

// giveRole is never the node's role, which other pods could use. Pods get credentials only when they are made.
var giveRole = restartsController.to("Give ebs-csi-controller-sa a role with AmazonEBSCSIDriverPolicy, " +
	"by Pod Identity or by IAM roles for service accounts" + thenRestart)

const thenRestart = ", and then restart its pods"

func checkCredentials(t *topology.Topology, out *output) {
	policies := list.Where(t.ControllerRoles(), isPolicy)
	for _, role := range policies {
		controller := t.Driver.ControllerObject()
		controller.Place = role.Place
		out.Report(controller, finding.Finding{
			Message: "would be given a policy in place of a role",
			Detail: fmt.Sprintf("The ARN in %s is %s. The controller cannot assume a policy, "+
				"so no volume would be created or attached.",
				role.Field, knownOr(role.ARN, "a policy's")),
			Fix: advise(restartsController.to("Attach the policy to a role, give that role's ARN" + thenRestart)),
		}, only("policy as role"))
	}
	without := finding.Finding{
		Message: "would have no AWS credentials",
		Detail: "It has no role, Pod Identity or secret, and the role of the nodes that take it lacks the EBS policy " +
			"or is out of its reach. No volume would be created or attached.",
		Fix: out.rule.Fix + eksctlCredentialsAdvice(t.Driver.Installer),
	}
	if t.Driver.InOwnRoot && !t.Cluster.ByEksctl {
		without.Severity = cluster.Warning
		without.Fix += " If a further root module gives it a role, check that one too."
	}
	if controller := t.Driver.Deployed.Controller; controller != nil && controller.IMDSDisabled {
		without.Severity = cluster.Warning
		without.Detail = "It has no role, Pod Identity or secret, and " + cluster.IMDSDisabledVariable +
			" keeps it from the role of its node. No volume would be created or attached."
	}
	out.Judge(t.Driver.ControllerObject(), controllerHasCredentials(t).Not(), without, only("no credentials"))
	for _, g := range hostsWithoutRole(t) {
		var settings []cluster.Setting
		if len(g.VolumeRoles) > 0 { // the role would do, and is out of reach
			settings = append(settings, cluster.OfMetadata)
		}
		out.At(settings...).Report(g.Object(), finding.Finding{
			Severity: cluster.Warning,
			Message:  "can take the driver's controller, and would give it no credentials",
			Detail: "The controller uses the role of its node. Here that lacks the EBS policy or is out of its " +
				"reach, so while the controller runs here no volume is created or attached.",
		}, only("no credentials"))
	}
	if len(policies) == 0 {
		checkRoles(t, out)
		checkFurtherCalls(t, out)
	}
}

func isPolicy(role cluster.Role) bool {
	return strings.HasPrefix(role.ARN, "arn:") && strings.Contains(role.ARN, ":policy/")
}

func knownOr(text, otherwise string) string {
	if cluster.IsUnknown(text) {
		return otherwise
	}
	return text
}

const liftsDeny = "someone set that Deny on purpose, so ask first"

func eksctlCredentialsAdvice(installer cluster.Installer) string {
	if installer != cluster.Addon {
		return " If you use eksctl, list that account under iam.serviceAccounts or iam.podIdentityAssociations; " +
			"withOIDC alone serves only the add-on."
	}
	return " If you use eksctl, set iam.withOIDC or the add-on's useDefaultPodIdentityAssociations."
}

// controllerHasCredentials tells whether the controller gets a role, a secret, or a node's role that will do.
func controllerHasCredentials(t *topology.Topology) topology.Answer {
	controller := t.Driver.Deployed.Controller
	needless := t.Driver.Assumed && t.HasOnlyAutoMode()
	switch {
	case needless, t.Cluster.ByKops, t.Cluster.ControllerHasRole, len(t.ControllerRoles()) > 0:
		return topology.Yes
	case t.Driver.LacksController() != nil:
		return topology.Maybe(t.Driver.LacksController())
	case controller == nil, controller.HasOtherCredentials, controller.HasCredentials && t.Driver.Running:
		return topology.Yes
	case controller.HasCredentials:
		return topology.Unsure("The controller's service account is made elsewhere, and the input gives it no role. " +
			"Add what makes the account, or its Pod Identity association.")
	case !t.ShowsDriver():
		return topology.Yes // no controller, and so no role to ask for
	case !t.Driver.RoleShown:
		return topology.Maybe(topology.MissingIAM)
	}
	hosts, isHosted := t.ControllerHosts()
	if !isHosted {
		return topology.Yes // it has no node at all, which is another fault
	}
	return anyLendsRole(t, hosts)
}

// hostsWithoutRole lists the groups that take the controller and lend it no role, where it lives on other nodes' role.
func hostsWithoutRole(t *topology.Topology) []*topology.Group {
	identities := t.Identities()
	if len(identities) == 0 || identities[0].Given != nil {
		return nil
	}
	controller := t.Driver.Deployed.Controller
	if profile, _ := t.ControllerOnFargate(controller); profile != nil {
		return []*topology.Group{profile} // it gets the controller, whichever nodes would take it
	}
	pod := schedule.NewPod(controller.Pod)
	hosts, _ := t.ControllerHosts()
	return slices.DeleteFunc(slices.Clone(hosts), func(g *topology.Group) bool {
		return !g.MayHaveNodes() || g.Takes(pod) != verdict.Yes || t.LendsRole(g).Verdict != verdict.No
	})
}

func anyLendsRole(t *topology.Topology, hosts []*topology.Group) topology.Answer {
	lends := topology.AnyOf(list.Map(hosts, t.LendsRole))
	if lends.Verdict == verdict.No {
		return topology.No.Unless(t.LacksNodes())
	}
	return lends.FirstMissing()
}
