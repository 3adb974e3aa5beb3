package schedule

import (
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const zoneKey, hostKey = corev1.LabelTopologyZone, corev1.LabelHostname

func podOf(t *testing.T, app, spec string) *Pod {
	t.Helper()
	pod := NewPod(podSpec(t, spec))
	pod.Labels = map[string]string{"app": app}
	return pod
}

// running has 2 CPUs, 3 pods and 2 slots.
func (c *Cluster) running(name, zone string, taints ...corev1.Taint) *Node {
	own := &cluster.Group{Labels: map[string]string{hostKey: name, zoneKey: zone}, Taints: taints}
	n := c.NewNode(cluster.Node{Name: name, Zone: zone, Group: own})
	n.Allocatable = map[corev1.ResourceName]Range{corev1.ResourceCPU: Exactly(2000), corev1.ResourcePods: Exactly(3)}
	n.Limits = map[string]Range{"ebs": Exactly(2)}
	return n
}

func asking(name corev1.ResourceName, amount int64) *Pod {
	return &Pod{Requests: cluster.Resources{name: amount}}
}

func mounting(keys ...string) *Pod {
	pod := &Pod{}
	for _, key := range keys {
		pod.Volumes = append(pod.Volumes, &Volume{Key: key, Driver: "ebs"})
	}
	return pod
}

func TestRefuses(t *testing.T) {
	const cpu = corev1.ResourceCPU
	near := func(key, app string) string {
		return strings.Replace(apartBy(key, app), "podAntiAffinity", "podAffinity", 1)
	}
	inNamespaces := func(selector string) string {
		return strings.Replace(apartBy(hostKey, "b"), "topologyKey", "namespaceSelector: "+selector+", topologyKey", 1)
	}
	spread := spreadOver(zoneKey, "maxSkew: 1, whenUnsatisfiable: DoNotSchedule")
	leaving, foreign := podOf(t, "a", ""), podOf(t, "b", "")
	leaving.IsTerminating, foreign.Namespace = true, "other"
	const open = cluster.UnknownText
	elsewhere, unlabelled := podOf(t, "b", ""), &Pod{Labels: map[string]string{open: open}}
	elsewhere.Namespace = open
	spreading := func(change func(*corev1.TopologySpreadConstraint)) *Pod {
		pod := podOf(t, "a", spread)
		change(&pod.constraints[0])
		return pod
	}
	mayBeSoft := spreading(func(c *corev1.TopologySpreadConstraint) { c.WhenUnsatisfiable = open })
	anyKey := spreading(func(c *corev1.TopologySpreadConstraint) { c.TopologyKey = open })
	anySkew := spreading(func(c *corev1.TopologySpreadConstraint) { c.MaxSkew = 0 })
	needsLabel := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: cluster.DriverZoneLabel, Operator: corev1.NodeSelectorOpExists}},
	}}}
	// The pod is tried on a node with the pods here. Another node of its zone has those beside, and a third is empty.
	for name, c := range map[string]struct {
		pod          *Pod
		here, beside []*Pod
		want         Refusal
	}{
		"the last of the CPU":       {pod: asking(cpu, 500), here: []*Pod{asking(cpu, 1500)}},
		"one more":                  {pod: asking(cpu, 501), here: []*Pod{asking(cpu, 1500)}, want: Refusal{Sure: NoRoom}},
		"no request on a full node": {pod: asking(cpu, 0), here: []*Pod{asking(cpu, 3000)}},
		"a device that it lacks":    {pod: asking("nvidia.com/gpu", 1), want: Refusal{Sure: NoRoom}},
		"too many pods":             {pod: &Pod{}, here: []*Pod{{}, {}, {}}, want: Refusal{Sure: NoRoom}},
		"unknown requests":          {pod: &Pod{MayAskMore: true}, want: Refusal{Possible: NoRoom}},
		"beside unknown requests":   {pod: asking(cpu, 1), here: []*Pod{{MayAskMore: true}}, want: Refusal{Possible: NoRoom}},
		"the last slot":             {pod: mounting("a"), here: []*Pod{mounting("b"), mounting("b")}},
		"one slot more":             {pod: mounting("a", "c"), here: []*Pod{mounting("b")}, want: Refusal{Sure: NoSlot}},
		"a volume that is there":    {pod: mounting("a"), here: []*Pod{mounting("a", "b", "c")}},
		"another zone":              {pod: &Pod{Volumes: []*Volume{{Zones: []string{"b"}}}}, want: Refusal{Sure: OtherZone}},
		"a label for its volume":    {pod: &Pod{Volumes: []*Volume{{Affinity: needsLabel}}}, want: Refusal{Sure: OutOfReach}},
		"another node by name":      {pod: podOf(t, "a", nodeTerms("{matchFields: [{key: metadata.name, operator: In, values: [x]}]}")), want: Refusal{Sure: Unselected}},
		"shuns its zone":            {pod: podOf(t, "a", apartBy(zoneKey, "b")), beside: []*Pod{podOf(t, "b", "")}, want: Refusal{Sure: Shunned}},
		"shuns another host":        {pod: podOf(t, "a", apartBy(hostKey, "b")), beside: []*Pod{podOf(t, "b", "")}},
		"only in its namespace":     {pod: podOf(t, "a", apartBy(hostKey, "b")), here: []*Pod{foreign}},
		"in every namespace":        {pod: podOf(t, "a", inNamespaces("{}")), here: []*Pod{foreign}, want: Refusal{Sure: Shunned}},
		"by a namespace's label":    {pod: podOf(t, "a", inNamespaces("{matchLabels: {team: shop}}")), here: []*Pod{foreign}, want: Refusal{Possible: Shunned}},
		"is repelled":               {pod: podOf(t, "a", ""), beside: []*Pod{podOf(t, "b", apartBy(zoneKey, "a"))}, want: Refusal{Sure: Repelled}},
		"follows":                   {pod: podOf(t, "a", near(zoneKey, "b")), beside: []*Pod{podOf(t, "b", "")}},
		"has none to follow":        {pod: podOf(t, "a", near(zoneKey, "b")), want: Refusal{Sure: Alone}},
		"the first of its kind":     {pod: podOf(t, "a", near(hostKey, "a"))},
		"the second of its kind":    {pod: podOf(t, "a", near(hostKey, "a")), beside: []*Pod{podOf(t, "a", "")}, want: Refusal{Sure: Alone}},
		"skewed":                    {pod: podOf(t, "a", spread), beside: []*Pod{podOf(t, "a", "")}, want: Refusal{Sure: Skewed}},
		"an unknown label":          {pod: podOf(t, "a", apartBy(hostKey, "b")), here: []*Pod{podOf(t, open, "")}, want: Refusal{Possible: Shunned}},
		"unknown labels":            {pod: podOf(t, "a", apartBy(hostKey, "b")), here: []*Pod{unlabelled}, want: Refusal{Possible: Shunned}},
		"its own unknown label":     {pod: podOf(t, open, ""), here: []*Pod{podOf(t, "b", apartBy(hostKey, "a"))}, want: Refusal{Possible: Repelled}},
		"an unknown namespace":      {pod: podOf(t, "a", apartBy(hostKey, "b")), here: []*Pod{elsewhere}, want: Refusal{Possible: Shunned}},
		"a spread that may be soft": {pod: mayBeSoft, beside: []*Pod{podOf(t, "a", "")}, want: Refusal{Possible: Skewed}},
		"an unknown topology key":   {pod: anyKey, want: Refusal{Possible: Skewed}},
		"an unknown skew":           {pod: anySkew, beside: []*Pod{podOf(t, "a", "")}, want: Refusal{Possible: Skewed}},
		"not by a pod that leaves":  {pod: podOf(t, "a", spread), beside: []*Pod{leaving}},
	} {
		var nodes Cluster
		node, beside := nodes.running("here", "a"), nodes.running("beside", "a")
		nodes.running("far", "b")
		for _, pod := range c.here {
			node.Add(pod)
		}
		for _, pod := range c.beside {
			beside.Add(pod)
		}
		if got := node.Refuses(c.pod); got != c.want {
			t.Errorf("%s: got %b, want %b", name, got, c.want)
		}
	}
}

