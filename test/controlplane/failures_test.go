//go:build e2e

package controlplane

import (
	"fmt"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/nodepool"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// poolCluster has one pool, by default with one m5.large in one zone that can grow to ten, and the newest chart.
func poolCluster(t *testing.T, values string, change func(*nodepool.Nodes)) *cluster.Cluster {
	nodes := nodepool.Nodes{Name: "db", ManagedBy: cluster.EKS, InstanceTypes: types[:1], Zones: zones[:1], MinSize: new(1), MaxSize: new(10)}
	change(&nodes)
	return &cluster.Cluster{
		Groups:  nodepool.Pool{Nodes: nodes}.Resolved(catalog.Embedded()).Groups(cluster.Place{}),
		Drivers: []cluster.Driver{chartWith(t, "", values)},
		Classes: []cluster.Class{{Name: "gp3", Provisioner: cluster.DriverProvisioner, Default: true, WaitsForPod: true}},
	}
}

func statefulSet(replicas int, pod corev1.PodSpec) []cluster.Workload {
	return []cluster.Workload{{
		Kind: "StatefulSet", Name: "app", Replicas: replicas, Labels: map[string]string{roleLabel: "app"},
		Pod: pod, OwnClaims: []cluster.Claim{{Name: "data"}},
	}}
}

func expectRule(t *testing.T, c *cluster.Cluster, rule string, fires bool) {
	t.Helper()
	if found := findings(t, c, rule); len(found) > 0 != fires {
		t.Errorf("%s should fire: %t; it found %v", rule, fires, found)
	}
}

func TestATaintedNodeGetsNoPluginUntilItsTaintIsTolerated(t *testing.T) {
	for _, effect := range effects[:2] {
		for _, cured := range []bool{false, true} {
			t.Run(fmt.Sprint(effect, ", cured ", cured), func(t *testing.T) {
				c := poolCluster(t, "node: {tolerateAllTaints: false}", func(n *nodepool.Nodes) {
					n.Taints = []corev1.Taint{{Key: "dedicated", Value: "db", Effect: effect}}
				})
				want := 0
				if cured {
					installValues(t, c, csi.Options{})
					want = 1
				}
				expectRule(t, c, pluginMissing, !cured)
				s := newStage(t)
				s.launch(c.Groups...)
				s.installPlugin(render(c).Plugins)
				if got := len(bound(staying(s.afterEvictions()))); got != want {
					t.Errorf("%d plugins stay on the node, not %d", got, want)
				}
			})
		}
	}
}

func TestClaimsFloodANewNodeUnlessItHasTheStartupTaint(t *testing.T) {
	const claims = 60
	for _, cured := range []bool{false, true} {
		t.Run(fmt.Sprint("cured ", cured), func(t *testing.T) {
			c := poolCluster(t, "{}", func(n *nodepool.Nodes) { n.StartupTaint = cured })
			c.Workloads = statefulSet(claims, corev1.PodSpec{})
			limit := installValues(t, c, csi.Options{})[types[0]]
			expectRule(t, c, "startup-taint-missing", !cured)

			s := newStage(t)
			s.launch(c.Groups...)
			volumes := s.provision(claims, zones[0])
			s.mount(volumes, corev1.PodSpec{})
			if !cured {
				s.expect("app", claims, 0, "")
				return
			}
			s.expect("app", 0, claims, "untolerated taint")
			s.installPlugin(render(c).Plugins)
			s.expect("plugin", 1, 0, "")
			s.reportLimit(s.nodes[0], limit, volumes)
			send(t, http.MethodPatch, nodesPath+"/"+s.nodes[0].Name, map[string]any{"spec": map[string]any{"taints": nil}})
			s.expect("app", limit, claims-limit, tooManyVolumes)
		})
	}
}

func TestClaimsPinnedToOneNodeNeedATypeWithMoreSlots(t *testing.T) {
	const claims = 26
	together := corev1.PodSpec{Affinity: &corev1.Affinity{PodAffinity: &corev1.PodAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			TopologyKey: corev1.LabelHostname, LabelSelector: metav1.SetAsLabelSelector(map[string]string{roleLabel: "app"}),
		}},
	}}}
	for instanceType, fit := range map[string]int{"m5.large": 24, "m7i.large": claims} {
		t.Run(instanceType, func(t *testing.T) {
			c := poolCluster(t, "{}", func(n *nodepool.Nodes) { n.InstanceTypes, n.MinSize = []string{instanceType}, new(2) })
			c.Workloads = statefulSet(claims, together)
			limit := installValues(t, c, csi.Options{})[instanceType]
			expectRule(t, c, "workload-does-not-fit", fit < claims)

			s := newStage(t)
			s.launch(c.Groups...)
			volumes := s.provision(max(claims, limit+1), zones[0])
			for _, node := range s.nodes {
				s.reportLimit(node, limit, volumes)
			}
			s.mount(volumes[:claims], together)
			s.expect("app", fit, claims-fit, tooManyVolumes)
		})
	}
}

