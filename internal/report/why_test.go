package report_test

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/explain"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
)

func TestWhyGivesCommandsToPaste(t *testing.T) {
	const long = "kubectl patch --with --more --words --than --fit --on --one --line "
	for command, want := range map[string]string{
		long: "Fix: Do this:\n           " + long + "a\n           " + long + "b\n\n",
		// One value for both would give two claims one volume.
		`use "${VOLUME_ID:?}" `: "\" a\n         These commands are for shop/a only.",
	} {
		var why report.Why
		for _, name := range []string{"a", "b"} {
			why.Stuck = append(why.Stuck, explain.Stuck{
				Pod: snapshot.Name{Namespace: "shop", Name: name}, Cause: explain.Causes[0],
				Finding: explain.Finding{Fix: explain.Fix{{Text: "Do this:", Commands: []string{command + name}, HasVariables: strings.Contains(command, "$")}}},
			})
		}
		var printed strings.Builder
		if err := why.Text(&printed, report.Style{Width: 50}); err != nil || !strings.Contains(printed.String(), want) {
			t.Errorf("want %q, got %v and:\n%s", want, err, &printed)
		}
	}
}
