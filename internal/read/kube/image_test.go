package kube_test

import (
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

func running(kind, image string) string {
	return "{apiVersion: apps/v1, kind: " + kind + ", metadata: {name: a}, spec: {template: {spec: {containers: [" +
		"{name: main, image: '" + image + "', env: [{name: MAX_ENI, value: '2'}]}]}}}}"
}

func TestImagesAreKnownByTheirRepositories(t *testing.T) {
	for _, pin := range []string{":v1.33.0", ":v1.33.0@sha256:0a", "@sha256:0a", ""} {
		t.Run(pin, func(t *testing.T) {
			c := read(t,
				running("DaemonSet", "mirror:5000/amazon-k8s-cni"+pin),
				running("Deployment", "registry.k8s.io/autoscaling/cluster-autoscaler"+pin),
				running("Deployment", "public.ecr.aws/karpenter/controller"+pin),
				running("Deployment", "public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver"+pin))
			same(t, "the CNI's interfaces", c.Network.MaxENIs, 2)
			same(t, "autoscalers", len(c.Autoscalers), 1)
			same(t, "Karpenter may add groups", c.MayLack(gap.Groups), true)
			same(t, "drivers", len(c.Drivers), 1)
		})
	}
}

func TestImagesThatOnlyResembleTheDrivers(t *testing.T) {
	for _, image := range []string{"mirror/aws-ebs-csi-driver/snapshot-controller:v8.2.0", "aws-ebs-csi-driver-operator:v4"} {
		same(t, image, len(read(t, running("Deployment", image)).Drivers), 0)
	}
}

func daemonSet(spec string) string {
	return "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {template: {spec: {" + spec + "}}}}"
}

const aClass = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: b}"

func TestOtherCNIsLeaveTheNetworkUnknown(t *testing.T) {
	for container, want := range map[string]bool{
		"name: cilium-agent, image: a": true, "name: cilium-agent": false, "name: a, image: quay.io/calico/node": true,
		"name: calico-node, image: a, env: [{name: CALICO_NETWORKING_BACKEND, value: none}]": false,
	} {
		same(t, container, read(t, aClass, daemonSet("containers: [{"+container+"}]")).NetworkUnknown, want)
	}
}

func TestDaemonSetsWithoutVolumesOnlyTakeRoom(t *testing.T) {
	agent := daemonSet("containers: [{resources: {requests: {cpu: 200m}, limits: {memory: 1Mi}}}]")
	c := read(t, aClass, agent, agent)
	same(t, "workloads and DaemonSets", []int{len(c.Workloads), len(c.DaemonSets)}, []int{0, 1})
	same(t, "requests", c.DaemonSets[0].Requests, cluster.Requests{MilliCPU: 200, MemoryBytes: 1 << 20})
	alone, _ := assembled(agent)
	same(t, "clusters of a DaemonSet alone", len(alone), 0)
}
