package kube_test

import (
	"testing"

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
