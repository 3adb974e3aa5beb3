package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

const noRole = "Neither IRSA nor Pod Identity has given the controller a role."

const giveRole = "Give the service account " + cluster.ControllerServiceAccount +
	" a role with AmazonEBSCSIDriverPolicy, by Pod Identity or IRSA. " +
	"Then restart the controller, as only new pods get the role. No other pod restarts."

// What the SDK, STS and EC2 say of credentials that are absent or do not suffice.
var credentialFragments = []string{
	"UnauthorizedOperation", "AuthFailure", "AccessDenied", "InvalidIdentityToken", "WebIdentityErr", "ExpiredToken",
	"no EC2 IMDS role found", "NoCredentialProviders", "failed to refresh cached credentials",
	"failed to retrieve credentials", "InvalidClientTokenId", "SignatureDoesNotMatch",
}

// What Go says of a server that it cannot reach.
var networkFragments = []string{
	"dial tcp", "i/o timeout", "no such host", "connection refused", "connection reset", "TLS handshake", "x509:",
	"proxyconnect",
}

var controllerCredentials = &Cause{
	ID: "controller-credentials", Title: "EC2 denies the driver's controller",
	stages: unscheduled | starting, find: findBadCredentials,
}

func findBadCredentials(q *inquiry) *Finding {
	if f, found := q.refusalWith(credentialFragments...); found {
		return q.refusedByEC2(f.mount, f.message)
	}
	waits := q.waitsForController()
	if waits != "" && q.controllerIsDown() {
		for _, pod := range q.controllers {
			if said := failedCheck(pod); said.has(credentialFragments...) {
				f := q.refusedByEC2(mount{snapshot.Mount{Driver: cluster.DriverProvisioner}}, said)
				f.Evidence = append([]string{waits, q.health(pod)}, f.Evidence...)
				return f
			}
		}
	}
	if waits == "" || len(q.controllers) == 0 || slices.ContainsFunc(q.controllers, hasRole) {
		return nil
	}
	if !q.controllerIsDown() {
		return q.timesOutWithoutRole()
	}
	for _, pod := range q.controllers {
		// From 1.49 the driver's health check calls EC2.
		if probe := newest(q.podEvents(pod, "Unhealthy")); probe.has("statuscode: 500") {
			return &Finding{
				Inferred: true,
				Summary:  "The controller has no IAM role of its own, and fails its health check, which calls EC2.",
				Evidence: []string{waits, q.health(pod), probe.quote(), noRole},
				Fix:      do("To be sure, read its log:", q.lastLog(pod, cluster.DriverContainer)).then(giveRole),
			}
		}
	}
	return nil
}

// timesOutWithoutRole is how older drivers fail: they wait for IMDS for longer than the provisioner waits for them.
func (q *inquiry) timesOutWithoutRole() *Finding {
	f, found := q.failureWith(timedOut, gaveUp)
	if !found || !f.isUnbound() {
		return nil
	}
	if !q.lastServed.IsZero() && f.Claim.Created.Sub(q.lastServed) < slowSteps*DefaultMinAge {
		return nil // that took credentials
	}
	return &Finding{
		Inferred: true,
		Summary:  "The controller has no IAM role of its own, and its calls to EC2 time out.",
		Evidence: []string{f.quote(), noRole},
		Fix:      do(giveRole + " If it is meant to use its node's role, check instead that it reaches IMDS and EC2."),
	}
}

func failedCheck(pod *snapshot.Pod) message {
	return message{"A sidecar of " + pod.Name.Name, pod.FailedCheck}
}

func (v *view) refusedByEC2(m mount, said message) *Finding {
	f := &Finding{
		Summary:  "The controller has no AWS credentials that allow the call.",
		Evidence: []string{said.quote()},
	}
	switch {
	case said.has("service control policy", "resource control policy"):
		f.Fix = do("A service control policy or a resource control policy of your organization forbids the call, so no " +
			"policy on the role can help. Ask its owner what it demands, such as encryption or tags, which the storage " +
			"class can supply. An exception should be for this role and action alone. Nothing restarts.")
	case said.has("explicit deny", "permissions boundary", "VPC endpoint policy"):
		f.Fix = do("The policy that the message names forbids the call, and allowing more on the role does not " +
			"override that. Ask its owner what it demands, or for an exception for this action alone. Nothing restarts.")
	case !m.needsDriver():
		f.Fix = do("Attach AmazonEKSBlockStoragePolicy to the cluster's role, which Auto Mode uses. Nothing restarts.")
	case said.has(podIdentityAddresses...):
		f.Fix = do("The Pod Identity agent does not answer on the controller's node, so the role is not at fault. " +
			"Install the add-on eks-pod-identity-agent, or see why its pod does not run there. " +
			"Behind a proxy, put the agent's address in NO_PROXY, which restarts only the controller.")
	case said.has("AssumeRoleWithWebIdentity", "WebIdentityErr") && said.has(networkFragments...):
		f.Summary = "The controller cannot reach STS, so it gets no AWS credentials."
		f.Fix = do("Leave the role as it is. Check the controller's way to STS: DNS, a NAT gateway or a VPC endpoint for " +
			"STS, security groups, network policies and any proxy. It tries again by itself.")
	case said.has("AssumeRoleWithWebIdentity", "InvalidIdentityToken", "WebIdentityErr"):
		f.Fix = do("STS does not give the controller its role. Check that IAM has this cluster's OIDC provider, and " +
			"add it and the service account " + cluster.ControllerServiceAccount + " to the role's trust policy. " +
			"Keep the statements that are there, which other clusters may need. Nothing restarts.")
	case slices.ContainsFunc(v.controllers, hasRole):
		f.Evidence = append(f.Evidence, "The controller's pods are given a role.")
		f.Fix = do("Attach AmazonEBSCSIDriverPolicy to the controller's role, which lets all who use that role manage " +
			"volumes. Check that its trust policy admits the service account " + cluster.ControllerServiceAccount +
			". Nothing restarts.")
		if m.Volume != nil && !m.Volume.Provisioned && said.has("UnauthorizedOperation") {
			f.Fix = append(f.Fix, v.keepVolume(m)...).then("If the role has AmazonEBSCSIDriverPolicyV2, it may use only " +
				"tagged volumes. Give this one the tag ebs.csi.aws.com/cluster=true, which also lets the driver delete it.")
		}
	default:
		f.Fix = do(giveRole)
	}
	return f
}

