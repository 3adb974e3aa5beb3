//go:build e2e

package controlplane

import (
	"fmt"
	"net/http"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// This file draws the clusters on which scenarios are carried out.

const (
	urgent     = "urgent"
	markerNode = "marker"
	ofTwo      = "-of-two"
)

// cpuOf gives the CPU that EKS leaves to pods on each type.
var cpuOf = map[string]string{"m5.large": "1930m", "m6i.large": "1930m", "m5.xlarge": "3920m"}

type fleetGroup struct {
	name, tier         string
	zones, types       []string
	nodes, most, limit int
	isTainted          bool
}

// outage is a cluster with running workloads.
type outage struct {
	*stage
	dice
	groups []fleetGroup
	// replicas holds the pods that each workload asks for, and launched counts the nodes so far.
	replicas map[string]int
	launched int
	// unready holds the pods that never become ready.
	unready map[string]bool
}

func (o *outage) budgets() string {
	return "/apis/policy/v1/namespaces/" + o.namespace + "/poddisruptionbudgets"
}

func newOutage(s *stage, d dice) *outage {
	o := &outage{stage: s, dice: d, replicas: map[string]int{}, unready: map[string]bool{}}
	s.t.Cleanup(func() {
		for _, path := range []string{storagePath + "csinodes", o.budgets(), o.core("events")} {
			send(s.t, http.MethodDelete, path, nil)
		}
	})
	// It has no room, no zone and no host name, so it bears on no pod but a probe.
	room := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("9")}
	o.create(nodesPath, corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: markerNode}, Status: corev1.NodeStatus{Allocatable: room, Capacity: room},
		Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: markerNode, Effect: corev1.TaintEffectNoSchedule}}},
	})
	var served []string
	for i := range 3 + d.IntN(3) {
		g := fleetGroup{
			name: fmt.Sprint("g", i), tier: pick(d, tiers...), zones: []string{pick(d, zones[0], zones[0], zones[1])},
			types: pick(d, []string{"m5.large"}, []string{"m5.xlarge"}, []string{"m5.large", "m6i.large"}),
			nodes: pick(d, 1, 1, 2, 2, 0), limit: pick(d, 1, 2, 3, 8), isTainted: d.oneIn(5),
		}
		if d.oneIn(4) {
			g.zones = zones[:2+d.IntN(2)]
		}
		if i == 0 {
			g.nodes, g.isTainted = 2, false
		}
		g.most = max(g.nodes+pick(d, 0, 0, 1, 2), 1)
		for n := range g.nodes {
			served = append(served, g.zones[n%len(g.zones)])
			o.addNode(g, g.zones[n%len(g.zones)], g.types[n%len(g.types)])
		}
		o.groups = append(o.groups, g)
	}
	claims := map[string]string{}
	var workloads []func()
	for i := range 3 + d.IntN(3) {
		workloads = append(workloads, o.workload(fmt.Sprint("w", i), i < 2 || d.oneIn(2), served, claims))
	}
	o.bind(claims)
	o.sync()
	for _, create := range workloads {
		create()
	}
	o.rest()
	return o
}

func (o *outage) addNode(g fleetGroup, zone, instanceType string) {
	o.launched++
	name := fmt.Sprintf("%s-%s-%d", o.namespace, g.name, o.launched)
	o.create(storagePath+"csinodes", storagev1.CSINode{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{
			Name: cluster.DriverProvisioner, NodeID: name, Allocatable: &storagev1.VolumeNodeResources{Count: new(int32(g.limit))},
		}}},
	})
	node := nodeOf(cluster.Group{
		Name: g.name, InstanceTypes: []string{instanceType}, Zones: []string{zone},
		Labels: map[string]string{cluster.NodeGroupLabel: g.name, "tier": g.tier},
	}, name, 0)
	if g.isTainted {
		node.Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
	}
	node.Status.Allocatable[corev1.ResourceCPU] = resource.MustParse(cpuOf[instanceType])
	o.create(nodesPath, node)
	o.nodes = append(o.nodes, node)
}

