//go:build e2e

package controlplane

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const (
	nodesPath   = "/api/v1/nodes"
	volumesPath = "/api/v1/persistentvolumes"
	// roleLabel tells a test's pods apart, and setLabel names a pod's DaemonSet or Deployment.
	roleLabel, setLabel = "test.example/role", "test.example/set"
	osLabel             = "test.example/os"
	now                 = "?gracePeriodSeconds=0"
)

var tolerateAll = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}

// stage is the control plane with no nodes but one test's, and a namespace for that test.
type stage struct {
	t         *testing.T
	namespace string
	nodes     []corev1.Node
}

var stages int

func newStage(t *testing.T) *stage {
	plane.Start(t)
	stages++
	s := &stage{t: t, namespace: fmt.Sprint("stage", stages)}
	s.create("/api/v1/namespaces", corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}})
	t.Cleanup(func() {
		s.close()
		for _, path := range []string{
			s.apps("daemonsets"), s.apps("deployments"), s.apps("replicasets"), s.apps("statefulsets"),
			s.core("pods"), s.core("persistentvolumeclaims"), volumesPath, nodesPath,
		} {
			send(t, http.MethodDelete, path+now, nil)
		}
	})
	return s
}

// close returns once nothing more can be created in the namespace. Else a controller whose cache lags could make a
// ReplicaSet or a pod again, which no garbage collector removes here, and which later tests would meet.
func (s *stage) close() {
	send(s.t, http.MethodDelete, "/api/v1/namespaces/"+s.namespace, nil)
	await(s.t, "the namespace to close", func() bool {
		_, err := plane.Request(http.MethodPost, s.core("pods")+"?dryRun=All", barePod("latecomer", "probe", corev1.PodSpec{}))
		return err != nil && strings.Contains(err.Error(), "being terminated")
	})
}

func (s *stage) core(kind string) string { return "/api/v1/namespaces/" + s.namespace + "/" + kind }

func (s *stage) apps(kind string) string {
	return "/apis/apps/v1/namespaces/" + s.namespace + "/" + kind
}

func (s *stage) create(path string, object any) {
	s.t.Helper()
	send(s.t, http.MethodPost, path, object)
}

// launch brings each group to its starting size, and waits until the controllers and the scheduler know the nodes.
func (s *stage) launch(groups ...cluster.Group) {
	s.t.Helper()
	for _, group := range groups {
		for i := range group.Start {
			node := nodeOf(group, fmt.Sprintf("%s-%s-%d", s.namespace, group.Name, i), i)
			if !slices.ContainsFunc(s.nodes, func(other corev1.Node) bool { return other.Name == node.Name }) {
				s.create(nodesPath, node)
				s.nodes = append(s.nodes, node)
			}
		}
	}
	// Watches keep their order, so whoever has seen the last node has seen all, and the end of the last test's too.
	last := s.nodes[len(s.nodes)-1].Name
	s.create(s.apps("daemonsets"), daemonSet(last, last, nil, corev1.PodSpec{
		NodeSelector: map[string]string{corev1.LabelHostname: last}, Tolerations: tolerateAll,
	}))
	await(s.t, "a pod on the last node", func() bool { return len(bound(s.pods(last))) == 1 })
}

// nodeOf labels a node as its kubelet would. It does not ask the model, which is what is being tested.
func nodeOf(group cluster.Group, name string, index int) corev1.Node {
	labels := map[string]string{
		setLabel: group.Name, corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
		corev1.LabelInstanceTypeStable: group.InstanceTypes[index%len(group.InstanceTypes)],
		corev1.LabelTopologyZone:       group.Zones[0], cluster.DriverZoneLabel: group.Zones[0],
	}
	if group.Image.Family == attach.Windows {
		labels[corev1.LabelOSStable] = "windows"
	}
	for key, value := range group.ToolLabels {
		labels[key] = strings.ReplaceAll(value, cluster.UnknownText, "-1") // the suffix that Terraform adds to a name
	}
	maps.Copy(labels, group.Labels)
	room := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")}
	return corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec:       corev1.NodeSpec{Taints: group.Taints},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room},
	}
}

func template(name, role string, labels map[string]string, spec corev1.PodSpec) corev1.PodTemplateSpec {
	all := map[string]string{roleLabel: role, setLabel: name}
	maps.Copy(all, labels)
	spec.Containers = []corev1.Container{{Name: "main", Image: "never-pulled"}}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: all}, Spec: spec}
}

func barePod(name, role string, spec corev1.PodSpec) corev1.Pod {
	from := template(name, role, nil, spec)
	return corev1.Pod{ObjectMeta: from.ObjectMeta, Spec: from.Spec}
}