// podIdentityAddresses show in an error only when no answer came from the agent.
var podIdentityAddresses = []string{"169.254.170.23", "fd00:ec2::23"}

func hasRole(pod *snapshot.Pod) bool { return pod.HasRole }

func (v *view) lastLog(pod *snapshot.Pod, container string) string {
	return v.kubectl("logs", "-n", pod.Namespace, pod.Name.Name, "-c", container, "--previous")
}

// waitsForController says what the pod needs the controller for, or returns "".
func (q *inquiry) waitsForController() string {
	for _, f := range q.failures() {
		switch {
		case !f.needsDriver():
		case f.isUnbound():
			return f.String() + " waits for its volume to be made."
		default:
			return f.String() + " waits to be attached to " + q.pod.Node + "."
		}
	}
	return ""
}

func (v *view) controllerIsDown() bool {
	works := func(pod *snapshot.Pod) bool { return pod.Ready.IsTrue() && !pod.IsDeleted() }
	return (len(v.controllers) > 0 || v.Shows(snapshot.Pods)) && !slices.ContainsFunc(v.controllers, works)
}

var controllerDown = &Cause{
	ID: "controller-down", Title: "The driver's controller does not run",
	stages: unscheduled | starting, find: findControllerDown,
}

func findControllerDown(q *inquiry) *Finding {
	waits := q.waitsForController()
	if waits == "" || !q.controllerIsDown() {
		return nil
	}
	// A dump of some namespaces shows no controller, though one may have answered.
	mayBeHidden := len(q.controllers)+len(q.Controllers) == 0 && !q.hasKubeSystem
	if _, hasAnswered := q.failureWith("rpc error"); mayBeHidden && hasAnswered {
		return nil
	}
	f := &Finding{
		Summary:  "No pod of the driver's controller is ready, so no volume is made, attached or detached.",
		Evidence: []string{waits},
	}
	for _, pod := range q.controllers {
		f.Evidence = append(f.Evidence, q.health(pod), newest(q.podEvents(pod, "Unhealthy")).quote(),
			failedCheck(pod).quote())
	}
	switch {
	case len(q.controllers) > 0 && q.controllers[0].Node == "":
		f.Fix = do("Give the controller a node: correct controller.nodeSelector and controller.tolerations in the " +
			"driver's values, which restarts only the controller. Or add a node that takes it.")
	case len(q.controllers) > 0:
		f.Fix = do(`See why it stops. "Failed health check" means that it cannot call EC2 with its role:`,
			q.lastLog(q.controllers[0], cluster.DriverContainer))
	default:
		f.Evidence = append(f.Evidence, "The cluster has no pod of the controller.")
		f.Fix = q.bringController()
	}
	if mayBeHidden {
		f.Inferred = true
		f.Evidence = append(f.Evidence, "No pod of kube-system was read, as when a dump is made without -A.")
	}
	return f
}

func (v *view) bringController() Fix {
	if len(v.Controllers) == 0 {
		return do("Install the add-on " + cluster.DriverName +
			", or its Helm chart with the controller, and give it an IAM role.")
	}
	name := slices.MinFunc(slices.Collect(maps.Keys(v.Controllers)), func(a, b snapshot.Name) int {
		return cmp.Compare(a.String(), b.String())
	})
	if v.Controllers[name] > 0 {
		return do("See why its pods are not created:", v.kubectlOn("describe", "deployment", name))
	}
	return do("It is scaled to 0. Unless that was meant, as in a move between clusters, scale it up. It then also "+
		"destroys the Released volumes whose policy is Delete:", v.kubectlOn("scale", "deployment", name, "--replicas=2"))
}
