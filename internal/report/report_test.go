package report_test

import (
	"encoding/json"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/explain"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
)

func diagnosed(severity cluster.Level, name string, place cluster.Place) finding.Finding {
	return finding.Finding{
		Rule: "group-spans-zones", Severity: severity,
		Object:  cluster.Object{Kind: cluster.KindNodeGroup, Name: name, Place: place},
		Message: "spans zones", Detail: "A pod could wait for a node.", Fix: "Split it.",
	}
}

func runOf(diagnostics ...finding.Finding) report.Run {
	c := &cluster.Cluster{Name: "demo", Groups: make([]cluster.Group, 2), Classes: make([]cluster.Class, 1)}
	gaps := []cluster.Gap{{Rule: "one", Reason: "No version."}, {Rule: "two", Reason: "No version."}}
	return report.Run{
		Clusters:  []cluster.Cluster{*c},
		Results:   []report.Result{report.NewResult(c, check.Report{Findings: diagnostics, NotChecked: gaps})},
		Skipped:   []cluster.Gap{{Rule: cluster.AllRules, Reason: "a.yaml is a template."}},
		FirstFile: "first.yaml",
	}
}

func sample() report.Run {
	return runOf(
		diagnosed(cluster.Error, "db", cluster.Place{File: "my cluster.yaml", Line: 7}),
		diagnosed(cluster.Warning, "web", cluster.Place{File: "plan.json", Address: "module.web"}),
		diagnosed(cluster.Warning, "api", cluster.Place{File: "api.yaml", Line: 3}),
		diagnosed(cluster.Note, "db", cluster.Place{}),
	)
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func asText(t *testing.T, run report.Run, style report.Style) string {
	return written(t, func(w io.Writer) error { return run.Text(w, style) })
}

func asSARIF(t *testing.T, run report.Run) string {
	return written(t, func(w io.Writer) error { return run.SARIF(w, "1.0.0") })
}

func holds(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("want %q in:\n%s", text, output)
		}
	}
}

func oneLine(output string) string { return strings.Join(strings.Fields(output), " ") }

func TestText(t *testing.T) {
	const want = `Cluster demo: 2 node groups, no driver, 1 class, no workload.

error: Node group "db" spans zones
  my cluster.yaml:7 (group-spans-zones)
  A pod could wait for a node.
  Fix: Split it.

warning: Node groups "api" and "web" span zones
  api.yaml:3 and plan.json: module.web (group-spans-zones)
  A pod could wait for a node.
  Fix: Split it.

note: Node group "db" spans zones. A pod could wait for a node. (group-spans-zones)

Not checked
  - a.yaml is a template.
  - one, two: No version.

Checked 2 node groups and 1 storage class: 1 error, 1 warning and 1 note. Not fully checked: 2 rules and some of the input.
`
	if diff := cmp.Diff(want, asText(t, sample(), report.Style{})); diff != "" {
		t.Error(diff)
	}
	holds(t, asText(t, sample(), report.Style{Colour: true, Width: 30}),
		"\x1b[1;31merror: \x1b[0m\x1b[1mNode group \"db\" spans\x1b[0m\n", "      zones. A pod could wait\n      for a node.\n")
}

func TestJSON(t *testing.T) {
	holds(t, oneLine(written(t, sample().JSON)),
		`{ "rule": "group-spans-zones", "severity": "error", "subject": "db", `+
			`"message": "Node group \"db\" spans zones. A pod could wait for a node. Split it. (group-spans-zones)", `+
			`"summary": "Node group \"db\" spans zones", "fix": "Split it.", "file": "my cluster.yaml", "line": 7, `+
			`"cluster": "demo", "objects": [ { "kind": "NodeGroup", "name": "db", "namespace": "", "address": "", `+
			`"file": "my cluster.yaml", "line": 7, "fingerprint": "`,
		`"subject": "api, module.web"`, `"name": "web", "namespace": "", "address": "module.web"`,
		`{ "rule": "*", "reason": "a.yaml is a template.", "may_hide": [] }`)
	holds(t, oneLine(written(t, report.Run{}.JSON)), `{ "clusters": [], "findings": [], "not_checked": [] }`)
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	const subject = "é\x1b[2J\n\u009b\u202e\U000e0001"
	run := runOf(diagnosed(cluster.Error, subject, cluster.Place{File: subject}))
	holds(t, asText(t, run, report.Style{}), `é\x1b[2J\n\u009b\u202e\U000e0001`)

	output := written(t, run.JSON)
	holds(t, output, `é\u001b[2J\n\u009b\u202e\udb40\udc01`)
	var decoded struct{ Findings []struct{ Subject string } }
	if err := json.Unmarshal([]byte(output), &decoded); err != nil || decoded.Findings[0].Subject != subject {
		t.Errorf("got %q, %v", decoded, err)
	}
}

func TestNoNameBecomesACommandInAJobsLog(t *testing.T) {
	for _, name := range []string{"::error::x", "  ::stop-commands::x", "a ::error::x b", "##[error]x", "a ##vso[task.complete]"} {
		d := diagnosed(cluster.Error, name, cluster.Place{File: name, Address: name})
		d.Detail = name
		run := runOf(d)
		outputs := []string{written(t, run.JSON), asSARIF(t, run)}
		for width := range 40 {
			outputs = append(outputs, asText(t, run, report.Style{Width: width}))
		}
		if command := regexp.MustCompile(`(?m)^\s*::.*|##(vso)?\[`).FindString(strings.Join(outputs, "")); command != "" {
			t.Errorf("%q gives %q", name, command)
		}
	}
}

