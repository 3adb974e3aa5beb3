package snapshot

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Pod is a Pod. One without volumes keeps only what it takes from its node.
type Pod struct {
	Name
	UID     string
	Labels  map[string]string
	Created time.Time
	// Deadline is when a deleted pod should be gone, and zero for any other.
	Deadline   time.Time
	Finalizers []string
	Owner      Owner

	Node     string
	Requests cluster.Resources
	// Placement holds what chooses its node, with the priority and the scheduling gates. Pods may share one.
	Placement *corev1.PodSpec
	// AsksForMore is set when it needs a host port or a dynamic resource, which Placement does not hold.
	AsksForMore bool
	// Claims names its claims, those of ephemeral volumes too. InlineVolumes holds the ids of in-tree volumes.
	Claims, InlineVolumes []string
	// HasEphemeralClaim is set when a claim is deleted with the pod.
	HasEphemeralClaim bool

	Phase corev1.PodPhase
	// Reason is why the pod failed.
	Reason           string
	Scheduled, Ready Condition
	// Mounted is set once the kubelet has got past the pod's volumes.
	Mounted bool
	// Trouble is why a container does not run, such as "ebs-plugin is in CrashLoopBackOff", or empty.
	Trouble string
	// Crash is nil unless a container has failed and is not ready again.
	Crash *Crash
	// SlowCreation holds the words with which the runtime gave up on creating a container in time, or is empty.
	SlowCreation string
	// Stopped is set when it has containers, and none of them runs.
	Stopped bool

	// Scaler is set for a pod that adds nodes.
	Scaler Scaler
	// Part is set for the driver's own pods.
	Part Part
	// HasRole is set for a pod of the driver that is given an IAM role of its own.
	HasRole bool
	// FailedCheck is what the driver's health check said, if that made a sidecar exit.
	FailedCheck string
}

// Crash is how a container last failed. Its last words are not kept, as they are the application's and may hold anything.
type Crash struct {
	Container          string
	ExitCode, Restarts int
	Ended              time.Time
	// Restarted is set while the container runs again.
	Restarted bool
	// OutOfSpace is set when its last words say that a disk is full, and do not show that it is no claim's.
	OutOfSpace bool
	// Claims are those that it may write to. Named is the one under whose path it ran out of space, or empty.
	Claims []string
	Named  string
}

// Owner is what made a pod. A Deployment stands for its ReplicaSets.
type Owner struct{ Kind, Name string }

// Scaler is a program that adds nodes for pods that wait.
type Scaler string

// The scalers.
const (
	Karpenter  Scaler = "Karpenter"
	Autoscaler Scaler = "Cluster Autoscaler"
)

// Part is a part of the driver.
type Part string

// The parts.
const (
	NodePlugin Part = "node plugin"
	Controller Part = "controller"
)

// HasEnded tells whether the pod's containers will not run again.
func (p *Pod) HasEnded() bool { return p.Phase == corev1.PodSucceeded || p.Phase == corev1.PodFailed }

// IsDeleted tells whether the pod is Terminating.
func (p *Pod) IsDeleted() bool { return !p.Deadline.IsZero() }

// HasVolumes tells whether the pod mounts a claim or an EBS volume.
func (p *Pod) HasVolumes() bool { return len(p.Claims)+len(p.InlineVolumes) > 0 }
