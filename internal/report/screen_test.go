package report_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
)

// crowdedRun has many clusters and gaps with long names, and no finding.
func crowdedRun(random *rand.Rand) report.Run {
	name := func() string { return fmt.Sprint(strings.Repeat("folder/", random.IntN(14)), random.IntN(1000)) }
	someGaps := func(most int) (gaps []cluster.Gap) {
		for range random.IntN(most) {
			guess := gap.Guess{May: gap.Anything, Likely: gap.Things(random.IntN(32))}
			g := cluster.Unread(gap.Step(random.IntN(int(gap.Dump))), guess, "%s", strings.Repeat(name()+" ", 1+random.IntN(12)))
			gaps = append(gaps, g.Of(gap.Kind(random.IntN(int(gap.Definitions))), name()).In(name()))
		}
		return gaps
	}
	run := report.Run{
		Skipped: someGaps(100), Unrelated: someGaps(100), Failure: report.OnGaps,
		Read: report.Counts{Files: 1000, Roots: 100, Plans: 10, Overlays: 100, Charts: 100, Releases: 100},
	}
	for range random.IntN(40) {
		run.Invocation.Paths = append(run.Invocation.Paths, name())
	}
	groups := random.IntN(2)
	var reports []check.Report
	for range random.IntN(30) {
		c := cluster.Cluster{Name: name(), Groups: make([]cluster.Group, groups), Drivers: []cluster.Driver{{Installer: cluster.Addon}}}
		run.Clusters, reports = append(run.Clusters, c), append(reports, check.Report{NotChecked: someGaps(5)})
	}
	run.Results = report.NewResults(run.Clusters, reports)
	return run
}

func TestTheFrameMakesRoomForFindings(t *testing.T) {
	run := report.Run{}
	reports := make([]check.Report, 9)
	for i := range reports {
		run.Clusters = append(run.Clusters, cluster.Cluster{Name: fmt.Sprint("c", i), Groups: make([]cluster.Group, 1)})
		run.Skipped = append(run.Skipped, cluster.NotRead(gap.Step(i+1), gap.Nothing, "Gap %d.", i))
		reports[i].Findings = []finding.Finding{{Rule: fmt.Sprint("r", i), Severity: cluster.Error, Detail: "Detail.", Fix: "Fix."}}
	}
	run.Results = report.NewResults(run.Clusters, reports)
	text := asText(t, run, report.Style{Width: 80})
	if strings.Count(text, "\n") > 60 || strings.Count(text, "Detail.") != 9 || !strings.Contains(text, "Gap 0.") {
		t.Error(text)
	}
}

func TestALongReasonKeepsItsPoint(t *testing.T) {
	long := "terraform/" + strings.Repeat("environments/", 9) + "main.tf:9:"
	for reason, want := range map[string]string{
		"A was not read. B has no value. " + strings.Repeat("So has not ", 40) + "C.": "- A was not read. B has no value. Checked",
		long + " A was not read. " + long + " B has no value. And C.":                 "/main.tf:9: A was not read. terraform/.../environments/main.tf:9: B has no value. Checked",
		"The objects in " + strings.Repeat("folder, ", 90) + "belong to nothing.":     "folder, belong to nothing.",
	} {
		run := report.Run{Skipped: []cluster.Gap{cluster.NotRead(gap.Fix, gap.Nothing, "%s", reason)}}
		if text := oneLine(asText(t, run, report.Style{Width: 80})); !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func TestAllButTheFindingsFitsOnAScreen(t *testing.T) {
	random := rand.New(rand.NewPCG(21, 1))
	for range 30 {
		run := crowdedRun(random)
		text, lines := asText(t, run, report.Style{Width: 80}), 0
		for line := range strings.Lines(text) {
			lines += max(1, (len(line)-1+79)/80)
		}
		if lines > 24 {
			t.Fatalf("%d lines:\n%s", lines, text)
		}
		if piped := asText(t, run, report.Style{}); oneLine(piped) != oneLine(text) {
			t.Fatalf("a pipe gets\n%s\nand a terminal\n%s", piped, text)
		}
	}
}
