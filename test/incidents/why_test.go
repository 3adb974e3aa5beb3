//go:build e2e

package incidents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/explain"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

const rolesPath = "/apis/rbac.authorization.k8s.io/v1/"

// user runs the command as a plugin of kubectl, with no rights but those of the shipped role.
type user struct{ kubectl, kubeconfig, bin string }

func newUser(s stage) user {
	u := user{harness.Tool(s, "kubectl"), plane.Kubeconfig(s, kube.Reader), s.TempDir()}
	binary, err := harness.Command()
	if err == nil {
		err = os.Symlink(binary, filepath.Join(u.bin, "kubectl-ebsk8s"))
	}
	if err != nil {
		s.Fatal(err)
	}
	role, _ := u.run(s.T, nil, "ebsk8s", "role")
	plane.Send(s, http.MethodPost, rolesPath+"clusterroles?fieldValidation=Strict", string(role))
	s.create(rolesPath+"clusterrolebindings",
		"{metadata: {name: ebsk8s}, roleRef: {kind: ClusterRole, name: ebsk8s}, subjects: [{kind: User, name: %s}]}", kube.Reader)
	return u
}

// run returns the output and the exit status of kubectl.
func (u user) run(t *testing.T, stdin []byte, args ...string) ([]byte, int) {
	t.Helper()
	command := exec.CommandContext(t.Context(), u.kubectl, args...)
	command.Env = []string{"KUBECONFIG=" + u.kubeconfig, "HOME=" + u.bin, "PATH=" + u.bin}
	command.Stdin, command.Stderr = bytes.NewReader(stdin), t.Output()
	output, err := command.Output()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	if args[0] == "ebsk8s" && bytes.Contains(output, []byte(password)) {
		t.Errorf("%v prints a pod's environment", args)
	}
	return output, command.ProcessState.ExitCode()
}

// eachWay runs the command on the cluster, and on kubectl's dumps of it.
func (u user) eachWay(t *testing.T, onCluster, onDump []string, judge func(t *testing.T, output []byte, exit int)) {
	t.Helper()
	t.Run("live", func(t *testing.T) {
		output, exit := u.run(t, nil, onCluster...)
		judge(t, output, exit)
	})
	for _, format := range []string{"yaml", "json"} {
		t.Run(format, func(t *testing.T) {
			dump, _ := u.run(t, nil, "get", strings.Fields(gap.DumpCommand)[2], "-A", "-o", format)
			output, exit := u.run(t, dump, onDump...)
			judge(t, output, exit)
		})
	}
}

type answer struct {
	Stuck []struct {
		Pod, Cause, Summary, Fix string
		Evidence                 []string
		Steps                    []struct{ Commands []string }
	}
	NotChecked []struct {
		Kind string
		Pods []string
	} `json:"not_checked"`
}

func decode[T any](t *testing.T, output []byte) (decoded T) {
	t.Helper()
	if err := json.Unmarshal(output, &decoded); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return decoded
}

// expect demands these stuck pods and no others, and that these pods are said to be still on their way.
func (u user) expect(t *testing.T, stuck map[string]incident, waiting []string, flags ...string) {
	t.Helper()
	why := append([]string{"ebsk8s", "why", "--format=json"}, flags...)
	u.eachWay(t, why, append(slices.Clone(why), "--from=-"), func(t *testing.T, output []byte, exit int) {
		said := decode[answer](t, output)
		got, want := map[string]string{}, map[string]string{}
		for pod, i := range stuck {
			want[pod] = i.cause
		}
		for _, s := range said.Stuck {
			got[s.Pod] = s.Cause
			if text := fmt.Sprint(s.Summary, s.Evidence); !strings.Contains(text, stuck[s.Pod].evidence) || s.Fix == "" {
				t.Errorf("%s: want %q and a fix in %v", s.Pod, stuck[s.Pod].evidence, s)
			}
		}
		var gotWaiting []string
		for _, gap := range said.NotChecked {
			gotWaiting = append(gotWaiting, gap.Pods...)
			if gap.Kind != "" {
				t.Errorf("%s was not read", gap.Kind)
			}
		}
		slices.Sort(gotWaiting)
		if diff := cmp.Diff(want, got) + cmp.Diff(waiting, gotWaiting); diff != "" || exit != min(len(stuck), 1) {
			t.Errorf("exit %d (-want +got):\n%s\n%s", exit, diff, output)
		}
	})
}

