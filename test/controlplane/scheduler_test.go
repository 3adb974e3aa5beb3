//go:build e2e

package controlplane

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// filters are kube-scheduler's, in its order, with its words. It reports the first that fails on each node.
var filters = []struct {
	obstacles schedule.Obstacles
	says      string
}{
	{schedule.Cordoned, "were unschedulable"},
	{schedule.Tainted, "had untolerated taint"},
	{schedule.Unselected, "didn't match Pod's node affinity/selector"},
	{schedule.NoRoom, "Insufficient "},
	{schedule.NoSlot, tooManyVolumes},
	{schedule.OtherZone | schedule.OutOfReach, "didn't match PersistentVolume's node affinity"},
	{schedule.Skewed, "didn't match pod topology spread constraints"},
	{schedule.Alone, "didn't match pod affinity rules"},
	{schedule.Shunned, "didn't match pod anti-affinity rules"},
	{schedule.Repelled, "didn't satisfy existing pods anti-affinity rules"},
}

const (
	storagePath = "/apis/storage.k8s.io/v1/"
	gpu         = "example.com/gpu"
	tooManyPods = "Too many pods"
)

// The pods come one at a time. One that is bound must fit there by our verdict, and joins the node through Add.
// For one that is not, each filter must have stopped as many nodes as we say.
// Run one cluster again with -run 'TestEachPod/seed=17$'.
func TestEachPodFitsWhereTheRealSchedulerSaysItDoes(t *testing.T) {
	plane.Start(t)
	server, err := live.Connect(live.Connection{Kubeconfig: plane.Kubeconfig(t, kube.Admin)})
	must(t, err)
	tally := map[string]int{}
	for seed := range *clusters / 3 { // each has ten pods, which are scheduled in turn
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			d, s := dice{rand.New(rand.NewPCG(seed, 2))}, newStage(t)
			waiting := s.populate(d)
			seen, err := live.Reader{}.ReadCluster(t.Context(), server, nil)
			must(t, err)
			ours := schedule.Observe(seen)
			for _, name := range waiting {
				s.compare(ours, schedule.PodOf(seen, seen.Pods[snapshot.Name{Namespace: s.namespace, Name: name}]), name, tally)
			}
			tally["clusters"]++
		})
	}
	t.Log(tally)
	outcomes := []string{"bound", tooManyPods, "Insufficient cpu", "Insufficient memory", "Insufficient " + gpu}
	for _, filter := range filters {
		if filter.obstacles != schedule.NoRoom {
			outcomes = append(outcomes, filter.says)
		}
	}
	for _, outcome := range outcomes {
		if tried := tally["clusters"]; tried >= 100 && tally[outcome] < tried/20 {
			t.Errorf("%q occurs %d times in %d clusters, which proves too little", outcome, tally[outcome], tried)
		}
	}
}

// compare lifts a pod's scheduling gate, and holds the scheduler's verdict against ours.
func (s *stage) compare(ours *schedule.Cluster, pod *schedule.Pod, name string, tally map[string]int) {
	send(s.t, http.MethodPatch, s.core("pods/"+name), json.RawMessage(`{"spec": {"schedulingGates": null}}`))
	judged := s.judged(name, 1)[0]
	spec, _ := json.Marshal(judged.Spec)
	if at := slices.IndexFunc(ours.Nodes, func(n *schedule.Node) bool { return n.Name == judged.Spec.NodeName }); at >= 0 {
		if refusal := ours.Nodes[at].Refuses(pod); refusal.Fits() != verdict.Yes {
			s.t.Fatalf("%s is bound to %s, where we see %b\n%s", name, judged.Spec.NodeName, refusal, spec)
		}
		ours.Nodes[at].Add(pod)
		tally["bound"]++
		return
	}
	send(s.t, http.MethodDelete, s.core("pods/"+name)+now, nil)
	got, want := ourReasons(ours, pod), realReasons(symptom(judged))
	if !maps.Equal(got, want) {
		s.t.Fatalf("%s: we say %v, and the scheduler %v: %s\n%s", name, got, want, symptom(judged), spec)
	}
	for reason := range want {
		tally[reason]++
	}
}

