package topology

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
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
	all := list.Map(SortedByObject(t.Cluster.Workloads), t.resolveWorkload)
	t.Workloads = list.Where(all, func(w *Workload) bool { return w.Replicas != 0 })
	t.everyWorkload = slices.Concat(t.Workloads, list.Map(SortedByObject(t.Cluster.DaemonSets), t.resolveWorkload))
	t.daemonSets = list.Where(t.everyWorkload, func(w *Workload) bool { return w.Kind == cluster.DaemonSet })
	for _, namesakes := range list.Group(t.everyWorkload, (*Workload).identity) {
		largest := slices.MaxFunc(namesakes, func(a, b *Workload) int { return cmp.Compare(a.Volumes(), b.Volumes()) })
		for _, w := range namesakes {
			w.Repeats = w != largest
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
		existing := list.Where(t.numbered[namespacedName{w.Namespace, claim.Name}], func(c numberedClaim) bool {
			return !claim.Ephemeral && c.ordinal >= w.FirstOrdinal && c.ordinal < w.FirstOrdinal+w.Replicas
		})
		w.numbered, claim.fulfilled = append(w.numbered, existing...), len(existing) == w.Replicas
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

func (w *Workload) identity() [3]string { return [3]string{w.Kind, w.Namespace, w.Name} }

// IsOnePod is false of a DaemonSet, which counts as one replica.
func (w *Workload) IsOnePod() bool { return w.Replicas == 1 && w.Kind != cluster.DaemonSet }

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
	numbered := list.Map(w.numbered, func(claim numberedClaim) Claim { return claim.Claim })
	return list.Where(slices.Concat(numbered, w.Shared, w.Own), func(claim Claim) bool {
		return claim.IsEBS == verdict.Yes && !claim.fulfilled
	})
}
