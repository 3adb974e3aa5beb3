//go:build e2e

// Package incidents stages stuck pods on a real control plane, and asks the built command about them.
// The scheduler, the binder and the workload, eviction, protection and attach-detach controllers are real.
// The tests stand in for the kubelet, the driver and its sidecars, with the messages of their source.
package incidents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

var plane = kube.Plane{Controllers: []string{
	"daemonset-controller", "deployment-controller", "replicaset-controller", "taint-eviction-controller",
	"persistentvolume-binder-controller", "persistentvolume-attach-detach-controller",
	"statefulset-controller", "persistentvolumeclaim-protection-controller", "persistentvolume-protection-controller",
}}

func TestMain(m *testing.M) {
	defer plane.Stop()
	m.Run()
}

const (
	zoneA, zoneB, emptyZone = "us-east-1a", "us-east-1b", "us-east-1c"

	nodesPath       = "/api/v1/nodes"
	volumesPath     = "/api/v1/persistentvolumes/"
	storagePath     = "/apis/storage.k8s.io/v1/"
	attachmentsPath = storagePath + "volumeattachments"
	driverPods      = "/api/v1/namespaces/kube-system/pods"
	controllerPath  = "/apis/apps/v1/namespaces/kube-system/deployments/ebs-csi-controller"
	// password is in the environment of every pod, and must be in no output.
	password = "hunter2-in-env"
)

// stage is a namespace with nodes of its own, which only its pods select.
type stage struct {
	*testing.T
	name string
}

func newStage(t *testing.T, name string) stage {
	s := stage{t, name}
	s.create("/api/v1/namespaces", "metadata: {name: %s}", name)
	return s
}

func (s stage) core(kind string) string { return "/api/v1/namespaces/" + s.name + "/" + kind }

func (s stage) create(path, format string, arguments ...any) {
	s.Helper()
	plane.Send(s, http.MethodPost, path, fmt.Sprintf(format, arguments...))
}

func (s stage) patch(path, format string, arguments ...any) {
	s.Helper()
	plane.Send(s, http.MethodPatch, path, json.RawMessage(fmt.Sprintf(format, arguments...)))
}

// remove deletes an object, once it has the finalizer that an API server would give it at once.
func (s stage) remove(path string) {
	s.Helper()
	plane.Await(s, "a finalizer on "+path, func() bool {
		return strings.Contains(string(plane.Send(s, http.MethodGet, path, nil)), "-protection")
	})
	plane.Send(s, http.MethodDelete, path, nil)
}

// await returns the first object at a path that passes a test, once there is one.
func await[T any](s stage, what, path string, test func(T) bool) (found T) {
	s.Helper()
	plane.Await(s, what, func() bool {
		all := kube.List[T](s, &plane, path)
		at := slices.IndexFunc(all, test)
		if at >= 0 {
			found = all[at]
		}
		return at >= 0
	})
	return found
}

func timestamp() string { return time.Now().UTC().Format(time.RFC3339) }

// installDriver makes objects that have the driver's shape. Its plugin tolerates only the start-up taint.
func installDriver(s stage) {
	const container = `{name: ebs-plugin, image: "example.com/aws-ebs-csi-driver:v1.64.0", args: [%s]}`
	const workload = `{metadata: {name: %s}, spec: {%s selector: {matchLabels: {app: %[1]s}},
template: {metadata: {labels: {app: %[1]s}}, spec: {%[3]s containers: [%s]}}}}`
	const apps = "/apis/apps/v1/namespaces/kube-system/"
	s.create(storagePath+"csidrivers", "metadata: {name: %s}", cluster.DriverProvisioner)
	s.create(apps+"daemonsets", workload, "ebs-csi-node", "",
		"tolerations: [{key: "+cluster.StartupTaintKey+", operator: Exists}],", fmt.Sprintf(container, "node"))
	s.create(apps+"daemonsets", workload, "aws-node", "", "nodeSelector: {none: none},",
		`{name: aws-node, image: "example.com/amazon-k8s-cni:v1.20.4"}`)
	s.create(apps+"deployments", workload, "ebs-csi-controller", "replicas: 1,",
		"nodeSelector: {stage: "+s.name+"},", fmt.Sprintf(container, "controller"))
	for name, parameters := range map[string]string{"gp3": "type: gp3", "sealed": "kmsKeyId: alias/sealed", "fast": `iops: "9999999"`} {
		s.create(storagePath+"storageclasses",
			"{metadata: {name: %s}, provisioner: %s, volumeBindingMode: WaitForFirstConsumer, parameters: {%s}}",
			name, cluster.DriverProvisioner, parameters)
	}
}

func (s stage) controllerPod() corev1.Pod {
	return await(s, "the controller's pod", driverPods+"?labelSelector=app=ebs-csi-controller", func(pod corev1.Pod) bool {
		return pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil
	})
}

// machine is what a node is launched with. The zero value is an m7i.large in zone A.
type machine struct{ zone, instanceType, taint string }

