package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live/livetest"
)

// Parts of the sample cluster that a way replaces. Its pod orders-0 is on node-a, and waits for pvc-0 to be attached.
const (
	notAttached = "{attached: false}"
	boundClaim  = "metadata: {name: data-orders-0, namespace: shop}\n" +
		"  spec: {accessModes: [ReadWriteOnce], storageClassName: gp3, volumeName: pvc-0}\n  status: {phase: Bound}"
	placedPod  = "nodeName: node-a\n    containers:\n    - {name: db"
	startedPod = "phase: Pending\n    containerStatuses: [{name: db, state: {waiting: {reason: ContainerCreating}}}]"
	registered = "drivers:\n    - {name: ebs.csi.aws.com, nodeID: i-a, allocatable: {count: 17}}"
	endOfItems = "kind: List"
)

func addEvent(kind, name, reason, message string) []string {
	return []string{endOfItems, fmt.Sprintf("- {apiVersion: v1, kind: Event, metadata: {name: e, namespace: shop}, reason: %s, "+
		"message: %q, involvedObject: {kind: %s, namespace: shop, name: %s}, lastTimestamp: '2026-03-01T11:58:00Z'}\n%s",
		reason, message, kind, name, endOfItems)}
}

func provisioningOn(node, message string, more ...string) []string {
	if strings.Contains(message, "code = InvalidArgument") {
		message = "Volume provisioning failed with infeasible error. Retries will be delayed. " + message
	}
	return slices.Concat(more, addEvent("PersistentVolumeClaim", "data-orders-0", "ProvisioningFailed", message), []string{
		placedPod, "containers:\n    - {name: db", startedPod, "phase: Pending",
		boundClaim, "metadata: {name: data-orders-0, namespace: shop, annotations: {volume.kubernetes.io/selected-node: '" + node +
			"'}}\n  spec: {accessModes: [ReadWriteOnce], storageClassName: gp3}\n  status: {phase: Pending}",
	})
}

func attachingWith(message string, more ...string) []string {
	return append(more, notAttached, fmt.Sprintf("{attached: false, attachError: {message: %q}}", message))
}

// mountingWith wraps an error as generateVolumeMsg does, in the kubelet's operationexecutor.
func mountingWith(reason, operation string) func(string) []string {
	return func(message string) []string {
		return append(addEvent("Pod", "orders-0", reason, operation+` failed for volume "pvc-0" : `+message), notAttached, "{attached: true}")
	}
}

func growing(condition string, more ...string) []string {
	return append(more, notAttached, "{attached: true}", startedPod, "phase: Running", boundClaim,
		strings.NewReplacer("pvc-0}", "pvc-0, resources: {requests: {storage: 2Gi}}}",
			"Bound}", "Bound, capacity: {storage: 1Gi}, conditions: ["+condition+"]}").Replace(boundClaim))
}