func TestFingerprintFollowsRuleClusterAndObjectAlone(t *testing.T) {
	db := cluster.Object{Kind: cluster.KindClaim, Namespace: "shop", Name: "db", Place: cluster.Place{File: "a.yaml", Line: 3}}
	own := report.Fingerprint("rule", "prod", db)
	moved, renamed := db, db
	moved.Place = cluster.Place{File: "b.yaml", Line: 9}
	renamed.Namespace = "bank"
	if got := report.Fingerprint("rule", "prod", moved); got != own {
		t.Errorf("a move changes %s to %s", own, got)
	}
	others := []string{
		report.Fingerprint("other", "prod", db), report.Fingerprint("rule", "test", db), report.Fingerprint("rule", "prod", renamed),
	}
	if slices.Contains(others, own) {
		t.Errorf("%s is among %s", own, others)
	}
}

func TestMergeGapsNamesTheObjects(t *testing.T) {
	lacks := func(rule, name string) cluster.Gap {
		return cluster.Gap{Rule: rule, Reason: "no zones.", Object: cluster.Object{Kind: cluster.KindNodeGroup, Name: name}}
	}
	got := report.MergeGaps([]cluster.Gap{lacks("z", "web"), lacks("z", "db"), lacks("a", "db"), lacks("z", "db")})
	want := []cluster.Gap{{Rule: "a", Reason: `For "db": no zones.`}, {Rule: "z", Reason: `For "db" and "web": no zones.`}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSARIF(t *testing.T) {
	run := sample()
	run.Results = append(run.Results, report.Result{Cluster: &cluster.Cluster{Name: "other"}})
	holds(t, oneLine(asSARIF(t, run)),
		`"artifactLocation": { "uri": "my%20cluster.yaml" }, "region": { "endLine": 7, "startColumn": 1, "startLine": 7 }`, `"fullyQualifiedName": "module.web"`,
		`"uri": "api.yaml"`, `"uri": "first.yaml"`, `"partialFingerprints": { "ebsk8s/v1": "`,
		`"text": "Cluster demo: Node group \"db\" spans zones.`, `"associatedRule": { "id": "one" }`, `"id": "xfs-old-kernel"`)
	holds(t, asSARIF(t, report.Run{}), `"results": []`)
}

func TestSARIFRulesHaveTheTextsThatGitHubAsksFor(t *testing.T) {
	type message struct{ Text string }
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct {
					Rules []struct {
						ID                    string
						FullDescription, Help message
					}
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(asSARIF(t, sample())), &log); err != nil || len(log.Runs[0].Tool.Driver.Rules) == 0 {
		t.Fatal("no rules", err)
	}
	for _, rule := range log.Runs[0].Tool.Driver.Rules {
		if length := len(rule.FullDescription.Text); length == 0 || length > 1024 || rule.Help.Text == "" {
			t.Errorf("%s has a description of %d characters, and the help %q", rule.ID, length, rule.Help.Text)
		}
	}
}

// The schema is OASIS's, in sarif-2.1/schema of github.com/oasis-tcs/sarif-spec.
func TestSARIFFitsItsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(harness.Folder(t, "EBSK8S_SARIF_SCHEMA"), "sarif-schema-2.1.0.json"))
	if err != nil {
		t.Fatal(err)
	}
	absolute := sample()
	absolute.Results[0].Findings[0].Objects[0].Place.File = filepath.Join(t.TempDir(), "a b.yaml")
	for _, run := range []report.Run{{}, sample(), absolute} {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(asSARIF(t, run)))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestLimits(t *testing.T) {
	var limits report.Limits
	for _, name := range []string{"m5d.4xlarge", "t4g.xlarge"} {
		row, err := catalog.Embedded().Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		limits = append(limits, attach.Node{Type: row})
	}
	const want = `TYPE         KIND    SLOTS  - SYSTEM  - INTERFACES  - CEILING  = LIMIT  DRIVER DEFAULT
m5d.4xlarge  shared     25         1             7          0       17              24
t4g.xlarge   shared     27         1             3          8       15              26
`
	if diff := cmp.Diff(want, written(t, func(w io.Writer) error { return limits.Text(w, report.Style{}) })); diff != "" {
		t.Error(diff)
	}
}

func TestWhySaysWhenEBSIsNotTheCause(t *testing.T) {
	for cause, want := range map[*explain.Cause]string{
		explain.NotEBS:    "1 is stuck, but not because of EBS.\n",
		explain.Causes[0]: "1 is stuck.\n",
	} {
		var printed strings.Builder
		why := report.Why{Result: explain.Result{Stuck: []explain.Stuck{{Cause: cause}}}}
		if err := why.Text(&printed, report.Style{}); err != nil || !strings.HasSuffix(printed.String(), want) {
			t.Errorf("%s gives %v and:\n%s", cause.ID, err, &printed)
		}
	}
}
