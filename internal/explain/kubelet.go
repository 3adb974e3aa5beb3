package explain

import (
	"fmt"
	"strings"
)

// mountFailure returns the kubelet's last complaint about an EBS volume that is attached.
func (q *inquiry) mountFailure() message {
	if q.stage != starting || len(q.unattached()) > 0 {
		return message{}
	}
	// The sandbox comes after the volumes.
	if len(q.podEvents(q.pod, "FailedCreatePodSandBox")) > 0 {
		return message{}
	}
	for _, m := range q.mounts {
		events := q.eventsAbout(m, "FailedMount", "FailedMapVolume", "FileSystemResizeFailed",
			"VolumePermissionChangeInProgress")
		if len(events) > 0 {
			return newest(events)
		}
	}
	// This one names the volume by its path.
	return newest(q.podEvents(q.pod, "VolumePermissionChangeInProgress"))
}

var mountFailed = &Cause{
	ID: "mount-failed", Title: "The volume is attached and does not mount", stages: starting, find: findFailedMount,
}

func findFailedMount(q *inquiry) *Finding {
	said := q.mountFailure()
	f := &Finding{Evidence: []string{said.quote()}}
	switch {
	case said.text == "":
		return nil
	case said.has("Setting volume ownership"):
		f.Summary = "The kubelet is still giving each file of the volume to the pod's fsGroup."
		f.Fix = do("Let it finish, as a restart begins again. Then set fsGroupChangePolicy: OnRootMismatch in the " +
			"pod's securityContext, which restarts the pod.")
	case said.has("Failed to find device path"):
		f.Summary = "EC2 has attached the volume, and its device does not show on the node."
		f.Fix = q.moveOff(do("Repair the node, whose kernel log (dmesg) tells why."))
	default:
		f.Summary = "The node cannot format or mount the volume."
		f.Fix = do("Keep the claim. Read the node's kernel log (dmesg), and check the class's file system and mount " +
			"options. Repair a file system only once you have a snapshot, and never format it.")
		if said.has("xfs", "XFS", "wrong fs type") {
			f.Fix = f.Fix.then("If the log says that XFS has unknown incompatible features, the volume is sound and " +
				"needs a node with a newer kernel. From driver 1.49 that goes for Amazon Linux 2 too, even on 5.10. " +
				"node.legacyXFS helps only volumes that are formatted afterwards, which then lack reflinks and dates " +
				"after 2038. " + restartsPlugins)
		}
	}
	return f
}

var resizeStuck = &Cause{
	ID: "resize-stuck", Title: "The volume does not grow", stages: starting | running, find: findStuckResize,
}

func findStuckResize(q *inquiry) *Finding {
	if said := q.mountFailure(); said.has("NodeExpandVolume", "Expander.NodeExpand", "ould not resize") {
		return &Finding{
			Summary:  "The node cannot grow the file system, so it does not mount the volume.",
			Evidence: []string{said.quote()},
			Fix: do("Keep the claim, and read the log of the node's plugin. " +
				"Check or repair the file system only once you have a snapshot."),
		}
	}
	for _, m := range q.mounts {
		if q.stage != running || m.Claim == nil || m.Claim.Resize == nil {
			continue
		}
		resize := m.Claim.Resize
		said := newest(q.claimEvents(m.Claim, "VolumeResizeFailed", "FileSystemResizeFailed"))
		if resize.Error != "" {
			said = message{"The status of " + m.Name, resize.Error}
		}
		since := resize.Since
		if asked := q.claimEvents(m.Claim, "ExternalExpanding"); since.IsZero() && len(asked) > 0 {
			since = asked[0].Last
		}
		// The resizer renews its condition at every try, so a failure has no age to go by.
		if said.text == "" && (since.IsZero() || q.age(since) < slowSteps*q.minAge) {
			continue
		}
		return &Finding{
			Summary:  "The pod runs, and its volume has not grown as the claim asks.",
			Evidence: []string{fmt.Sprintf("%s has %s, and asks for %s.", m, resize.From, resize.To), said.quote()},
			Fix:      do(q.resizeCure(m, said)),
		}
	}
	return nil
}

func (v *view) resizeCure(m mount, said message) string {
	switch {
	case strings.Contains(strings.ToLower(said.text), "optimizing"), said.has("ModificationRateExceeded"):
		return "Wait: EC2 takes no change while it works on an earlier one. The resizer tries again by itself."
	case said.has(credentialFragments...):
		return "Allow the controller's role ec2:ModifyVolume and ec2:DescribeVolumesModifications. Nothing restarts."
	case m.Claim.Resize.OnNode:
		return "Only the file system is left to grow. Check the node's plugin, which does that while the pod runs. " +
			"Only if it works, restart the pod, at the cost of an outage."
	case m.needsDriver() && v.controllerIsDown():
		return "Repair the driver's controller, which has no ready pod."
	case said.text == "":
		return "Read the log of the container csi-resizer in the controller."
	}
	return "Correct what the message names. If the size is out of range, lower the claim's request, " +
		"as Kubernetes allows from 1.32. Do not delete the claim, which may delete the volume."
}
