package source

import (
	"slices"
	"strings"
	"testing"
)

func TestOutlinesAreWhole(t *testing.T) {
	entries, err := outlineFiles.ReadDir("outlines")
	if err != nil {
		t.Fatal(err)
	}
	var present, used []string
	for _, known := range knownModules {
		used = append(used, known.outline)
	}
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".tf")
		present = append(present, name)
		outline := outlineNamed(name)
		if outline.err != nil {
			t.Error(outline.err)
		}
		for _, call := range outline.calls {
			used = append(used, constant(call.Body, "source"))
		}
	}
	slices.Sort(present)
	if used = slices.Compact(slices.Sorted(slices.Values(used))); !slices.Equal(used, present) {
		t.Errorf("these are used: %v\nand these are present: %v", used, present)
	}
}
