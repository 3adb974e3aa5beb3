package explain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// NotEBS is the one cause that is no fault of the volumes or the driver.
var NotEBS = &Cause{
	ID: "not-ebs", Title: "The pod waits for something other than its volumes",
	stages: unscheduled | starting | running | terminating, find: findOtherCause,
	restsOn: []snapshot.Kind{snapshot.Nodes, snapshot.Volumes},
}

func findOtherCause(q *inquiry) *Finding {
	f := &Finding{Fix: do("Start from its events:", q.kubectlOn("describe", "pod", q.pod.Name))}
	switch {
	case q.stage == unscheduled && !q.volumesAllowScheduling():
		return nil
	case q.stage == unscheduled:
		f.Summary = "The scheduler finds no node for the pod, and its EBS volumes are not the reason."
		f.Evidence = q.whatOthersSay()
		for _, gate := range q.pod.Placement.SchedulingGates {
			f.Evidence = append(f.Evidence, "It has the scheduling gate "+gate.Name+".")
		}
		for _, m := range list.Where(q.others, mount.isBeingMade) {
			f.Evidence = append(f.Evidence, fmt.Sprintf("%s, of %s, has no volume.", m, m.Driver))
		}
	case q.stage == running && q.pod.Phase == corev1.PodPending && q.pod.Trouble != "":
		f.Summary = "The volumes are mounted, and a container does not start."
		f.Evidence = []string{"Container " + q.pod.Trouble + "."}
	case q.stage == terminating && len(q.pod.Finalizers) > 0:
		f.Summary = "The pod is deleted, and a finalizer keeps it."
		f.Evidence = []string{"It has " + phrase.And(q.pod.Finalizers) + "."}
	case q.stage == starting && len(q.unattached()) == 0:
		// An older kubelet's time-out names volumes as the pod does, so it may be about any.
		isTelling := func(event snapshot.Event) bool { return !strings.Contains(event.Message, "Unable to attach or mount") }
		said := newest(list.Where(q.podEvents(q.pod, "FailedCreatePodSandBox", "FailedMount", "FailedAttachVolume"), isTelling))
		if said.text == "" || slices.ContainsFunc(q.mounts, said.names) {
			return nil
		}
		f.Summary = "The EBS volumes are attached, and the pod waits for its network or another volume."
		f.Evidence = []string{said.quote()}
	default:
		return nil
	}
	return f
}

// volumesAllowScheduling tells whether the pod would wait just the same without its EBS volumes.
func (q *inquiry) volumesAllowScheduling() bool {
	said := q.schedulerSays()
	switch {
	case len(q.failures()) > 0:
		return false
	case slices.ContainsFunc(q.others, mount.isBeingMade), len(q.pod.Placement.SchedulingGates) > 0:
		return true
	case q.seeksNode():
		wouldFit := false
		for obstacles, fits := range q.survey().with {
			wouldFit = wouldFit || obstacles&^ofVolumes == 0 && q.anyOf(fits)
		}
		if !wouldFit {
			return true
		}
	}
	return said.text != "" && !said.has("olume")
}
