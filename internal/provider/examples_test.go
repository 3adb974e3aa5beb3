package provider_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// plannedElsewhere lists the examples that test/aws plans with another provider, and the rules' own.
var plannedElsewhere = []string{"adoption", "driver-counts", "eks-module", "eks-module-pools", "fix", "helm", "rules", "testing"}

func TestExamplesPlanWithoutAWarning(t *testing.T) {
	t.Parallel()
	root := filepath.Join(harness.Root(), "examples")
	planned := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (slices.Contains(plannedElsewhere, entry.Name()) || entry.Name() == ".terraform") {
			return filepath.SkipDir
		}
		if name, _ := filepath.Rel(root, path); filepath.Ext(path) == ".tf" {
			planned++
			t.Run(name, func(t *testing.T) { planExample(t, path) })
		}
		return nil
	})
	if err != nil || planned == 0 {
		t.Fatalf("planned %d examples: %v", planned, err)
	}
}

func planExample(t *testing.T, path string) {
	t.Helper()
	config := harness.ReadFile(t, path)
	if strings.Contains(config, "provider::") {
		needFunctions(t)
	}
	w := harness.NewWorkspace(t)
	if strings.Contains(config, "required_providers") {
		w.Write("main.tf", config)
	} else {
		w.Configure(config)
	}
	manifests, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.yaml"))
	for _, manifest := range manifests {
		w.Write(filepath.Base(manifest), harness.ReadFile(t, manifest))
	}
	isQuiet(t, w.Plan())
}

// The other files of that folder are steps, which test/aws takes in turn.
func TestTheAdoptingPoolPlansWithoutAWarning(t *testing.T) {
	t.Parallel()
	planExample(t, filepath.Join(harness.Root(), "examples", "adoption", "pool.tf"))
}

func TestTheReadmeStatesTheLimitThatItsExampleGets(t *testing.T) {
	t.Parallel()
	readme := harness.ReadFile(t, filepath.Join(harness.Root(), "README.md"))
	_, config, _ := strings.Cut(readme, "**Generate safe settings.**")
	_, config, _ = strings.Cut(config, "```hcl\n")
	config, _, _ = strings.Cut(config, "```")
	w := configured(t, config+`output "limit" { value = ebsk8s_csi_addon.this.limits["m5d.4xlarge"] }`)
	outcome := w.Plan()
	if says(t, outcome, "warning", "(group-spans-zones)"); len(outcome.Diagnostics) != 1 {
		t.Errorf("the README announces one warning:\n%s", outcome)
	}
	if stated := fmt.Sprint("a safe limit of ", w.Saved().OutputChanges["limit"].After, ","); !strings.Contains(config, stated) {
		t.Errorf("the README lacks %q", stated)
	}
}