// launch does what a kubelet does when it starts.
func (s stage) launch(suffix string, m machine) string {
	s.Helper()
	name := s.name + "-" + suffix
	zone := cmp.Or(m.zone, zoneA)
	s.create(nodesPath, `
metadata:
  name: %s
  annotations: {volumes.kubernetes.io/controller-managed-attach-detach: "true"}
  labels: {stage: %s, eks.amazonaws.com/nodegroup: %[1]s, kubernetes.io/hostname: %[1]s, kubernetes.io/os: linux,
    topology.kubernetes.io/zone: %[3]s, node.kubernetes.io/instance-type: %s}
spec: {providerID: "aws:///%[3]s/i-%[1]s", taints: [%[5]s]}
status:
  capacity: {cpu: "2", memory: 8Gi, pods: "29"}
  nodeInfo: {kubeletVersion: v1.33.5-eks-1, osImage: Amazon Linux 2023.9}
  conditions: [{type: Ready, status: "True", lastTransitionTime: %q}]`,
		name, s.name, zone, cmp.Or(m.instanceType, "m7i.large"), m.taint, timestamp())
	s.create(storagePath+"csinodes", "{metadata: {name: %s}, spec: {drivers: []}}", name)
	return name
}

func (s stage) pluginPod(node string) corev1.Pod {
	return await(s, "a plugin on "+node, driverPods+"?labelSelector=app=ebs-csi-node", func(pod corev1.Pod) bool {
		return pod.Spec.NodeName == node
	})
}

// register does what the plugin and the kubelet do once the plugin runs.
func (s stage) register(node string, limit int) {
	s.Helper()
	s.run(s.pluginPod(node))
	s.patch(storagePath+"csinodes/"+node, `{"spec": {"drivers": [{"name": %q, "nodeID": "i-%s", "allocatable": {"count": %d}}]}}`,
		cluster.DriverProvisioner, node, limit)
}

// node returns a node with a working plugin.
func (s stage) node(suffix string, m machine, limit int) string {
	s.Helper()
	name := s.launch(suffix, m)
	s.register(name, limit)
	return name
}

func podPath(pod corev1.Pod) string {
	return "/api/v1/namespaces/" + pod.Namespace + "/pods/" + pod.Name
}

func (s stage) run(pod corev1.Pod) {
	s.Helper()
	s.patch(podPath(pod)+"/status", `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`)
}

func (s stage) crash(pod corev1.Pod) {
	s.Helper()
	s.patch(podPath(pod)+"/status", `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}],
		"containerStatuses": [{"name": "ebs-plugin", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}}`)
}

// fill has a pod's container crash on its volume "data".
func (s stage) fill(pod corev1.Pod) {
	s.Helper()
	s.patch(podPath(pod)+"/status", `{"status": {"conditions": [{"type": "Ready", "status": "False"}], "containerStatuses": [{"name": "app",
		"restartCount": 9, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
		"lastState": {"terminated": {"exitCode": 1, "message": "write /data/%s: no space left on device"}}}]}}`, password)
}

// claim makes a claim that has no volume yet.
func (s stage) claim(name, spec string) {
	s.Helper()
	s.create(s.core("persistentvolumeclaims"), "{metadata: {name: %s}, spec: {resources: {requests: {storage: 1Gi}}, %s}}", name, spec)
}

// pinnedClaim makes a claim for which the scheduler has chosen a node that is gone.
func (s stage) pinnedClaim(name string) {
	s.Helper()
	s.claim(name, newClaim+"gp3")
	s.patch(s.core("persistentvolumeclaims/"+name), `{"metadata": {"annotations": {%q: "gone"}}}`, snapshot.SelectedNodeAnnotation)
	s.provision(name, `failed to get target node: node "gone" not found`)
}

func (s stage) volumeOf(claim string) string { return s.name + "-" + claim }

// volumes makes claims that are bound to volumes in a zone.
func (s stage) volumes(zone string, claims ...string) {
	s.Helper()
	for _, claim := range claims {
		s.create("/api/v1/persistentvolumes", `
metadata: {name: %s}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: gp3
  claimRef: {namespace: %s, name: %s}
  csi: {driver: %s, volumeHandle: vol-%[1]s}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [%[5]s]}]}]}}`,
			s.volumeOf(claim), s.name, claim, cluster.DriverProvisioner, zone)
	}
	for _, claim := range claims {
		// The binder would take its periodic round to notice a volume that it has not seen when the claim comes.
		await(s, "the binder to see "+claim, "/api/v1/persistentvolumes?fieldSelector=metadata.name="+s.volumeOf(claim),
			func(volume corev1.PersistentVolume) bool { return volume.Status.Phase != corev1.VolumePending })
		s.claim(claim, "accessModes: [ReadWriteOnce], storageClassName: gp3, volumeName: "+s.volumeOf(claim))
	}
	for _, claim := range claims {
		s.awaitClaim(claim, func(c corev1.PersistentVolumeClaim) bool { return c.Status.Phase == corev1.ClaimBound })
	}
}