func TestOnlyARunningNodeHasItsStartupTaint(t *testing.T) {
	var nodes Cluster
	coming := nodes.NewNode(nodeIn(t, "a", cluster.StartupTaintKey+":NoSchedule"))
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	running := nodes.running("a", "a", coming.Group.Taints[0], cordon)
	if later, now := coming.Refuses(&Pod{}), running.Refuses(&Pod{}); later != (Refusal{}) || now.Sure != Tainted|Cordoned {
		t.Errorf("got %b and %b", later, now)
	}
}

func TestLikenessTellsApartOnlyWhatANodeDoes(t *testing.T) {
	var nodes Cluster
	nodes.running("a", "a").Add(mounting("there"))
	likeness := func(keys ...string) string { return nodes.Likeness(mounting(keys...)) }
	if first := likeness("0"); first != likeness("1") || first == likeness("0", "1") || first == likeness("there") {
		t.Errorf("got %s", first)
	}
}

func TestAllocatable(t *testing.T) {
	// An m5.large has 2 vCPUs, 8192 MiB and addresses for 29 pods, for which EKS reserves 70m and 574 MiB.
	const mebibyte, usable = 1 << 20, 7577
	of := func(cpu, memory, pods Range) map[corev1.ResourceName]Range {
		memory = Range{memory.Least * mebibyte, memory.Most * mebibyte}
		return map[corev1.ResourceName]Range{corev1.ResourceCPU: cpu, corev1.ResourceMemory: memory, corev1.ResourcePods: pods}
	}
	for name, c := range map[string]struct {
		change func(*cluster.Group)
		want   map[corev1.ResourceName]Range
	}{
		"an image of EKS": {func(*cluster.Group) {}, of(Exactly(1930), Range{usable - 674, 8192 - 674}, Exactly(29))},
		"more pods":       {func(g *cluster.Group) { g.MaxPods = 110 }, of(Exactly(1930), Range{usable - 1565, 8192 - 674}, Exactly(110))},
		"kOps":            {func(g *cluster.Group) { g.Manager = cluster.Kops }, of(Range{1930, 2000}, Range{usable - 674, 8192}, Exactly(29))},
		"unread user data": {
			func(g *cluster.Group) { g.Unknown = cluster.MaxPods }, of(Range{1930, 2000}, Range{usable - 674, 8192}, Range{29, AnyAmount.Most}),
		},
	} {
		node := nodeIn(t, "a")
		c.change(node.Group)
		if got := Allocatable(node, attach.Network{}); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if got := reservedCPU(16000); got != 110 {
		t.Errorf("16 vCPUs reserve %dm", got)
	}
}
