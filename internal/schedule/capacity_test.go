package schedule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

func TestPodsWithinIsWhereRefusesStops(t *testing.T) {
	for i := range 12 * 4 * 4 {
		limit, own, shared := i/16, 1+i/4%4, i%4
		var nodes Cluster
		node := nodes.running("a", "a")
		node.Allocatable, node.Limits["ebs"] = nil, Exactly(int64(limit))
		for placed := 0; ; placed++ {
			keys := slices.Clone([]string{"x", "y", "z"}[:shared])
			for claim := range own {
				keys = append(keys, fmt.Sprint(placed, claim))
			}
			if node.Refuses(mounting(keys...)).Fits() == verdict.No {
				if got := PodsWithin(limit, own, shared); got != placed {
					t.Errorf("limit %d, %d own and %d shared: got %d, want %d", limit, own, shared, got, placed)
				}
				break
			}
			node.Add(mounting(keys...))
		}
	}
}

func TestMostPerDomainIsWhereRefusesStops(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range uint64(1000) {
		dice := rand.New(rand.NewPCG(seed, 0))
		key := []string{zoneKey, hostKey}[dice.IntN(2)]
		spec := spreadOver(key, fmt.Sprintf("whenUnsatisfiable: DoNotSchedule, maxSkew: %d, minDomains: %d", 1+dice.IntN(2), 1+dice.IntN(3)))
		var nodes Cluster
		var waiting []*Pod
		d, pinned, free := Domains{ByZone: map[string]int{}}, map[string]int{}, dice.IntN(5)
		for _, zone := range []string{"a", "b", "c"}[:1+dice.IntN(3)] {
			if d.ByZone[zone], pinned[zone] = 1, dice.IntN(7); key == hostKey {
				d.ByZone[zone] += dice.IntN(2)
			}
			for range d.ByZone[zone] {
				d.Most++
				nodes.running(fmt.Sprint(d.Most), zone).Allocatable = nil
			}
			pod := podOf(t, "a", spec)
			pod.Volumes = []*Volume{{Zones: []string{zone}}}
			waiting = append(waiting, slices.Repeat([]*Pod{pod}, pinned[zone])...)
		}
		if d.HasClosed = dice.IntN(5) == 0; d.HasClosed {
			nodes.running("closed", "d").IsCordoned = true
		}
		loose := podOf(t, "a", spec)
		most, fits := loose.Spreads()[0].MostPerDomain(d, pinned, free), true
		for zone, count := range pinned {
			fits = fits && count <= most*d.ByZone[zone]
		}
		left := seat(&nodes, append(waiting, slices.Repeat([]*Pod{loose}, free)...))
		if all := !slices.ContainsFunc(left, func(pod *Pod) bool { return pod != loose }); all != fits {
			t.Errorf("seed %d: %d for each of %+v, with %v and %d free, and %d are left", seed, most, d, pinned, free, len(left))
		}
		outcomes[fits]++
	}
	if min(outcomes[true], outcomes[false]) < 200 {
		t.Errorf("%v proves too little", outcomes)
	}
}

// seat gives the first pod that fits the emptiest node that takes it, again and again, and returns those left.
func seat(c *Cluster, pods []*Pod) []*Pod {
	for i, pod := range pods {
		open := slices.DeleteFunc(slices.Clone(c.Nodes), func(n *Node) bool { return n.Refuses(pod).Fits() != verdict.Yes })
		if len(open) > 0 {
			const count = corev1.ResourcePods
			slices.MinFunc(open, func(a, b *Node) int { return int(a.requested[count] - b.requested[count]) }).Add(pod)
			return seat(c, slices.Delete(pods, i, i+1))
		}
	}
	return pods
}
