package schedule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

func crowdedPod(random *rand.Rand, name string) *Pod {
	app := func() map[string]string { return map[string]string{"app": fmt.Sprint(random.IntN(2))} }
	term := corev1.PodAffinityTerm{
		TopologyKey:   []string{corev1.LabelHostname, corev1.LabelTopologyZone}[random.IntN(2)],
		LabelSelector: metav1.SetAsLabelSelector(app()),
	}
	spec, terms := corev1.PodSpec{Affinity: &corev1.Affinity{}}, []corev1.PodAffinityTerm{term}
	switch random.IntN(8) {
	case 0:
		spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
	case 1:
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
	case 2:
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
			{MaxSkew: 1, TopologyKey: term.TopologyKey, LabelSelector: term.LabelSelector},
		}
	}
	pod := NewPod(spec)
	pod.Labels = app()
	pod.Requests = cluster.Resources{corev1.ResourceCPU: random.Int64N(4), corev1.ResourceMemory: random.Int64N(4)}
	if random.IntN(2) == 0 {
		pod.Volumes = []*Volume{{Key: name, Driver: cluster.DriverProvisioner, Zones: []string{fmt.Sprint(random.IntN(2))}}}
	}
	return pod
}

// inEveryOrder places the pods in every way that the scheduler could, and notes who gets a node and who is left.
func inEveryOrder(c *Cluster, waiting []*Pod, isPlaced, isLeft map[*Pod]bool) {
	isOver := true
	for i, pod := range waiting {
		for _, n := range c.Nodes {
			if n.Refuses(pod).Fits() == verdict.Yes {
				n.Add(pod)
				isOver, isPlaced[pod] = false, true
				inEveryOrder(c, slices.Delete(slices.Clone(waiting), i, i+1), isPlaced, isLeft)
				c.pop()
			}
		}
	}
	for _, pod := range waiting {
		isLeft[pod] = isLeft[pod] || isOver
	}
}

func TestAProspectHoldsInEveryOrder(t *testing.T) {
	said, sure := map[verdict.Verdict]int{}, 0
	for seed := range uint64(1500) {
		random, c := rand.New(rand.NewPCG(seed, 0)), &Cluster{}
		for i := range 2 + random.IntN(3) {
			name, zone := fmt.Sprint("node", i), fmt.Sprint(random.IntN(2))
			labels := map[string]string{corev1.LabelHostname: name, corev1.LabelTopologyZone: zone}
			n := c.NewNode(cluster.Node{Name: name, Zone: zone, Group: &cluster.Group{Labels: labels}, Type: &catalog.InstanceType{}})
			n.Allocatable = map[corev1.ResourceName]Range{
				corev1.ResourceCPU: Exactly(2 + random.Int64N(7)), corev1.ResourceMemory: Exactly(2 + random.Int64N(7)),
			}
			n.Limits = map[string]Range{cluster.DriverProvisioner: Exactly(1 + random.Int64N(3))}
			if random.IntN(2) == 0 {
				n.Add(crowdedPod(random, name))
			}
		}
		var pods []*Pod
		for i := range 2 + random.IntN(3) {
			pods = append(pods, crowdedPod(random, fmt.Sprint("pod", i)))
		}
		crowd := c.NewCrowd(c.Nodes, list.Map(pods, func(pod *Pod) Seeker { return Seeker{Pod: pod} }))
		prospects := list.Map(pods, crowd.Prospect)
		isPlaced, isLeft := map[*Pod]bool{}, map[*Pod]bool{}
		inEveryOrder(c, pods, isPlaced, isLeft)
		for i, pod := range pods {
			if prospects[i] == verdict.Yes && isLeft[pod] || prospects[i] == verdict.No && isPlaced[pod] {
				t.Fatalf("seed %d, pod %d: we say %s, but it can be placed: %t, and left: %t", seed, i, prospects[i], isPlaced[pod], isLeft[pod])
			}
			if said[prospects[i]]++; !isLeft[pod] || !isPlaced[pod] {
				sure++
			}
		}
	}
	// Saying maybe of all would be as true, and of no use.
	if proved := said[verdict.Yes] + said[verdict.No]; said[verdict.No] < 500 || proved < sure*3/4 {
		t.Errorf("of %d pods whose outcome is the same in every order, we say %v", sure, said)
	}
}
