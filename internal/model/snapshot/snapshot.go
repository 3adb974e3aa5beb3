// Package snapshot is the plain model of a running cluster at one moment. It holds only what bears on EBS volumes,
// and so nothing of a pod's environment.
package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// Kind is a kind of Kubernetes object.
type Kind string

// The kinds that a snapshot is made of.
const (
	Nodes       Kind = "Node"
	CSINodes    Kind = "CSINode"
	Classes     Kind = "StorageClass"
	Volumes     Kind = "PersistentVolume"
	Claims      Kind = "PersistentVolumeClaim"
	Attachments Kind = "VolumeAttachment"
	Pods        Kind = "Pod"
	Events      Kind = "Event"
	DaemonSets  Kind = "DaemonSet"
	Deployments Kind = "Deployment"
	// Budgets are read with the declared objects. A snapshot only tells whether they were seen.
	Budgets Kind = "PodDisruptionBudget"
)

// Name names an object within its namespace.
type Name struct{ Namespace, Name string }

func (n Name) String() string { return n.Namespace + "/" + n.Name }

// Snapshot is a cluster as it was read. Its kinds are listed one by one, so an object may name one that is not here.
type Snapshot struct {
	// Now is the API server's time, or the newest one in a dump.
	Now time.Time

	Nodes map[string]*Node
	// Registrations holds, by node and then by driver, what the CSINodes say.
	Registrations map[string]map[string]Registration
	Classes       map[string]cluster.Class
	Volumes       map[string]*Volume
	Claims        map[Name]*Claim
	Attachments   map[string]*Attachment
	Pods          map[Name]*Pod
	Events        []Event
	// Expandable holds the classes whose claims may grow.
	Expandable map[string]bool

	// Plugins are the driver's DaemonSets.
	Plugins []cluster.Plugin
	// Controllers gives the replicas that each of the driver's Deployments asks for.
	Controllers map[Name]int
	// Driver is the release that the controller's image names, if it names one.
	Driver release.Version
	// Network holds the settings of the VPC CNI, if that runs.
	Network attach.Network

	// Unseen lists the kinds that were not read, or not in every namespace.
	// The absence of such an object means nothing.
	Unseen []Unseen
	// EC2 is nil unless it was asked.
	EC2 *EC2

	volumeIDs map[string]bool // worked out when first asked for
}

// Unseen is a kind that was not read whole.
type Unseen struct {
	Kind Kind
	// Reason is a sentence, and Step the one that would make the kind readable.
	Reason string
	Step   gap.Step
}

// New returns an empty snapshot.
func New() *Snapshot {
	return &Snapshot{
		Nodes: map[string]*Node{}, Registrations: map[string]map[string]Registration{},
		Classes: map[string]cluster.Class{}, Volumes: map[string]*Volume{}, Claims: map[Name]*Claim{},
		Attachments: map[string]*Attachment{}, Pods: map[Name]*Pod{}, Controllers: map[Name]int{},
		Expandable: map[string]bool{},
	}
}

// Apply lays what the user states over what was read.
func (s *Snapshot) Apply(stated cluster.Settings) {
	s.Driver, s.Network = cmp.Or(stated.DriverRelease(), s.Driver), stated.Network.Over(s.Network)
}

// Shows tells whether every object of these kinds was read.
func (s *Snapshot) Shows(kinds ...Kind) bool {
	return !slices.ContainsFunc(s.Unseen, func(u Unseen) bool { return slices.Contains(kinds, u.Kind) })
}

// HasScaled tells whether an event shows an autoscaler at work, which may run outside the cluster.
func (s *Snapshot) HasScaled() bool {
	return slices.ContainsFunc(s.Events, func(event Event) bool { return strings.HasSuffix(event.Reason, "ScaleUp") })
}

// Event is an event of a pod or a claim.
type Event struct {
	Kind   Kind
	Object Name
	// UID tells the object from an earlier one of the same name.
	UID             string
	Reason, Message string
	First, Last     time.Time
	// OutOfSpace is set for a probe whose output, which is not kept, says that a disk is full.
	OutOfSpace bool
}

// Condition is one of an object's conditions. The zero value is one that the object lacks.
type Condition struct {
	Status, Reason, Message string
	Since                   time.Time
}

// IsTrue tells whether the condition holds.
func (c Condition) IsTrue() bool { return c.Status == "True" }

// IsFalse tells whether it is known not to hold.
func (c Condition) IsFalse() bool { return c.Status == "False" }
