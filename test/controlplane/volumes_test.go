//go:build e2e

package controlplane

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const tooManyVolumes = "exceed max volume count"

// volumeAndClaim returns an EBS volume in a zone, and a claim that the binder will bind to it.
func (s *stage) volumeAndClaim(claim, zone string) (corev1.PersistentVolume, corev1.PersistentVolumeClaim) {
	name := s.namespace + "-" + claim
	size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	modes := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	inZone := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{chart.In(cluster.DriverZoneLabel, zone)}}
	volume := corev1.PersistentVolume{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolume"}, ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: size, AccessModes: modes, ClaimRef: &corev1.ObjectReference{Namespace: s.namespace, Name: claim},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: cluster.DriverProvisioner, VolumeHandle: name},
			},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{inZone}}},
		},
	}
	return volume, corev1.PersistentVolumeClaim{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: claim},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: modes, Resources: corev1.VolumeResourceRequirements{Requests: size},
		},
	}
}

// bind creates claims with volumes in these zones, and waits for the binder. It returns the objects that it sent.
func (s *stage) bind(zoneByClaim map[string]string) []any {
	s.t.Helper()
	var objects []any
	for _, name := range slices.Sorted(maps.Keys(zoneByClaim)) {
		volume, claim := s.volumeAndClaim(name, zoneByClaim[name])
		s.create(volumesPath, volume)
		claim.Spec.VolumeName = volume.Name
		s.create(s.core("persistentvolumeclaims"), claim)
		objects = append(objects, volume, claim)
	}
	await(s.t, "the binder", func() bool {
		isUnbound := func(c corev1.PersistentVolumeClaim) bool { return c.Status.Phase != corev1.ClaimBound }
		return !slices.ContainsFunc(list[corev1.PersistentVolumeClaim](s.t, s.core("persistentvolumeclaims")), isUnbound)
	})
	return objects
}

func mounted(claim string) corev1.Volume {
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
	return corev1.Volume{Name: claim, VolumeSource: source}
}

// provision creates bound claims with EBS volumes in a zone, and returns what a pod needs to mount each.
func (s *stage) provision(count int, zone string) []corev1.Volume {
	s.t.Helper()
	volumes := make([]corev1.Volume, count)
	zoneByClaim := map[string]string{}
	for i := range volumes {
		volumes[i] = mounted(fmt.Sprint("data-", i))
		zoneByClaim[volumes[i].Name] = zone
	}
	s.bind(zoneByClaim)
	return volumes
}

// mount creates a pod of the role "app" for each volume.
func (s *stage) mount(volumes []corev1.Volume, spec corev1.PodSpec) {
	s.t.Helper()
	for i, volume := range volumes {
		spec.Volumes = volumes[i : i+1]
		s.create(s.core("pods"), barePod(volume.Name, "app", spec))
	}
}

// reportLimit does what a node's plugin and kubelet do, and waits until the scheduler refuses one volume more.
func (s *stage) reportLimit(node corev1.Node, limit int, volumes []corev1.Volume) {
	s.t.Helper()
	s.create("/apis/storage.k8s.io/v1/csinodes", storagev1.CSINode{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name},
		Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{
			Name: cluster.DriverProvisioner, NodeID: node.Name, Allocatable: &storagev1.VolumeNodeResources{Count: new(int32(limit))},
		}}},
	})
	await(s.t, "the scheduler to learn the limit", func() bool {
		s.create(s.core("pods"), barePod("probe", "probe", corev1.PodSpec{
			NodeSelector: map[string]string{corev1.LabelHostname: node.Name}, Tolerations: tolerateAll, Volumes: volumes[:limit+1],
		}))
		defer send(s.t, http.MethodDelete, s.core("pods/probe")+now, nil)
		return strings.Contains(symptom(s.settled("probe", 1)[0]), tooManyVolumes)
	})
}

// expect waits until this many pods are bound, and all others Pending with the symptom.
func (s *stage) expect(role string, wantBound, wantPending int, wantSymptom string) {
	s.t.Helper()
	await(s.t, fmt.Sprintf("%d bound %s pods, and %d with %q", wantBound, role, wantPending, wantSymptom), func() bool {
		pods := s.pods(role)
		if len(bound(pods)) > wantBound {
			s.t.Fatalf("%d %s pods are bound, not %d", len(bound(pods)), role, wantBound)
		}
		pending := keep(pods, func(pod corev1.Pod) bool {
			return pod.Spec.NodeName == "" && strings.Contains(symptom(pod), wantSymptom)
		})
		return len(bound(pods)) == wantBound && len(pending) == wantPending
	})
}
