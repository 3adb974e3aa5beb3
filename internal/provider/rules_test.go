package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

func TestEveryRuleHasAPageAFiringCaseAndASilentCase(t *testing.T) {
	t.Parallel()
	w, _ := againstEC2(t)
	for _, rule := range check.Rules {
		page := harness.ReadFile(t, filepath.Join(harness.Root(), "docs", "guides", "rule-"+rule.ID+".md"))
		if slices.Contains([]string{rule.Title, rule.Symptom, rule.Why, rule.Fix}, "") || !strings.Contains(page, rule.Symptom) {
			t.Errorf("the page of %s lacks a text; run make docs", rule.ID)
		}
		example := func(name string) string {
			return harness.ReadFile(t, filepath.Join(harness.Root(), "examples", "rules", rule.ID, name))
		}
		if rule.NeedsPlan {
			continue // test/aws plans its examples
		}
		if rule.NeedsSource {
			// The command's tests check these, and test/aws plans those that need its provider.
			for _, name := range []string{"failing.tf", "fixed.tf"} {
				if text := example(name); !strings.Contains(text, `"aws_`) {
					isQuiet(t, w.Configure(text).Plan())
				}
			}
			continue
		}
		isOurs := func(f finding) bool { return f.Rule == rule.ID }

		failing := w.Configure(example("failing.tf")).Try("plan", "-out=tfplan")
		if rule.Level != cluster.Note {
			says(t, failing, string(rule.Level)+": ", "("+rule.ID+")")
		} else if isQuiet(t, failing); !slices.ContainsFunc(plannedFindings(t, w), isOurs) {
			t.Errorf("%s is not among the findings of its failing example", rule.ID)
		}
		if len(failing.Diagnostics) > 1 {
			t.Errorf("the failing example of %s shows more than one fault:\n%s", rule.ID, failing)
		}

		isQuiet(t, w.Configure(example("fixed.tf")).Plan())
		if rule.Level == cluster.Note && slices.ContainsFunc(plannedFindings(t, w), isOurs) {
			t.Errorf("%s fires on its fixed example", rule.ID)
		}
	}
}

// expectation is a case that is run by the provider.
type expectation struct{ harness.Case }

// arguments turns the command's flags into the resource's arguments.
func (e expectation) arguments(folder string) string {
	var arguments strings.Builder
	for flags := e.Args; len(flags) > 0; {
		switch name := strings.ReplaceAll(strings.TrimPrefix(flags[0], "--"), "-", "_"); name {
		case "partial":
			arguments.WriteString("partial = true\n")
			flags = flags[1:]
		case "rule":
			id, level, _ := strings.Cut(flags[1], "=")
			fmt.Fprintf(&arguments, "rules = { %q = %q }\n", id, level)
			flags = flags[2:]
		case "values":
			fmt.Fprintf(&arguments, "values = [file(%q)]\n", filepath.Join(folder, flags[1]))
			flags = flags[2:]
		default:
			fmt.Fprintf(&arguments, "%s = %q\n", name, flags[1])
			flags = flags[2:]
		}
	}
	return arguments.String()
}

var ruleOfDiagnostic = regexp.MustCompile(`\(([a-z-]+)\)(\n|$)`)

func (e expectation) judge(t *testing.T, outcome harness.Outcome) {
	t.Helper()
	var want, got []string
	for _, line := range e.Findings {
		if words := strings.Fields(line); words[0] != "note" {
			want = append(want, words[0]+" "+words[1])
		}
	}
	said := ""
	for _, d := range outcome.Diagnostics {
		if match := ruleOfDiagnostic.FindStringSubmatch(d.Detail); match != nil {
			got = append(got, fmt.Sprint(d.Severity, " ", match[1]))
		}
		said += d.Summary + " " + d.Detail + "\n"
	}
	if want, got = list.Distinct(want), list.Distinct(got); !slices.Equal(want, got) || outcome.Failed != (e.Exit != 0) {
		t.Errorf("want %q and exit %d, got %q:\n%s", want, e.Exit, got, said)
	}
	for _, mention := range e.Mentions {
		if !strings.Contains(said, mention) {
			t.Errorf("no mention of %q in %s", mention, said)
		}
	}
}

// ofValuesFiles are the cases of files for Helm or a template. The provider's values are final, and the add-on's.
var ofValuesFiles = []string{"helm-get-values", "limit-flag-on-controller", "placeholder-in-values", "subchart-switched-off"}

func TestCasesThroughAPlan(t *testing.T) {
	t.Parallel()
	w := harness.NewWorkspace(t)
	for _, c := range harness.Cases(t) {
		expected, folder, name := expectation{c}, c.Folder, filepath.Base(c.Folder)
		if _, err := os.Stat(filepath.Join(folder, "cluster.yaml")); err != nil {
			continue // a plan, which only the command reads
		}
		if slices.Contains(expected.Inputs, ".") || slices.Contains(ofValuesFiles, name) {
			continue // the command is lenient with what it finds in a folder
		}
		outcome := w.Configure(fmt.Sprintf(`resource "ebsk8s_cluster_check" "this" {
			manifests = [for name in fileset(%q, "*.{yaml,json}") : file("%s/${name}") if name != "expect.json"]
			%s}`, folder, folder, expected.arguments(folder))).Try("plan")
		t.Run(name, func(t *testing.T) { expected.judge(t, outcome) })
	}
}
