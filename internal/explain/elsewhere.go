package explain

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

var attachedElsewhere = &Cause{
	ID: "attached-elsewhere", Title: "The volume is held by another node, or does not detach", stages: unscheduled | starting, find: findHolder,
	restsOn: []snapshot.Kind{snapshot.Pods, snapshot.Volumes, snapshot.Nodes},
}

func findHolder(q *inquiry) *Finding {
	for _, m := range q.mounts {
		if users := q.otherUsers(m); q.stage == unscheduled && m.asks(corev1.ReadWriteOncePod) && len(users) > 0 {
			f := q.heldOn(users[0].Node, m)
			f.Evidence = append(f.Evidence, m.String()+" is ReadWriteOncePod.", q.schedulerSays().quote())
			return f
		}
	}
	for _, failed := range q.failures() {
		if failed.isUnbound() || failed.Volume != nil && failed.Volume.Shared {
			continue
		}
		if f := q.holderOf(failed); f != nil {
			f.Evidence = append(f.Evidence, failed.quote())
			return f
		}
	}
	return nil
}

func (q *inquiry) holderOf(failed failure) *Finding {
	m := failed.mount
	for _, a := range q.attachmentsOf[m.Key()] {
		switch {
		// An attachment to the pod's own node is in the way once it has begun to detach.
		case a.Node == q.pod.Node && (a.Deleted.IsZero() || !a.Attached):
		case a.Deleted.IsZero():
			return q.heldOn(a.Node, m)
		case m.needsDriver() && q.controllerIsDown(), q.detachFailure(m).has(credentialFragments...),
			q.detachFailure(m).has(throttled):
			return nil // the detachment waits for the controller
		default:
			return q.slowDetachment(a, m)
		}
	}
	if f := q.holderInEC2(m); f != nil {
		return f
	}
	switch {
	case failed.has("VolumeInUse", "has multiple attachments"):
		return q.heldOutside(m)
	case q.Shows(snapshot.Attachments) || !failed.has("Multi-Attach error"):
		return nil
	}
	for _, user := range q.otherUsers(m) {
		if user.Node != q.pod.Node {
			return q.heldOn(user.Node, m)
		}
	}
	return &Finding{
		Inferred: true, Summary: "The volume is still attached to another node.",
		Fix: do("Find the node, and the pod that uses the volume there. Stopping that pod frees the volume, "+
			"so first see whether it is the one that should run:", q.kubectl("get", "volumeattachments")),
	}
}

// holderInEC2 is for a volume that no VolumeAttachment shows elsewhere, which may be because they were not read.
func (q *inquiry) holderInEC2(m mount) *Finding {
	disk := q.diskOf(m)
	if disk == nil || q.node == nil || q.node.Instance == "" {
		return nil
	}
	for _, device := range disk.Devices {
		if device.Instance == q.node.Instance {
			continue
		}
		f := q.heldOutside(m)
		isHolder := func(node *snapshot.Node) bool { return node.Instance == device.Instance }
		if at := slices.IndexFunc(q.nodes, isHolder); at >= 0 {
			if slices.Contains(q.nodes[at].Attached, m.Volume.ID) {
				return q.heldOn(q.nodes[at].Name, m)
			}
			if !q.Shows(snapshot.Attachments) {
				return nil // it may be on its way there, or away
			}
			f = &Finding{
				Summary: fmt.Sprintf("The volume is attached to %s, and Kubernetes does not know it.", q.nodes[at].Name),
				Fix: do("Unmount it on that node, if lsblk shows it mounted there. Then detach it, without force. "+
					"The node keeps running:",
					q.ec2("detach-volume", "--volume-id", m.Volume.ID, "--instance-id", device.Instance)),
			}
		}
		f.Inferred = !q.Shows(snapshot.Attachments)
		f.Evidence = append(f.Evidence,
			fmt.Sprintf("EC2 says that %s is %s on %s.", m.Volume.ID, device.State, device.Instance))
		return f
	}
	return nil
}

