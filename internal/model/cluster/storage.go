package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// The provisioners of EBS volumes.
const (
	DriverProvisioner   = "ebs.csi.aws.com"
	InTreeProvisioner   = "kubernetes.io/aws-ebs"
	AutoModeProvisioner = "ebs.csi.eks.amazonaws.com"
)

// IsEBSDriver tells whether a CSI driver attaches EBS volumes.
func IsEBSDriver(driver string) bool {
	return driver == DriverProvisioner || driver == AutoModeProvisioner
}

// BuiltInClass is the in-tree class that EKS creates in every cluster.
const BuiltInClass = "gp2"

// Class is a StorageClass.
type Class struct {
	Name        string
	Place       Place
	Origins     Origins
	Provisioner string
	Default     bool
	// WaitsForPod is set for volumeBindingMode WaitForFirstConsumer.
	WaitsForPod       bool
	Parameters        map[string]string
	AllowedTopologies []corev1.TopologySelectorTerm
	// Running is set for a class of a running cluster, all of whose classes were listed.
	Running bool
}

// DefaultClassAnnotations mark the default StorageClass.
var DefaultClassAnnotations = []string{
	"storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class",
}

// IsDefaultClass reads the annotations of a StorageClass.
func IsDefaultClass(annotations map[string]string) bool {
	return slices.ContainsFunc(DefaultClassAnnotations, func(key string) bool { return annotations[key] == "true" })
}

// NeedsDriver tells whether the class's volumes go through the EBS CSI driver.
func (c Class) NeedsDriver() bool {
	return c.Provisioner == DriverProvisioner || c.Provisioner == InTreeProvisioner
}

// IsEBS tells whether the class makes EBS volumes, under Auto Mode too.
func (c Class) IsEBS() bool { return c.NeedsDriver() || c.Provisioner == AutoModeProvisioner }

// LookUp returns a parameter by its name in any letter case, as the driver reads it, and whether it is set.
func (c Class) LookUp(name string) (value string, isSet bool) {
	for _, key := range slices.Sorted(maps.Keys(c.Parameters)) {
		if strings.EqualFold(key, name) {
			return c.Parameters[key], true
		}
	}
	return "", false
}

// Parameter is LookUp, with "" for a parameter that is not set.
func (c Class) Parameter(name string) string {
	value, _ := c.LookUp(name)
	return value
}

// AutoModeZoneLabel is where Auto Mode's driver puts a node's zone.
const AutoModeZoneLabel = "topology.ebs.csi.eks.amazonaws.com/zone"

// ZoneKeys lists the topology keys by which a class can name zones.
func (c Class) ZoneKeys() []string {
	switch c.Provisioner {
	case InTreeProvisioner:
		return ZoneLabels // the beta key is translated
	case AutoModeProvisioner:
		return []string{corev1.LabelTopologyZone, AutoModeZoneLabel}
	}
	return []string{corev1.LabelTopologyZone, DriverZoneLabel}
}

// Zones lists the zones, by name or id, that a class is held to, or nothing if it is free.
func (c Class) Zones() []string {
	var zones []string
	for _, term := range c.AllowedTopologies {
		before := len(zones)
		for _, expression := range term.MatchLabelExpressions {
			if expression.Key == ZoneIDLabel || slices.Contains(c.ZoneKeys(), expression.Key) {
				zones = append(zones, expression.Values...)
			}
		}
		if len(zones) == before {
			return nil
		}
	}
	if c.Provisioner == InTreeProvisioner {
		listed := c.Parameter("zone") + "," + c.Parameter("zones")
		zones = append(zones, strings.Fields(strings.ReplaceAll(listed, ",", " "))...)
	}
	return list.Distinct(zones)
}

// AttributesClass is a VolumeAttributesClass.
type AttributesClass struct {
	Name       string
	Place      Place
	Origins    Origins
	Driver     string
	Parameters map[string]string
}

// Claim is a PersistentVolumeClaim, or a template for some.
type Claim struct {
	Namespace, Name string
	Place           Place
	Origins         Origins
	// Class is nil when the claim asks for the default class.
	Class *string
	// Volume names the PersistentVolume that the claim is bound to.
	Volume string
	// Selector picks among the volumes that exist. No volume is made for a claim that has one.
	Selector *metav1.LabelSelector
	// AttributesClass names a VolumeAttributesClass, or is empty.
	AttributesClass string
	AccessModes     []corev1.PersistentVolumeAccessMode
	// Block is set for volumeMode Block.
	Block bool
	// Size is in bytes, and 0 where it is not known.
	Size int64
	// FromSnapshot is set when the volume starts, or may start, with the data of a snapshot or another volume.
	FromSnapshot bool
	// Restores is set when that source is known to be a VolumeSnapshot, and Clones when it is another claim.
	Restores, Clones bool
	// Ephemeral is set for the claim of a generic ephemeral volume, which lives and dies with its pod.
	Ephemeral bool
}

