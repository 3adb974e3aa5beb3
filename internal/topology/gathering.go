package topology

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
)

// selects tells whether a term of w's affinity or anti-affinity selects the pods of another workload.
func (w *Workload) selects(term corev1.PodAffinityTerm, other *Workload) bool {
	inReach := slices.Contains(term.Namespaces, other.Namespace)
	switch {
	case term.NamespaceSelector != nil:
		// Of a namespace's labels, only the one with its name is known.
		named := map[string]string{corev1.LabelMetadataName: other.Namespace}
		inReach = inReach || schedule.SelectsPod(term.NamespaceSelector, named)
	case len(term.Namespaces) == 0:
		inReach = other.Namespace == w.Namespace
	}
	return inReach && schedule.SelectsPod(term.LabelSelector, other.Labels)
}

// keepsApart tells whether a required anti-affinity gives each replica a domain of its own, by this label.
func (w *Workload) keepsApart(topologyKey string) bool {
	return slices.ContainsFunc(schedule.RequiredAntiAffinity(w.Pod.Affinity), func(term corev1.PodAffinityTerm) bool {
		return term.TopologyKey == topologyKey && w.selects(term, w)
	})
}

// followers are the workloads whose required affinity ties them to the host of the same leaders.
type followers struct{ leaders, members []*Workload }

func (t *Topology) resolveFollowing() {
	byLeaders := map[string]*followers{}
	for _, w := range t.Workloads {
		for _, term := range schedule.RequiredAffinity(w.Pod.Affinity) {
			if term.TopologyKey != corev1.LabelHostname {
				continue
			}
			leaders, key := t.selectedBy(w, term)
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

// selectedBy returns the workloads that a term selects, and a key that is equal for the same ones.
func (t *Topology) selectedBy(w *Workload, term corev1.PodAffinityTerm) ([]*Workload, string) {
	var selected []*Workload
	var positions []int
	for i, other := range t.Workloads {
		if !other.Repeats && w.selects(term, other) {
			selected = append(selected, other)
			positions = append(positions, i)
		}
	}
	return selected, fmt.Sprint(positions)
}

// shareOneHost tells whether they all end up on one node: when the leaders are one pod, or all follow each other.
func (f *followers) shareOneHost() bool {
	if len(f.leaders) == 1 && f.leaders[0].Replicas == 1 {
		return true
	}
	isFree := func(leader *Workload) bool { return !slices.Contains(leader.follows, f) }
	return len(f.leaders) > 0 && !slices.ContainsFunc(f.leaders, isFree)
}

func (f *followers) volumes() int {
	own, shared := 0, 0
	add := func(w *Workload) {
		own += w.OwnVolumes()
		// Workloads may share the same claims, so only the largest set of those is certain.
		shared = max(shared, w.sharedVolumes())
	}
	for _, member := range f.members {
		if !member.Repeats {
			add(member)
		}
	}
	for _, leader := range f.leaders {
		if !slices.Contains(leader.follows, f) {
			add(leader)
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
