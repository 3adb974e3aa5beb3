package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// twoGroups has a warning of group-spans-zones on db, at line 8, and on web, at line 9.
const twoGroups = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, region: us-east-1, version: "1.33"}
availabilityZones: [us-east-1a, us-east-1b]
iam: {withOIDC: true}
addons: [{name: aws-ebs-csi-driver, version: v1.64.0-eksbuild.1}]
managedNodeGroups:
  - {name: db, instanceTypes: [m7i.large, m7a.large]}
  - {name: web, instanceTypes: [m7i.large, m7a.large]}
`

// badClass has an error of storage-class-parameters.
func badClass(name string) string {
	return "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: " + name + "}\n" +
		"provisioner: ebs.csi.aws.com\nvolumeBindingMode: WaitForFirstConsumer\nparameters: {type: io2}\n"
}

type tree = map[string]string

// inCheckout is inFolder for a folder that Git would take for a checkout.
func inCheckout(t *testing.T, all tree) {
	all = maps.Clone(all)
	all[".git/HEAD"] = ""
	inFolder(t, all)
}

func checkWith(args string) outcome { return ebsk8s("", strings.Fields("check "+args)...) }

// found lists a check's errors and warnings as "cluster rule subject".
func found(t *testing.T, args string) string {
	t.Helper()
	var all []string
	for _, f := range checkWith("--format json " + args).report(t).Findings {
		if f.Severity != "note" {
			all = append(all, strings.TrimSpace(fmt.Sprintln(f.Cluster, f.Rule, f.Subject)))
		}
	}
	return strings.Join(slices.Sorted(slices.Values(all)), "; ")
}

func expectFound(t *testing.T, args, want string) {
	t.Helper()
	if got := found(t, args); got != want {
		t.Errorf("check %s:\nwant %s\n got %s", args, want, got)
	}
}

func TestEveryFlagHasAKeyOrIsRefusedAsOne(t *testing.T) {
	inCheckout(t, tree{"c.yaml": twoGroups})
	newCheck().Flags().VisitAll(func(flag *pflag.Flag) {
		write(t, ".ebsk8s.yaml", flag.Name+":")
		if o := checkWith(""); o.exit == exitUnusable {
			o.expect(t, exitUnusable, "cannot be set in a file. Pass --"+flag.Name)
		}
	})
}

func TestAKeyDoesWhatItsFlagDoes(t *testing.T) {
	cluster := strings.Replace(twoGroups, "[m7i.large, m7a.large]", "[m5d.4xlarge]", 1)
	for text, flags := range map[string]string{
		"rules: {group-spans-zones: off}":                     "--rule group-spans-zones=off",
		"rule: [group-spans-zones=error]":                     "--rule group-spans-zones=error",
		"kubernetes_version: 1.40":                            "--kubernetes-version 1.40",
		"chart-version: '2.20.0'":                             "--chart-version 2.20.0",
		"values: v.yaml":                                      "--values v.yaml",
		"values: [v.yaml]\nipv6: yes":                         "--values v.yaml --ipv6",
		"max_enis: '2'":                                       "--max-enis 2",
		"cni: overlay":                                        "--cni overlay",
		"no_ebs: [db, web]":                                   "--no-ebs db --no-ebs web",
		"instance_types: {m5d.4xlarge: {slots: 9}}":           "--instance-type m5d.4xlarge,slots=9",
		"\ufeffstrict: True # a comment\r\nbaseline:\r\n":     "--strict",
		"---\nformat: markdown\nignore:\nexclude:\nclusters:": "--format markdown",
	} {
		t.Run(flags, func(t *testing.T) {
			inCheckout(t, tree{"c.yaml": cluster, "v.yaml": "node: {volumeAttachLimit: 20}", ".other/config.yaml": ""})
			plain, want := checkWith("c.yaml"), checkWith("c.yaml "+flags)
			write(t, ".ebsk8s.yaml", text)
			if got := checkWith("c.yaml"); got != want || got == plain {
				t.Errorf("want %v, got %v", want, got)
			}
			if got := checkWith("c.yaml --config .other/config.yaml"); got != plain {
				t.Errorf("--config does not replace the file that is found: %v", got)
			}
		})
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFlagsWinOverTheFile(t *testing.T) {
	inCheckout(t, tree{
		"c.yaml": twoGroups, ".ebsk8s.yaml": "strict: true\nformat: sarif\naddon_version: 1.60.0\nrules: {group-spans-zones: error}",
	})
	checkWith("").expect(t, exitFindings, `"level": "error"`)
	checkWith("--format text --rule group-spans-zones=warning").expect(t, exitFindings, "1 warning", "add-on 1.60.0")
	checkWith("--format text --rule group-spans-zones=warning --strict=false").expect(t, exitClean)
	checkWith("--format text --chart-version 2.61.0").expect(t, exitFindings, "chart 2.61.0")
}

func TestTheFileIsFoundAboveWithinTheRepository(t *testing.T) {
	const failing = "rules: {group-spans-zones: error}"
	inFolder(t, tree{
		".ebsk8s.yaml": "not: read", "plans/c.yaml": twoGroups,
		"repo/.git": "gitdir: elsewhere", "repo/.ebsk8s.yaml": failing, "repo/a/b/c.yaml": twoGroups,
		"repo/own/.ebsk8s.yml": "", "repo/own/c.yaml": twoGroups,
		"bare/.git/HEAD": "", "bare/c.yaml": twoGroups,
	})
	checkWith("bare").expect(t, exitClean)
	checkWith("repo/a/b").expect(t, exitFindings)
	checkWith("repo/a/b/c.yaml").expect(t, exitFindings)
	checkWith("repo/own").expect(t, exitClean)
	checkWith("repo").expect(t, exitFindings, filepath.FromSlash("repo/own/.ebsk8s.yml does not apply"))
	checkWith("repo/a repo/own").expect(t, exitUnusable, "Choose one with --config")
	checkWith("repo/a bare").expect(t, exitUnusable, "is not above bare")
	checkWith("plans").expect(t, exitUnusable, `.ebsk8s.yaml:1: There is no key "not"`)
	t.Chdir("repo/a/b")
	checkWith("").expect(t, exitFindings)
	checkWith("../../../plans/c.yaml").expect(t, exitFindings)
	checkWith("../../../plans").expect(t, exitClean)
	ebsk8s(twoGroups, "check", "-").expect(t, exitFindings)
}

func TestBadConfigurations(t *testing.T) {
	for text, want := range map[string]string{
		"strict: true\nexlude: [a]":                      `:2: There is no key "exlude". Did you mean exclude?`,
		"kubernetesVersion: 1.33":                        `:1: There is no key "kubernetesVersion". Did you mean kubernetes_version?`,
		"rules:\n  group-span-zones: off":                `:2: rules: There is no rule "group-span-zones". Did you mean group-spans-zones?`,
		"rules:\n  group-spans-zones: false":             `:2: rules: The level of group-spans-zones must be off, warning or error`,
		"\nkubernetes_version: new":                      `:2: kubernetes_version: the value is not`,
		"cni: [vpc]":                                     ":1: cni must be one value, not a list.",
		"strict: 2":                                      ":1: strict must be true or false.",
		"format: xml":                                    ":1: format: it must be text,",
		"addon_version: 1.60.0\nchart_version: 2.60.0":   ":2: chart_version: give the add-on's version or the chart's, not both",
		"live: true":                                     ":1: live cannot be set in a file. Pass --live.",
		"write_baseline: a":                              ":1: write_baseline cannot be set in a file.",
		"values:\n- gone.yaml":                           ":2: gone.yaml: ",
		"var_files: [../outside.yaml]":                   ":1: ../outside.yaml is outside the repository.",
		"baseline: link.yaml":                            ":1: link.yaml is outside the repository.",
		"no_ebs:\n- dbs":                                 `:2: no_ebs: No group has the name or address "dbs". Did you mean db?`,
		"vars:\n  region: a":                             `:2: vars: No root module declares the variable "region".`,
		"exclude: ['a[']":                                `:1: "a[" is not a glob`,
		"- a":                                            ":1: The file must be a map, not a list.",
		"strict: true\n---\nstrict: false":               ":3: The file must be one YAML document.",
		"strict: true\nstrict: false":                    ":2: ",
		"ignore: [group-spans-zones]":                    ":1: An ignore must be a map, not text.",
		"ignore:\n- {rule: xfs-old-kernel, object: a}":   ":2: An ignore needs a reason",
		"ignore:\n- {rule: xfs-old-kernel, reason: a}":   ":2: An ignore needs an object",
		"ignore:\n- rule: a\n  reasons: b":               `:3: There is no key "reasons". Did you mean reason?`,
		"ignore:\n- object: a\n  rule: xfs-old-kernal":   `:3: There is no rule "xfs-old-kernal". Did you mean xfs-old-kernel?`,
		"clusters:\n  a: {cni: vpc}":                     `:2: Cluster "a" needs a name and paths`,
		"clusters:\n  a:\n    path: .":                   `:3: There is no key "path". Did you mean paths?`,
		"clusters:\n  a:\n    paths: .\n    strict: yes": ":4: strict is for the whole check.",
		"clusters:\n  a:\n    paths: .\n    cni: calico": ":4: cni: it must be vpc,",
	} {
		t.Run(text, func(t *testing.T) {
			inFolder(t, tree{"outside.yaml": "", "repo/.git/HEAD": "", "repo/c.yaml": twoGroups, "repo/.ebsk8s.yaml": text})
			t.Chdir("repo")
			if err := os.Symlink("../outside.yaml", "link.yaml"); err != nil {
				t.Fatal(err)
			}
			checkWith("").expect(t, exitUnusable, "ebsk8s: .ebsk8s.yaml"+want)
		})
	}
	checkWith("--config gone.yaml").expect(t, exitUnusable, "gone.yaml: ")
}

func TestExclude(t *testing.T) {
	all := tree{
		"c.yaml": badClass("top"), "examples/a/c.yaml": badClass("example"), "k8s/examples/c.yml": badClass("inner"),
	}
	for glob, want := range map[string]string{
		"examples/**": "inner top", "./examples": "inner top", "/examples/": "inner top", "examples/*": "inner top",
		"examples": "top", "examples/": "top", "**/examples/**": "top", "*.yml": "example top", "example": "example inner top",
	} {
		t.Run(glob, func(t *testing.T) {
			all[".ebsk8s.yaml"] = fmt.Sprintf("exclude: [%q]", glob)
			inCheckout(t, all)
			names := strings.NewReplacer("storage-class-parameters ", "", ",", "", ";", "")
			if got := names.Replace(found(t, "")); got != want {
				t.Errorf("want %s, got %s", want, got)
			}
			expectFound(t, "examples", "storage-class-parameters example")
			expectFound(t, "k8s/examples/c.yml", "storage-class-parameters inner")
		})
	}
}

// twoClusters has one root module for both, and overlays whose names do not say which is whose.
var twoClusters = tree{
	".ebsk8s.yaml": `rules: {group-spans-zones: "off", controller-credentials: "off"}
