//go:build e2e

// Package prometheus has a real Prometheus scrape what ebsk8s slots prints, and evaluate the example's alerts on it.
package prometheus

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live/livetest"
)

// metrics runs the command on the sample cluster, as of now and with some text replaced.
// Its node has 1 volume, and 17 slots that are advertised and safe. On a z9.large, 1 is safe.
func metrics(t *testing.T, replacements ...string) []byte {
	t.Helper()
	binary, err := harness.Command()
	if err != nil {
		t.Fatal(err)
	}
	replacements = append(replacements, livetest.Now.Format(time.RFC3339), time.Now().Format(time.RFC3339))
	command := exec.CommandContext(t.Context(), binary,
		"slots", "-", "--format=prometheus", "--instance-type=z9.large,attachment_kind=xen,slots=2")
	command.Stdin, command.Stderr = strings.NewReader(strings.NewReplacer(replacements...).Replace(livetest.Dump)), t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	// This is the linter of promtool check metrics. conda-forge's Prometheus comes without promtool.
	if problems, err := promlint.New(bytes.NewReader(output)).Lint(); err != nil || len(problems) > 0 {
		t.Fatalf("%v %v in:\n%s", err, problems, output)
	}
	return output
}

// start returns the URL of a Prometheus that scrapes a target. It does not start with invalid rules.
func start(t *testing.T, target net.Addr) string {
	folder := t.TempDir()
	config := fmt.Sprintf(`{global: {scrape_interval: 500ms, evaluation_interval: 200ms}, rule_files: [%q],
scrape_configs: [{job_name: slots, static_configs: [{targets: [%q]}]}]}`,
		filepath.Join(harness.Root(), "examples", "slots", "alerts.yaml"), target)
	if err := os.WriteFile(filepath.Join(folder, "prometheus.yml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	free := httptest.NewServer(nil)
	free.Close()
	server := exec.CommandContext(t.Context(), harness.Tool(t, "prometheus"),
		"--log.level=warn", "--web.listen-address="+free.Listener.Addr().String())
	server.Dir, server.Stderr = folder, t.Output()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test's context kills it
	return free.URL
}

// alerts returns those that are pending, with their summaries.
func alerts(prometheus string) (string, error) {
	response, err := http.Get(prometheus + "/api/v1/alerts")
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Data struct {
			Alerts []struct{ Labels, Annotations map[string]string }
		}
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	var lines []string
	for _, alert := range answer.Data.Alerts {
		lines = append(lines, alert.Labels["alertname"]+": "+alert.Annotations["summary"])
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n"), err
}

func TestTheExamplesAlerts(t *testing.T) {
	var served atomic.Value
	served.Store([]byte{})
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(served.Load().([]byte))
	}))
	defer target.Close()
	prometheus := start(t, target.Listener.Addr())

	const stale = "EBSSlotsStale: ebsk8s slots has not reported for a while."
	const low = "EBSZoneLowOnSlots: The running nodes of us-east-1a have room for 0 more EBS volumes."
	old := livetest.Now.Format(time.RFC3339)
	// Each step has other alerts than the one before, so that none passes on old samples.
	for _, step := range []struct {
		name    string
		metrics []byte
		want    string
	}{
		{"no report", []byte{}, stale},
		{"a sound cluster", metrics(t), ""},
		{"a full node", metrics(t, "m5d.4xlarge", "z9.large", "count: 17", "count: 1"), low},
		{
			"a node that advertises too much", metrics(t, "m5d.4xlarge", "z9.large"),
			"EBSNodeOutOfSafeSlots: node-a has used its safe slots and advertises more, so its next volume may not attach.\n" + low,
		},
		{
			"an unknown type, and a name to escape", metrics(t, "m5d.4xlarge", "z8.large", "node-a", `'a"}\ b'`),
			`EBSSlotsUnknown: The free slots of a"}\ b are unknown. ebsk8s slots says why.`,
		},
		{"an old report", metrics(t, old, old), stale},
	} {
		served.Store(step.metrics)
		// The deadline is only there to end a test that would hang.
		for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
			got, err := alerts(prometheus)
			if err == nil && got == step.want {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("%s: want %q, got %q and %v", step.name, step.want, got, err)
			}
		}
	}
}
