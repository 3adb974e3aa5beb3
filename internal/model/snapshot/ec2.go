package snapshot

import (
	"slices"
	"time"
)

// EC2 is what EC2 said of the cluster's instances and volumes.
type EC2 struct {
	Region string
	// Both maps go by id. A nil entry is one that was asked for and does not exist.
	Instances map[string]*Instance
	Volumes   map[string]*Disk
}

// Instance is an EC2 instance.
type Instance struct {
	// State is pending, running, shutting-down, terminated, stopping or stopped.
	State      string
	Interfaces int
	// Devices lists its EBS volumes, those that are attaching or detaching too.
	Devices []Device
	// AutoScalingGroup is empty for an instance that is in none.
	AutoScalingGroup string

	HopLimit                    int
	MetadataOff, TokensOptional bool
}

// IsOff tells whether the instance can no longer write to a volume.
func (i *Instance) IsOff() bool { return i.State == "stopped" || i.State == "terminated" }

// Device is an EBS volume's attachment to an instance.
type Device struct {
	Instance, Volume string
	// State is attaching, attached, detaching or busy.
	State string
	Since time.Time
}

// Disk is an EBS volume.
type Disk struct {
	// State is creating, available, in-use, deleting, deleted or error.
	State   string
	Zone    string
	KMSKey  string
	Devices []Device
}

// InstanceOf returns what EC2 said of a node, or nil.
func (s *Snapshot) InstanceOf(node *Node) *Instance {
	if s.EC2 == nil {
		return nil
	}
	return s.EC2.Instances[node.Instance]
}

// ForeignDisks counts an instance's EBS volumes that no PersistentVolume stands for: its image's, and any added to it.
func (s *Snapshot) ForeignDisks(node *Node, instance *Instance) int {
	if s.volumeIDs == nil {
		s.volumeIDs = map[string]bool{}
		for _, volume := range s.Volumes {
			s.volumeIDs[volume.ID] = true
		}
	}
	count := 0
	for _, device := range instance.Devices {
		if !s.volumeIDs[device.Volume] && !slices.Contains(node.Attached, device.Volume) {
			count++
		}
	}
	return count
}
