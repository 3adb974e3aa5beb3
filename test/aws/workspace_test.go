//go:build e2e

// Package aws_test runs the examples, and the plan reader, with the real hashicorp/aws and hashicorp/helm providers against moto.
package aws_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/assemble"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/plan"
)

func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("this test needs %s; see CONTRIBUTING.md", what)
}

// newWorkspace copies a folder into a workspace that has the providers from EBSK8S_PLUGINS, a list of folders like PATH.
func newWorkspace(t *testing.T, folder string) *harness.Workspace {
	t.Helper()
	w := harness.NewWorkspace(t).Copy(folder)
	if w.PluginDirs = filepath.SplitList(os.Getenv("EBSK8S_PLUGINS")); len(w.PluginDirs) == 0 {
		missing(t, "EBSK8S_PLUGINS")
	}
	w.Env = []string{"AWS_MAX_ATTEMPTS=2"}
	return w
}

func example(name string) string { return filepath.Join(harness.Root(), "examples", name) }

// startMoto points a workspace at an empty account, which lasts as long as the test.
func startMoto(t *testing.T, w *harness.Workspace, region string) {
	t.Helper()
	w.Env = append(w.Env, "AWS_REGION="+region, "AWS_ENDPOINT_URL="+harness.StartMoto(t, region))
}

// edit replaces text in main.tf, by pairs of old and new. Each old text must be there.
func edit(t *testing.T, w *harness.Workspace, pairs ...string) {
	t.Helper()
	editFile(t, w, "main.tf", pairs...)
}

func editFile(t *testing.T, w *harness.Workspace, name string, pairs ...string) {
	t.Helper()
	text := harness.ReadFile(t, filepath.Join(w.Dir, name))
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("%s no longer has %q", name, pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	w.Write(name, text)
}

// quietPlan saves a plan that must raise no warning.
func quietPlan(t *testing.T, w *harness.Workspace) harness.Outcome {
	t.Helper()
	outcome := w.Plan()
	if len(outcome.Diagnostics) > 0 {
		t.Errorf("the plan warns:\n%s", outcome)
	}
	return outcome
}

// examined is what `ebsk8s check` makes of a plan or a state.
type examined struct {
	cluster.Cluster
	check.Report
}

func examinePlan(t *testing.T, w *harness.Workspace) examined {
	t.Helper()
	return examine(t, w.Run("show", "-json", "tfplan"))
}

func examineState(t *testing.T, w *harness.Workspace) examined {
	t.Helper()
	return examine(t, w.Run("show", "-json"))
}

func examine(t *testing.T, shown []byte) examined {
	t.Helper()
	clusters := examineAll(t, shown)
	if len(clusters) != 1 {
		t.Fatalf("got %d clusters, want 1", len(clusters))
	}
	return clusters[0]
}

func examineAll(t *testing.T, shown []byte) []examined {
	t.Helper()
	decoded, err := plan.Decode("plan.json", shown)
	if err != nil {
		t.Fatal(err)
	}
	readings, err := terraform.Read(terraform.Input{Plans: []*plan.Plan{decoded}, Install: byValues})
	if err != nil || readings[0].Err != nil {
		t.Fatal(err, readings)
	}
	var all []examined
	for _, c := range assemble.Join(readings[0].Parts) {
		report, err := check.Run(check.Input{Cluster: &c, Catalog: catalog.Embedded()})
		if err != nil {
			t.Fatal(err)
		}
		for _, gap := range report.NotChecked {
			t.Logf("%s: not checked: %s: %s", c.Name, gap.Rule, gap.Reason)
		}
		all = append(all, examined{c, report})
	}
	return all
}

// wantSound asks for no error or warning, from an input in which these groups and the driver's values were found.
func (e examined) wantSound(t *testing.T, groups int) {
	t.Helper()
	for _, finding := range e.Findings {
		if finding.Severity != cluster.Note {
			t.Errorf("%s: %s", finding.Severity, finding.Message)
		}
	}
	if len(e.Groups) != groups || len(e.Drivers) != 1 || e.Driver().ValuesUnknown {
		t.Errorf("read %d groups, want %d; and these drivers, want one with known values: %+v", len(e.Groups), groups, e.Drivers)
	}
}

func (e examined) leavesOpen(rule string) bool {
	return slices.ContainsFunc(e.NotChecked, func(gap cluster.Gap) bool { return gap.Rule == rule })
}

const checkedAddon = "add-on v1.64.0-eksbuild.1"

func (e examined) wantDriver(t *testing.T, want string) {
	t.Helper()
	if driver := e.Driver(); !driver.Version.Known() || driver.String() != want {
		t.Errorf("installs %s (pinned: %v), want %s", driver, driver.Version.Known(), want)
	}
}

// wantOneZoneEach asks that the zone of every group was found, and is the one in its name.
func (e examined) wantOneZoneEach(t *testing.T) {
	t.Helper()
	for _, g := range e.Groups {
		if g.Unknown.Has(cluster.Zones) || len(g.Zones) != 1 || !strings.Contains(g.Place.Address, g.Zones[0]) {
			t.Errorf("%s is in %v; unknown: %v", g.Place.Address, g.Zones, g.Unknown.Names())
		}
	}
}

// byValues reads releases without their charts.
func byValues(set *kube.Set, releases []helm.Release) {
	for _, release := range releases {
		helm.Read(set, release)
	}
}