func TestAVolumeIsStrandedUntilThePoolHasItsZone(t *testing.T) {
	inZones := func(count int) *cluster.Cluster {
		c := poolCluster(t, "{}", func(n *nodepool.Nodes) { n.Zones = zones[:count] })
		c.Volumes = []cluster.Volume{{Name: "data", Class: "gp3", Zones: zones[1:2], ZoneLabel: cluster.DriverZoneLabel}}
		return c
	}
	s := newStage(t)
	expectRule(t, inZones(1), "volume-zone-unserved", true)
	s.launch(inZones(1).Groups...)
	s.mount(s.provision(1, zones[1]), corev1.PodSpec{})
	s.expect("app", 0, 1, "didn't match PersistentVolume's node affinity")

	expectRule(t, inZones(2), "volume-zone-unserved", false)
	s.launch(inZones(2).Groups...)
	s.expect("app", 1, 0, "")
}

func TestTheSecondKopsControllerIsPendingUntilThereIsASecondWorker(t *testing.T) {
	s, c := newStage(t), kopsCluster(t, "1.27.0", 1, 1)
	expectRule(t, c, controllerUnschedulable, true)
	s.launch(c.Groups...)
	s.installController(render(c).Controller)
	s.expect("controller", 1, 1, "didn't match pod topology spread constraints")

	c = kopsCluster(t, "1.27.0", 1, 2)
	expectRule(t, c, controllerUnschedulable, false)
	s.launch(c.Groups...)
	s.expect("controller", 2, 0, "")
}

func TestARolloutPutsTwoPluginsOnANodeUnlessItIsGuarded(t *testing.T) {
	for _, guarded := range []bool{false, true} {
		t.Run(fmt.Sprint("guarded ", guarded), func(t *testing.T) {
			s, c := newStage(t), poolCluster(t, "{}", func(*nodepool.Nodes) {})
			s.launch(c.Groups...)
			old := s.installPlugin(render(c).Plugins)[0]

			installValues(t, c, csi.Options{NoOverlapGuard: !guarded})
			s.installPlugin(render(c).Plugins)
			if guarded {
				s.expect("plugin", 1, 1, "didn't match pod anti-affinity rules")
			} else {
				s.expect("plugin", 2, 0, "")
			}

			await(t, "the old plugin's deletion", func() bool { return len(staying(s.pods("plugin"))) == 1 })
			send(t, http.MethodDelete, s.core("pods/"+old.Name)+now, nil) // as the kubelet does once it has stopped
			s.expect("plugin", 1, 0, "")
			if set := s.pods("plugin")[0].Labels[setLabel]; set != "ebs-csi-node-m5-large" {
				t.Errorf("the node's plugin belongs to %s", set)
			}
		})
	}
}