// declaration is the groups as eksctl takes them.
func (o *outage) declaration() string {
	text := "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: shop, region: us-east-1, version: '1.34'}\nmanagedNodeGroups:\n"
	for _, g := range o.groups {
		taints := ""
		if g.isTainted {
			taints = "{key: dedicated, effect: NoSchedule}"
		}
		text += fmt.Sprintf("- {name: %s, instanceTypes: [%s], availabilityZones: [%s], minSize: 0, desiredCapacity: %d, maxSize: %d, labels: {tier: %s}, taints: [%s]}\n",
			g.name, strings.Join(g.types, ", "), strings.Join(g.zones, ", "), g.nodes, g.most, g.tier, taints)
	}
	return text
}

// workload adds the claims that it needs, and returns what creates it.
func (o *outage) workload(name string, isStateful bool, served []string, claims map[string]string) func() {
	d, replicas := o.dice, pick[int32](o.dice, 1, 2, 3, 3)
	o.replicas[name] = int(replicas)
	own := metav1.SetAsLabelSelector(map[string]string{setLabel: name})
	pod := template(name, "app", map[string]string{"app": pick(d, tiers...)}, o.wishesOf(own))
	pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse(pick(d, "100m", "100m", "400m", "700m", "1200m")),
	}
	var budgets []policyv1.PodDisruptionBudgetSpec
	for range pick(d, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2) {
		budget := policyv1.PodDisruptionBudgetSpec{Selector: own, MaxUnavailable: pick(d, new(intstr.FromInt(1)), new(intstr.FromInt(0)), new(intstr.Parse("50%")))}
		if d.oneIn(3) {
			budget.MaxUnavailable, budget.MinAvailable = nil, pick(d, new(intstr.FromInt(1)), new(intstr.FromInt(2)), new(intstr.Parse("50%")))
		}
		if d.oneIn(4) {
			budget.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
		}
		budgets = append(budgets, budget)
	}
	var templates []corev1.PersistentVolumeClaim
	if isStateful {
		for _, volume := range []string{"data", "logs"}[:pick(d, 1, 1, 1, 2)] {
			_, claim := o.volumeAndClaim(volume, "")
			templates = append(templates, corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: volume}, Spec: claim.Spec})
		}
		for i := range replicas {
			zone := pick(d, served...)
			for _, claim := range templates {
				claims[fmt.Sprintf("%s-%s-%d", claim.Name, name, i)] = zone
			}
			o.unready[fmt.Sprint(name, "-", i)] = d.oneIn(15)
		}
	}
	return func() {
		for i, budget := range budgets {
			meta := metav1.ObjectMeta{Name: name}
			if len(budgets) > 1 {
				meta.Name += fmt.Sprint("-", i, ofTwo)
			}
			o.create(o.budgets(), policyv1.PodDisruptionBudget{ObjectMeta: meta, Spec: budget})
		}
		if meta := (metav1.ObjectMeta{Name: name}); isStateful {
			o.create(o.apps("statefulsets"), appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
				Replicas: &replicas, Selector: own, Template: pod, VolumeClaimTemplates: templates, PodManagementPolicy: appsv1.ParallelPodManagement,
			}})
		} else {
			o.create(o.apps("deployments"), appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: own, Template: pod}})
		}
	}
}

func (o *outage) wishesOf(own *metav1.LabelSelector) corev1.PodSpec {
	d := o.dice
	spec := corev1.PodSpec{TerminationGracePeriodSeconds: new(int64(0)), Affinity: &corev1.Affinity{}}
	if d.oneIn(5) {
		spec.NodeSelector = map[string]string{"tier": pick(d, tiers...)}
	}
	if d.oneIn(2) {
		spec.Tolerations = []corev1.Toleration{{Key: "dedicated", Operator: corev1.TolerationOpExists}}
	}
	if d.oneIn(15) {
		spec.PriorityClassName = urgent
	}
	others := metav1.SetAsLabelSelector(map[string]string{"app": pick(d, tiers...)})
	term := []corev1.PodAffinityTerm{{
		TopologyKey: pick(d, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone), LabelSelector: pick(d, own, own, others),
	}}
	switch d.IntN(10) {
	case 0, 1:
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: term}
	case 2:
		spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: term}
	case 3, 4:
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: pick[int32](d, 1, 1, 2), TopologyKey: term[0].TopologyKey, LabelSelector: term[0].LabelSelector,
			WhenUnsatisfiable: corev1.DoNotSchedule, NodeTaintsPolicy: pick(d, nil, new(corev1.NodeInclusionPolicyHonor)),
		}}
	}
	return spec
}