func ourReasons(ours *schedule.Cluster, pod *schedule.Pod) map[string]int {
	reasons := map[string]int{}
	for _, node := range ours.Nodes {
		sure, reason := node.Refuses(pod).Sure, "fits"
		for _, filter := range slices.Backward(filters) {
			if sure&filter.obstacles != 0 {
				reason = filter.says
			}
		}
		if reason != "Insufficient " {
			reasons[reason]++
			continue
		}
		for _, name := range node.Lacks(pod) {
			reasons[strings.Replace(reason+string(name), "Insufficient pods", tooManyPods, 1)]++
		}
	}
	return reasons
}

var countedReason = regexp.MustCompile(`(\d+) (?:node\(s\) )?(.+?)(?:, |\.$)`)

func realReasons(message string) map[string]int {
	_, message, _ = strings.Cut(message, "available: ")
	for _, remark := range []string{" no new claims to deallocate", " preemption:"} {
		message, _, _ = strings.Cut(message, remark)
	}
	reasons := map[string]int{}
	for _, match := range countedReason.FindAllStringSubmatch(message, -1) {
		count, _ := strconv.Atoi(match[1])
		reason := match[2]
		for _, filter := range filters {
			if filter.obstacles != schedule.NoRoom && strings.HasPrefix(reason, filter.says) {
				reason = filter.says
			}
		}
		reasons[reason] += count
	}
	return reasons
}

// populate makes nodes with limits, attachments and pods. It returns the names of further pods, which wait at a gate.
func (s *stage) populate(d dice) (waiting []string) {
	s.t.Cleanup(func() {
		send(s.t, http.MethodDelete, storagePath+"csinodes", nil)
		send(s.t, http.MethodDelete, storagePath+"volumeattachments", nil)
	})
	claims := map[string]string{}
	for i := range 6 {
		claims[fmt.Sprint("data-", i)] = pick(d, zones[0], zones[0], zones[1])
	}
	names := slices.Sorted(maps.Keys(claims))
	var nodes []string
	for i := range 2 + d.IntN(3) {
		node := d.node(fmt.Sprintf("%s-%d", s.namespace, i))
		s.create(nodesPath, node)
		nodes = append(nodes, node.Name)
		driver := storagev1.CSINodeDriver{Name: cluster.DriverProvisioner, NodeID: node.Name}
		if !d.oneIn(5) {
			driver.Allocatable = &storagev1.VolumeNodeResources{Count: new(pick[int32](d, 1, 2, 3))}
		}
		s.create(storagePath+"csinodes", storagev1.CSINode{
			ObjectMeta: metav1.ObjectMeta{Name: node.Name}, Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{driver}},
		})
		if d.oneIn(3) {
			s.create(storagePath+"volumeattachments", storagev1.VolumeAttachment{
				ObjectMeta: metav1.ObjectMeta{Name: node.Name},
				Spec: storagev1.VolumeAttachmentSpec{
					Attacher: cluster.DriverProvisioner, NodeName: node.Name,
					Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: new(s.namespace + "-" + pick(d, names...))},
				},
			})
		}
	}
	s.bind(claims)
	for i := range d.IntN(5) {
		pod := d.pod(fmt.Sprint("resident-", i), names)
		pod.Spec.NodeName, pod.Spec.Tolerations = pick(d, nodes...), tolerateAll
		s.create(s.core("pods"), pod)
		if d.oneIn(4) {
			send(s.t, http.MethodDelete, s.core("pods/"+pod.Name), nil) // it stays Terminating
		}
	}
	// Once this node has its pod, the scheduler has seen the others.
	s.launch(cluster.Group{
		Name: "last", InstanceTypes: types[:1], Zones: []string{pick(d, zones...)}, Start: 1,
		Taints: []corev1.Taint{{Key: "last", Effect: corev1.TaintEffectNoSchedule}},
	})
	for i := range 10 {
		pod := d.pod(fmt.Sprint("new-", i), names)
		pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "test.example/turn"}}
		s.create(s.core("pods"), pod)
		waiting = append(waiting, pod.Name)
	}
	return waiting
}