// ClassAskedFor returns the class that a claim or a volume names. The beta annotation still wins over the field.
func ClassAskedFor(annotations map[string]string, storageClassName *string) *string {
	if annotated, isSet := annotations[corev1.BetaStorageClassAnnotation]; isSet {
		return &annotated
	}
	return storageClassName
}

// ZonesOfVolume returns the zones to which the scheduler holds a volume, by its node affinity or else by its labels,
// and the node label that it goes by.
func ZonesOfVolume(affinity *corev1.NodeSelector, labels map[string]string) (label string, zones []string) {
	for _, term := range cmp.Or(affinity, &corev1.NodeSelector{}).NodeSelectorTerms {
		at := slices.IndexFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
			return e.Operator == corev1.NodeSelectorOpIn && slices.Contains(ZoneLabels, e.Key)
		})
		if at < 0 {
			// Terms are alternatives, so one without a zone lifts the others' bound.
			label, zones = "", nil
			break
		}
		label = cmp.Or(label, term.MatchExpressions[at].Key)
		zones = append(zones, term.MatchExpressions[at].Values...)
	}
	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone} {
		if len(zones) == 0 && labels[key] != "" {
			label, zones = key, strings.Split(labels[key], "__")
		}
	}
	return label, list.Distinct(zones)
}

// Volume is a PersistentVolume.
type Volume struct {
	Name    string
	Place   Place
	Origins Origins
	// Driver is one of the provisioners of EBS volumes, and ID the volume's in EC2. Both are empty for other storage.
	Driver, ID string
	Class      string
	Released   bool
	// IsProvisioned is set for a volume that a provisioner made, and so tagged.
	IsProvisioned bool
	// Labels, AccessModes and Size decide which claims can take a volume that is free. Size is 0 where it is not known.
	Labels      map[string]string
	AccessModes []corev1.PersistentVolumeAccessMode
	Size        int64
	// Doomed is set for a bound volume that has been deleted, and that only its finalizers keep.
	Doomed bool
	// LacksFSType is set for a CSI volume that names no file system.
	LacksFSType bool
	// ClaimNamespace and ClaimName are those of its claimRef, and empty without one.
	ClaimNamespace, ClaimName string
	// Zones lists where the volume can be used, and ZoneLabel the node label by which it says so.
	Zones     []string
	ZoneLabel string
	// IsFreeToRoam is set when neither a label nor its node affinity, if it has one, holds its pods to a zone.
	IsFreeToRoam, HasAffinity bool
}

// IsEBS tells whether the volume is on EBS.
func (v Volume) IsEBS() bool { return v.Driver != "" }

// Kubernetes' own kinds of workload. One that an operator runs has the kind of the operator's object.
const (
	StatefulSet = "StatefulSet"
	Deployment  = "Deployment"
	ReplicaSet  = "ReplicaSet"
	DaemonSet   = "DaemonSet"
	Job         = "Job"
	CronJob     = "CronJob"
	Pod         = "Pod"
)

// Workload is something that runs pods.
type Workload struct {
	Kind, Namespace, Name string
	Place                 Place
	Origins               Origins
	// Replicas is how many pods run at once. It is 1 for a DaemonSet, whose nodes decide that.
	Replicas int
	// FirstOrdinal is the number of a StatefulSet's first pod.
	FirstOrdinal int
	// Strategy is a Deployment's, as written and without defaults. Its Type is UnknownText where any of it is unknown.
	Strategy appsv1.DeploymentStrategy
	// Labels, Annotations and Pod are those of the pod template. Pod holds only what decides placement.
	Labels, Annotations map[string]string
	Pod                 corev1.PodSpec
	Requests            Requests
	SetsFSGroup         bool
	AsksForEFA          bool
	// OwnClaims are made anew for each replica; SharedClaims names those that all replicas mount.
	OwnClaims    []Claim
	SharedClaims []string
	// InlineVolumes counts awsElasticBlockStore volumes in the pod template.
	InlineVolumes int
	// Chart is set for a workload of a published chart, whose templates the user cannot edit.
	Chart ChartKeys
}

// ChartKeys says where a release's values keep the settings of a workload. A key is a path with dots, or "" if none is known.
type ChartKeys struct {
	IsPublished bool
	// Strategy takes the whole strategy of a Deployment, and StrategyType only its type.
	Strategy, StrategyType string
	// Of is the release.
	Of *Release
}

// MountsVolumes tells whether the workload's pods mount any claim or EBS volume.
func (w *Workload) MountsVolumes() bool {
	return len(w.OwnClaims)+len(w.SharedClaims)+w.InlineVolumes > 0
}

// Scaler is a HorizontalPodAutoscaler, by the workload that it scales and its most replicas.
type Scaler struct {
	Kind, Namespace, Name string
	Most                  int
}

// Requests is what the scheduler sets aside for one pod.
type Requests struct {
	MilliCPU, MemoryBytes int64
	// Unknown is set when the pod may ask for more.
	Unknown bool
}
