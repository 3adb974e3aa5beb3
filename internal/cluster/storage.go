package cluster

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The provisioners of EBS volumes.
const (
	DriverProvisioner   = "ebs.csi.aws.com"
	InTreeProvisioner   = "kubernetes.io/aws-ebs"
	AutoModeProvisioner = "ebs.csi.eks.amazonaws.com"
)

// BuiltInClass is the in-tree class that EKS creates in every cluster.
const BuiltInClass = "gp2"

// Class is a StorageClass.
type Class struct {
	Name        string
	Place       Place
	Provisioner string
	Default     bool
	// WaitsForPod is set for volumeBindingMode WaitForFirstConsumer.
	WaitsForPod       bool
	Parameters        map[string]string
	AllowedTopologies []corev1.TopologySelectorTerm
}

// IsDefaultClass reads the annotations that mark the default StorageClass.
func IsDefaultClass(annotations map[string]string) bool {
	return annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
		annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
}

// NeedsDriver tells whether the class's volumes go through the EBS CSI driver.
func (c Class) NeedsDriver() bool {
	return c.Provisioner == DriverProvisioner || c.Provisioner == InTreeProvisioner
}

// IsEBS tells whether the class makes EBS volumes, under Auto Mode too.
func (c Class) IsEBS() bool { return c.NeedsDriver() || c.Provisioner == AutoModeProvisioner }

// Parameter returns a parameter by its name in any letter case, as the driver reads it.
func (c Class) Parameter(name string) string {
	for key, value := range c.Parameters {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// Claim is a PersistentVolumeClaim, or a template for some.
type Claim struct {
	Namespace, Name string
	Place           Place
	// Class is nil when the claim asks for the default class.
	Class *string
	// Volume names the PersistentVolume that the claim is bound to.
	Volume string
}

// Volume is a PersistentVolume on EBS.
type Volume struct {
	Name     string
	Place    Place
	Class    string
	Released bool
	// Zones lists where the volume can be used, and ZoneLabel the node label by which it says so.
	Zones     []string
	ZoneLabel string
}

// Workload is a StatefulSet or a Deployment.
type Workload struct {
	Kind, Namespace, Name string
	Place                 Place
	Replicas              int
	// Labels, Annotations and Pod are those of the pod template. Pod holds only what decides placement.
	Labels, Annotations map[string]string
	Pod                 corev1.PodSpec
	// OwnClaims are made anew for each replica; SharedClaims names those that all replicas mount.
	OwnClaims    []Claim
	SharedClaims []string
	// InlineVolumes counts awsElasticBlockStore volumes in the pod template.
	InlineVolumes int
}
