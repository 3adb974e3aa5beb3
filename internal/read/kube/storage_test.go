package kube_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func line(n int) cluster.Place { return cluster.Place{File: "0.yaml", Line: n} }

func TestStorageClass(t *testing.T) {
	same(t, "classes", read(t, `apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: ebs.csi.aws.com
volumeBindingMode: WaitForFirstConsumer
parameters: {iops: 3000}
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]`).Classes, []cluster.Class{{
		Name: "fast", Place: line(1), Provisioner: cluster.DriverProvisioner, Default: true, WaitsForPod: true,
		Parameters: map[string]string{"iops": "3000"},
		AllowedTopologies: []corev1.TopologySelectorTerm{
			{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: "zone", Values: []string{"a"}}}},
		},
	}})
}

func TestClaims(t *testing.T) {
	const claim = "---\napiVersion: v1\nkind: PersistentVolumeClaim\n"
	same(t, "claims", read(t, claim+"metadata: {name: a}\n"+
		claim+"metadata: {name: b, namespace: db}\nspec: {storageClassName: '', volumeName: pv}\n"+
		claim+"metadata: {name: c, annotations: {volume.beta.kubernetes.io/storage-class: old}}\n").Claims, []cluster.Claim{
		{Namespace: "default", Name: "a", Place: line(2)},
		{Namespace: "db", Name: "b", Place: line(6), Class: new(""), Volume: "pv"},
		{Namespace: "default", Name: "c", Place: line(11), Class: new("old")},
	})
}

func TestVolumes(t *testing.T) {
	const (
		inZone = "{matchExpressions: [{key: topology.ebs.csi.aws.com/zone, operator: In, values: [us-east-1a]}]}"
		inTree = cluster.InTreeProvisioner
		csi    = "spec: {csi: {driver: ebs.csi.aws.com}, nodeAffinity: {required: {nodeSelectorTerms: "
	)
	zone := []string{"us-east-1a"}
	for text, want := range map[string]cluster.Volume{
		csi + "[" + inZone + "]}}}": {Driver: cluster.DriverProvisioner, Zones: zone, ZoneLabel: cluster.DriverZoneLabel},
		csi + "[" + inZone + ", {matchExpressions: [{key: a, operator: Exists}]}]}}}": {Driver: cluster.DriverProvisioner},
		"spec: {awsElasticBlockStore: {volumeID: 'aws://us-east-1a/vol-1'}}":          {Driver: inTree, ID: "vol-1", Zones: zone},
		"spec: {csi: {driver: ebs.csi.aws.com, fsType: xfs}}":                         {Driver: cluster.DriverProvisioner},
		"spec: {awsElasticBlockStore: {volumeID: 'aws:///vol-1'}}":                    {Driver: inTree, ID: "vol-1"},
		"spec: {awsElasticBlockStore: {}}\nmetadata: {labels: {failure-domain.beta.kubernetes.io/zone: us-east-1a}}": {
			Driver: inTree, Zones: zone, ZoneLabel: corev1.LabelFailureDomainBetaZone,
			Labels: map[string]string{corev1.LabelFailureDomainBetaZone: zone[0]},
		},
		"spec: {csi: {driver: ebs.csi.eks.amazonaws.com}, storageClassName: auto}\nstatus: {phase: Released}": {
			Driver: cluster.AutoModeProvisioner, Class: "auto", Released: true,
		},
		"spec: {csi: {driver: ebs.csi.aws.com}, claimRef: {name: data}}": {
			Driver: cluster.DriverProvisioner, ClaimNamespace: "default", ClaimName: "data",
		},
	} {
		want.Place, want.IsFreeToRoam = line(1), want.Zones == nil && !strings.Contains(text, "nodeAffinity")
		want.HasAffinity = strings.Contains(text, "nodeAffinity")
		want.LacksFSType = want.Driver != inTree && !strings.Contains(text, "fsType")
		same(t, text, read(t, "apiVersion: v1\nkind: PersistentVolume\n"+text).Volumes, []cluster.Volume{want})
	}
}

func TestWorkload(t *testing.T) {
	same(t, "workloads", read(t, `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  volumeClaimTemplates:
  - {metadata: {name: data, creationTimestamp: null}, spec: {storageClassName: fast}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{ports: what no rule reads}]
      nodeSelector: {tier: db}
      tolerations: [{key: a, operator: Exists, tolerationSeconds: 60}]
      affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host}]}}
      volumes:
      - {name: data, persistentVolumeClaim: {claimName: replaced}}
      - {name: shared, persistentVolumeClaim: {claimName: files}}
      - {name: again, persistentVolumeClaim: {claimName: files}}
      - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: {}}}}
      - {name: old, awsElasticBlockStore: {volumeID: vol-1}}
      - {name: tmp, emptyDir: {}}`).Workloads, []cluster.Workload{{
		Kind: "StatefulSet", Namespace: "default", Name: "db", Place: line(1), Replicas: 1, Labels: map[string]string{"app": "db"},
		Pod: corev1.PodSpec{
			NodeSelector: map[string]string{"tier": "db"},
			Tolerations:  []corev1.Toleration{{Key: "a", Operator: corev1.TolerationOpExists, TolerationSeconds: new(int64(60))}},
			Affinity: &corev1.Affinity{PodAffinity: &corev1.PodAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: "host"}},
			}},
		},
		OwnClaims: []cluster.Claim{
			{Namespace: "default", Name: "data", Place: line(6), Class: new("fast")},
			{Namespace: "default", Name: "scratch", Place: line(18), Ephemeral: true},
		},
		SharedClaims: []string{"files"}, InlineVolumes: 1,
	}})
}
