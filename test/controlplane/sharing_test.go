//go:build e2e

package controlplane

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const attachmentsPath = "/apis/storage.k8s.io/v1/volumeattachments"

var ofTheApp = corev1.PodAffinityTerm{
	TopologyKey: corev1.LabelHostname, LabelSelector: metav1.SetAsLabelSelector(map[string]string{roleLabel: "app"}),
}

// onOneClaim stages two nodes and a claim, and returns a Deployment that mounts it, after a change.
// Its pods prefer separate nodes, which makes certain what is chance on a real cluster.
func onOneClaim(t *testing.T, change func(*appsv1.DeploymentSpec)) (*stage, appsv1.Deployment, *cluster.Cluster) {
	s := newStage(t)
	groups := []cluster.Group{{Name: "g", Manager: cluster.Self, Zones: zones[:1], InstanceTypes: types[:1], Start: 2, Max: 2}}
	s.launch(groups...)
	for _, node := range s.nodes {
		managed := map[string]string{"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
		send(t, http.MethodPatch, nodesPath+"/"+node.Name, map[string]any{"metadata": map[string]any{"annotations": managed}})
	}
	pod := corev1.PodSpec{Volumes: []corev1.Volume{mounted("data")}, Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{Weight: 100, PodAffinityTerm: ofTheApp}},
	}}}
	app := appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "app"},
		Spec: appsv1.DeploymentSpec{
			Selector: metav1.SetAsLabelSelector(map[string]string{setLabel: "app"}), Template: template("app", "app", nil, pod),
		},
	}
	change(&app.Spec)
	objects := append(s.bind(map[string]string{"data": zones[0]}), app)
	return s, app, declare(t, groups, objects...)
}

// actAsNodes does once what the attacher and the kubelets would, and returns the pods that run.
// It attaches whatever the attach-detach controller asks for, starts a pod whose node has the volume, and ends deleted ones.
func (s *stage) actAsNodes() (running []corev1.Pod) {
	s.t.Helper()
	// An object may go at any moment, and the next round makes up for a request that fails.
	try := func(method, path string, body any) { _, _ = plane.Request(method, path, body) }
	attached := map[string]bool{}
	for _, attachment := range list[storagev1.VolumeAttachment](s.t, attachmentsPath) {
		try(http.MethodPatch, attachmentsPath+"/"+attachment.Name+"/status", map[string]any{"status": map[string]any{"attached": true}})
		attached[attachment.Spec.NodeName] = attachment.Status.Attached
	}
	ready := corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	for _, pod := range s.pods("app") {
		switch {
		case pod.DeletionTimestamp != nil:
			try(http.MethodDelete, s.core("pods/"+pod.Name)+now, nil)
		case pod.Status.Phase == corev1.PodRunning:
			running = append(running, pod)
		case attached[pod.Spec.NodeName]:
			try(http.MethodPatch, s.core("pods/"+pod.Name+"/status"), map[string]any{"status": ready})
		}
	}
	return running
}

// awaitMultiAttach waits for the controller's refusal, and demands that one pod runs and the other does not.
func (s *stage) awaitMultiAttach() corev1.Pod {
	s.t.Helper()
	isRefusal := func(event corev1.Event) bool { return strings.Contains(event.Message, "Multi-Attach error") }
	var running []corev1.Pod
	await(s.t, "a Multi-Attach error", func() bool {
		running = s.actAsNodes()
		return len(running) > 0 && slices.ContainsFunc(list[corev1.Event](s.t, s.core("events")), isRefusal)
	})
	if pods := staying(s.pods("app")); len(running) != 1 || len(pods) != 2 {
		s.t.Fatalf("%d of %d pods run", len(running), len(pods))
	}
	return running[0]
}

func TestARollingUpdateHangsUnlessTheOldPodGoesFirst(t *testing.T) {
	oldFirst := &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt(0)), MaxUnavailable: new(intstr.FromInt(1))}
	for name, strategy := range map[string]appsv1.DeploymentStrategy{
		"default": {}, "Recreate": {Type: appsv1.RecreateDeploymentStrategyType}, "no surge": {RollingUpdate: oldFirst},
	} {
		t.Run(name, func(t *testing.T) {
			s, app, c := onOneClaim(t, func(spec *appsv1.DeploymentSpec) { spec.Strategy = strategy })
			expectRule(t, c, "rolling-update-deadlock", name == "default")
			s.create(s.apps("deployments"), app)
			await(t, "the first pod", func() bool { return len(s.actAsNodes()) == 1 })

			app.Spec.Template.Labels["release"] = "2"
			send(t, http.MethodPut, s.apps("deployments/app"), app)
			if name == "default" {
				if running := s.awaitMultiAttach(); running.Labels["release"] != "" {
					t.Error("the new pod runs")
				}
				return
			}
			await(t, "the new pod", func() bool {
				running := s.actAsNodes()
				return len(running) == 1 && running[0].Labels["release"] == "2"
			})
		})
	}
}

func TestReplicasShareAClaimOnlyOnOneNode(t *testing.T) {
	for name, together := range map[string]bool{"free": false, "together": true} {
		t.Run(name, func(t *testing.T) {
			s, app, c := onOneClaim(t, func(spec *appsv1.DeploymentSpec) {
				spec.Replicas = new(int32(2))
				if together {
					spec.Template.Spec.Affinity.PodAffinity = &corev1.PodAffinity{
						RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{ofTheApp},
					}
				}
			})
			expectRule(t, c, "claim-shared-across-nodes", !together)
			s.create(s.apps("deployments"), app)
			if together {
				await(t, "both pods", func() bool { return len(s.actAsNodes()) == 2 })
			} else {
				s.awaitMultiAttach()
			}
		})
	}
}
