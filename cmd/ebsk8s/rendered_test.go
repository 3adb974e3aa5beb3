package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// variedCluster has groups on which most values of the driver go wrong in some way.
const variedCluster = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, version: "1.34"}
managedNodeGroups:
- {name: shared, instanceTypes: [m5.large, m5d.4xlarge], availabilityZones: [us-east-1a], disablePodIMDS: true}
- {name: dedicated, instanceTypes: [m7i.large], availabilityZones: [us-east-1b], additionalVolumes: [{}]}
- {name: tainted, instanceTypes: [r5.large], availabilityZones: [us-east-1a], taints: [{key: a, effect: NoSchedule}]}
`

func TestTheRenderedDriverGivesTheFindingsOfItsValues(t *testing.T) {
	chart, helm := harness.Folder(t, "EBSK8S_CHART"), harness.Tool(t, "helm")
	var recorded struct {
		Cases []struct {
			Name   string
			Values json.RawMessage
		}
	}
	text := harness.ReadFile(t, filepath.Join(harness.Root(), "internal", "facts", "chart", "testdata", "renders.json"))
	if err := json.Unmarshal([]byte(text), &recorded); err != nil {
		t.Fatal(err)
	}
	_, version, _ := strings.Cut(harness.ReadFile(t, filepath.Join(chart, "Chart.yaml")), "\nversion: ")
	version = strings.Fields(version)[0]
	// The objects have no values to be wrong, and what is at fault is a key in one and a DaemonSet in the other.
	findings := func(t *testing.T, o outcome) []string {
		var all []string
		for _, f := range o.report(t).Findings {
			if f.Rule == "attach-limit-conflict" {
				f.Subject = ""
			}
			if !strings.HasPrefix(f.Rule, "values-") {
				all = append(all, f.Severity+" "+f.Rule+" "+f.Subject)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	for _, c := range recorded.Cases {
		t.Run(c.Name, func(t *testing.T) {
			inFolder(t, map[string]string{"cluster.yaml": variedCluster, "values.json": string(c.Values)})
			rendered, err := exec.Command(helm, "template", "aws-ebs-csi-driver", chart, "--namespace", "kube-system",
				"--kube-version", "1.34.3", "--values", "values.json").Output()
			ofValues := ebsk8s("", "check", "--format", "json", "cluster.yaml", "--values", "values.json", "--chart-version", version)
			// What Helm or the API server refuses is never installed.
			if err != nil || strings.Contains(ofValues.stdout, "makes a second DaemonSet") {
				ofValues.expect(t, exitFindings, `"severity": "error"`)
				return
			}
			ofObjects := ebsk8s(string(rendered), "check", "--format", "json", "cluster.yaml", "-")
			if diff := cmp.Diff(findings(t, ofValues), findings(t, ofObjects)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
