package live

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
)

func (c *collector) pod(pod *corev1.Pod) {
	p := &snapshot.Pod{
		Name: nameOf(pod), UID: string(pod.UID), Labels: pod.Labels, Created: c.saw(pod.CreationTimestamp),
		Finalizers: pod.Finalizers, Owner: ownerOf(pod), Node: pod.Spec.NodeName,
		Requests: cluster.RequestsOf(pod),
		Phase:    pod.Status.Phase, Reason: pod.Status.Reason,
	}
	if pod.DeletionTimestamp != nil {
		p.Deadline = pod.DeletionTimestamp.Time // may lie ahead, so it says nothing of the time
	}
	addVolumes(p, pod.Spec.Volumes)
	if own := placementOf(pod.Spec); !reflect.DeepEqual(c.placements[p.Owner], &own) {
		c.placements[p.Owner] = &own
	}
	p.Placement, p.AsksForMore = c.placements[p.Owner], len(pod.Spec.ResourceClaims) > 0
	for _, container := range pod.Spec.Containers {
		p.Scaler = cmp.Or(p.Scaler, kube.ScalerOf(container))
		p.AsksForMore = p.AsksForMore ||
			slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 })
	}
	c.podStatus(p, pod.Status)
	if p.HasVolumes() {
		addContainers(p, pod)
	}
	if at := slices.IndexFunc(pod.Spec.Containers, kube.IsDriver); at >= 0 {
		p.Part = partOf(pod.Spec.Containers[at], p.Owner.Kind)
		p.HasRole = slices.ContainsFunc(pod.Spec.Containers[at].Env, givesRole)
		p.FailedCheck = failedCheck(pod.Status)
	}
	c.Pods[p.Name] = p
}

func addVolumes(p *snapshot.Pod, volumes []corev1.Volume) {
	for _, volume := range volumes {
		switch claim := claimOf(p, volume); {
		case claim != "" && !slices.Contains(p.Claims, claim):
			p.Claims = append(p.Claims, claim)
			p.HasEphemeralClaim = p.HasEphemeralClaim || volume.Ephemeral != nil
		case volume.AWSElasticBlockStore != nil:
			p.InlineVolumes = append(p.InlineVolumes, lastSegment(volume.AWSElasticBlockStore.VolumeID))
		}
	}
}

// claimOf returns "" for a volume of another kind.
func claimOf(p *snapshot.Pod, volume corev1.Volume) string {
	switch {
	case volume.PersistentVolumeClaim != nil:
		return volume.PersistentVolumeClaim.ClaimName
	case volume.Ephemeral != nil:
		return p.Name.Name + "-" + volume.Name
	}
	return ""
}

func placementOf(spec corev1.PodSpec) corev1.PodSpec {
	return corev1.PodSpec{
		NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Tolerations: spec.Tolerations,
		SchedulingGates: spec.SchedulingGates, HostNetwork: spec.HostNetwork,
		TopologySpreadConstraints: spec.TopologySpreadConstraints,
		Priority:                  spec.Priority, PreemptionPolicy: spec.PreemptionPolicy,
	}
}

func (c *collector) podStatus(p *snapshot.Pod, status corev1.PodStatus) {
	for _, condition := range status.Conditions {
		read := snapshot.Condition{Status: string(condition.Status), Since: c.saw(condition.LastTransitionTime)}
		switch condition.Type {
		case corev1.PodScheduled:
			read.Reason, read.Message = condition.Reason, redact(condition.Message)
			p.Scheduled = read
		case corev1.PodReady:
			p.Ready = read
		case corev1.PodReadyToStartContainers:
			p.Mounted = read.IsTrue()
		}
	}
	p.Mounted = p.Mounted || status.Phase == corev1.PodRunning
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		switch waiting := container.State.Waiting; {
		case waiting == nil:
			p.Mounted = p.Mounted || container.State != corev1.ContainerState{}
		case waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing":
			p.Mounted = true
			// The message is left out, as it may quote the pod's environment.
			if p.Trouble == "" || container.Name == cluster.DriverContainer {
				p.Trouble = container.Name + " is in " + waiting.Reason
			}
		}
	}
}

func ownerOf(pod *corev1.Pod) snapshot.Owner {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return snapshot.Owner{}
	}
	name, hashed := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	if owner.Kind == cluster.ReplicaSet && hashed {
		return snapshot.Owner{Kind: cluster.Deployment, Name: name}
	}
	return snapshot.Owner{Kind: owner.Kind, Name: owner.Name}
}

// eventReasons are those that bear on volumes, on placement, or on the driver's health.
var eventReasons = []string{
	"FailedScheduling", "TriggeredScaleUp", "NotTriggerScaleUp", "Nominated",
	"FailedBinding", "ProvisioningFailed", "ExternalProvisioning",
	"FailedAttachVolume", "SuccessfulAttachVolume", "FailedMount", "FailedMapVolume",
	"VolumePermissionChangeInProgress", "VolumeResizeFailed", "FileSystemResizeFailed", "ExternalExpanding",
	"FailedCreatePodSandBox", "Unhealthy",
}

func (c *collector) event(event *corev1.Event) {
	times := []metav1.Time{event.CreationTimestamp, event.LastTimestamp, metav1.Time(event.EventTime)}
	if event.Series != nil {
		times = append(times, metav1.Time(event.Series.LastObservedTime))
	}
	last := c.saw(slices.MaxFunc(times, func(a, b metav1.Time) int { return a.Compare(b.Time) }))

	about := event.InvolvedObject
	kind := snapshot.Kind(about.Kind)
	// The output of a probe is the application's own text. Only a status code is kept, or that a disk is full.
	isOutput := event.Reason == "Unhealthy" && !strings.Contains(event.Message, "HTTP probe failed with statuscode")
	kept := snapshot.Event{
		Kind: kind, Object: snapshot.Name{Namespace: about.Namespace, Name: about.Name}, UID: string(about.UID),
		Reason: event.Reason, First: event.FirstTimestamp.Time, Last: last, OutOfSpace: isOutput && saysFull(event.Message),
	}
	if kind != snapshot.Pods && kind != snapshot.Claims || !slices.Contains(eventReasons, event.Reason) {
		return
	}
	if !isOutput {
		kept.Message = redact(event.Message)
	} else if !kept.OutOfSpace {
		return
	}
	c.Events = append(c.Events, kept)
}