// ways say where an error shows in a cluster, and in what state that then is. Each gives replacements in the sample.
var ways = map[string]func(message string) []string{
	"provision":  func(m string) []string { return provisioningOn("node-a", m) },
	"no-plugin":  func(m string) []string { return provisioningOn("node-a", m, registered, "drivers: []") },
	"no-csinode": func(m string) []string { return provisioningOn("node-a", m, "{name: node-a}", "{name: node-z}") },
	"immediate": func(m string) []string {
		return provisioningOn("", m, registered, "drivers: []", "WaitForFirstConsumer", "Immediate")
	},
	"attach":       func(m string) []string { return attachingWith(m) },
	"unregistered": func(m string) []string { return attachingWith(m, registered, "drivers: []") },
	"deleted": func(m string) []string {
		return attachingWith(m, "{name: pvc-0}", "{name: pvc-0, deletionTimestamp: '2026-03-01T11:00:00Z'}")
	},
	"crowded": func(m string) []string {
		attached := strings.Repeat("{name: 'kubernetes.io/csi/ebs.csi.aws.com^vol-1'},", 16)
		return attachingWith(m, "    nodeInfo:", "    volumesAttached: ["+attached+"]\n    nodeInfo:")
	},
	"detach": func(m string) []string {
		return []string{
			notAttached, fmt.Sprintf("{attached: true, detachError: {message: %q}}", m), "nodeName: node-a, source", "nodeName: node-b, source",
			"{name: csi-0,", "{name: csi-0, deletionTimestamp: '2026-03-01T11:40:00Z',",
		}
	},
	"stage":   mountingWith("FailedMount", "MountVolume.MountDevice"),
	"publish": mountingWith("FailedMount", "MountVolume.SetUp"),
	"map":     mountingWith("FailedMapVolume", "MapVolume.MapPodDevice"),
	"resize": func(m string) []string {
		return growing(fmt.Sprintf("{type: ControllerResizeError, status: 'True', message: %q}", "failed to expand pvc with "+m))
	},
	"resize-event": func(m string) []string {
		return growing("", addEvent("PersistentVolumeClaim", "data-orders-0", "VolumeResizeFailed", m)...)
	},
	"grow": func(m string) []string {
		return growing("{type: FileSystemResizePending, status: 'True'}", addEvent("Pod", "orders-0", "VolumeResizeFailed",
			`NodeExpandVolume.NodeExpandVolume failed for volume "pvc-0" : Expander.NodeExpand failed to expand the volume : `+m)...)
	},
	"probe": func(m string) []string {
		log := `E0301 11:58:00.000000 1 csi-provisioner.go:1] "CSI driver probe failed" err="` + m + "\"\n"
		return []string{`conditions: [{type: Ready, status: "True"}]`, fmt.Sprintf(
			"containerStatuses: [{name: csi-attacher, lastState: {terminated: {exitCode: 1, message: %q}}}]", log)}
	},
	// Only the kubelet's log has these, so the state alone must tell.
	"unmount": func(string) []string {
		return []string{
			notAttached, "{attached: true}", startedPod, "phase: Succeeded\n    containerStatuses: [{name: db, state: {terminated: {}}}]",
			"{name: orders-0, namespace: shop,", "{name: orders-0, namespace: shop, deletionTimestamp: '2026-03-01T11:45:00Z',",
			"    nodeInfo:", "    volumesInUse: ['kubernetes.io/csi/ebs.csi.aws.com^vol-0']\n    nodeInfo:",
		}
	},
}

// The errors of these ways hold up no pod, or reach nothing that the API server shows of one. They come from making a
// snapshot, deleting a volume or changing its attributes, or stay in a log, or lie in code that this driver never runs.
var otherWays = []string{"snapshot", "delete", "modify", "log"}

func TestEveryErrorOfUpstreamHasACause(t *testing.T) {
	var listed, named, unknown int
	for line := range strings.Lines(harness.ReadFile(t, filepath.Join("testdata", "upstream-errors.tsv"))) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		way, cause, message := row[2], row[3], row[4]
		if listed++; slices.Contains(otherWays, way) && cause == "-" {
			continue
		} else if cause == "unknown" {
			unknown++
		} else {
			named++
		}
		o := ebsk8s(strings.NewReplacer(ways[way](message)...).Replace(livetest.Dump), "why", "--from=-", "--format=json", "orders-0")
		var said struct {
			Stuck []struct {
				Cause    string
				Evidence []string
			}
		}
		if err := json.Unmarshal([]byte(o.stdout), &said); err != nil || len(said.Stuck) != 1 || said.Stuck[0].Cause != cause {
			t.Errorf("%s: want %s for %s\ngot %v %s", way, cause, message, said, o.stderr)
			continue
		}
		whole := strings.Join(strings.Fields(message), " ")
		if way == "probe" {
			_, whole, _ = strings.Cut(whole, "desc = ")
		}
		if way != "unmount" && !strings.Contains(strings.Join(said.Stuck[0].Evidence, "\n"), whole) {
			t.Errorf("%s: the evidence lacks %s\ngot %v", way, message, said)
		}
	}
	figures := fmt.Sprintf("%d errors: %d get a cause, %d are `unknown` on purpose, and %d", listed, named, unknown, listed-named-unknown)
	if !strings.Contains(harness.ReadFile(t, filepath.Join(harness.Root(), "templates", "guides", "verification.md.tmpl")), figures) {
		t.Errorf("the guide does not say %q", figures)
	}
}
