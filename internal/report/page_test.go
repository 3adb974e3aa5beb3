package report

import (
	"slices"
	"testing"
)

func TestWrappingLeavesAQuotedArgumentWhole(t *testing.T) {
	got := Wrap(`The chart's own: run helm template 'it'\''s  my chart'. It's done.`, 20)
	want := []string{"The chart's own: run", "helm template", `'it'\''s  my chart'.`, "It's done."}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
