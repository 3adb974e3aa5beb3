//go:build e2e

package controlplane

import (
	"fmt"
	"math/rand/v2"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// machine is a type with its safe limit, and what a node of EKS has left for pods. None of it comes from the model.
type machine struct {
	name              string
	safe              int
	pods, cpu, memory string
}

var machines = []machine{
	{"m5.large", 24, "29", "1930m", "7000Mi"},
	{"m5.xlarge", 23, "58", "3920m", "14700Mi"},
	{"c5.4xlarge", 19, "234", "15890m", "28000Mi"},
}

// Each group has one node and no limit, so the scheduler crams into it all that it can.
// Run one cluster again with -run 'TestDrift/seed=17$'.
func TestDriftIsANoteOnlyWhereTheRealSchedulerStaysWithinTheLimit(t *testing.T) {
	plane.Start(t)
	tally := map[string]int{}
	for seed := range *clusters / 10 {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			d, s := dice{rand.New(rand.NewPCG(seed, 3))}, newStage(t)
			kind := pick(d, machines...)
			g := s.launchOne(d, kind)
			objects, declared := s.deployStores(d, kind)
			c := declare(t, []cluster.Group{g}, objects...)
			c.Versions.Kubernetes, c.Drivers = version(t, "1.33"), []cluster.Driver{chartWith(t, "", "{}")}
			found := findings(t, c, "attach-count-drifts")
			if len(found) != 1 {
				t.Fatalf("want one finding, got %v", found)
			}
			volumes := map[string]bool{}
			for _, pod := range bound(s.pods("store")) {
				for _, volume := range pod.Spec.Volumes {
					if volume.PersistentVolumeClaim != nil {
						volumes[volume.PersistentVolumeClaim.ClaimName] = true
					}
				}
			}
			isNote, isOverfull := found[0].Severity == cluster.Note, len(volumes) > kind.safe
			switch tally["clusters"]++; {
			case isNote && isOverfull:
				t.Errorf("a %s has %d volumes, and we say: %s", kind.name, len(volumes), found[0].Condition)
			case isNote && declared > kind.safe:
				tally["notes that placement decides"]++
			case isNote:
				tally["notes that the sum decides"]++
			case isOverfull:
				tally["warnings that came true"]++
			default:
				tally["warnings that this order avoided"]++
			}
		})
	}
	t.Log(tally)
	for _, outcome := range []string{"notes that placement decides", "warnings that came true"} {
		if tried := tally["clusters"]; tried >= 30 && tally[outcome] < tried/6 {
			t.Errorf("%s: %d in %d clusters, which proves too little", outcome, tally[outcome], tried)
		}
	}
}

func (s *stage) launchOne(d dice, kind machine) cluster.Group {
	g := cluster.Group{
		Name: "db", Manager: cluster.EKS, InstanceTypes: []string{kind.name}, Zones: zones[:1], Min: 1, Max: 1, Start: 1,
		Labels: map[string]string{"tier": "db"}, HopLimit: 2,
	}
	if d.oneIn(4) {
		g.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
	}
	node := nodeOf(g, s.namespace+"-db-0", 0)
	node.Status.Allocatable = corev1.ResourceList{
		corev1.ResourcePods: resource.MustParse(kind.pods), corev1.ResourceCPU: resource.MustParse(kind.cpu),
		corev1.ResourceMemory: resource.MustParse(kind.memory),
	}
	node.Status.Capacity = node.Status.Allocatable
	s.create(nodesPath, node)
	s.nodes = append(s.nodes, node)
	s.launch(g)
	return g
}

// deployStores lets the scheduler deal with some StatefulSets, one after another.
// It returns the objects that it sent, and the number of their volumes.
func (s *stage) deployStores(d dice, kind machine) (objects []any, volumes int) {
	zoneByClaim := map[string]string{"shared": zones[0]}
	var stores []appsv1.StatefulSet
	for i := range 2 + d.IntN(3) {
		store := d.crowdingStore(fmt.Sprint("store", i), kind)
		for _, template := range store.Spec.VolumeClaimTemplates {
			for ordinal := range *store.Spec.Replicas {
				zoneByClaim[fmt.Sprint(template.Name, "-", store.Name, "-", ordinal)] = zones[0]
			}
		}
		store.Namespace = s.namespace
		stores = append(stores, store)
	}
	objects = s.bind(zoneByClaim)
	pods := 0
	for _, store := range stores {
		s.create(s.apps("statefulsets"), store)
		pods += int(*store.Spec.Replicas)
		s.settled("store", pods)
		objects = append(objects, store)
	}
	return objects, len(zoneByClaim) - 1
}

// crowdingStore asks for about a 10th to a 40th of the node, so that room often decides, and narrowly.
func (d dice) crowdingStore(name string, kind machine) appsv1.StatefulSet {
	var spec corev1.PodSpec
	if d.oneIn(4) {
		spec.NodeSelector = map[string]string{"tier": pick(d, tiers...)}
	}
	if !d.oneIn(3) {
		spec.Tolerations = tolerateAll
	}
	if d.oneIn(6) {
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
				TopologyKey:   pick(d, corev1.LabelHostname, corev1.LabelTopologyZone),
				LabelSelector: metav1.SetAsLabelSelector(map[string]string{setLabel: name}),
			}},
		}}
	}
	if d.oneIn(4) {
		spec.Volumes = []corev1.Volume{mounted("shared")}
	}
	pods := template(name, "store", nil, spec)
	cpu, memory := resource.MustParse(kind.cpu), resource.MustParse(kind.memory)
	pods.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(cpu.MilliValue()/int64(10+d.IntN(30)), resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(memory.Value()/int64(10+d.IntN(30)), resource.BinarySI),
	}
	claim := func(name string) corev1.PersistentVolumeClaim {
		return corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		}}
	}
	return appsv1.StatefulSet{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: cluster.StatefulSet}, ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.StatefulSetSpec{
			Replicas: new(int32(4 + d.IntN(10))), PodManagementPolicy: appsv1.ParallelPodManagement, Template: pods,
			Selector:             metav1.SetAsLabelSelector(map[string]string{setLabel: name}),
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{claim("data"), claim("log")}[:pick(d, 1, 1, 2)],
		},
	}
}
