package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live/livetest"
)

func TestWhyForPeople(t *testing.T) {
	const want = `zone-has-no-node: No node is in the volume's zone (1 pod)

  shop/orders-1, Pending for 25 min
    The volume attaches only in us-east-1c, where the cluster has no node.
    - Claim data-orders-1 (vol-1) is in us-east-1c.
    - The nodes are in us-east-1a.
    - The scheduler: 0/1 nodes are available: 1 node(s) didn't match PersistentVolume's node affinity.
    Fix: Add a node in us-east-1c, from a group that is in that zone alone. Nothing restarts. Groups at zero nodes cannot be seen from here: if one is there, see why it does not grow. Keep the claim: a new one would start empty, and the policy Delete would destroy this volume.

Not checked
  - It is too early to judge pods that made progress in the last 21 min: shop/orders-0.
    Fix: Ask again in a few minutes, or judge them now with --min-age 0

Looked at 2 pods with EBS volumes in prod, as of 2026-03-01 12:00 UTC: 1 is stuck, and 1 may yet come right.
`
	t.Setenv("KUBECONFIG", livetest.Start(t, livetest.Dump).Kubeconfig)
	o := ebsk8s("", "why", "--min-age", "21m")
	o.expect(t, exitFindings)
	if diff := cmp.Diff(want, o.stdout); diff != "" {
		t.Error(diff)
	}
}

