package explain

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

var claimPinnedToNode = &Cause{
	ID: "claim-pinned-to-node", Title: "The claim waits for a node that is gone, or is never given one",
	stages: unscheduled | starting, find: findPinnedClaim,
}

func findPinnedClaim(q *inquiry) *Finding {
	for _, m := range q.mounts {
		if q.stage == starting && m.isEBS() && m.awaitsPod() {
			return &Finding{
				Summary:  "The pod got its node without the scheduler, as by nodeName, so nothing asks for its volume.",
				Evidence: []string{fmt.Sprintf("%s waits for the scheduler to choose a node.", m)},
				Fix: do("Name the pod's node on the claim, which then gets a new volume there. Nothing restarts:",
					q.kubectlOn("annotate", "pvc", m.Claim.Name, snapshot.SelectedNodeAnnotation+"="+q.pod.Node),
				).then("For later pods, use a node selector in place of nodeName."),
			}
		}
	}
	for _, f := range q.failures() {
		if !f.isUnbound() || f.Claim.SelectedNode == "" || q.Nodes[f.Claim.SelectedNode] != nil {
			continue
		}
		if isSaid := f.has("failed to get target node") || f.has(noCSINodeFragments...); isSaid || q.Shows(snapshot.Nodes) {
			return &Finding{
				Inferred: !isSaid,
				Summary:  "The scheduler chose a node for the new volume, and that node no longer exists.",
				Evidence: []string{fmt.Sprintf("%s is meant for %s.", f.mount, f.Claim.SelectedNode), f.quote()},
				Fix: do("Remove the claim's annotation. The scheduler chooses again within five minutes, and nothing "+
					"restarts:",
					q.kubectlOn("annotate", "pvc", f.Claim.Name, snapshot.SelectedNodeAnnotation+"-")),
			}
		}
	}
	return nil
}

var snapshotNotReady = &Cause{
	ID: "snapshot-not-ready", Title: "The claim's snapshot is not ready", stages: unscheduled | starting,
	find: findUnreadySnapshot,
}

// What the provisioner says of a snapshot that the snapshot controller has not finished with.
var unreadyFragments = []string{"is not Ready", "not bound", "is not available", "error getting snapshotcontent"}

func findUnreadySnapshot(q *inquiry) *Finding {
	for _, f := range q.failures() {
		if f.has("error getting handle for DataSource Type VolumeSnapshot") && f.has(unreadyFragments...) ||
			f.has("IncorrectState") && f.has("Snapshot", "snapshot") && f.has("pending") {
			return &Finding{
				Summary:  "The volume is to be made from a VolumeSnapshot that is not ready to use.",
				Evidence: []string{f.quote()},
				Fix: do("Keep the claim and the snapshot, and wait: a large snapshot takes hours, and the provisioner "+
					"tries again by itself. If the snapshot has failed, its status says why:",
					q.kubectl("describe", "-n", q.pod.Namespace, "volumesnapshots")),
			}
		}
	}
	return nil
}

var quotaExceeded = &Cause{
	ID: "quota-exceeded", Title: "The account is at an EBS quota", stages: unscheduled | starting, find: findQuota,
}

var quotaFragments = []string{"VolumeLimitExceeded", "MaxIOPSLimitExceeded"}

func findQuota(q *inquiry) *Finding {
	f, found := q.failureWith(quotaFragments...)
	if !found {
		return nil
	}
	return &Finding{
		Summary:  "The new volume would exceed the account's EBS storage or IOPS in this region.",
		Evidence: []string{f.quote()},
		Fix: do("Raise that quota in Service Quotas. Keep the claim: the provisioner tries again by itself, " +
			"and its volume may exist already."),
	}
}

var apiThrottled = &Cause{
	ID: "api-throttled", Title: "EC2 throttles the account's calls", stages: unscheduled | starting, find: findThrottling,
}

func findThrottling(q *inquiry) *Finding {
	f, found := q.refusalWith(throttled)
	if !found {
		return nil
	}
	return &Finding{
		Summary:  "EC2 throttles the driver's calls, as the account makes too many.",
		Evidence: []string{f.quote()},
		Fix: do("Wait, and move no more pods meanwhile: the driver tries again by itself. If it lasts, " +
			"ask AWS for a higher rate, and see that controller.batching is on in the driver's values. " +
			"Changing that restarts the controller, and no other pod."),
	}
}

const throttled = "RequestLimitExceeded"

var volumeZoneMismatch = &Cause{
	ID: "volume-zone-mismatch", Title: "The volume is not in the node's zone", stages: starting, find: findWrongZone,
}

func findWrongZone(q *inquiry) *Finding {
	failed, found := q.failureWith("InvalidVolume.ZoneMismatch")
	if !found {
		return nil
	}
	m := failed.mount
	f := &Finding{
		Summary:  "The PersistentVolume does not name the zone of its EBS volume, so the pod was placed in another.",
		Evidence: append(q.whereVolumesAre(), failed.quote()),
	}
	zone := theZone
	if disk := q.diskOf(m); disk != nil && disk.Zone != "" {
		zone = disk.Zone
		f.Evidence = append(f.Evidence, "EC2 says that the volume is in "+zone+".")
	} else {
		f.Fix = q.describeVolume("Set ZONE to the volume's true zone:", m, "AvailabilityZone")
	}
	switch {
	case m.Claim == nil || m.Volume == nil:
		f.Fix = f.Fix.then("Keep the pod to that zone with a node selector.")
	case m.Volume.Affinity == nil && len(m.Volume.Zones) == 0:
		f.Fix = append(append(q.keepVolume(m), f.Fix...).then("Give the PersistentVolume that zone, here and where it "+
			"is declared, or the next plan or sync may replace it. The zone cannot be changed afterwards:",
			q.kubectl("patch", "pv/"+m.Volume.Name, "--type=merge", "-p", `{"spec":{`+zoneAffinity(zone)+`}}`),
		).withVariables(zone == theZone),
			q.deletePods("Delete the pod, so that it is placed again.", q.pod))
	default:
		f.Fix, f.stops = slices.Concat(q.keepVolume(m), f.Fix, q.moveClaim(m, m.Volume.ID, zone)), q.holdersOf(m)
	}
	return f
}