// The steps build on each other, as a control plane takes long to start.
func TestWhy(t *testing.T) {
	plane.Start(t)
	s := newStage(t, "steady")
	u := newUser(s)
	installDriver(s)
	s.node("1", machine{}, 31)
	s.run(s.controllerPod())
	s.volumes(zoneA, "data")
	s.pod("app", "data")
	s.start("app", "data")
	s.claim("unused", newClaim+"gp3")
	t.Run("a healthy cluster", func(t *testing.T) { u.expect(t, nil, nil, "--min-age=0") })

	t.Run("a rollout, a move and a new node", func(t *testing.T) { u.testChanges(t) })

	stuck := map[string]incident{}
	for _, i := range incidents {
		t.Run("staging "+i.name, func(t *testing.T) {
			for _, pod := range i.stage(newStage(t, i.name)) {
				stuck[i.name+"/"+pod] = i
			}
		})
	}
	t.Run("incidents", func(t *testing.T) { u.expect(t, stuck, nil, "--min-age=0") })
	t.Run("the rules", func(t *testing.T) { u.testRules(t) })
	t.Run("cures", func(t *testing.T) { u.testCures(t) })
	t.Run("the guide to moving a volume", func(t *testing.T) { u.testMoving(t) })
	t.Run("a controller that does not run", func(t *testing.T) { u.testController(t) })
	t.Run("a role that falls short", func(t *testing.T) { u.testNarrowRole(t) })

	for _, cause := range explain.Causes {
		isStaged := slices.ContainsFunc(incidents, func(i incident) bool { return i.cause == cause.ID })
		if !isStaged && cause.ID != controllerDown.cause {
			t.Errorf("no incident has the cause %s", cause.ID)
		}
	}
}

