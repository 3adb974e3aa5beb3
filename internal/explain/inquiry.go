package explain

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// stage is a point in a pod's life.
type stage int

const (
	// unscheduled lasts until the pod has a node, which it gets only once its volumes are made.
	unscheduled stage = 1 << iota
	// starting lasts until its volumes are attached and mounted.
	starting
	running
	terminating
)

// inquiry is one pod under examination.
type inquiry struct {
	*view
	pod   *snapshot.Pod
	stage stage
	// mounts are its volumes that are, or may be, on EBS, and others the rest.
	mounts, others []mount
	// node is the pod's destination. It is nil where there is none, or the Node was not read.
	node *snapshot.Node

	// These are set by survey. wishes is the pod as the scheduler sees it, with only its EBS volumes.
	surveyed *survey
	wishes   *schedule.Pod
}

// refusedByKubelet is the reason with which the kubelet fails a pod once the driver has said that no slot is left.
const refusedByKubelet = "VolumeAttachmentLimitExceeded"

// inquire also tells whether the pod is any concern of ours.
func (v *view) inquire(pod *snapshot.Pod) (*inquiry, bool) {
	// An owner replaces a pod that has failed.
	isRefused := pod.Reason == refusedByKubelet && pod.Owner == snapshot.Owner{}
	if !pod.HasVolumes() || pod.HasEnded() && !isRefused && !pod.IsDeleted() {
		return nil, false
	}
	q := &inquiry{view: v, pod: pod, node: v.Nodes[v.Destination(pod)]}
	all, isOurs := v.mountsOf(pod), func(m mount) bool { return mayBeEBS(m.Driver) }
	q.mounts = list.Where(all, isOurs)
	q.others = slices.DeleteFunc(all, isOurs)
	switch {
	case pod.IsDeleted():
		q.stage = terminating
	case pod.Node == "":
		q.stage = unscheduled
	case pod.Mounted && !isRefused:
		q.stage = running
	default:
		q.stage = starting
	}
	return q, len(q.mounts) > 0
}

func (q *inquiry) state() string {
	switch {
	case q.stage == terminating:
		return "Terminating"
	case q.stage == starting && q.pod.Phase != corev1.PodFailed:
		return "ContainerCreating"
	case q.crash() != nil:
		return "CrashLoopBackOff"
	case q.pod.SlowCreation != "":
		return "CreateContainerError"
	case q.pod.Phase == "":
		return string(corev1.PodPending)
	}
	return string(q.pod.Phase)
}

// bound returns the mounts whose EBS volume exists in Kubernetes.
func (q *inquiry) bound() []mount {
	return list.Where(q.mounts, func(m mount) bool { return m.Volume != nil })
}

// attachmentOf returns the attachment of a volume to the pod's node, or nil.
func (q *inquiry) attachmentOf(m mount) *snapshot.Attachment {
	for _, a := range q.attachmentsOf[m.Key()] {
		if a.Node == q.pod.Node {
			return a
		}
	}
	return nil
}

// unattached returns the volumes that a starting pod still waits to have attached.
func (q *inquiry) unattached() []mount {
	if q.stage != starting {
		return nil
	}
	return list.Where(q.mounts, func(m mount) bool {
		if a := q.attachmentOf(m); a != nil {
			return !a.Attached || !a.Deleted.IsZero()
		}
		if q.Shows(snapshot.Attachments) {
			return true
		}
		if q.node != nil && m.Volume != nil {
			return !slices.Contains(q.node.Attached, m.Volume.ID)
		}
		last := q.eventsAbout(m, "FailedAttachVolume", "SuccessfulAttachVolume", "FailedMount")
		return len(last) > 0 && last[0].Reason == "FailedAttachVolume"
	})
}

// eventsAbout returns the pod's events that name a volume.
func (q *inquiry) eventsAbout(m mount, reasons ...string) []snapshot.Event {
	return list.Where(q.podEvents(q.pod, reasons...), func(event snapshot.Event) bool {
		return message{text: event.Message}.names(m)
	})
}

// failure is the last thing that went wrong in making or attaching a volume.
type failure struct {
	mount
	message
}

