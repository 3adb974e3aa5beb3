package topology

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// SharedClaim is an EBS claim with the long-running workloads that mount it by name.
type SharedClaim struct {
	Claim
	Users []*Workload
}

// SharedClaims lists the EBS claims that more than one long-running pod mounts.
func (t *Topology) SharedClaims() []SharedClaim {
	var shared []SharedClaim
	positions := map[namespacedName]int{}
	for _, w := range t.Workloads {
		if !w.RunsForGood() || w.Repeats {
			continue
		}
		for _, claim := range w.Shared {
			name := namespacedName{claim.Namespace, claim.Name}
			if _, seen := positions[name]; !seen {
				positions[name] = len(shared)
				shared = append(shared, SharedClaim{Claim: claim})
			}
			shared[positions[name]].Users = append(shared[positions[name]].Users, w)
		}
	}
	return slices.DeleteFunc(shared, func(c SharedClaim) bool {
		return len(c.Users) == 1 && c.Users[0].Replicas == 1 && c.Users[0].Kind != cluster.DaemonSet
	})
}

// ShutsOut tells whether a pod of these workloads can be kept from the claim because another of them has it.
func (t *Topology) ShutsOut(claim Claim, users ...*Workload) Answer {
	if claim.Asks(corev1.ReadWriteOncePod) {
		return yes
	}
	return claim.isForOneNode().And(certain(!shareOneHost(users) && !t.leavesOneNode(users)))
}

// shareOneHost tells whether selectors or required affinity keep all pods of the workloads on one node.
func shareOneHost(users []*Workload) bool {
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
		isOnePod := len(users) > 1 && w.Replicas == 1 && w.Kind != cluster.DaemonSet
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

// leavesOneNode tells whether no zone can have a second node that takes any of the workloads.
// A volume holds its pods to its zone, so they then meet on that node.
func (t *Topology) leavesOneNode(users []*Workload) bool {
	if t.lacksNodes() != nil {
		return false
	}
	nodes := map[string]int{}
	for _, g := range t.VolumeGroups() {
		if !slices.ContainsFunc(users, func(w *Workload) bool { return g.Takes(w.Placement) != verdict.No }) {
			continue
		}
		if !g.IsAutoScalingGroup() || g.Unknown.Has(cluster.MaxSize) {
			return false
		}
		zones := g.Zones
		isDaemonSet := func(w *Workload) bool { return w.Kind == cluster.DaemonSet }
		// A DaemonSet has a pod in every zone.
		if len(zones) == 0 || slices.ContainsFunc(users, isDaemonSet) {
			zones = []string{""}
		}
		for _, zone := range zones {
			nodes[zone] += g.Max
		}
	}
	for zone, count := range nodes {
		if count > 1 || zone != "" && count+nodes[""] > 1 {
			return false
		}
	}
	return true
}

// KeepsOldPods tells whether a rollout of the workload starts a new pod while no old one may go.
func (w *Workload) KeepsOldPods() Answer {
	switch {
	case w.Kind != cluster.Deployment || w.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		return no
	case cluster.IsUnknown(string(w.Strategy.Type)):
		return maybe(MissingFor(w.Object(), "its strategy is not known. Check again once it is."))
	}
	var written appsv1.RollingUpdateDeployment
	if w.Strategy.RollingUpdate != nil {
		written = *w.Strategy.RollingUpdate
	}
	scaled := func(value *intstr.IntOrString, roundUp bool) (int, error) {
		value = intstr.ValueOrDefault(value, intstr.FromString("25%"))
		return intstr.GetScaledValueFromIntOrPercent(value, w.Replicas, roundUp)
	}
	unavailable, unavailableErr := scaled(written.MaxUnavailable, false)
	surge, surgeErr := scaled(written.MaxSurge, true)
	if unavailableErr != nil || surgeErr != nil {
		return maybe(MissingFor(w.Object(), "maxSurge or maxUnavailable is neither a "+
			"number nor a percentage. Correct it."))
	}
	// Where both come to 0, Kubernetes lets one old pod go.
	return certain(unavailable == 0 && surge > 0)
}
