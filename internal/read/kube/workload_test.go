package kube_test

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const (
	mounting    = "{volumes: [{name: d, persistentVolumeClaim: {claimName: d}}]}"
	podTemplate = "template: {spec: " + mounting + "}"
)

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}, %s}\n---\n", apiVersion, kind, metadata, rest)
}

func TestWhichWorkloadsCount(t *testing.T) {
	ownedBy := func(kind, name string) string {
		return fmt.Sprintf("ownerReferences: [{kind: %s, name: %s}]", kind, name)
	}
	deployment := object("apps/v1", "Deployment", "name: web", "spec: {replicas: 2, "+podTemplate+"}")
	replicaSet := object("apps/v1", "ReplicaSet", "name: web-5d, "+ownedBy("Deployment", "web"),
		"spec: {replicas: 2, "+podTemplate+"}")
	pod := object("v1", "Pod", "name: web-5d-x, "+ownedBy("ReplicaSet", "web-5d"), "spec: "+mounting)
	job := func(spec, status string) string {
		return object("batch/v1", "Job", "name: j", "spec: {"+spec+podTemplate+"}, status: {"+status+"}")
	}
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"a whole chain":        {deployment + replicaSet + pod, []string{"2 of Deployment web"}},
		"no ReplicaSet":        {pod + deployment, []string{"2 of Deployment web"}},
		"no Deployment":        {pod + replicaSet, []string{"2 of ReplicaSet web-5d"}},
		"no owner":             {pod, []string{"1 of Pod web-5d-x"}},
		"its own owner":        {object("v1", "Pod", "name: p, "+ownedBy("Pod", "p"), "spec: "+mounting), []string{"1 of Pod p"}},
		"a finished pod":       {object("v1", "Pod", "name: p", "status: {phase: Succeeded}, spec: "+mounting), nil},
		"a pod without claims": {object("v1", "Pod", "name: p", "spec: {}"), nil},
		"a job":                {job("parallelism: 5, completions: 3, ", ""), []string{"3 of Job j"}},
		"a finished job":       {job("", "conditions: [{type: Complete, status: 'True'}]"), nil},
		"a DaemonSet": {
			object("apps/v1", "DaemonSet", "name: d", "spec: {"+podTemplate+"}"), []string{"1 of DaemonSet d"},
		},
		"a CronJob": {
			object("batch/v1", "CronJob", "name: c", "spec: {jobTemplate: {spec: {"+podTemplate+"}}}"),
			[]string{"1 of CronJob c"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, w := range read(t, test.text, object("v1", "PersistentVolumeClaim", "name: d", "")).Workloads {
				got = append(got, fmt.Sprintf("%d of %s %s", w.Replicas, w.Kind, w.Name))
			}
			same(t, "workloads", got, test.want)
		})
	}
}

func TestWhatAPodAsksFor(t *testing.T) {
	const gibibyte = 1 << 30
	for name, test := range map[string]struct {
		spec string
		want cluster.Requests
	}{
		"containers add up": {
			"containers: [{resources: {requests: {cpu: 250m, memory: 1Gi}}}, {resources: {limits: {cpu: 1}}}]",
			cluster.Requests{MilliCPU: 1250, MemoryBytes: gibibyte},
		},
		"an init container runs alone": {
			"containers: [{resources: {requests: {cpu: 1}}}], initContainers: [{resources: {requests: {cpu: 2}}}]",
			cluster.Requests{MilliCPU: 2000},
		},
		"a sidecar stays": {
			"containers: [{resources: {requests: {cpu: 1}}}], " +
				"initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 2}}}]",
			cluster.Requests{MilliCPU: 3000},
		},
		"the pod's own": {"resources: {requests: {cpu: 4}}, containers: [{}]", cluster.Requests{MilliCPU: 4000}},
		"a placeholder": {"containers: [{resources: {requests: {cpu: $CPU}}}]", cluster.Requests{Unknown: true}},
		"a vast number": {"containers: [{resources: {requests: {cpu: 1e999999999}}}]", cluster.Requests{Unknown: true}},
	} {
		t.Run(name, func(t *testing.T) {
			text := object("apps/v1", "Deployment", "", "spec: {template: {spec: {"+test.spec+"}}}")
			same(t, "requests", read(t, text).Workloads[0].Requests, test.want)
		})
	}
}

func TestRolloutAndSecurity(t *testing.T) {
	c := read(t, object("apps/v1", "Deployment", "", `spec: {
  strategy: {rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}},
  template: {spec: {securityContext: {fsGroup: 0}, containers: [{resources: {limits: {vpc.amazonaws.com/efa: 4}}}]}}}`),
		object("apps/v1", "Deployment", "", "spec: {strategy: {type: $HOW}}"),
		object("apps/v1", "StatefulSet", "", "spec: {ordinals: {start: 5}}"))
	first := c.Workloads[0]
	same(t, "strategy", first.Strategy.RollingUpdate,
		&appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromString("25%")), MaxUnavailable: new(intstr.FromInt32(0))})
	same(t, "fsGroup and EFA", []bool{first.SetsFSGroup, first.AsksForEFA}, []bool{true, true})
	same(t, "unknown strategy", string(c.Workloads[1].Strategy.Type), cluster.UnknownText)
	same(t, "first ordinal", c.Workloads[2].FirstOrdinal, 5)
}

func TestWhatAClaimAsksFor(t *testing.T) {
	c := read(t, object("v1", "PersistentVolumeClaim", "name: a", `spec: {
  accessModes: [ReadWriteMany], volumeMode: Block, volumeAttributesClassName: gold,
  resources: {requests: {storage: 1.5Gi}}, dataSource: {kind: VolumeSnapshot, name: s}}`)+
		object("storage.k8s.io/v1beta1", "VolumeAttributesClass", "name: gold",
			"driverName: ebs.csi.aws.com, parameters: {iops: 4000}"))
	same(t, "claims", c.Claims, []cluster.Claim{{
		Namespace: "default", Name: "a", Place: line(1), AttributesClass: "gold", Block: true, Size: 3 << 29,
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}, FromSnapshot: true, Restores: true,
	}})
	same(t, "attributes classes", c.AttributesClasses, []cluster.AttributesClass{{
		Name: "gold", Place: line(5), Driver: cluster.DriverProvisioner, Parameters: map[string]string{"iops": "4000"},
	}})
}