// heldOutside is what a restored or copied PersistentVolume meets while the original is in use.
func (q *inquiry) heldOutside(m mount) *Finding {
	f := &Finding{
		Summary: "The volume is attached to an instance that Kubernetes does not know it to be on. " +
			"Another cluster may be using it, as after a restore.",
		stops: q.holdersOf(m),
	}
	if m.Volume != nil && m.Volume.Restore != "" {
		f.Evidence = []string{fmt.Sprintf("Velero's restore %s wrote %s.", m.Volume.Restore, m.Volume.Name)}
	}
	f.Fix = append(q.keepVolume(m), q.describeVolume("Leave it attached, and find whose instance that is. While this "+
		"pod waits, it takes the volume as soon as the other lets go of it, even for a restart, so tell its owner now:",
		m, "[Attachments,Tags]")...,
	).then("If the data is to move here, its owner sets Retain in their cluster too and stops their workload, " +
		"and this pod starts by itself. If both need it, " + copyVolume("the same zone"))
	f.Fix = append(f.Fix, q.moveClaim(m, theVolumeID, "")...)
	return f
}

// heldOn is for a volume that a node has, and has not been asked to give up.
func (q *inquiry) heldOn(name string, m mount) *Finding {
	f := &Finding{Evidence: []string{fmt.Sprintf("%s is attached to %s.", m, name)}}
	// Two PersistentVolumes can name one EBS volume, so the claim's own users may not be all.
	users := list.Where(q.podsOn[name], func(pod *snapshot.Pod) bool {
		return pod != q.pod && slices.ContainsFunc(q.mountsOf(pod), m.isSameVolume)
	})
	if len(users) == 0 {
		users = list.Where(q.otherUsers(m), func(pod *snapshot.Pod) bool { return pod.Node == name })
	}
	switch node := q.Nodes[name]; {
	case node == nil && q.Shows(snapshot.Nodes):
		f.Summary = fmt.Sprintf("The volume is still attached to %s, which is no longer a node of the cluster.", name)
		f.Fix = q.releaseFromGoneNode(name, m)
	case node != nil && q.isLost(node):
		f.Summary = fmt.Sprintf("The volume is still attached to %s, which has stopped working.", name)
		f.Evidence = append(f.Evidence, q.lossOf(node)...)
		f.Fix, f.stops = q.releaseFrom(node), q.podsOn[name]
	case len(users) == 0 && !q.Shows(snapshot.Pods, snapshot.Volumes):
		f.Summary = fmt.Sprintf("The volume is attached to %s, where a pod that was not read may use it.", name)
		f.Fix = do("Leave it attached, and ask again with all pods and PersistentVolumes in sight.")
	case len(users) == 0:
		f.Summary = fmt.Sprintf("The volume is still attached to %s, where no pod uses it.", name)
		f.Fix = q.freeFrom(name, "The node has not reported it unmounted. See why in its kubelet's log, and check "+
			"that its plugin runs. Restarting the plugin or the kubelet stops no other pod.")
		f.stops = q.podsOn[name]
	case users[0].IsDeleted() && q.failsToUnmount(users[0], m):
		f.Summary = fmt.Sprintf("Pod %s has stopped, and the volume does not unmount from %s.", users[0].Name, name)
		f.Fix, f.stops = q.unmountOn(name), q.podsOn[name]
	case users[0].IsDeleted():
		f.Summary = fmt.Sprintf("Pod %s still holds the volume, and is past its time to stop.", users[0].Name)
		f.Fix = do("See why it does not end, in its finalizers and the kubelet's log. Force its deletion only once its " +
			"containers are known to have stopped, or two pods may write to the volume.")
		f.stops = users
	case m.Claim != nil && !slices.Contains(q.otherUsers(m), users[0]):
		f.Summary = fmt.Sprintf("Pod %s uses the same EBS volume through another PersistentVolume, "+
			"as after a restore into another namespace.", users[0].Name)
		f.Fix = append(q.keepVolume(m).then("Leave the other pod running. For a volume of this claim's own, "+
			copyVolume("the same zone")), q.moveClaim(m, theVolumeID, "")...)
		f.stops = q.holdersOf(m)
	case isRollout(q.pod, users[0]):
		f.Summary = fmt.Sprintf("Deployment %s keeps its old pod, which holds the volume, until the new one is ready.",
			q.pod.Owner.Name)
		deployment := snapshot.Name{Namespace: q.pod.Namespace, Name: q.pod.Owner.Name}
		f.Fix = do("Set the Deployment's strategy to Recreate, here and where it is declared. The old pod then stops "+
			"at once, and this and every later rollout has an outage until the new pod is ready:",
			q.kubectlOn("patch", "deployment", deployment, "--type=merge",
				"-p", `{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}`))
		f.stops = users
	default:
		f.Summary = fmt.Sprintf("Pod %s uses the same volume, which serves one node at a time.", users[0].Name)
		f.Fix = do("Give each pod a claim of its own, which starts empty, as a StatefulSet does. Or use EFS. Only if " +
			"the application is safe with two writers, keep both pods on one node with pod affinity and ReadWriteOnce.")
	}
	for _, user := range users {
		f.Evidence = append(f.Evidence, fmt.Sprintf("Pod %s mounts it there.", user.Name))
	}
	return f
}

