package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// expectation is a case that is run by the command.
type expectation struct{ harness.Case }

// forEachCase runs a test in the folder of each case.
func forEachCase(t *testing.T, test func(*testing.T, expectation)) {
	for _, want := range harness.Cases(t) {
		t.Run(filepath.Base(want.Folder), func(t *testing.T) {
			t.Chdir(want.Folder)
			if want.Inputs == nil {
				manifests, _ := filepath.Glob("*.yaml")
				plans, _ := filepath.Glob("plan.json")
				want.Inputs = slices.Concat(manifests, plans)
			}
			test(t, expectation{want})
		})
	}
}

func (want expectation) run(inputs ...string) outcome {
	return ebsk8s("", slices.Concat([]string{"check", "--format", "json"}, want.Args, inputs)...)
}

func TestCases(t *testing.T) {
	forEachCase(t, func(t *testing.T, want expectation) {
		o := want.run(want.Inputs...)
		if o.exit != want.Exit {
			t.Errorf("want exit %v, got %d:\n%s%s", want.Exit, o.exit, o.stdout, o.stderr)
		}
		for _, text := range want.Says {
			if !strings.Contains(strings.ToLower(o.stdout+o.stderr), strings.ToLower(text)) {
				t.Errorf("want %q in %s%s", text, o.stdout, o.stderr)
			}
		}
		if o.exit != exitUnusable {
			want.compareFindings(t, o.report(t))
			want.compareGaps(t, o.report(t))
		}
	})
}

func (want expectation) compareFindings(t *testing.T, report jsonReport) {
	found, said := []string{}, ""
	for _, f := range report.Findings {
		line := fmt.Sprintf("%s %s %s:%d", f.Severity, f.Rule, f.File, f.Line)
		if f.SetAt.Line > 0 {
			line += fmt.Sprintf(" %s:%d", f.SetAt.File, f.SetAt.Line)
		}
		found = append(found, filepath.ToSlash(line))
		said += f.Subject + " " + f.Message + "\n"
		if slices.ContainsFunc(want.Avoids, func(text string) bool { return strings.Contains(f.Message, text) }) {
			t.Errorf("want none of %q in %s", want.Avoids, f.Message)
		}
	}
	if diff := cmp.Diff(want.Findings, found); diff != "" {
		t.Errorf("%s%s", diff, said)
	}
	for _, mention := range want.Mentions {
		if !strings.Contains(said, mention) {
			t.Errorf("want %q in %s", mention, said)
		}
	}
}

func (want expectation) compareGaps(t *testing.T, report jsonReport) {
	for _, gap := range report.NotChecked {
		if slices.Contains(want.Checked, gap.Rule) {
			t.Errorf("%s is not checked: %s", gap.Rule, gap.Reason)
		}
	}
	if want.NotChecked && len(report.NotChecked) == 0 {
		t.Error("nothing is listed as not checked")
	}
}

func TestTheWorkingDirectoryChangesNothing(t *testing.T) {
	forEachCase(t, func(t *testing.T, _ expectation) {
		top, _ := os.Getwd()
		verdicts := func(path string) string {
			o := ebsk8s("", "check", "--format", "json", path)
			if o.exit == exitUnusable {
				return "nothing to check"
			}
			report := o.report(t)
			var rules []string
			for _, f := range report.Findings {
				rules = append(rules, fmt.Sprint(f.Rule, " ", filepath.Base(f.File), ":", f.Line))
			}
			return fmt.Sprint(slices.Sorted(slices.Values(rules)), " with gaps: ", len(report.NotChecked))
		}
		fromTop := verdicts(".")
		inner, _ := filepath.Glob(filepath.Join(top, "*"))
		for _, folder := range append(inner, filepath.Dir(top)) {
			if info, err := os.Stat(folder); err != nil || !info.IsDir() {
				continue
			}
			t.Chdir(folder)
			relative, _ := filepath.Rel(folder, top)
			for _, path := range []string{relative, top} {
				if got := verdicts(path); got != fromTop {
					t.Errorf("%s from %s gives\n%s, and not\n%s", path, folder, got, fromTop)
				}
			}
		}
	})
}
