package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/plan"
)

const helmTemplate = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata:\n  name: {{ .Values.name }}\n"

func TestBadInput(t *testing.T) {
	plan := caseFile(t, "plan-sound", "plan.json")
	for name, test := range map[string]struct{ text, want string }{
		"empty.yaml":      {" \n", "it is empty"},
		"comments.yaml":   {"# nothing\n", "Nothing to check"},
		"values.yaml":     {"node: {}\n", "Helm values go after --values"},
		"gce.yaml":        {"{apiVersion: kops.k8s.io/v1alpha2, kind: Cluster, spec: {cloudProvider: gce}}", "is not on AWS"},
		"cut.yaml":        {"a: 1\nb: [1,\n", "not valid YAML or JSON"},
		"cut.json":        {plan[:len(plan)/2], "JSON"},
		"tfplan":          {"PK\x03\x04\x14\x00tfplan\x00", "terraform show -json"},
		"main.tf":         {"\nresource \"a\" \"b\" {", "main.tf:2: Unclosed configuration block"},
		"class.yaml":      {helmTemplate, "render it first"},
		"cluster.jsonnet": {"{kind: 'Cluster'}", "render it first"},
		"deep.json":       {strings.Repeat("[", 100_000), "depth"},
		"cycle.yaml":      {"a: &a [*a, *a]", "nested more than"},
		"large.yaml":      {"a: " + strings.Repeat("x", kube.MaxSize), "at most 32 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{name: test.text})
			ebsk8s("", "check", name).expect(t, exitUnusable, "ebsk8s: "+name, test.want)
		})
	}
	ebsk8s("", "check", "absent\x1b.yaml").expect(t, exitUnusable, `ebsk8s: absent\x1b.yaml: `)
}

func TestSizeLimits(t *testing.T) {
	inFolder(t, map[string]string{"large": ""})
	if err := os.Truncate("large", plan.MaxSize+1); err != nil {
		t.Fatal(err)
	}
	ebsk8s("", "check", "large").expect(t, exitUnusable, "large: it is larger than the limit of 200 MiB")
	ebsk8s("", "check", "--values", "large").expect(t, exitUnusable, "large: it is larger than the limit of 1 MiB")
}

func TestFolder(t *testing.T) {
	const broken = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: [\n"
	inFolder(t, map[string]string{
		"repo/eks/cluster.yml":            caseFile(t, "helm-values", "cluster.yaml"),
		"repo/chart/templates/class.yaml": helmTemplate,
		"repo/eks/cluster.yaml.tftpl":     broken,
		"repo/.cache/cluster.yaml":        broken,
		"repo/README.md":                  broken,
		"repo/other.yaml":                 "not: [ours",
		"repo/empty.json":                 "",
		"repo/main.tf":                    `resource "a" "b" {}`,
		"broken/cluster.yaml":             broken,
	})
	o := ebsk8s("", "check", "repo", "./repo/eks/cluster.yml")
	o.expect(t, exitClean, "Checked 1 node group", "class.yaml looks like a template", "cluster.yaml.tftpl looks like a template", "some of the input")
	ebsk8s("", "check", "repo", "broken").expect(t, exitClean, "Checked 1 node group", "cluster.yaml:3: not valid")
	ebsk8s("", "check", "repo", "broken/cluster.yaml").expect(t, exitUnusable, "cluster.yaml:3: not valid")
	ebsk8s("", "check", "repo/chart").expect(t, exitUnusable, "Nothing to check", "render it first")
}

func TestSavedFilesGiveTheSameFindings(t *testing.T) {
	replace := func(pattern, with string) func(string) string {
		return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
	}
	variants := map[string]func(string) string{
		"BOM":                func(text string) string { return "\ufeff" + text },
		"CRLF":               replace(`\n`, "\r\n"),
		"comments":           replace(`(?m)^(kind: .*)$`, "# before\n$1 # after"),
		"quoted numbers":     replace(`(?m)(Size|Capacity|HopLimit): (\d+)$`, `$1: "$2"`),
		"empty documents":    func(text string) string { return "---\n# none\n---\n" + text + "\n---\n" },
		"anchors":            replace(`(?m)^( +)(minSize: \d+)$`, "$1<<: &size {$2}\n${1}again: *size"),
		"no last line break": strings.TrimSpace,
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	}
	check := func(t *testing.T, text string) []string {
		o := ebsk8s(text, "check", "--format", "json", "--kops-version", "1.25.4", "-")
		o.expect(t, exitFindings)
		return verdicts(o.report(t))
	}
	for _, name := range []string{"taint-not-tolerated", "kops-one-worker"} {
		clean := caseFile(t, name, "cluster.yaml")
		for variant, save := range variants {
			t.Run(name+"/"+variant, func(t *testing.T) {
				if save(clean) == clean {
					t.Fatal("the variant changes nothing")
				}
				if diff := cmp.Diff(check(t, clean), check(t, save(clean))); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
	// PowerShell's > writes UTF-16.
	plan := caseFile(t, "plan-first-apply", "plan.json")
	if diff := cmp.Diff(check(t, plan), check(t, variants["UTF-16"](plan))); diff != "" {
		t.Error(diff)
	}
}

func TestProgramsLibrariesAreNoInput(t *testing.T) {
	const class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, " +
		"provisioner: ebs.csi.aws.com, parameters: {type: gp9}}"
	inFolder(t, map[string]string{
		"js/node_modules/sample/class.yaml": class,
		"go/vendor/sample/class.yaml":       class,
		"go/vendor/modules.txt":             "",
		"python/env/lib/class.yaml":         class,
		"python/env/pyvenv.cfg":             "",
		"manifests/vendor/class.yaml":       class,
	})
	ebsk8s("", "check", "js", "go", "python").expect(t, exitUnusable, "Nothing to check")
	ebsk8s("", "check", "manifests").expect(t, exitFindings, "gp9")
	ebsk8s("", "check", "js/node_modules").expect(t, exitFindings, "gp9")
}
