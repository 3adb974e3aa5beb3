package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
)

func inClusters(found map[string][]finding.Finding, names ...string) report.Run {
	var run report.Run
	for _, name := range names {
		c := &cluster.Cluster{Name: name, Groups: make([]cluster.Group, 1)}
		run.Results = append(run.Results, report.NewResult(c, check.Report{Findings: found[name]}))
	}
	return run
}

func occurs(t *testing.T, output, text string, want int) {
	t.Helper()
	if got := strings.Count(output, text); got != want {
		t.Errorf("want %q %d times, got %d:\n%s", text, want, got, output)
	}
}

func TestOneCauseAtOneLineIsSaidOnce(t *testing.T) {
	at := func(env string) finding.Finding {
		return diagnosed(cluster.Warning, "main", cluster.Place{File: "eks.tf", Line: 9, Address: "module." + env})
	}
	inProd, other := at("prod"), at("dev")
	inProd.Message = "spans three zones"
	other.Message, other.Fix = "has another fault", "Do something else."
	run := inClusters(map[string][]finding.Finding{
		"dev": {at("dev"), other}, "staging": {at("staging")}, "prod": {inProd},
	}, "dev", "staging", "prod")
	for _, output := range []string{asText(t, run, report.Style{}), written(t, run.Markdown)} {
		occurs(t, output, "eks.tf:9", 2)
		occurs(t, output, "Split it.", 1)
		holds(t, output, "in clusters dev (shown), staging and prod", "has another fault", "2 warnings")
	}
	occurs(t, written(t, run.JSON), `"rule": "group-spans-zones"`, 4)
}

func TestClustersThatShareTheDriversValuesGetTheLowestLimit(t *testing.T) {
	needing := func(limit int, name string) []finding.Finding {
		f := diagnosed(cluster.Warning, "main", cluster.Place{File: name + ".tfvars", Line: 1})
		f.Fix, f.AtRisk = fmt.Sprint("Set it to ", limit), finding.WorkloadsOf(cluster.Object{Namespace: name, Name: "db"})
		f.Shared = finding.Shared{Message: "drifts", CuredAt: cluster.Place{File: "ebs.tf", Line: 3}, Limit: limit, Weight: limit}
		return []finding.Finding{f}
	}
	run := inClusters(map[string][]finding.Finding{"a": needing(24, "a"), "b": needing(19, "b")}, "a", "b")
	for _, output := range []string{asText(t, run, report.Style{}), written(t, run.Markdown)} {
		occurs(t, output, "Set it to", 1)
		holds(t, output, "Set it to 19", "At risk: a/db and b/db")
	}
}

func TestTheMostHarmfulComesFirst(t *testing.T) {
	of := func(rule, name string, workloads ...cluster.Object) finding.Finding {
		f := diagnosed(cluster.Warning, name, cluster.Place{File: name + ".yaml", Line: 1})
		f.Rule, f.Message, f.AtRisk = rule, "is "+name, finding.WorkloadsOf(workloads...)
		return f
	}
	text := asText(t, inClusters(map[string][]finding.Finding{
		"a": {of("values-ignored", "fourth"), of("group-spans-zones", "third")},
		"b": {of("group-spans-zones", "second", cluster.Object{Name: "db"}), of("rolling-update-deadlock", "first")},
	}, "a", "b"), report.Style{})
	last := 0
	for _, name := range []string{"first", "second", "third", "fourth"} {
		at := strings.Index(text, "is "+name)
		if at < last {
			t.Fatalf("%s is out of order:\n%s", name, text)
		}
		last = at
	}
}

func TestALongReportKeepsEveryWarningAndEveryFixOfAnError(t *testing.T) {
	var found []finding.Finding
	for i, level := range []cluster.Level{cluster.Error, cluster.Warning, cluster.Note} {
		for line := range []int{2, 8, 30}[i] {
			f := diagnosed(level, fmt.Sprint(level, line), cluster.Place{File: string(level) + ".yaml", Line: line + 1})
			f.Detail += strings.Repeat(" And so on.", 10+line)
			f.Fix = fmt.Sprintf("Fix the %s.", level)
			found = append(found, f)
		}
	}
	run := runOf(found...)
	text := asText(t, run, report.Style{Width: 80})
	if lines := strings.Count(text, "\n"); lines > 60 {
		t.Errorf("%d lines:\n%s", lines, text)
	}
	occurs(t, text, "Fix the error.", 2)
	occurs(t, text, "warning.yaml:", 8)
	holds(t, oneLine(text), "Fix the warning.", "the fix is as above", "--verbose has")
	if oneLine(text) != oneLine(asText(t, run, report.Style{})) {
		t.Error("a pipe gets other words than a terminal")
	}
	run.Verbose = true
	occurs(t, asText(t, run, report.Style{}), "Fix: ", len(found))
}