func (m mount) isSameVolume(other mount) bool {
	return m.Volume != nil && other.Volume != nil && m.Driver == other.Driver && m.Key() == other.Key()
}

// releaseFromGoneNode does not take the Node's absence for the instance's.
func (q *inquiry) releaseFromGoneNode(name string, m mount) Fix {
	fix := q.describeVolume("Kubernetes detaches it by itself after about six minutes. If that is past, see whether "+
		"an instance still has it, as one can outlive its Node and go on writing:", m, "Attachments")
	for _, a := range q.attachmentsOf[m.Key()] {
		switch {
		case a.Node != name:
		case a.Deleted.IsZero():
			return fix.then("Only once there is none, or it is stopped, delete the VolumeAttachment. "+
				"The driver then detaches the volume, and nothing restarts:", q.kubectl("delete", "volumeattachment/"+a.Name))
		default:
			return append(fix.then("Stop that instance, if there is one. "+endsInstance), q.dropAttachment(a))
		}
	}
	return fix
}

func (v *view) dropAttachment(a *snapshot.Attachment) Step {
	return do(
		"Only once EC2 shows the volume as available, remove the VolumeAttachment's finalizer. "+
			"Before that, the volume would stay attached, in a slot that nobody counts:",
		v.kubectl("patch", "volumeattachment/"+a.Name, "--type=merge", "-p", `{"metadata":{"finalizers":null}}`))[0]
}

// freeFrom is for a node that works, so giving it up comes last.
func (v *view) freeFrom(node, first string) Fix {
	return do(first).then("As a last resort, see that its zone has room for its pods, drain " + node +
		", which restarts them all, and stop its instance. " + endsInstance +
		" Force a detachment only once the instance is stopped and you have a snapshot, as unflushed writes are lost.")
}

func isRollout(pod, other *snapshot.Pod) bool {
	const revision = appsv1.DefaultDeploymentUniqueLabelKey
	return pod.Owner == other.Owner && pod.Owner.Kind == cluster.Deployment &&
		pod.Labels[revision] != other.Labels[revision]
}

func (q *inquiry) slowDetachment(a *snapshot.Attachment, m mount) *Finding {
	f := &Finding{
		Summary: fmt.Sprintf("The volume does not detach from %s.", a.Node),
		Evidence: []string{
			fmt.Sprintf("%s has been detaching for %s.", m, Span(q.age(a.Deleted))),
			q.detachFailure(m).quote(),
		},
		stops: q.podsOn[a.Node],
	}
	switch node := q.Nodes[a.Node]; {
	case node == nil && q.Shows(snapshot.Nodes):
		f.Evidence = append(f.Evidence, a.Node+" is no longer a node of the cluster.")
		f.Fix = q.releaseFromGoneNode(a.Node, m)
	case q.diskOf(m) != nil && q.diskOf(m).State == "available":
		f.Fix = do("EC2 has let go of it, so leave the node alone. Read the log of the container csi-attacher in the " +
			"controller, which should finish by itself.")
		f.Fix = append(f.Fix, q.dropAttachment(a))
	case node != nil && q.isLost(node):
		f.Fix = append(do("The node has stopped working. Bring it back, or else stop its instance, which frees the "+
			"volume. "+endsInstance), q.dropAttachment(a))
	default:
		f.Fix = append(q.freeFrom(a.Node, "EC2 waits while the node uses the device. If lsblk shows it mounted there, "+
			"end what uses it and unmount it. Otherwise read the log of the container csi-attacher in the controller."),
			q.dropAttachment(a))
	}
	if disk := q.diskOf(m); disk != nil {
		f.Evidence = append(f.Evidence, fmt.Sprintf("EC2 says that the volume is %s.", disk.State))
	}
	return f
}

// detachFailure returns why a volume does not leave a node.
func (v *view) detachFailure(m mount) message {
	attachments := v.attachmentsOf[m.Key()]
	at := slices.IndexFunc(attachments, func(a *snapshot.Attachment) bool { return a.DetachError != "" })
	if at < 0 {
		return message{}
	}
	return message{"The VolumeAttachment on " + attachments[at].Node, attachments[at].DetachError}
}
