package topology

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Workload is a workload with the EBS volumes that it is known to mount.
type Workload struct {
	cluster.Workload
	Placement *schedule.Pod
	// Own holds the EBS claims that each replica has to itself, and Shared those that all of them mount.
	Own, Shared []Claim
	// Unfollowed says which claims could not be followed, and so are in neither.
	Unfollowed Missing
	// Repeats is set when the input defines the workload again, with at least as many volumes.
	// Only that one adds to sums.
	Repeats bool

	// Pinned lists, by ordinal, the pods that have a volume in a known zone.
	Pinned []PinnedPod

	// numbered holds the claims that its replicas have already.
	numbered []numberedClaim
	// follows has an entry for each required affinity to the host of other pods.
	follows []*followers
	// leads lists the followers of which it is a leader.
	leads []*followers
}

// SharedVolumes counts the volumes that all replicas mount.
func (w *Workload) SharedVolumes() int { return len(w.Shared) + w.InlineVolumes }

// OwnVolumes counts the volumes that the replicas have to themselves.
func (w *Workload) OwnVolumes() int { return w.Replicas * len(w.Own) }

// VolumesPerPod counts the volumes that one pod mounts.
func (w *Workload) VolumesPerPod() int { return len(w.Own) + w.SharedVolumes() }

// Volumes counts the volumes of all replicas.
func (w *Workload) Volumes() int { return w.OwnVolumes() + w.SharedVolumes() }

func (t *Topology) resolveWorkloads() {
	type identity struct{ kind, namespace, name string }
	largest := map[identity]*Workload{}
	for _, declared := range SortedByObject(t.Cluster.Workloads) {
		w := t.resolveWorkload(declared)
		if w.Replicas == 0 {
			continue
		}
		t.Workloads = append(t.Workloads, w)
		if w.Kind == cluster.DaemonSet {
			t.daemonSets = append(t.daemonSets, w)
		}
		key := identity{w.Kind, w.Namespace, w.Name}
		switch other := largest[key]; {
		case other == nil:
			largest[key] = w
		case other.Volumes() < w.Volumes():
			other.Repeats = true
			largest[key] = w
		default:
			w.Repeats = true
		}
	}
	t.resolveFollowing()
}

func (t *Topology) resolveWorkload(declared cluster.Workload) *Workload {
	w := &Workload{Workload: declared, Placement: schedule.NewPod(declared.Pod)}
	if w.Kind == cluster.DaemonSet {
		w.Placement = schedule.NewDaemonPod(declared.Pod)
	}
	w.Placement.Namespace, w.Placement.Labels = w.Namespace, w.Labels
	w.Placement.Requests = cluster.Resources{
		corev1.ResourceCPU: w.Requests.MilliCPU, corev1.ResourceMemory: w.Requests.MemoryBytes,
	}
	w.Placement.MayAskMore = w.Requests.Unknown
	for _, template := range w.OwnClaims {
		template.Name += "-" + w.Name // as its claims are called, but for the ordinal
		claim := t.follow(template)
		claim.fulfilled = t.adoptNumbered(w, claim) == w.Replicas
		t.Claims = append(t.Claims, claim)
		w.mount(claim, &w.Own)
	}
	for _, name := range w.SharedClaims {
		namesakes := t.claimsByName[namespacedName{w.Namespace, name}]
		if len(namesakes) == 0 {
			w.lack("a claim that it mounts is not in the input. Add the PersistentVolumeClaim.")
			continue
		}
		// Of two definitions, the one on EBS is the one that can go wrong.
		w.mount(slices.MaxFunc(namesakes, func(a, b Claim) int { return cmp.Compare(a.IsEBS, b.IsEBS) }), &w.Shared)
	}
	w.pin()
	return w
}

// adoptNumbered finds the claims that a StatefulSet's replicas have from one template, and counts them.
func (t *Topology) adoptNumbered(w *Workload, template Claim) int {
	if template.Ephemeral {
		return 0
	}
	before := len(w.numbered)
	for _, claim := range t.numbered[namespacedName{w.Namespace, template.Name}] {
		if claim.ordinal >= w.FirstOrdinal && claim.ordinal < w.FirstOrdinal+w.Replicas {
			w.numbered = append(w.numbered, claim)
		}
	}
	return len(w.numbered) - before
}

// RunsForGood tells whether the workload's pods are replaced when they end.
func (w *Workload) RunsForGood() bool {
	return w.Kind != cluster.Job && w.Kind != cluster.CronJob && w.Kind != cluster.Pod
}

func (w *Workload) mount(claim Claim, claims *[]Claim) {
	switch {
	case claim.IsEBS == verdict.Yes:
		*claims = append(*claims, claim)
	case claim.IsEBS == verdict.No:
	case len(claim.Classes) > 0:
		w.lack("one of its claims may get an EBS class or another one. " +
			"Keep one definition of each class, and one default.")
	default:
		w.lack("the input does not show what provides one of its claims. " +
			"Add the StorageClass that it names, or the default one.")
	}
}

func (w *Workload) lack(reason string) {
	w.Unfollowed = w.Unfollowed.With(MissingFor(w.Object(), reason))
}

// Mounts lists the workload's EBS claims. A StatefulSet's claims that exist stand beside its templates.
func (w *Workload) Mounts() []Claim {
	var claims []Claim
	for _, claim := range w.numbered {
		if claim.IsEBS == verdict.Yes {
			claims = append(claims, claim.Claim)
		}
	}
	claims = append(claims, w.Shared...)
	for _, template := range w.Own {
		if !template.fulfilled {
			claims = append(claims, template)
		}
	}
	return claims
}