func (s stage) awaitClaim(name string, test func(corev1.PersistentVolumeClaim) bool) {
	s.Helper()
	await(s, "claim "+name, s.core("persistentvolumeclaims?fieldSelector=metadata.name="+name), test)
}

// podSpec mounts claims. The further fields end in a comma.
func (s stage) podSpec(further, cpu string, claims ...string) string {
	var volumes, mounts string
	for _, claim := range claims {
		volumes += fmt.Sprintf("{name: %s, persistentVolumeClaim: {claimName: %[1]s}},", claim)
		mounts += fmt.Sprintf("{name: %s, mountPath: /%[1]s},", claim)
	}
	return fmt.Sprintf(`{%s nodeSelector: {stage: %s}, volumes: [%s], containers: [{name: app, image: app, volumeMounts: [%s],
env: [{name: PASSWORD, value: %s}], resources: {requests: {cpu: %q}}}]}`, further, s.name, volumes, mounts, password, cpu)
}

func (s stage) pod(name string, claims ...string) {
	s.Helper()
	s.podWith(name, s.podSpec("", "10m", claims...))
}

func (s stage) podWith(name, spec string) {
	s.Helper()
	s.create(s.core("pods"), "{metadata: {name: %s}, spec: %s}", name, spec)
}

// scheduled waits until a pod whose name begins so has a node and has not been started.
func (s stage) scheduled(prefix string) corev1.Pod {
	s.Helper()
	return await(s, prefix+" to get a node", s.core("pods"), func(pod corev1.Pod) bool {
		return strings.HasPrefix(pod.Name, prefix) && pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending
	})
}

// refused waits until the scheduler says this of the pod "app".
func (s stage) refused(symptom string) {
	s.Helper()
	await(s, "the scheduler to say "+symptom, s.core("pods"), func(pod corev1.Pod) bool {
		says := func(condition corev1.PodCondition) bool { return strings.Contains(condition.Message, symptom) }
		return pod.Name == "app" && slices.ContainsFunc(pod.Status.Conditions, says)
	})
}

// answer does what the attacher does with the attach-detach controller's request: it succeeds, or fails with a message.
func (s stage) answer(claim, failure string) {
	s.Helper()
	path := attachmentsPath + "/" + s.attachment(claim).Name + "/status"
	if failure == "" {
		s.patch(path, `{"status": {"attached": true}}`)
	} else {
		s.patch(path, `{"status": {"attachError": {"message": %q}}}`, failure)
	}
}

func (s stage) attachment(claim string) storagev1.VolumeAttachment {
	s.Helper()
	return await(s, "an attachment of "+claim, attachmentsPath, func(a storagev1.VolumeAttachment) bool {
		return *a.Spec.Source.PersistentVolumeName == s.volumeOf(claim)
	})
}

// start takes a pod all the way to Running.
func (s stage) start(prefix string, claims ...string) corev1.Pod {
	s.Helper()
	pod := s.scheduled(prefix)
	for _, claim := range claims {
		s.answer(claim, "")
	}
	s.run(pod)
	return pod
}

// provision waits until it is the provisioner's turn, and fails with these messages.
func (s stage) provision(claim string, failures ...string) {
	s.Helper()
	s.awaitClaim(claim, func(c corev1.PersistentVolumeClaim) bool {
		return c.Annotations["volume.kubernetes.io/storage-provisioner"] != ""
	})
	for _, failure := range failures {
		s.event("PersistentVolumeClaim", claim, "ProvisioningFailed", failure)
	}
}

func (s stage) event(kind, name, reason, message string) {
	s.Helper()
	s.create(s.core("events"), `{metadata: {generateName: event-}, involvedObject: {kind: %s, namespace: %s, name: %s},
type: Warning, reason: %s, message: %q, lastTimestamp: %q}`, kind, s.name, name, reason, message, timestamp())
}

func (s stage) awaitEvent(fragment string) {
	s.Helper()
	await(s, "an event with "+fragment, s.core("events"), func(e corev1.Event) bool { return strings.Contains(e.Message, fragment) })
}

func (s stage) cordon(node string) { s.patch(nodesPath+"/"+node, `{"spec": {"unschedulable": true}}`) }

// rollOut starts a Deployment's pod with a volume, and then has its successor placed on another node.
func (s stage) rollOut(strategy string) (old, successor corev1.Pod) {
	s.Helper()
	first := s.node("1", machine{}, 31)
	s.volumes(zoneA, "data")
	path := "/apis/apps/v1/namespaces/" + s.name + "/deployments"
	s.create(path, `{metadata: {name: web}, spec: {strategy: %s, selector: {matchLabels: {app: web}},
template: {metadata: {labels: {app: web}}, spec: %s}}}`, strategy, s.podSpec("terminationGracePeriodSeconds: 3600,", "10m", "data"))
	old = s.start("web", "data")
	s.cordon(first)
	s.node("2", machine{}, 31)
	s.patch(path+"/web", `{"spec": {"template": {"metadata": {"annotations": {"release": "2"}}}}}`)
	successor = s.scheduled("web")
	s.awaitEvent("Multi-Attach error")
	return old, successor
}
