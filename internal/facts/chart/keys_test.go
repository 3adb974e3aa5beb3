package chart

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

type jsonSchema struct {
	Properties map[string]jsonSchema
}

func TestKeysAreThoseOfUpstreamsSchemas(t *testing.T) {
	files, _ := filepath.Glob(harness.Upstream(t, "eks-addon/*.json"))
	charts, _ := filepath.Glob(harness.Upstream(t, "chart/values-*.schema.json"))
	if len(files) == 0 || len(charts) == 0 {
		t.Fatal("no schemas found")
	}
	for _, file := range append(files, charts...) {
		var schema jsonSchema
		if err := json.Unmarshal([]byte(harness.ReadFile(t, file)), &schema); err != nil {
			t.Fatal(err)
		}
		version := strings.NewReplacer("values-", "", ".schema", "", ".json", "").Replace(filepath.Base(file))
		compareKeys(t, installation(t, version, ""), schema, "")
	}
}

func compareKeys(t *testing.T, driver cluster.Driver, schema jsonSchema, prefix string) {
	t.Helper()
	if got, want := siblings(driver, prefix), slices.Sorted(maps.Keys(schema.Properties)); !slices.Equal(got, want) {
		t.Errorf("%s under %q: have %v, want %v", driver, prefix, got, want)
	}
	for name, child := range schema.Properties {
		compareKeys(t, driver, child, prefix+name+".")
	}
}
