package provider_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/provider"
)

// Each folder of testdata/state holds a configuration and the state that a release wrote for it. Never regenerate one.
func TestReleasedStateOpensAndPlansAsEmpty(t *testing.T) {
	t.Parallel()
	states, _ := filepath.Glob(filepath.Join("testdata", "state", "*", "state.json"))
	var covered string
	for _, path := range states {
		state := harness.ReadFile(t, path)
		covered += state
		w := configured(t, harness.ReadFile(t, filepath.Join(filepath.Dir(path), "main.tf"))).Write("terraform.tfstate", state)
		if outcome := w.Plan(); !outcome.IsEmpty() {
			t.Errorf("%s plans %+v:\n%s", path, outcome.Changes, w.Run("show", "-no-color", "tfplan"))
		}
	}
	for _, construct := range provider.New("test")().Resources(t.Context()) {
		var metadata resource.MetadataResponse
		construct().Metadata(t.Context(), resource.MetadataRequest{ProviderTypeName: "ebsk8s"}, &metadata)
		if !strings.Contains(covered, `"type": "`+metadata.TypeName+`"`) {
			t.Errorf("no state fixture holds %s", metadata.TypeName)
		}
	}
}
