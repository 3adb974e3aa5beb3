//go:build e2e

// Package controlplane holds the model against a real Kubernetes control plane on loopback. No kubelet runs,
// so a pod gets as far as being bound, and a deleted one stays Terminating. The tests share the nodes and so run in turn.
package controlplane

import (
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness/kube"
)

// plane is started by the first test that needs it.
// The node lifecycle controller is left out: it would taint the silent nodes as unreachable.
var plane = kube.Plane{Controllers: []string{
	"daemonset-controller", "deployment-controller", "replicaset-controller", "taint-eviction-controller",
	"statefulset-controller", "persistentvolume-binder-controller", "persistentvolume-attach-detach-controller",
	"disruption-controller",
}}

func TestMain(m *testing.M) {
	defer plane.Stop()
	m.Run()
}

var await, send = plane.Await, plane.Send

func list[T any](t *testing.T, path string) []T {
	t.Helper()
	return kube.List[T](t, &plane, path)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
