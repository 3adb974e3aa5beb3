package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// Unknown is the cause of a pod that no other fits. Two such pods need have nothing in common.
var Unknown = &Cause{
	ID: "unknown", Title: "The pod waits on a volume, for no reason that is known here",
	stages: unscheduled | starting | terminating, find: gatherEvidence,
}

const readLogs = "Read the logs of the driver's controller and of the node's plugin and kubelet."

func gatherEvidence(q *inquiry) *Finding {
	f := &Finding{
		Inferred: true,
		Summary:  "The evidence fits no known cause.",
		Evidence: q.whereVolumesAre(),
	}
	fix := readLogs
	for _, failed := range q.failures() {
		f.Evidence = append(f.Evidence, q.evidenceOn(failed)...)
		if lead := cmp.Or(leadFrom(failure{failed.mount, q.detachFailure(failed.mount)}), leadFrom(failed)); lead != "" {
			fix = lead + " " + readLogs
		}
	}
	switch {
	case q.stage == terminating:
		f.Evidence = append(f.Evidence, "The pod is deleted, and its kubelet has not confirmed that it has stopped.")
		fix += " Do not force its deletion: the volume may still be mounted, and two pods could write to it."
	case q.stage == starting && len(q.unattached()) == 0:
		said := newest(q.podEvents(q.pod, "FailedMount"))
		f.Evidence = append(f.Evidence, "No volume waits to be attached, and no container has started.", said.quote())
	}
	f.Evidence = append(f.Evidence, q.whatOthersSay()...)
	if !q.Shows(snapshot.Nodes, snapshot.CSINodes, snapshot.Volumes, snapshot.Classes, snapshot.Pods) {
		fix = "Ask again with the kinds that were not read. " + fix
	} else if q.EC2 == nil {
		fix = "Ask again with --aws. " + fix
	}
	f.Fix = do(fix)
	return f
}

// leadFrom says where to look, for a message that narrows the search and proves no cause.
func leadFrom(failed failure) string {
	switch {
	// The driver says that the volume is not found where EC2 has not found the instance.
	case !failed.isUnbound() && failed.has("code = NotFound desc = Volume \"", "InvalidInstanceID", "desc = Instance \""):
		return "Keep the claim: the driver says this when EC2 does not know the node's instance. See whether that has " +
			"just gone, and that the controller's region and role are those of the node's account."
	case failed.has("volume attachment is being deleted"):
		return "An earlier try at attaching failed, and cannot be undone either. The container csi-attacher logs why. " +
			"Remove the VolumeAttachment's finalizer only once EC2 shows the volume as available."
	case failed.has("InsufficientVolumeCapacity"):
		return "Keep the claim, and wait: the zone has no room for this type of volume at present."
	case failed.has("IncorrectState", "IncorrectInstanceState"):
		return "Keep the claim, and see in EC2 what state the volume and the node's instance are in."
	case failed.has("is already in use", "free device name"):
		return "A device name on the node is taken. The driver tries others by itself. See in EC2 which disks the " +
			"instance has, and detach none that is mounted."
	case failed.has(networkFragments...), failed.has(timedOut, "context deadline exceeded", "retry quota exceeded"):
		return "Check that the controller reaches EC2 and STS, as through DNS, a proxy or VPC endpoints. A time-out also " +
			"hides throttling and EC2's own faults, which CloudTrail shows."
	}
	return ""
}

func (q *inquiry) evidenceOn(failed failure) []string {
	if failed.isUnbound() {
		waiting := newest(q.claimEvents(failed.Claim, "ExternalProvisioning"))
		filled := message{"It is to be filled from", failed.Claim.Source}
		return []string{failed.String() + " has no volume.", filled.quote(), cmp.Or(failed.quote(), waiting.quote())}
	}
	evidence := []string{failed.String() + " is not attached."}
	if a := q.attachmentOf(failed.mount); a != nil && !a.Deleted.IsZero() {
		evidence = append(evidence, fmt.Sprintf("It must first finish detaching from this node, which began %s ago.",
			Span(q.age(a.Deleted))),
			q.detachFailure(failed.mount).quote())
	}
	if q.node == nil {
		return append(evidence, failed.quote())
	}
	return slices.Concat(evidence, q.slotsFor(failed).evidence, q.attachmentsInEC2(failed.mount))
}

func (v *view) attachmentsInEC2(m mount) []string {
	disk := v.diskOf(m)
	if disk == nil {
		return nil
	}
	evidence := []string{fmt.Sprintf("EC2 says that the volume is %s.", disk.State)}
	for _, device := range disk.Devices {
		evidence = append(evidence, fmt.Sprintf("It has been %s on %s for %s.",
			device.State, device.Instance, Span(v.age(device.Since))))
	}
	return evidence
}
