package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// message is something that a part of the cluster has said. The zero value is silence.
type message struct{ source, text string }

func messageOf(event snapshot.Event) message {
	return message{"Event " + event.Reason + " of " + event.Object.Name, event.Message}
}

func newest(events []snapshot.Event) message {
	if len(events) == 0 {
		return message{}
	}
	return messageOf(events[0])
}

// timedOut is all that a sidecar or the kubelet says when the driver has not answered in time.
const timedOut = "code = DeadlineExceeded"

// gaveUp is what an older driver says of the same call.
const gaveUp = "RequestCanceled: request context canceled"

var (
	// busyFragments are the driver's answer while it still works on an earlier try.
	busyFragments = []string{"is already in progress", "An operation with the given Volume"}
	// waitingFragments are in the messages that say only that no answer has come.
	waitingFragments = append([]string{
		timedOut, gaveUp, "code = Canceled", "timed out waiting for external-attacher", "Unable to attach or mount",
	}, busyFragments...)
)

// isTelling tells whether the message says more than that no answer has come.
func (m message) isTelling() bool {
	return !m.has(waitingFragments...) || m.has(credentialFragments...)
}

// pastThrottling leaves out throttling that comes in turn with another error, which waiting would not cure.
func pastThrottling(events []snapshot.Event) []snapshot.Event {
	return list.Where(events, func(event snapshot.Event) bool {
		outlasts := func(other snapshot.Event) bool {
			return messageOf(other).isTelling() && !messageOf(other).has(throttled) && other.Last.After(event.First)
		}
		return !messageOf(event).has(throttled) || event.First.IsZero() || !slices.ContainsFunc(events, outlasts)
	})
}

// mostTelling takes messages from the newest on. It prefers one that names a cause, as time-outs come in turn with it.
func mostTelling(all []message) message {
	if at := slices.IndexFunc(all, message.isTelling); at >= 0 {
		return all[at]
	}
	if at := slices.IndexFunc(all, func(m message) bool { return !m.has(busyFragments...) }); at >= 0 {
		return all[at]
	}
	if len(all) > 0 {
		return all[0]
	}
	return message{}
}

func (m message) has(fragments ...string) bool {
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(m.text, fragment) })
}

// names tells whether the message is about a volume. An in-tree one goes by a name that ends in its id.
func (m message) names(mounted mount) bool {
	volume := mounted.Volume
	return m.has(`"`+mounted.volumeName()+`"`) || volume != nil && volume.ID != "" && m.has(volume.ID)
}

var (
	// encodedRefusal is a kilobyte that only STS can read.
	encodedRefusal = regexp.MustCompile(`(Encoded authorization failure message: )[\w-]{40,}`)
	// particulars are what differs between two messages of one kind: ids, sizes and quoted names.
	particulars = regexp.MustCompile(`"[^"]*"|\S*\d\S*`)
)

// quote gives the message as a line of evidence, or "". It is whole, as errors nest and the cause can be anywhere.
func (m message) quote() string {
	text := strings.Join(strings.Fields(m.text), " ")
	if text == "" {
		return ""
	}
	return m.source + ": " + encodedRefusal.ReplaceAllString(text, "${1}...")
}

func (q *inquiry) gist() string {
	said := []message{q.mountFailure()}
	for _, f := range q.failures() {
		said = append(said, f.message, q.detachFailure(f.mount))
	}
	for _, m := range q.mounts {
		said = append(said, q.resizeFailure(m))
	}
	gists := list.Map(said, func(m message) string {
		return particulars.ReplaceAllString(m.text, "")
	})
	return strings.Join(list.Distinct(gists), "\n")
}
