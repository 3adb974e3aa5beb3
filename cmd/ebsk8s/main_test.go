package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
)

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	m.Run()
}

type outcome struct {
	exit           int
	stdout, stderr string
}

func ebsk8s(stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	exit := execute(args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{exit, stdout.String(), stderr.String()}
}

// expect demands an exit status, and texts on the stream that goes with it.
func (o outcome) expect(t *testing.T, exit int, texts ...string) {
	t.Helper()
	said, other := o.stdout, o.stderr
	if exit == exitUnusable {
		said, other = other, said
	}
	if o.exit != exit || other != "" {
		t.Errorf("want exit %d, got %d:\n%s%s", exit, o.exit, o.stdout, o.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(said, text) {
			t.Errorf("want %q in:\n%s", text, said)
		}
	}
}

type jsonReport struct {
	Findings []struct {
		Rule, Severity, Subject, Message, File, Cluster, Variant string
		Line                                                     int
		SetAt                                                    struct {
			File string
			Line int
		} `json:"set_at"`
	}
	NotChecked []struct{ Rule, Reason string } `json:"not_checked"`
}

func (o outcome) report(t *testing.T) jsonReport {
	t.Helper()
	var report jsonReport
	if err := json.Unmarshal([]byte(o.stdout), &report); err != nil {
		t.Fatalf("%v; exit %d: %s", err, o.exit, o.stderr)
	}
	return report
}

func caseFile(t testing.TB, path ...string) string {
	return harness.ReadFile(t, filepath.Join(harness.Root(), "testdata", "cases", filepath.Join(path...)))
}

// inFolder makes a folder with these files the working directory.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEachProgramLinksOnlyWhatItNeeds(t *testing.T) {
	for program, unwanted := range map[string][]string{
		".":     {"github.com/hashicorp/terraform-plugin-framework", "github.com/hashicorp/terraform-plugin-go"},
		"../..": {"k8s.io/client-go", "helm.sh/", "sigs.k8s.io/kustomize", "hashicorp/hcl", "/internal/read/terraform"},
	} {
		output, err := exec.Command(harness.Tool(t, "go"), "list", "-deps", program).Output()
		if err != nil || !strings.Contains(string(output), "/internal/check\n") {
			t.Fatalf("go list: %v\n%s", err, output)
		}
		for _, name := range unwanted {
			if strings.Contains(string(output), name) {
				t.Errorf("%s links %s", program, name)
			}
		}
	}
}

func TestRoot(t *testing.T) {
	ebsk8s("").expect(t, exitClean, "Examples:", "limit")
	ebsk8s("", "chekc").expect(t, exitUnusable, "Did you mean check?")
	ebsk8s("", "completion", "bash").expect(t, exitClean, "__start_ebsk8s")
	for words, want := range map[string]string{"check --format ": "sarif", "check --rule ": "xfs-old-kernel=off", "rules ": "xfs-old-kernel", "limit ": "m5.large"} {
		if got := ebsk8s("", strings.Split("__complete "+words, " ")...).stdout; !strings.Contains(got, want) {
			t.Errorf("%q is not completed with %s", words, want)
		}
	}
	version = "1.2.3"
	t.Cleanup(func() { version = "" })
	ebsk8s("", "--version").expect(t, exitClean, "ebsk8s 1.2.3, with the instance catalog of ")
}

func TestRules(t *testing.T) {
	list := ebsk8s("", "rules")
	for _, rule := range check.Rules {
		list.expect(t, exitClean, rule.ID, rule.Title)
		ebsk8s("", "rules", rule.ID).expect(t, exitClean, rule.Title, "Why", "Fix", "off")
	}
	ebsk8s("", "rules", "ignore-unused").expect(t, exitClean, "An ignore matches no finding")
	ebsk8s("", "rules", "type-not-offered").expect(t, exitClean, "only with --aws")
	ebsk8s("", "rules", "group-span-zones").expect(t, exitUnusable, "Did you mean group-spans-zones?")
}

func TestLimit(t *testing.T) {
	for args, want := range map[string]int{
		"m5d.4xlarge": 17,
		"M5D.4xlarge --ami-type bottlerocket --extra-volumes 1 --headroom 2": 13,
		"m5d.4xlarge --cni overlay":                                     24,
		"m5d.4xlarge --max-enis 2 --extra-enis 1":                       22,
		"m5d.4xlarge --ipv6 --pod-eni":                                  22,
		"m5d.4xlarge --ipv6=false":                                      17,
		"m5d.4xlarge --eni-bound max_pods --max-pods 58":                23,
		"m5d.4xlarge m5d.4x* --instance-type m5d.4xlarge,slots=20":      12,
		"z9.large --instance-type z9.large,attachment_kind=xen,slots=9": 8,
	} {
		o := ebsk8s("", strings.Fields("limit --format json "+args)...)
		var rows []struct{ Limit int }
		if err := json.Unmarshal([]byte(o.stdout), &rows); err != nil || len(rows) != 1 || rows[0].Limit != want {
			t.Errorf("%s: want %d, got %s%s", args, want, o.stdout, o.stderr)
		}
	}
	ebsk8s("", "limit", "m5d.4xlarge").expect(t, exitClean, "25 slots - 1 system volume - 7 further network interfaces = 17")
}

func TestBadArguments(t *testing.T) {
	inFolder(t, nil)
	for args, want := range map[string]string{
		"check":                                             ".: Nothing to check",
		"check --format xml a":                              "it must be text, json, sarif, markdown or github",
		"check --cni calico a":                              "it must be vpc, cilium_eni or overlay",
		"check --max-enis 0 a":                              "a whole number, 1 or more",
		"check --ipv6=maybe a":                              "true or false",
		"check --kops-version new a":                        "is not a version",
		"check --chart-version 1.64.0 a":                    "driver 1.N comes in chart 2.N",
		"check --rule xfs-old-kernel a":                     "ID=LEVEL",
		"check --rule xfs-old-kernal=off a":                 "Did you mean xfs-old-kernel?",
		"check --addon-version 1.64 --chart-version 2.64 a": "not both",
		"check --stict a":                                   "(see ebsk8s check --help)",
		"limit":                                             "name an instance type",
		"limit m5.lage":                                     "Did you mean m5.large",
		"limit z9.large":                                    "--instance-type z9.large,",
		"limit z9.*":                                        "No instance type",
		"limit m5.large --headroom -1":                      "0 or more",
		"limit m5.large --ami-type Debian":                  "neither an EKS AMI type",
		"limit --instance-type m5.large":                    "it describes a type",
		"limit --instance-type z9.large,slots=9":            "needs an attachment_kind",
		"limit --instance-type m5.large,slot=9":             "slot=9: the key must be",
	} {
		t.Run(args, func(t *testing.T) { ebsk8s("", strings.Fields(args)...).expect(t, exitUnusable, want) })
	}
}
