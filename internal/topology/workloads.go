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
	// MostReplicas is Replicas, or what a HorizontalPodAutoscaler may make of them.
	MostReplicas int
	// Possible counts those too that may be on EBS.
	Possible PossibleVolumes
	// Repeats is set when the input defines the workload again, with at least as many volumes.
	// Only that one adds to sums.
	Repeats bool

	// Pinned lists, by ordinal, the pods that have a volume in a known zone.
	Pinned []PinnedPod

	// named holds the claims and templates that it names, on whatever storage.
	named []Claim
	// numbered holds the claims that its replicas have already.
	numbered []numberedClaim
	// follows has an entry for each required affinity to the host of other pods.
	follows []*followers
	// leads lists the followers of which it is a leader.
	leads []*followers
}

// PossibleVolumes are the volumes of one pod that are on EBS, or may be.
type PossibleVolumes struct {
	// Own counts those that each replica has to itself, of which Ephemeral go with the pod.
	Own, Ephemeral int
	Shared         []Claim
	// Unnamed counts the inline volumes, and the claims that the input lacks.
	Unnamed int
}

func (v PossibleVolumes) perPod() int { return v.Own + len(v.Shared) + v.Unnamed }

// PossibleVolumes counts those of all replicas.
func (w *Workload) PossibleVolumes() int {
	return w.Possible.perPod() + (w.MostReplicas-1)*w.Possible.Own
}

// KeepsVolumes tells whether a volume outlasts its pod, and so holds the next one to its zone.
func (w *Workload) KeepsVolumes() bool { return w.Possible.perPod() > w.Possible.Ephemeral }

// KeepsApart tells whether an anti-affinity gives each of the pods a node of its own.
func (w *Workload) KeepsApart() bool {
	return slices.ContainsFunc(w.Placement.AntiAffinity(), func(term *schedule.Term) bool {
		isOfEveryNode := term.Key == corev1.LabelHostname || term.Key == corev1.LabelTopologyZone
		return isOfEveryNode && term.Selects(w.Placement) == verdict.Yes
	})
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
	scaled := map[[3]string]int{}
	for _, s := range t.Cluster.Scalers {
		target := [3]string{s.Kind, s.Namespace, s.Name}
		scaled[target] = max(scaled[target], s.Most)
	}
	for _, w := range all {
		w.MostReplicas = max(w.Replicas, scaled[w.identity()])
	}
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
	w.Possible.Unnamed = w.InlineVolumes
	for _, template := range w.OwnClaims {
		template.Name += "-" + w.Name // as its claims are called, but for the ordinal
		claim := t.follow(template)
		existing := list.Where(t.numbered[namespacedName{w.Namespace, claim.Name}], func(c numberedClaim) bool {
			return !claim.Ephemeral && c.ordinal >= w.FirstOrdinal && c.ordinal < w.FirstOrdinal+w.Replicas
		})
		w.numbered, claim.fulfilled = append(w.numbered, existing...), len(existing) == w.Replicas
		t.Claims = append(t.Claims, claim)
		w.mount(claim, &w.Own)
		if claim.MayBeEBS() {
			w.Possible.Own++
			if claim.Ephemeral {
				w.Possible.Ephemeral++
			}
		}
	}
	for _, name := range w.SharedClaims {
		namesakes := t.claimsByName[namespacedName{w.Namespace, name}]
		if len(namesakes) == 0 {
			w.lack("a claim that it mounts is not in the input. Add the PersistentVolumeClaim.")
			if !SuggestsOtherStorage(name) {
				w.Possible.Unnamed++
			}
			continue
		}
		// Of two definitions, the one on EBS is the one that can go wrong.
		claim := slices.MaxFunc(namesakes, func(a, b Claim) int { return cmp.Compare(a.IsEBS, b.IsEBS) })
		if w.mount(claim, &w.Shared); claim.MayBeEBS() {
			w.Possible.Shared = append(w.Possible.Shared, claim)
		}
	}
	if isOnOtherCloud(w.Pod) {
		w.Possible = PossibleVolumes{}
	}
	w.pin()
	return w
}

func (w *Workload) identity() [3]string { return [3]string{w.Kind, w.Namespace, w.Name} }

// IsOnePod is false of a DaemonSet, which counts as one replica.
func (w *Workload) IsOnePod() bool {
	return max(w.Replicas, w.MostReplicas) == 1 && w.Kind != cluster.DaemonSet
}

// RunsForGood tells whether the workload's pods are replaced when they end.
func (w *Workload) RunsForGood() bool {
	return w.Kind != cluster.Job && w.Kind != cluster.CronJob && w.Kind != cluster.Pod
}

func (w *Workload) mount(claim Claim, claims *[]Claim) {
	w.named = append(w.named, claim)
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

// Claims lists all of the workload's claims that the input has, on whatever storage.
func (w *Workload) Claims() []Claim {
	return append(list.Map(w.numbered, func(claim numberedClaim) Claim { return claim.Claim }), w.named...)
}

// Mounts lists the workload's EBS claims. A StatefulSet's claims that exist stand beside its templates.
func (w *Workload) Mounts() []Claim {
	return list.Where(w.Claims(), func(claim Claim) bool { return claim.IsEBS == verdict.Yes && !claim.fulfilled })
}