cni: vpc
exclude: [overlays]
clusters:
  prod:
    paths: [terraform, k8s/overlays/blue]
    var_files: [terraform/prod.tfvars]
  test:
    paths: [terraform, k8s/overlays/green]
    vars: {types: [m7i.large, m7a.large]}
    var_files: [terraform/prod.tfvars]
    ignore: [{rule: storage-class-parameters, object: "*", reason: a trial}]
`,
	"terraform/prod.tfvars": `types = ["m5d.4xlarge"]`,
	"terraform/main.tf":     "variable \"types\" {\n type = list(string)\n}\nmodule \"a\" {\n source = \"../modules/eks\"\n types = var.types\n}",
	"modules/eks/main.tf": `variable "types" {}
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"
  name    = "demo"
  addons  = { aws-ebs-csi-driver = { configuration_values = jsonencode({ node = { volumeAttachLimit = 20 } }) } }
  eks_managed_node_groups = { db = { instance_types = var.types } }
}`,
	"k8s/base/kustomization.yaml":           "resources: [class.yaml]",
	"k8s/base/class.yaml":                   badClass("fast"),
	"k8s/overlays/blue/kustomization.yaml":  "resources: [../../base]\nnamePrefix: blue-",
	"k8s/overlays/green/kustomization.yaml": "resources: [../../base]\nnamePrefix: green-",
	"other/class.yaml":                      badClass("stray"),
}

func TestClusters(t *testing.T) {
	const (
		limit = `prod attach-limit-too-high module.a.module.eks.module.eks_managed_node_group["db"].aws_eks_node_group.this[0]`
		prod  = limit + "; prod storage-class-parameters blue-fast"
	)
	inCheckout(t, twoClusters)
	expectFound(t, "", prod+"; storage-class-parameters stray")
	checkWith("").expect(t, exitFindings, "in cluster prod (attach-limit-too-high)", "in 2 clusters", "1 finding ignored")
	expectFound(t, "--cluster prod", prod)
	expectFound(t, "--cluster test", "")
	expectFound(t, "k8s/overlays/blue", prod)
	expectFound(t, "other", "storage-class-parameters stray")
	expectFound(t, "--cluster prod terraform/main.tf", limit)
	expectFound(t, `--cluster prod --var types=["m7i.large"]`, "prod storage-class-parameters blue-fast")
	checkWith("terraform/main.tf").expect(t, exitUnusable, "is in the clusters prod and test. Choose one with --cluster.")
	ebsk8s(badClass("piped"), "check", "-", "k8s/overlays/green").expect(t, exitClean, "2 findings ignored")
	expectFound(t, `--var types=["m7i.large"]`, "prod storage-class-parameters blue-fast; storage-class-parameters stray")
	checkWith("--var type=a").expect(t, exitUnusable, `--var: No root module declares the variable "type". Did you mean types?`)
	checkWith("--cluster dev").expect(t, exitUnusable, `lists no cluster "dev", only prod and test.`)
	checkWith("--live --kubeconfig gone .").expect(t, exitUnusable, "choose one with --cluster")

	write(t, "k8s/base/class.yaml", "# ebsk8s:ignore storage-class-parameters known\n"+badClass("fast"))
	expectFound(t, "--cluster prod", limit)
	t.Chdir("k8s/overlays/blue")
	expectFound(t, "", limit)
}

func TestAClusterWithNothingInItIsNamed(t *testing.T) {
	inCheckout(t, tree{"c.yaml": twoGroups, "empty/a.txt": "", ".ebsk8s.yaml": "clusters: {a: {paths: c.yaml}, b: {paths: empty}}"})
	checkWith("--require-checked").expect(t, exitFindings, "Cluster b: empty: Nothing to check")
	checkWith("--cluster b").expect(t, exitUnusable, "empty: Nothing to check")
	expectFound(t, "c.yaml", "a group-spans-zones db, web")
}

func FuzzConfiguration(f *testing.F) {
	f.Add(twoClusters[".ebsk8s.yaml"])
	f.Add("exclude: [a/**]\ninstance_types: {a.b: {slots: 1}}\nignore: [{rule: xfs-old-kernel, object: 'a*', reason: b}]")
	f.Fuzz(func(t *testing.T, text string) {
		inCheckout(t, tree{"c.yaml": twoGroups, ".ebsk8s.yaml": text})
		if o := checkWith(""); o.exit == exitUnusable {
			o.expect(t, exitUnusable, "ebsk8s: ")
		}
	})
}

func TestAClusterKeepsItsKeysBesideAFileOrAPipe(t *testing.T) {
	inCheckout(t, tree{
		".ebsk8s.yaml":     "clusters: {prod: {paths: [terraform], vars: {limit: 24, types: [m5d.4xlarge], version: 1.30}}}",
		"other/class.yaml": badClass("stray"),
		"terraform/main.tf": `variable "limit" { default = 10 }
			variable "types" {}
			variable "version" {}
			module "eks" {
			  source             = "terraform-aws-modules/eks/aws"
			  kubernetes_version = var.version
			  addons = {
			    vpc-cni            = {}
			    aws-ebs-csi-driver = { configuration_values = jsonencode({ node = { volumeAttachLimit = var.limit } }) }
			  }
			  eks_managed_node_groups = { db = { instance_types = var.types } }
			}`,
	})
	for _, paths := range [][]string{{"."}, {".", "other/class.yaml"}, {"-", "."}} {
		o := ebsk8s(badClass("piped"), append([]string{"check"}, paths...)...)
		o.expect(t, exitFindings, "would advertise 24 volumes on m5d.4xlarge, where the safe limit is 17", `"stray"`)
		if strings.Contains(o.stdout, "values-invalid") || strings.Count(o.stdout, "other/class.yaml") != 1 {
			t.Errorf("%v gives:\n%s", paths, o.stdout)
		}
	}
}
