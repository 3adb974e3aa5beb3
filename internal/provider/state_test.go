package provider_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/provider"
)

// Each folder of testdata/state holds a configuration and the state that a release wrote for it. Never regenerate one.
func TestReleasedStateOpensWhole(t *testing.T) {
	t.Parallel()
	states, _ := filepath.Glob(filepath.Join("testdata", "state", "*", "state.json"))
	var covered string
	for _, path := range states {
		state := harness.ReadFile(t, path)
		covered += state
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) { opensWhole(t, filepath.Dir(path), state) })
	}
	for _, construct := range provider.New("test")().Resources(t.Context()) {
		var metadata resource.MetadataResponse
		construct().Metadata(t.Context(), resource.MetadataRequest{ProviderTypeName: "ebsk8s"}, &metadata)
		if !strings.Contains(covered, `"type": "`+metadata.TypeName+`"`) {
			t.Errorf("no state fixture holds %s", metadata.TypeName)
		}
	}
}

// opensWhole allows for one change, the autoscaler's flag that CHANGELOG.md names. With any change, findings get their
// new wording.
func opensWhole(t *testing.T, folder, state string) {
	t.Helper()
	if strings.HasSuffix(folder, "examples") {
		needFunctions(t)
	}
	w := harness.NewWorkspace(t).Copy(folder).Write("terraform.tfstate", state)
	w.Configure(harness.ReadFile(t, filepath.Join(folder, "main.tf")))
	for _, refresh := range []string{"-refresh=false", "-refresh=true"} {
		w.Run("plan", "-out=tfplan", refresh)
		for _, planned := range w.Saved().ResourceChanges {
			if actions := planned.Change.Actions; !actions.NoOp() && !actions.Read() {
				wantOnlyTheNewFlag(t, planned)
			}
		}
	}
	w.Run("apply", "tfplan")
	refreshed := harness.ReadFile(t, filepath.Join(w.Dir, "terraform.tfstate"))
	if !strings.Contains(refreshed, `"strategy":`) || regexp.MustCompile(`"strategy": ?(null|"compact")`).MatchString(refreshed) {
		t.Error("a resource has no strategy, or a new one")
	}
	if outcome := w.Plan(); !outcome.IsEmpty() {
		t.Errorf("the next plan has %+v", outcome.Changes)
	}
}

func wantOnlyTheNewFlag(t *testing.T, planned *tfjson.ResourceChange) {
	t.Helper()
	if planned.Type != "ebsk8s_csi_addon" || !planned.Change.Actions.Update() {
		t.Fatalf("%s plans %v", planned.Address, planned.Change.Actions)
	}
	before, _ := planned.Change.Before.(map[string]any)
	after, _ := planned.Change.After.(map[string]any)
	flags, _ := after["cluster_autoscaler_args"].([]any)
	after["cluster_autoscaler_args"] = slices.DeleteFunc(flags, func(flag any) bool { return flag == "--balancing-ignore-label=nodegroup-name" })
	for name, value := range before {
		isNew := value == nil && (name == "strategy" || name == "sensitive_configuration_values")
		if diff := cmp.Diff(value, after[name]); diff != "" && !isNew && name != "findings" && name != "not_checked" {
			t.Errorf("%s changes its %s:\n%s", planned.Address, name, diff)
		}
	}
}

func TestAMovedBlockTurnsACheckIntoAnAddonAndBack(t *testing.T) {
	needFunctions(t) // they came in the same release
	t.Parallel()
	groups := module("21", `{ db = { instance_types = ["m7i.large"] } }`)
	const moved = "moved {\nfrom = ebsk8s_%s.this\nto = ebsk8s_%s.this\n}\n"
	check := strings.Replace(addon("this", groups), "csi_addon", "cluster_check", 1)
	w := configured(t, check)
	w.Apply()
	for _, config := range []string{
		addon("this", groups) + fmt.Sprintf(moved, "cluster_check", "csi_addon"),
		check + fmt.Sprintf(moved, "csi_addon", "cluster_check"),
	} {
		if changes := w.Configure(config).Apply().Changes; changes.Add+changes.Remove > 0 {
			t.Errorf("the move plans %+v", changes)
		}
	}
}

func TestLeavingInOneStepIsWarnedOf(t *testing.T) {
	t.Parallel()
	groups := module("21", `{ db = { instance_types = ["m5d.4xlarge"], zone = "us-east-1a" } }`)
	w := configured(t, addon("this", groups))
	w.Apply()
	says(t, w.Configure("").Plan(), "warning", "(guard-dropped)")
	w.Configure(addon("this", groups+"\nlimit_strategy = \"driver\"")).Apply()
	isQuiet(t, w.Configure("").Plan())
}