func TestWhyForPrograms(t *testing.T) {
	o := ebsk8s(livetest.Dump, "why", "--from", "-", "--format", "json", "orders-0")
	var got map[string]any
	if err := json.Unmarshal([]byte(o.stdout), &got); err != nil {
		t.Fatal(err, o)
	}
	const fix = "Ask again with --aws. Read the logs of the driver's controller and of the node's plugin and kubelet."
	stuck := map[string]any{
		"pod": "shop/orders-0", "cause": "unknown", "certain": false, "summary": "The evidence fits no known cause.",
		"fix": fix, "steps": []any{map[string]any{"text": fix, "commands": []any{}}},
		"evidence": []any{
			"Claim data-orders-0 (vol-0) is in us-east-1a.", "Claim data-orders-0 (vol-0) is not attached.",
			"Node node-a has 0 volumes attached, and advertises 17.",
			"With all its network interfaces, m5d.4xlarge has room for: 25 slots - 1 system volume - 7 further network interfaces = 17.",
		},
	}
	if diff := cmp.Diff(map[string]any{"stuck": []any{stuck}, "not_checked": []any{}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhyShowsPodsWithOneCauseTogether(t *testing.T) {
	both := strings.Replace(livetest.Dump, "claimName: data-orders-0", "claimName: data-orders-1", 1)
	both = strings.Replace(both, "nodeName: node-a\n    containers:\n    - {name: db", "containers:\n    - {name: db", 1)
	o := ebsk8s(both, "why", "--from", "-")
	o.expect(t, exitFindings, "(2 pods)", "  shop/orders-0, Pending for 20 min\n  shop/orders-1, Pending for 25 min\n")
	if strings.Count(o.stdout, "Fix:") != 1 || strings.Count(o.stdout, "The nodes are in") != 1 {
		t.Errorf("something is said twice:\n%s", o.stdout)
	}
}

func TestWhyForATicket(t *testing.T) {
	deleted := strings.NewReplacer("    name: pvc-1", "    deletionTimestamp: '2026-03-01T11:00:00Z'\n    name: pvc-1",
		notAttached, `{attached: false, attachError: {message: "@all <img src=x> [a](b) #12 \n# `+"```"+`"}}`).Replace(livetest.Dump)
	ebsk8s(deleted, "why", "--from", "-", "--format", "markdown").expect(t, exitFindings,
		"### ebsk8s why\n\nLooked at 2 pods",
		"#### `volume-being-deleted`: The PersistentVolume is being deleted (1 pod)\n\n**shop/orders-1, Pending for 25 min**\n\n",
		"restarts:\n\n   ```shell\n   kubectl create -f pv-pvc-1.yaml\n   ```\n",
		"*Inferred:* The evidence fits", ": `@all` `<img` `src=x>` `[a](b`) `#12` `#` ```` ``` ````\n")
}

// failingPods adds pods with claims of their own, which the provisioner refuses with these messages.
func failingPods(messages ...string) string {
	var items string
	for i, message := range messages {
		items += fmt.Sprintf(`- {apiVersion: v1, kind: Pod, metadata: {name: p%02d, namespace: many}, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: c%[1]d}}]}}
- {apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: gp3},
   metadata: {name: c%[1]d, namespace: many, annotations: {volume.kubernetes.io/selected-node: node-a}}}
- {apiVersion: v1, kind: Event, metadata: {name: e%[1]d, namespace: many}, reason: ProvisioningFailed, message: %q,
   involvedObject: {kind: PersistentVolumeClaim, namespace: many, name: c%[1]d}}
`, i, message)
	}
	return withItems(items)
}

func TestWhyHidesNoMessageBehindAnother(t *testing.T) {
	o := ebsk8s(failingPods("the moon is full", "the tide is out"), "why", "--from", "-", "-n", "many")
	o.expect(t, exitFindings, "the moon is full\n    Fix:", "many/p01, Pending for 0 s\n    Inferred:", "the tide is out")

	alike := slices.Repeat([]string{"code = InvalidArgument desc = iops"}, 14)
	o = ebsk8s(failingPods(append(alike, "code = InvalidArgument desc = throughput")...), "why", "--from", "-", "-n", "many")
	o.expect(t, exitFindings, "many/p14", "and 4 more", "c9: code = InvalidArgument desc = iops", "desc = throughput")
}

func TestWhyOnPodsThatCrash(t *testing.T) {
	crashing := func(lastWords string) string {
		return running(notAttached, "{attached: true}", startedPod, "phase: Running\n    containerStatuses: [{name: db, "+
			"state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, message: '"+lastWords+"'}}}]")
	}
	ebsk8s(crashing("no such user"), "why", "--from", "-", "orders-0").expect(t, exitClean,
		"does not point at a volume: shop/orders-0", "none is stuck. 1 crashes, for a reason that was not seen.\n")
	for _, format := range []string{"text", "json", "markdown"} {
		expectNoPassword(t, "volume-full", crashing("write /data/hunter2: no space left on device"), "why", "--from", "-", "--format", format)
	}
}

func TestWhyNamesTheClusterInItsCommands(t *testing.T) {
	deleted := strings.Replace(livetest.Dump, "    name: pvc-1", "    deletionTimestamp: '2026-03-01T11:00:00Z'\n    name: pvc-1", 1)
	kubeconfig := livetest.Start(t, deleted).Kubeconfig
	ebsk8s("", "why", "--kubeconfig", kubeconfig, "--context", "prod").expect(t, exitFindings, "volume-being-deleted",
		"\n           kubectl --kubeconfig="+kubeconfig+" --context=prod create -f pv-pvc-1.yaml\n")
}

func TestWhyExitsCleanUnlessEBSIsAtFault(t *testing.T) {
	gated := strings.Replace(livetest.Dump, "spec:\n    containers:\n    - {name: db", "spec:\n    schedulingGates: [{name: quota}]\n    containers:\n    - {name: db", 1)
	ebsk8s(gated, "why", "--from", "-", "shop/orders-1").expect(t, exitClean, "not-ebs", "scheduling gate quota")
	ebsk8s(gated, "why", "--from", "-", "-n", "kube-system").expect(t, exitClean, "Looked at 0 pods with EBS volumes")
}

func TestWhyPrintsTheClustersTextAsText(t *testing.T) {
	hostile := strings.Replace(livetest.Dump, "0/1 nodes", `\e[2J ##[error]`, 1)
	ebsk8s(hostile, "why", "--from", "-").expect(t, exitFindings, `\x1b[2J #\x23[error]`)
}

func TestWhyRefusesWhatItCannotAnswer(t *testing.T) {
	for args, want := range map[string]string{
		"shop/orders-7":        "Did you mean shop/orders-0 or shop/orders-1?",
		"pod/orders-7":         `No pod is named "orders-7"`,
		"-n shopp":             "Did you mean shop?",
		"-n web shop/orders-0": `in both "shop" and "web"`,
		"a/b/c":                "POD or NAMESPACE/POD",
		"a b":                  "at most 1 arg",
		"--min-age -1s":        "0 or more",
		"--min-age 5":          "missing unit",
		"--context prod":       "not both",
		"--from no-such-file":  "no-such-file: ",
		"--from main_test.go":  "main_test.go:",
	} {
		t.Run(args, func(t *testing.T) {
			ebsk8s(livetest.Dump, strings.Fields("why --from - "+args)...).expect(t, exitUnusable, want)
		})
	}
	for _, text := range []string{"", "NAME READY STATUS\nweb-0 0/1 Pending\n", "{apiVersion: v1, kind: Pod}"} {
		if o := ebsk8s(text, "why", "--from", "-"); o.exit != exitUnusable {
			t.Errorf("%q gives %+v", text, o)
		}
	}
	ebsk8s("", "why", "--from", "-").expect(t, exitUnusable, "No pod was read", "kubectl get pods,")

	server := livetest.Start(t, livetest.Dump)
	server.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusForbidden)
		return true
	}
	t.Setenv("KUBECONFIG", server.Kubeconfig)
	ebsk8s("", "why").expect(t, exitUnusable, "forbids every list", "ebsk8s role")
	ebsk8s("", "check", "--live").expect(t, exitUnusable, "forbids every list", "ebsk8s role")
}
