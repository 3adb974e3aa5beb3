package provider_test

import (
	"encoding/json"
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
)

func TestEveryRuleHasAPageAFiringCaseAndASilentCase(t *testing.T) {
	t.Parallel()
	w, _ := againstEC2(t)
	for _, rule := range check.Rules {
		page := harness.ReadFile(t, filepath.Join(harness.Root(), "docs", "guides", "rule-"+rule.ID+".md"))
		example := func(name string) string {
			text := harness.ReadFile(t, filepath.Join(harness.Root(), "examples", "rules", rule.ID, name))
			if slices.Contains([]string{rule.Title, rule.Symptom, rule.Why, rule.Fix}, "") || !strings.Contains(page, rule.Symptom) || !strings.Contains(page, text) {
				t.Errorf("the page of %s lacks a text or %s; run make docs", rule.ID, name)
			}
			return text
		}
		if rule.NeedsPlan {
			// test/aws plans its examples.
			for _, name := range []string{"before.tf", "failing.tf", "fixed.tf"} {
				example(name)
			}
			continue
		}
		if rule.NeedsSource {
			// The source reader's tests check these.
			for _, name := range []string{"failing.tf", "fixed.tf"} {
				isQuiet(t, w.Configure(example(name)).Plan())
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

type expectation struct {
	Fires            map[string]string
	Silent, Mentions []string
	FiresOne         []string `json:"fires_one"`
	Args, Inputs     []string
	// Exit is a code, or a list of those that are right.
	Exit json.RawMessage
}

// arguments turns the command's flags into the resource's arguments.
func (e expectation) arguments(folder string) string {
	var arguments strings.Builder
	for flags := e.Args; len(flags) > 0; {
		switch name := strings.ReplaceAll(strings.TrimPrefix(flags[0], "--"), "-", "_"); name {
		case "partial":
			arguments.WriteString("partial = true\n")
			flags = flags[1:]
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
	var fired string
	for _, d := range outcome.Diagnostics {
		rule := ""
		if match := ruleOfDiagnostic.FindStringSubmatch(d.Detail); match != nil {
			rule = match[1]
		}
		if e.Fires[rule] == string(d.Severity) || slices.Contains(e.FiresOne, rule) {
			fired += d.Summary + d.Detail
		} else if d.Severity == "error" || slices.Contains(e.Silent, rule) {
			t.Errorf("unexpected %s: %s: %s", d.Severity, d.Summary, d.Detail)
		}
	}
	for rule, level := range e.Fires {
		says(t, outcome, strings.TrimPrefix(level+": ", "any"), "("+rule+")")
	}
	for _, mention := range e.Mentions {
		if !strings.Contains(fired, mention) {
			t.Errorf("no mention of %q in %s", mention, fired)
		}
	}
	if len(e.FiresOne) > 0 && fired == "" {
		t.Errorf("none of %v fired", e.FiresOne)
	}
	if code := map[bool]string{false: "0", true: "1"}[outcome.Failed]; !strings.Contains(string(e.Exit), code) {
		t.Errorf("the plan failed: %t, want exit %s", outcome.Failed, e.Exit)
	}
}

// ofValuesFiles are the cases of files that Helm or a template turns into values. The provider's are final.
var ofValuesFiles = []string{"helm-get-values", "placeholder-in-values", "subchart-switched-off"}

func TestCasesThroughAPlan(t *testing.T) {
	t.Parallel()
	w := harness.NewWorkspace(t)
	root := filepath.Join(harness.Root(), "testdata", "cases")
	cases, err := os.ReadDir(root)
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, entry := range cases {
		folder := filepath.Join(root, entry.Name())
		if _, err := os.Stat(filepath.Join(folder, "cluster.yaml")); err != nil {
			continue // a plan, which only the command reads
		}
		var expected expectation
		if err := json.Unmarshal([]byte(harness.ReadFile(t, filepath.Join(folder, "expect.json"))), &expected); err != nil {
			t.Fatal(err)
		}
		if slices.Contains(expected.Inputs, ".") || slices.Contains(ofValuesFiles, entry.Name()) {
			continue // the command is lenient with what it finds in a folder
		}
		outcome := w.Configure(fmt.Sprintf(`resource "ebsk8s_cluster_check" "this" {
			manifests = [for name in fileset(%q, "*.{yaml,json}") : file("%s/${name}") if name != "expect.json"]
			%s}`, folder, folder, expected.arguments(folder))).Try("plan")
		t.Run(entry.Name(), func(t *testing.T) { expected.judge(t, outcome) })
	}
}
