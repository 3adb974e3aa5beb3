package topology

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// followers are the workloads whose required affinity ties them to the host of the same leaders.
type followers struct{ leaders, members []*Workload }

func (t *Topology) resolveFollowing() {
	byLeaders := map[string]*followers{}
	for _, w := range t.Workloads {
		for _, term := range w.Placement.Affinity() {
			if term.Key != corev1.LabelHostname {
				continue
			}
			leaders := t.SelectedBy(term)
			key := fmt.Sprint(list.Map(leaders, (*Workload).identity))
			if byLeaders[key] == nil {
				byLeaders[key] = &followers{leaders: leaders}
				for _, leader := range leaders {
					leader.leads = append(leader.leads, byLeaders[key])
				}
			}
			if !slices.Contains(w.follows, byLeaders[key]) {
				byLeaders[key].members = append(byLeaders[key].members, w)
				w.follows = append(w.follows, byLeaders[key])
			}
		}
	}
}

// SelectedBy returns the workloads that a term selects.
func (t *Topology) SelectedBy(term *schedule.Term) []*Workload {
	return list.Where(t.everyWorkload, func(w *Workload) bool {
		return !w.Repeats && term.Selects(w.Placement) == verdict.Yes
	})
}

// shareOneHost tells whether they all end up on one node: when the leaders are one pod, or all follow each other.
func (f *followers) shareOneHost() bool {
	return len(f.leaders) == 1 && f.leaders[0].IsOnePod() || len(f.leaders) > 0 && len(f.freeLeaders()) == 0
}

func (f *followers) freeLeaders() []*Workload {
	return list.Where(f.leaders, func(leader *Workload) bool { return !slices.Contains(leader.follows, f) })
}

func (f *followers) volumes() int {
	own, shared := 0, 0
	for _, w := range slices.Concat(f.members, f.freeLeaders()) {
		if !w.Repeats {
			own += w.OwnVolumes()
			// Workloads may share the same claims, so only the largest set of those is certain.
			shared = max(shared, w.SharedVolumes())
		}
	}
	return own + shared
}

// Gathered returns how many volumes are forced onto the one node that the workload must run on, or 0 if it is free.
func (w *Workload) Gathered() int {
	most := 0
	if _, isNamed := schedule.HostOf(w.Pod); isNamed {
		most = w.Volumes()
	}
	for _, f := range w.follows {
		if f.shareOneHost() {
			most = max(most, f.volumes())
		}
	}
	return most
}

// ShareOneHost tells whether selectors or required affinity keep all pods of the workloads on one node.
func ShareOneHost(users []*Workload) bool {
	if nameOneHost(users) {
		return true
	}
	// Whoever follows a pod that is together with another is so too.
	together := map[*Workload]bool{}
	var gather func(*Workload)
	gather = func(w *Workload) {
		if together[w] {
			return
		}
		together[w] = true
		for _, f := range slices.Concat(w.follows, w.leads) {
			if f.shareOneHost() {
				for _, other := range slices.Concat(f.leaders, f.members) {
					gather(other)
				}
			}
		}
	}
	gather(users[0])
	isLoose := func(w *Workload) bool {
		_, namesHost := schedule.HostOf(w.Pod)
		isHeld := namesHost || slices.ContainsFunc(w.follows, (*followers).shareOneHost)
		isOnePod := len(users) > 1 && w.IsOnePod()
		return !together[w] || !isHeld && !isOnePod
	}
	return !slices.ContainsFunc(users, isLoose)
}

// nameOneHost tells whether each of the workloads names its host, and all may mean the same.
func nameOneHost(users []*Workload) bool {
	first, _ := schedule.HostOf(users[0].Pod)
	return !slices.ContainsFunc(users, func(w *Workload) bool {
		host, isNamed := schedule.HostOf(w.Pod)
		return !isNamed || host.Differs(first)
	})
}
