// Package explain gives one cause for each stuck pod of a snapshot. It judges by state and age, and only then by the
// text of events. It is pure: the time is the snapshot's.
package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// DefaultMinAge is longer than a healthy cluster takes to make, detach or attach a volume, or to start a node's plugin.
const DefaultMinAge = 2 * time.Minute

// Input is a cluster, and what is asked of it.
type Input struct {
	Snapshot *snapshot.Snapshot
	Catalog  catalog.Catalog
	// MinAge is how long a pod must have made no progress to count as stuck.
	MinAge time.Duration
	// Only picks pods. An empty namespace or name matches any.
	Only snapshot.Name
	// KubectlFlags take the commands of a fix to this cluster.
	KubectlFlags []string
}

// Result is what became of the pods that were picked, each list sorted by pod.
type Result struct {
	// Pods counts those that mount EBS volumes, or may.
	Pods  int
	Stuck []Stuck
	// Waiting holds those that are not running and may yet come right by themselves.
	Waiting []Waiting
	// Crashing holds those whose containers keep failing, for no reason that points at a volume.
	Crashing []snapshot.Name
	Unseen   []snapshot.Unseen
}

// Stuck is a pod with its cause.
type Stuck struct {
	Pod   snapshot.Name
	Cause *Cause
	// State is what kubectl shows, and Age how long the pod has made no progress.
	State string
	Age   time.Duration
	// Gist is what the cluster says of its volumes, without names and numbers. It tells pods of one cause apart.
	Gist string
	Finding
}

// Finding is what a cause makes of a pod. Only the evidence and the commands name the pod, so that pods can share
// the rest.
type Finding struct {
	// Inferred is set when the evidence fits the cause and does not prove it.
	Inferred bool
	Summary  string
	Evidence []string
	Fix      Fix
	// stops holds the other pods that following the fix may stop.
	stops []*snapshot.Pod
}

// Waiting is a pod that it is too early to judge.
type Waiting struct {
	Pod snapshot.Name
	// Reason ends the sentence "It is too early to judge pods ...".
	Reason string
}

// Explain judges the pods that mount EBS volumes.
func Explain(input Input) Result {
	v := newView(input)
	result := Result{Unseen: v.Unseen}
	for _, pod := range v.pods {
		if !picks(input.Only, pod.Name) {
			continue
		}
		q, bears := v.inquire(pod)
		if !bears {
			continue
		}
		result.Pods++
		if reason := q.tooEarly(); reason != "" {
			result.Waiting = append(result.Waiting, Waiting{Pod: pod.Name, Reason: reason})
		} else if stuck, found := q.judge(); found {
			result.Stuck = append(result.Stuck, stuck)
		} else if q.crash() != nil {
			result.Crashing = append(result.Crashing, pod.Name)
		}
	}
	return result
}

// picks tells whether a pod is among those that Input.Only names.
func picks(only, pod snapshot.Name) bool {
	return cmp.Or(only.Namespace, pod.Namespace) == pod.Namespace && cmp.Or(only.Name, pod.Name) == pod.Name
}

// IsAboutEBS tells whether any pod is stuck for a reason other than not-ebs.
func (r Result) IsAboutEBS() bool {
	return slices.ContainsFunc(r.Stuck, func(s Stuck) bool { return s.Cause != NotEBS })
}

// EC2Questions returns the instances and the volumes on which EC2's word could change a cause.
func EC2Questions(input Input) (instances, volumes []string) {
	v := newView(input)
	ids := map[string]bool{}
	for _, pod := range v.pods {
		q, bears := v.inquire(pod)
		if !bears || q.stage == running || !picks(input.Only, pod.Name) {
			continue
		}
		for _, m := range q.bound() {
			// A node-local volume has a handle such as local-ebs://dev/xvdbz, which EC2 would say is gone.
			if strings.HasPrefix(m.Volume.ID, "vol-") {
				ids[m.Volume.ID] = true
			}
		}
	}
	return v.InstanceIDs(), slices.Sorted(maps.Keys(ids))
}

func (q *inquiry) judge() (Stuck, bool) {
	for _, cause := range Causes {
		if cause.stages&q.stage == 0 {
			continue
		}
		if finding := cause.find(q); finding != nil {
			finding.Inferred = finding.Inferred || !q.Shows(cause.restsOn...)
			q.safeguard(cause, finding)
			finding.Evidence = slices.DeleteFunc(finding.Evidence, func(line string) bool { return line == "" })
			age := q.age(q.since())
			return Stuck{Pod: q.pod.Name, Cause: cause, State: q.state(), Age: age, Gist: q.gist(), Finding: *finding}, true
		}
	}
	return Stuck{}, false
}

// safeguard puts before any fix what keeps it from costing data: many stop a pod, or lead to a new volume.
func (q *inquiry) safeguard(cause *Cause, f *Finding) {
	first := q.keepDoomedVolumes(append([]*snapshot.Pod{q.pod}, f.stops...))
	for _, m := range q.mounts {
		if cause != volumeMissing && m.Claim != nil {
			rebind, evidence := q.bindEarlierVolume(m)
			first, f.Evidence = append(first, rebind...), append(f.Evidence, evidence...)
		}
	}
	f.Fix = append(first, f.Fix...)
}

// Span words a duration in its largest unit, as "4 min" or "3 days".
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d days", d/day)
}
