package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var controllerCredentials = Rule{
	ID: "controller-credentials", Level: cluster.Error, check: checkCredentials, quotesValues: true,
	Title: "The controller has no AWS credentials that let it manage volumes",
	Symptom: "could not create volume in EC2: UnauthorizedOperation: " +
		"You are not authorized to perform this operation\n" +
		"failed to refresh cached credentials, no EC2 IMDS role found\n" +
		"From driver 1.49, ebs-csi-controller restarts and logs: Failed health check",
	Why: "Without a role of its own, the controller falls back on the node's role. That needs the EBS policy, and a " +
		"hop limit of 2 to be in reach. A policy's ARN in a field for a role fails too. These are errors. A role " +
		"that is given and cannot serve is a warning: its policies lack the driver's calls or cannot restore a " +
		"claim's snapshot, its trust policy shuts the controller out, it goes to another service account, or Pod " +
		"Identity lacks its agent or comes after the driver. So is a controller that lives on its node's role, and " +
		"can land on a group that lends it none. A missing role is a warning too where one root module makes the " +
		"cluster and another installs the driver, as a third may give the role.",
	Fix: advise(giveRole),
}

// giveRole is never the node's role, which other pods could use. Pods get credentials only when they are made.
var giveRole = restartsController.to("Give ebs-csi-controller-sa a role with AmazonEBSCSIDriverPolicy, " +
	"by Pod Identity or by IAM roles for service accounts" + thenRestart)

const thenRestart = ", and then restart its pods"

func checkCredentials(t *topology.Topology, out *output) {
	for _, role := range t.ControllerRoles() {
		if !isPolicy(role) {
			continue
		}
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
	out.Judge(t.Driver.ControllerObject(), t.ControllerHasCredentials().Not(), without, only("no credentials"))
	for _, g := range t.HostsWithoutRole() {
		out.Report(g.Object(), finding.Finding{
			Severity: cluster.Warning,
			Message:  "can take the driver's controller, and would give it no credentials",
			Detail: "The controller uses the role of its node. Here that lacks the EBS policy or is out of its " +
				"reach, so while the controller runs here no volume is created or attached.",
		}, only("no credentials"))
	}
	if !slices.ContainsFunc(t.ControllerRoles(), isPolicy) {
		checkRoles(t, out)
		checkRestores(t, out)
	}
}

func checkRoles(t *topology.Topology, out *output) {
	faults, missing := t.RoleFaults()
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
		role, isRefused := t.RestoreIsRefused(claim)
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

func isPolicy(role cluster.Role) bool {
	return strings.HasPrefix(role.ARN, "arn:") && strings.Contains(role.ARN, ":policy/")
}

func knownOr(text, otherwise string) string {
	if cluster.IsUnknown(text) {
		return otherwise
	}
	return text
}

func describeAccount(account iam.ServiceAccount) string {
	return knownOr(account.Namespace, "<namespace>") + ":" + knownOr(account.Name, "<service account>")
}

func describeRoleFault(t *topology.Topology, fault topology.RoleFault) finding.Finding {
	switch fault.Hurdle {
	case topology.GoesToController:
		return finding.Finding{
			Message: "would not get the role that is meant for it",
			Detail: fmt.Sprintf("The role goes to the service account %s, and the controller runs as %s.",
				describeAccount(t.AccountOf(fault.Given)), describeAccount(t.ControllerAccount())),
			Fix: advise(restartsController.to("Give the role to the controller's service account, in its namespace" +
				thenRestart)),
		}
	case topology.ComesInTime:
		return finding.Finding{
			Message: "would start before its Pod Identity association exists",
			Detail: "The association waits for the driver, by depends_on or by a reference, " +
				"so the first pods get no credentials. " +
				"From driver 1.49 they never become ready, and Terraform times out before it makes the association.",
			Fix: advise(restartsController.to("Remove that dependency, let the driver depend on the association" +
				thenRestart)),
		}
	case topology.HasAgent:
		return finding.Finding{
			Message: "would wait for a Pod Identity agent that the cluster lacks",
			Detail: "Its role comes by Pod Identity, and " +
				"nothing installs " + cluster.PodIdentityAgent + ", which hands out the credentials.",
			Fix: advise(restartsController.to("Add the add-on %s, and then restart the controller's pods",
				cluster.PodIdentityAgent)),
		}
	case topology.IsTrusted:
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

const liftsDeny = "someone set that Deny on purpose, so ask first"

var hurdleGrounds = map[topology.RoleHurdle]string{
	topology.GoesToController: "another service account",
	topology.ComesInTime:      "association too late",
	topology.HasAgent:         "no agent",
	topology.IsTrusted:        "not trusted",
}

func roleGrounds(fault topology.RoleFault) Grounds {
	if name, isNamed := hurdleGrounds[fault.Hurdle]; isNamed {
		return only(name)
	}
	return because("refused", fault.Refused...)
}

func describeDistrust(t *topology.Topology, fault topology.RoleFault) finding.Finding {
	account := describeAccount(t.AccountOf(fault.Given))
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

func eksctlCredentialsAdvice(installer cluster.Installer) string {
	if installer != cluster.Addon {
		return " If you use eksctl, list that account under iam.serviceAccounts or iam.podIdentityAssociations; " +
			"withOIDC alone serves only the add-on."
	}
	return " If you use eksctl, set iam.withOIDC or the add-on's useDefaultPodIdentityAssociations."
}
