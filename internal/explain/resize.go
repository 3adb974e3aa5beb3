package explain

import (
	"cmp"
	"fmt"
	"strings"
)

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
		resize, said := m.Claim.Resize, q.resizeFailure(m)
		since := resize.Since
		if asked := q.claimEvents(m.Claim, "ExternalExpanding"); since.IsZero() && len(asked) > 0 {
			since = asked[0].Last
		}
		// The resizer renews its condition at every try, so a failure has no age to go by.
		if said.text == "" && (since.IsZero() || q.age(since) < slowSteps*q.minAge) {
			continue
		}
		return &Finding{
			Summary:  "The pod has its volume, which has not grown as the claim asks.",
			Evidence: []string{fmt.Sprintf("%s has %s, and asks for %s.", m, resize.From, resize.To), said.quote()},
			Fix:      do(q.resizeCure(m, said)),
		}
	}
	return nil
}

// resizeFailure returns what the resizer has said on the claim, or the kubelet on the pod.
func (q *inquiry) resizeFailure(m mount) message {
	if m.Claim == nil || m.Claim.Resize == nil {
		return message{}
	}
	if m.Claim.Resize.Error != "" {
		return message{"The status of " + m.Name, m.Claim.Resize.Error}
	}
	reasons := []string{"VolumeResizeFailed", "FileSystemResizeFailed"}
	return cmp.Or(newest(q.eventsAbout(m, reasons...)), newest(q.claimEvents(m.Claim, reasons...)))
}

func (v *view) resizeCure(m mount, said message) string {
	const keep = " Do not delete the claim, which may delete the volume."
	switch {
	case strings.Contains(strings.ToLower(said.text), "optimizing"),
		said.has("ModificationRateExceeded", "is still being", "by a previous request", "IncorrectModificationState"):
		return "Wait: EC2 takes no change while it works on an earlier one. The resizer tries again by itself."
	case said.has("VolumeModificationSizeLimitExceeded"), said.has(quotaFragments...):
		return "Raise the quota that the message names, in Service Quotas. The resizer tries again by itself." + keep
	case said.has(throttled):
		return "Wait: EC2 throttles the account's calls. The resizer tries again by itself."
	case said.has(credentialFragments...):
		return "Allow the controller's role ec2:ModifyVolume and ec2:DescribeVolumesModifications. Nothing restarts."
	case m.Claim.Resize.OnNode && said.text != "":
		return "Only the file system is left to grow, and the node fails at that. Do not restart the pod, as the same " +
			"error would keep the volume from mounting. Read the log of the node's plugin. " +
			"Check or repair the file system only once you have a snapshot."
	case m.Claim.Resize.OnNode:
		return "Only the file system is left to grow. Check the node's plugin, which does that while the pod runs. " +
			"Only if it works, restart the pod, at the cost of an outage."
	case m.needsDriver() && v.controllerIsDown():
		return "Repair the driver's controller, which has no ready pod."
	case !said.has("code = InvalidArgument", "code = OutOfRange", "invalid argument"):
		return "Read the log of the container csi-resizer in the controller, which tries again by itself." + keep
	}
	return "Correct what the message names. If the size is out of range, lower the claim's request, " +
		"as Kubernetes allows from 1.32." + keep
}