func (d dice) node(name string) corev1.Node {
	g := d.group("g")
	g.Zones = []string{pick(d, zones[:2]...)}
	if d.oneIn(2) {
		g.Taints = nil
	}
	node := nodeOf(g, name, 0)
	if d.oneIn(10) {
		delete(node.Labels, cluster.DriverZoneLabel)
	}
	node.Spec.Unschedulable = d.oneIn(10)
	room := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse(pick(d, "1", "1930m", "4")), corev1.ResourceMemory: resource.MustParse(pick(d, "1Gi", "4Gi")),
		corev1.ResourcePods: resource.MustParse(pick(d, "2", "4", "110", "110")),
	}
	if d.oneIn(3) {
		room[gpu] = resource.MustParse("1")
	}
	node.Status.Capacity, node.Status.Allocatable = room, room
	return node
}

func (d dice) resources() corev1.ResourceRequirements {
	list := corev1.ResourceList{}
	if d.oneIn(2) {
		list[corev1.ResourceCPU] = resource.MustParse(pick(d, "0", "250m", "500m", "1"))
	}
	if d.oneIn(2) {
		list[corev1.ResourceMemory] = resource.MustParse(pick(d, "256Mi", "512Mi", "1Gi"))
	}
	if d.oneIn(20) {
		list[gpu] = resource.MustParse("1")
		return corev1.ResourceRequirements{Limits: list}
	}
	return corev1.ResourceRequirements{Requests: list}
}

func (d dice) podSelector() *metav1.LabelSelector {
	among := func(operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app", Operator: operator, Values: values}}}
	}
	if d.oneIn(3) {
		return pick(d, among(metav1.LabelSelectorOpIn, tiers...), among(metav1.LabelSelectorOpNotIn, tiers[0]),
			among(metav1.LabelSelectorOpExists), &metav1.LabelSelector{})
	}
	return metav1.SetAsLabelSelector(map[string]string{"app": pick(d, tiers...)})
}

var topologyKeys = []string{corev1.LabelHostname, corev1.LabelTopologyZone, "tier"}

func (d dice) podTerm() corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{TopologyKey: pick(d, topologyKeys...), LabelSelector: d.podSelector()}
	switch d.IntN(10) {
	case 0:
		term.Namespaces = []string{"default"}
	case 1:
		term.NamespaceSelector = &metav1.LabelSelector{}
	case 2:
		term.MatchLabelKeys = []string{"revision"}
	}
	return term
}

func (d dice) pod(name string, claims []string) corev1.Pod {
	pod := barePod(name, name, d.wishes())
	pod.Labels["app"], pod.Labels["revision"] = pick(d, tiers...), pick(d, "1", "2")
	spec := &pod.Spec
	spec.Containers[0].Resources = d.resources()
	if d.oneIn(4) {
		spec.InitContainers = []corev1.Container{{
			Name: "first", Image: "never-pulled", Resources: d.resources(), RestartPolicy: pick(d, nil, new(corev1.ContainerRestartPolicyAlways)),
		}}
	}
	if d.oneIn(4) {
		spec.Tolerations = several(d, 2, d.toleration)
	}
	if spec.Affinity.NodeAffinity != nil {
		spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchExpressions[0] = d.expression(true)
	}
	for _, i := range d.Perm(len(claims))[:pick(d, 0, 0, 1, 1, 2)] {
		spec.Volumes = append(spec.Volumes, mounted(claims[i]))
	}
	if d.oneIn(6) {
		spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: several(d, 2, d.podTerm)}
	}
	if d.oneIn(6) {
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: several(d, 2, d.podTerm)}
	}
	for _, i := range d.Perm(len(topologyKeys))[:pick(d, 0, 0, 0, 1, 1, 2)] {
		spread := d.spread(topologyKeys[i], true)
		if spread.LabelSelector = d.podSelector(); d.oneIn(5) {
			spread.MatchLabelKeys = []string{"revision"}
		}
		spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, spread)
	}
	return pod
}