func daemonSet(name, role string, labels map[string]string, spec corev1.PodSpec) appsv1.DaemonSet {
	return appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: appsv1.DaemonSetSpec{
		Selector: metav1.SetAsLabelSelector(map[string]string{setLabel: name}), Template: template(name, role, labels, spec),
	}}
}

// putPlugins creates or updates the DaemonSets.
func (s *stage) putPlugins(sets []cluster.Plugin) {
	s.t.Helper()
	path := s.apps("daemonsets")
	existing := list[appsv1.DaemonSet](s.t, path)
	for _, set := range sets {
		object := daemonSet(set.Name, "plugin", set.Labels, *set.Pod.DeepCopy())
		object.Labels = map[string]string{roleLabel: "plugin"}
		object.Spec.Template.Labels[osLabel] = set.OS
		for _, toleration := range object.Spec.Template.Spec.Tolerations {
			if toleration.TolerationSeconds != nil {
				*toleration.TolerationSeconds = 0 // whatever is evicted some day is evicted now
			}
		}
		if slices.ContainsFunc(existing, func(other appsv1.DaemonSet) bool { return other.Name == set.Name }) {
			send(s.t, http.MethodPut, path+"/"+set.Name, object)
		} else {
			s.create(path, object)
		}
	}
}

// installPlugin puts the DaemonSets in place, and returns their pods once the scheduler has dealt with each.
func (s *stage) installPlugin(sets []cluster.Plugin) []corev1.Pod {
	s.t.Helper()
	s.putPlugins(sets)
	var wanted int
	await(s.t, "the DaemonSet controller", func() bool {
		wanted = 0
		for _, set := range list[appsv1.DaemonSet](s.t, s.apps("daemonsets")+"?labelSelector="+roleLabel) {
			if set.Status.ObservedGeneration < set.Generation {
				return false
			}
			wanted += int(set.Status.DesiredNumberScheduled)
		}
		return true
	})
	return s.settled("plugin", wanted)
}

// installController returns the controller's pods once the scheduler has dealt with each.
func (s *stage) installController(controller *cluster.Controller) []corev1.Pod {
	s.t.Helper()
	s.create(s.apps("deployments"), appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: chart.ControllerName},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(controller.Replicas)), Selector: metav1.SetAsLabelSelector(map[string]string{setLabel: chart.ControllerName}),
			Template: template(chart.ControllerName, "controller", controller.Labels, controller.Pod),
		},
	})
	return s.settled("controller", controller.Replicas)
}

func (s *stage) pods(role string) []corev1.Pod {
	s.t.Helper()
	return list[corev1.Pod](s.t, s.core("pods")+"?labelSelector="+roleLabel+"%3D"+role)
}

// settled waits for this many pods, each bound or found unschedulable.
func (s *stage) settled(role string, count int) []corev1.Pod {
	s.t.Helper()
	var pods []corev1.Pod
	await(s.t, fmt.Sprintf("the scheduler's verdict on %d %s pods", count, role), func() bool {
		pods = s.pods(role)
		return len(pods) >= count && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return cmp.Or(pod.Spec.NodeName, symptom(pod)) == "" })
	})
	return pods
}

// afterEvictions returns the plugin's pods once the taint eviction controller has dealt with each. It takes a node's
// pods in order but evicts in the background, so two intruders in turn are evicted from each node to mark the end.
func (s *stage) afterEvictions() []corev1.Pod {
	s.t.Helper()
	for _, round := range []string{"first-intruder", "second-intruder"} {
		for _, node := range s.nodes {
			if slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Effect == corev1.TaintEffectNoExecute }) {
				s.create(s.core("pods"), barePod(round+"-"+node.Name, round, corev1.PodSpec{NodeName: node.Name}))
			}
		}
		await(s.t, "evictions", func() bool { return len(staying(s.pods(round))) == 0 })
	}
	return s.pods("plugin")
}

// symptom returns the scheduler's reason for leaving a pod Pending, or "".
func symptom(pod corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return condition.Message
		}
	}
	return ""
}

func keep(pods []corev1.Pod, wanted func(corev1.Pod) bool) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !wanted(pod) })
}

func bound(pods []corev1.Pod) []corev1.Pod {
	return keep(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName != "" })
}

func staying(pods []corev1.Pod) []corev1.Pod {
	return keep(pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp == nil })
}

// meantFor returns the pods, bound or not, that the DaemonSet controller made for a node.
func meantFor(node corev1.Node, pods []corev1.Pod) []corev1.Pod {
	return keep(pods, func(pod corev1.Pod) bool {
		return pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields[0].Values[0] == node.Name
	})
}
