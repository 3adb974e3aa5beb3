package harness

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// DaemonSetsOfChart renders the chart in a folder with Helm itself.
func DaemonSetsOfChart(t testing.TB, folder, values string) []appsv1.DaemonSet {
	t.Helper()
	helm := exec.CommandContext(t.Context(), Tool(t, "helm"), "template", "ebs", folder, "--kube-version=1.34.3", "--values=-")
	helm.Stdin = strings.NewReader(values)
	output, err := helm.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var sets []appsv1.DaemonSet
	for document := range strings.SplitSeq(string(output), "\n---") {
		if !strings.Contains(document, "\nkind: DaemonSet") {
			continue
		}
		parsed, err := value.Parse(document)
		if err != nil {
			t.Fatal(err)
		}
		var set appsv1.DaemonSet
		if text, err := json.Marshal(parsed[0].Plain()); err != nil || json.Unmarshal(text, &set) != nil {
			t.Fatalf("cannot read %s", document)
		}
		sets = append(sets, set)
	}
	return sets
}