// failures returns one for each volume that the pod waits for, with no message where nothing has been said.
func (q *inquiry) failures() []failure {
	var all []failure
	for _, m := range q.mounts {
		if m.isUnbound() {
			last := q.provisioningFailure(m)
			// After some failures the provisioner hands the claim back to the scheduler.
			if m.isBeingMade() || last.text != "" && q.pod.Scheduled.Reason != corev1.PodReasonUnschedulable {
				all = append(all, failure{m, last})
			}
		}
	}
	for _, m := range q.unattached() {
		all = append(all, failure{m, q.attachFailure(m)})
	}
	return all
}

func (v *view) provisioningFailure(m mount) message {
	return mostTelling(list.Map(pastThrottling(v.claimEvents(m.Claim, "ProvisioningFailed")), messageOf))
}

// attachFailure looks past an attachment's last error only for what the driver has said of the same attachment.
func (q *inquiry) attachFailure(m mount) message {
	events, a := q.eventsAbout(m, "FailedAttachVolume"), q.attachmentOf(m)
	last := newest(events)
	if a != nil && a.AttachError != "" {
		last = message{"The VolumeAttachment of " + m.Name, a.AttachError}
	}
	earlier := list.Where(events, func(event snapshot.Event) bool {
		return strings.Contains(event.Message, "rpc error") && a != nil && !event.Last.Before(a.Created)
	})
	return mostTelling(append([]message{last}, list.Map(earlier, messageOf)...))
}

// failureWith returns the first failure whose message holds one of these fragments.
func (q *inquiry) failureWith(fragments ...string) (failure, bool) {
	for _, f := range q.failures() {
		if f.has(fragments...) {
			return f, true
		}
	}
	return failure{}, false
}

// refusalWith is failureWith, but also for what keeps a volume from leaving another node.
func (q *inquiry) refusalWith(fragments ...string) (failure, bool) {
	for _, f := range q.failures() {
		for _, said := range []message{f.message, q.detachFailure(f.mount)} {
			if said.has(fragments...) {
				return failure{f.mount, said}, true
			}
		}
	}
	return failure{}, false
}

// schedulerSays returns why the scheduler last gave up, without its remarks on preemption.
func (q *inquiry) schedulerSays() message {
	if q.stage != unscheduled {
		return message{}
	}
	text := q.pod.Scheduled.Message
	if text == "" {
		text = newest(q.podEvents(q.pod, "FailedScheduling")).text
	}
	for _, remark := range []string{" no new claims to deallocate", " preemption:"} {
		text, _, _ = strings.Cut(text, remark)
	}
	return message{"The scheduler", text}
}

// since returns when the pod last made progress.
func (q *inquiry) since() time.Time {
	times := []time.Time{q.pod.Created}
	switch {
	case q.stage != unscheduled && q.isOnLostNode():
		times = append(times, q.node.Ready.Since)
	case q.stage == terminating:
		times = append(times, q.pod.Deadline)
	case q.stage == unscheduled:
		for _, m := range q.bound() {
			times = append(times, m.Volume.Created)
		}
		for _, m := range list.Where(q.mounts, mount.isBeingMade) {
			// The binder repeats this event for as long as it waits.
			if asked := q.claimEvents(m.Claim, "ExternalProvisioning"); len(asked) > 0 {
				times = append(times, asked[len(asked)-1].First)
			}
		}
	case q.crash() != nil, q.stage == running && q.pod.SlowCreation != "":
		times = append(times, q.pod.Ready.Since)
	case q.stage == running:
		for _, m := range q.mounts {
			if m.Claim != nil && m.Claim.Resize != nil {
				times = append(times, m.Claim.Resize.Since)
			}
		}
	default:
		times = append(times, q.pod.Scheduled.Since)
		for _, m := range q.mounts {
			for _, a := range q.attachmentsOf[m.Key()] {
				times = append(times, a.Created, a.Deleted)
			}
			if attached := q.eventsAbout(m, "SuccessfulAttachVolume"); len(attached) > 0 {
				times = append(times, attached[0].Last)
			}
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