// testChanges stops three ordinary changes half way, and then lets them end.
func (u user) testChanges(t *testing.T) {
	rollout := newStage(t, "rollout")
	old, successor := rollout.rollOut("{rollingUpdate: {maxUnavailable: 1}}")
	await(rollout, "the old pod's deletion", rollout.core("pods"), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	// The old pod has an hour to stop, so not even an impatient user is told that these are stuck.
	both := slices.Sorted(slices.Values([]string{"rollout/" + old.Name, "rollout/" + successor.Name}))
	u.expect(t, nil, both, "--min-age=0")

	// The volume now moves: the old node has let go of it, and the new one does not have it yet.
	plane.Send(t, http.MethodDelete, podPath(old)+"?gracePeriodSeconds=0", nil)
	plane.Await(t, "the volume to move", func() bool { return rollout.attachment("data").Spec.NodeName == successor.Spec.NodeName })
	fresh := newStage(t, "fresh")
	node := fresh.launch("1", machine{taint: startupTaint})
	fresh.volumes(zoneA, "data")
	fresh.pod("app", "data")
	fresh.refused("untolerated taint")
	u.expect(t, nil, []string{"fresh/app", "rollout/" + successor.Name})

	rollout.start("web", "data")
	fresh.register(node, 31)
	fresh.patch(nodesPath+"/"+node, `{"spec": {"taints": null}}`)
	fresh.start("app", "data")
}

func (u user) testRules(t *testing.T) {
	check := []string{"ebsk8s", "check", "--format=json"}
	u.eachWay(t, append(slices.Clone(check), "--live"), append(slices.Clone(check), "-"), func(t *testing.T, output []byte, exit int) {
		var got []string
		for _, f := range decode[struct {
			Findings []struct{ Rule, Subject string }
		}](t, output).Findings {
			got = append(got, f.Rule+" "+f.Subject)
		}
		slices.Sort(got)
		want := []string{
			"access-mode-unsupported many-writers/data", "attach-count-drifts no-slot-1", "claim-does-not-suit-class too-fast/data",
			"default-storage-class classless/data", "node-plugin-missing tainted-1", "rolling-update-deadlock deadlock/web",
			"volume-being-deleted struck-off-data", "volume-zone-unserved empty-zone-data",
		}
		if diff := cmp.Diff(want, got); diff != "" || exit != 1 {
			t.Errorf("exit %d (-want +got):\n%s", exit, diff)
		}
	})

	t.Run("beside declared groups", func(t *testing.T) {
		const shrunk = `{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: prod, region: us-east-1},
managedNodeGroups: [{name: busy-zone-2, instanceType: m7i.large, availabilityZones: [us-east-1b]}]}`
		output, _ := u.run(t, []byte(shrunk), "ebsk8s", "check", "--live", "-")
		for _, want := range []string{"would have no node in us-east-1a", "busy-zone/data", "which the input does not declare"} {
			if !bytes.Contains(output, []byte(want)) {
				t.Errorf("want %q in:\n%s", want, output)
			}
		}
	})
}

var controllerDown = incident{"orphaned", "controller-down", "has no pod of the controller", failToProvision(newClaim + "gp3")}

func (u user) testController(t *testing.T) {
	s := newStage(t, controllerDown.name)
	controllerDown.stage(s)
	only := []string{"--min-age=0", "--namespace=" + s.name}

	pod := s.controllerPod()
	s.crash(pod)
	stage{t, "kube-system"}.event("Pod", pod.Name, "Unhealthy", "Liveness probe failed: HTTP probe failed with statuscode: 500")
	u.expect(t, map[string]incident{"orphaned/app": {cause: "controller-credentials", evidence: "statuscode: 500"}}, nil, only...)

	s.patch(controllerPath, `{"spec": {"replicas": 0}}`)
	await(s, "the controller's deletion", driverPods, func(p corev1.Pod) bool { return p.Name == pod.Name && p.DeletionTimestamp != nil })
	plane.Send(t, http.MethodDelete, podPath(pod)+"?gracePeriodSeconds=0", nil)
	u.expect(t, map[string]incident{"orphaned/app": controllerDown}, nil, only...)
}

// testNarrowRole leaves what Kubernetes' own view role has. No cause may then rest on what is out of sight.
func (u user) testNarrowRole(t *testing.T) {
	stage{T: t}.patch(rolesPath+"clusterroles/ebsk8s", `{"rules": [{"verbs": ["list"], "apiGroups": ["", "apps"],
		"resources": ["pods", "events", "persistentvolumeclaims", "daemonsets", "deployments", "statefulsets"]}]}`)
	plane.Await(t, "the role to change", func() bool {
		_, exit := u.run(t, nil, "auth", "can-i", "--quiet", "-A", "list", "nodes")
		return exit != 0
	})
	why := []string{"ebsk8s", "why", "--format=json", "--min-age=0", "empty-zone/app"}
	u.eachWay(t, why, append(slices.Clone(why), "--from=-"), func(t *testing.T, output []byte, _ int) {
		said := decode[answer](t, output)
		var kinds []string
		for _, gap := range said.NotChecked {
			kinds = append(kinds, gap.Kind)
		}
		want := []string{"CSINode", "Node", "PersistentVolume", "StorageClass", "VolumeAttachment"}
		if !slices.Equal(kinds, want) || len(said.Stuck) != 1 || said.Stuck[0].Cause != "unknown" {
			t.Errorf("got %s", output)
		}
	})
}
