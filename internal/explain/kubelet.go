package explain

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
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
			return mostTelling(list.Map(events, messageOf))
		}
	}
	// This one names the volume by its path.
	return newest(q.podEvents(q.pod, "VolumePermissionChangeInProgress"))
}

var mountFailed = &Cause{
	ID: "mount-failed", Title: "The volume is attached and does not mount", stages: starting | running,
	find: findFailedMount,
}

func findFailedMount(q *inquiry) *Finding {
	if q.stage == running {
		return q.slowRelabelling()
	}
	said := q.mountFailure()
	f := &Finding{Evidence: []string{said.quote()}}
	switch {
	case said.text == "":
		return nil
	case said.has("Setting volume ownership"):
		f.Summary = "The kubelet is still giving each file of the volume to the pod's fsGroup."
		f.Fix = do("Let it finish, as a restart begins again. Then set fsGroupChangePolicy: OnRootMismatch in the " +
			"pod's securityContext, which restarts the pod.")
	case said.has("Failed to find device path", "failed to find device path"):
		f.Summary = "EC2 has attached the volume, and its device does not show on the node."
		f.Fix = q.moveOff(do("Repair the node, whose kernel log (dmesg) tells why."))
	case said.has(waitingFragments...):
		f.Inferred, f.Summary = true, "The node's plugin has not finished checking, formatting or mounting the volume."
		f.Fix = do("Keep the claim, and restart neither the plugin nor the node yet: that would cut a repair of the file " +
			"system short. A large volume takes long, and so does one fresh from a snapshot. See in the plugin's log and " +
			"in the node's processes whether fsck or mkfs is at work, and in its kernel log (dmesg) whether the disk fails.")
	case said.has("code = InvalidArgument"):
		f.Summary = "The node's plugin rejects the volume's settings, and has not touched its data."
		f.Fix = do("Keep the claim. The message names a setting of the PersistentVolume, which has it from its class. " +
			"A change to the class helps only new volumes. Set Retain before you replace the PersistentVolume.")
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

// slowRelabelling is only inferred: a runtime that is slow for any other reason says the same.
func (q *inquiry) slowRelabelling() *Finding {
	if q.pod.SlowCreation == "" || q.node == nil || !q.node.HasSELinux() || q.isRecent(q.since()) {
		return nil
	}
	f := &Finding{
		Inferred: true,
		Summary:  "The runtime gives each file of the volume an SELinux label, and that outlasts its time-out.",
		Evidence: []string{
			fmt.Sprintf("The runtime creates no container of %s: %s.", q.pod.Name.Name, q.pod.SlowCreation),
			fmt.Sprintf("Node %s enforces SELinux.", q.node.Name),
		},
		Fix: do("Keep the claim and the pod, and let it finish, as a new pod begins again. " +
			"If the volume has few files, look instead for a slow disk or runtime on the node."),
	}
	const weakens = " The volume's files then no longer have a label that keeps other pods out."
	switch {
	case q.node.IsAutoMode():
		f.Fix = f.Fix.then("Auto Mode's plugin cannot be configured. If it never finishes, ask AWS, or spread the files " +
			"over several volumes.")
	case q.node.Image().Family == attach.Bottlerocket:
		f.Fix = f.Fix.then("To skip the labelling, set node.selinux in the driver's values, if all of that DaemonSet's " +
			"nodes have SELinux. " + restartsPlugins + " Add context=system_u:object_r:local_t:s0 to the mountOptions of " +
			"the PersistentVolume, and of the class for new ones. It takes effect once the pod has been stopped and its " +
			"volume unmounted." + weakens)
	default:
		f.Fix = f.Fix.then("To skip the labelling, have the volume mounted with the pod's label, by seLinuxOptions and " +
			"seLinuxChangePolicy: MountOption where your release has that. It restarts the pod.")
	}
	return f
}

var unmountStuck = &Cause{
	ID: "unmount-stuck", Title: "The pod has stopped, and its volume does not unmount", stages: terminating,
	find: findStuckUnmount,
}

func findStuckUnmount(q *inquiry) *Finding {
	held := list.Where(q.mounts, func(m mount) bool { return q.failsToUnmount(q.pod, m) })
	if len(held) == 0 {
		return nil
	}
	f := &Finding{
		Inferred: true,
		Summary:  fmt.Sprintf("The pod's containers have ended, and node %s still has its volume in use.", q.node.Name),
		Fix:      q.unmountOn(q.node.Name),
		stops:    q.podsOn[q.node.Name],
	}
	for _, m := range held {
		f.Evidence = append(f.Evidence, fmt.Sprintf("%s is among the volumesInUse of the node, which is ready.", m))
	}
	return f
}

// failsToUnmount is for a deleted pod. A volume that a neighbour mounts too is in use either way.
func (v *view) failsToUnmount(pod *snapshot.Pod, m mount) bool {
	node := v.Nodes[pod.Node]
	isNeighbour := func(other *snapshot.Pod) bool {
		return other.Node == pod.Node && !other.HasEnded() && !other.IsDeleted()
	}
	return pod.Stopped && node != nil && node.Ready.IsTrue() && m.Volume != nil &&
		slices.Contains(node.InUse, m.Volume.ID) && !slices.ContainsFunc(v.holdersOf(m), isNeighbour)
}

func (v *view) unmountOn(node string) Fix {
	return v.freeFrom(node, "Do not force the pod's deletion: the volume would stay mounted, with nothing left to show "+
		"it. Only the kubelet's log has the error, so look there for UnmountVolume and UnmountDevice. If the target is "+
		"busy, find the process that holds it, such as a backup or a scanner, and let that end. "+
		"Restarting the node's plugin or its kubelet stops no other pod.")
}
