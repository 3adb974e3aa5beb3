package provider_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/provider"
)

// Tests of values use terraform-plugin-testing. Tests of diagnostics use the harness, since that library cannot see warnings.

// acceptance runs steps against the provider in this process.
func acceptance(t *testing.T, steps ...resource.TestStep) {
	t.Helper()
	// Left to itself, the library would download a CLI.
	cli := harness.CLI(t)
	t.Setenv("TF_ACC_TERRAFORM_PATH", cli)
	if strings.HasPrefix(filepath.Base(cli), "tofu") {
		t.Setenv("TF_ACC_PROVIDER_HOST", "registry.opentofu.org")
	}
	for name, value := range harness.Offline {
		t.Setenv(name, value)
	}
	resource.UnitTest(t, resource.TestCase{
		Steps: steps,
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"ebsk8s": providerserver.NewProtocol6WithError(provider.New("test")()),
		},
	})
}

// needFunctions skips the test on a CLI that cannot call a provider's functions.
func needFunctions(t *testing.T) {
	t.Helper()
	command := exec.CommandContext(t.Context(), harness.CLI(t), "version", "-json")
	command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE="+os.DevNull)
	output, err := command.Output()
	var reported struct {
		Version string `json:"terraform_version"`
	}
	if err != nil || json.Unmarshal(output, &reported) != nil {
		t.Fatalf("cannot read the CLI's version: %v\n%s", err, output)
	}
	if !release.Must(reported.Version).AtLeast(release.Must("1.8")) {
		t.Skip("provider functions need Terraform 1.8")
	}
}

func configured(t *testing.T, config string) *harness.Workspace {
	t.Helper()
	return harness.NewWorkspace(t).Configure(config)
}

// says demands one diagnostic that holds all the parts.
func says(t *testing.T, outcome harness.Outcome, parts ...string) {
	t.Helper()
	for line := range strings.Lines(outcome.String()) {
		missing := false
		for _, part := range parts {
			missing = missing || !strings.Contains(line, part)
		}
		if !missing {
			return
		}
	}
	t.Errorf("no diagnostic holds %q among:\n%s", parts, outcome)
}

func isQuiet(t *testing.T, outcome harness.Outcome) {
	t.Helper()
	if len(outcome.Diagnostics) > 0 {
		t.Errorf("unexpected diagnostics:\n%s", outcome)
	}
}

type finding struct{ Rule, Severity, Subject, Message string }

// plannedFindings returns the findings of a plan that succeeded, notes included.
func plannedFindings(t *testing.T, w *harness.Workspace) []finding {
	t.Helper()
	var all []finding
	for _, planned := range w.Saved().PlannedValues.RootModule.Resources {
		var findings []finding
		text, err := json.Marshal(planned.AttributeValues["findings"])
		if err != nil || json.Unmarshal(text, &findings) != nil {
			t.Fatalf("cannot read the findings %s: %v", text, err)
		}
		all = append(all, findings...)
	}
	return all
}
