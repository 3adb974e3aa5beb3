package main

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// filesHere returns the texts of all files under the working directory.
func filesHere(t *testing.T) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all[filepath.ToSlash(path)] = harness.ReadFile(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestFixingEachFailingExampleGivesItsFixedOne(t *testing.T) {
	examples := filepath.Join(harness.Root(), "examples", "fix")
	failing, _ := filepath.Glob(filepath.Join(examples, "*", "failing.*"))
	if len(failing) < 30 {
		t.Fatalf("only %d examples", len(failing))
	}
	for _, path := range failing {
		rule, name := filepath.Base(filepath.Dir(path)), "main"+filepath.Ext(path)
		t.Run(rule+"/"+name, func(t *testing.T) {
			given := map[string]string{name: harness.ReadFile(t, path)}
			if name == "main.tf" {
				given["cluster.tf"] = harness.ReadFile(t, filepath.Join(examples, "cluster.tf"))
			}
			want := maps.Clone(given)
			want[name] = harness.ReadFile(t, filepath.Join(examples, rule, "fixed"+filepath.Ext(path)))
			inFolder(t, given)
			ebsk8s("", "fix", "--disruptive", "--only", rule).expect(t, exitClean, "+++ b/"+name, "Cost: ", "Nothing was written")
			if !maps.Equal(filesHere(t), given) {
				t.Fatal("it wrote without --write")
			}
			for _, says := range []string{"Wrote 1 file", "Nothing "} {
				ebsk8s("", "fix", "--disruptive", "--only", rule, "--write").expect(t, exitClean, says)
				if diff := cmp.Diff(want, filesHere(t)); diff != "" {
					t.Fatal(diff)
				}
			}
			ebsk8s("", "check", "--verbose").avoid(t, "("+rule+")")
		})
	}
}

func (o outcome) avoid(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(o.stdout+o.stderr, text) {
			t.Errorf("want no %q in:\n%s%s", text, o.stdout, o.stderr)
		}
	}
}

func TestFixMakesNoCaseWorseAndNeedsOneRun(t *testing.T) {
	edited := 0
	for _, c := range harness.Cases(t) {
		if len(c.Findings) == 0 || len(c.Inputs) == 0 && !slices.ContainsFunc(c.Findings, func(f string) bool { return strings.Contains(f, ".yaml") }) {
			continue
		}
		t.Run(filepath.Base(c.Folder), func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.CopyFS(".", os.DirFS(c.Folder)); err != nil {
				t.Fatal(err)
			}
			if c.Inputs == nil {
				c.Inputs, _ = filepath.Glob("*.yaml")
			}
			isGate := func(flag string) bool {
				return slices.Contains([]string{"--strict", "--require-checked", "--allow-empty"}, flag)
			}
			input := slices.Concat(slices.DeleteFunc(c.Args, isGate), c.Inputs)
			found := func() map[string]bool {
				all := map[string]bool{}
				for _, f := range ebsk8s("", append([]string{"check", "--format", "json"}, input...)...).report(t).Findings {
					all[f.Severity+" "+f.Rule] = true
				}
				return all
			}
			fix := append([]string{"fix", "--write", "--disruptive"}, input...)
			before := found()
			if !strings.Contains(ebsk8s("", fix...).stdout, "\nWrote ") {
				return
			}
			edited++
			for now := range found() {
				if !before[now] {
					t.Errorf("the edits brought %s", now)
				}
			}
			ebsk8s("", fix...).avoid(t, "@@", "Wrote")
		})
	}
	if edited < 30 {
		t.Errorf("only %d cases were edited", edited)
	}
}

var fixSnippets = strings.NewReplacer(
	"EKSCTL", `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: shop, region: us-east-1, version: "1.33"}
iam: {withOIDC: true}
managedNodeGroups:
  - {name: db, instanceTypes: [m5.4xlarge, m5d.4xlarge], availabilityZones: [us-east-1a], minSize: 2, maxSize: 2}`,
	"TERRAFORM", `resource "aws_subnet" "a" { availability_zone = "us-east-1a" }
resource "aws_eks_cluster" "this" {
  name    = "shop"
  version = "1.33"
}
resource "aws_eks_node_group" "db" {
  cluster_name   = "shop"
  subnet_ids     = [aws_subnet.a.id]
  instance_types = ["m5.4xlarge", "m5d.4xlarge"]
  scaling_config {
    min_size     = 2
    desired_size = 2
    max_size     = 2
  }
}`,
	"EBS_OF_EKS", `  cluster_name             = "shop"
  addon_name               = "aws-ebs-csi-driver"
  service_account_role_arn = "arn:aws:iam::123456789012:role/ebs"`,
	"ROLE", `controller: {serviceAccount: {annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::123456789012:role/ebs"}}}`,
	"WIKI", `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], storageClassName: gp2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wiki}
spec:
  replicas: 1
  template:
    spec:
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]`,
)

// edited is a repository, and what fix --write says and does there. Edits are "file: old => new".
type edited struct {
	files       string
	flags       []string
	edits, says []string
}

func checkEdits(t *testing.T, tests map[string]edited) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			inRepository(t, fixSnippets.Replace(test.files))
			want := filesHere(t)
			for _, edit := range test.edits {
				file, change, _ := strings.Cut(edit, ": ")
				old, replacement, _ := strings.Cut(change, " => ")
				if !strings.Contains(want[file], old) {
					t.Fatalf("%s lacks %q", file, old)
				}
				want[file] = strings.Replace(want[file], old, replacement, 1)
			}
			o := ebsk8s("", append([]string{"fix", "--write"}, test.flags...)...)
			o.expect(t, exitClean, test.says...)
			o.avoid(t, "hunter2")
			if diff := cmp.Diff(want, filesHere(t)); diff != "" {
				t.Errorf("%s\n%s", diff, o.stdout)
			}
		})
	}
}

const limitFromVariable = `-- main.tf --
TERRAFORM
variable "limit" { default = 30 }
resource "aws_eks_addon" "ebs" {
EBS_OF_EKS
  configuration_values     = jsonencode({ node = { volumeAttachLimit = var.limit } })
}
-- terraform.tfvars --
database = "hunter2"
limit    = 25
`

var drift = []string{"--only", "attach-count-drifts"}

func TestFixEditsAValueWhereItComesFrom(t *testing.T) {
	checkEdits(t, map[string]edited{
		"a file of variables": {files: limitFromVariable, edits: []string{"terraform.tfvars: 25 => 17"}},
		"a file that Terraform reads": {files: `-- main.tf --
TERRAFORM
resource "helm_release" "ebs" {
  chart  = "aws-ebs-csi-driver"
  values = [file("ebs.yaml")]
}
-- ebs.yaml --
ROLE
node:
  env: [{name: AWS_REGION, value: us-east-1}]
`, flags: drift, edits: []string{"ebs.yaml: }]\n => }]\n  volumeAttachLimit: 17\n"}},
		"a setting of helm_release": {files: `-- main.tf --
TERRAFORM
resource "helm_release" "ebs" {
  chart = "aws-ebs-csi-driver"
  set   = [{ name = "node.volumeAttachLimit", value = "25" }]
}
`, edits: []string{`main.tf: "25" => "17"`}},
		"a helm_release without values": {files: `-- main.tf --
TERRAFORM
resource "helm_release" "ebs" {
  chart = "aws-ebs-csi-driver"
}
`, flags: drift, edits: []string{"main.tf: driver\"\n => driver\"\n\n  values = [\n    yamlencode({\n      node = {\n        volumeAttachLimit = 17\n      }\n    }),\n  ]\n"}},
		"an argument of the plugin": {files: "-- c.yaml --\nEKSCTL\n-- ebs.yaml --\nRELEASE\nspec:\n  DRIVER\n  values:\n    ROLE\n    node:\n      additionalArgs: [--volume-attach-limit=25]\n",
			edits: []string{"ebs.yaml: =25 => =17"}},
		"a HelmRelease without values": {files: "-- c.yaml --\nEKSCTL\n-- ebs.yaml --\nRELEASE\nspec:\n  chart: {spec: {chart: aws-ebs-csi-driver, version: 2.64.0}}\n", flags: drift,
			edits: []string{"ebs.yaml: }}\n => }}\n  values:\n    node:\n      volumeAttachLimit: 17\n"}},
		"the values of an Application": {files: `-- c.yaml --
EKSCTL
-- ebs.yaml --
APPLICATION
spec:
  source:
    chart: aws-ebs-csi-driver
    targetRevision: 2.64.0
    helm:
      values: |
        ROLE
`, flags: drift, edits: []string{"ebs.yaml: }}}\n => }}}\n        node:\n          volumeAttachLimit: 17\n"}},
		"the overlay that sets it": {files: `-- c.yaml --
EKSCTL
-- base/kustomization.yaml --
resources: [ebs.yaml]
-- base/ebs.yaml --
RELEASE
spec:
  DRIVER
  values: {ROLE, node: {volumeAttachLimit: 16}}
-- dev/kustomization.yaml --
resources: [../base]
-- prod/kustomization.yaml --
resources: [../base]
patches: [{path: more.yaml}]
-- prod/more.yaml --
RELEASE
spec:
  values:
    node: {volumeAttachLimit: 25}
`, edits: []string{"prod/more.yaml: 25 => 17"}},
		"a list of tolerations": {files: `-- c.yaml --
EKSCTL
  - {name: gpu, instanceType: m7i.large, availabilityZones: [us-east-1a], taints: [{key: gpu, value: "1", effect: NoSchedule}]}
addons:
  - name: aws-ebs-csi-driver
    configurationValues: |
      node:
        tolerateAllTaints: false
        tolerations:
          - key: other
            operator: Exists
`, edits: []string{"c.yaml: - key: other => - key: gpu\n            operator: Equal\n            value: \"1\"\n            effect: NoSchedule\n          - key: other"}},
		"the type in a chart's values": {files: `-- Chart.yaml --
CHART
-- values.yaml --
rollout: RollingUpdate
-- templates/wiki.yaml --
WIKI
  strategy:
    type: {{ .Values.rollout }}
`, edits: []string{"values.yaml: RollingUpdate => Recreate"}},
		"the values of a popular chart": {files: `-- c.yaml --
ADDON
-- grafana.yaml --
APPLICATION
spec:
  source:
    repoURL: https://grafana.github.io/helm-charts
    chart: grafana
    targetRevision: 8.5.0
    helm:
      valuesObject:
        persistence: {enabled: true, storageClassName: gp2}
`, edits: []string{"grafana.yaml: gp2}\n => gp2}\n        deploymentStrategy:\n          rollingUpdate:\n            maxSurge: 0\n            maxUnavailable: 1\n"}},
		"a second default class": {files: "-- c.yaml --\nADDON\n---\nCLASS\nmetadata: {name: gp3, DEFAULT}\n-- old.yaml --\nCLASS\nmetadata: {name: slow, DEFAULT}\n",
			edits: []string{`old.yaml: "true" => "false"`}},
	})
}

func TestFixCompletesADaemonSetForEachType(t *testing.T) {
	const label, indent = "node.kubernetes.io/instance-type", "\n          "
	values := func(node, entries string) string {
		return "-- c.yaml --\n" + strings.Replace(fixSnippets.Replace("EKSCTL"), "m5.4xlarge, m5d.4xlarge", "m7i.large, m7a.large", 1) +
			"\naddons:\n  - name: aws-ebs-csi-driver\n    configurationValues: |\n      node: " + node + "\n" + entries
	}
	entry := func(name, more string) string {
		return "      additionalDaemonSets:\n        " + name + ":" + indent + "nodeSelector: {" + label + ": " + more + "\n"
	}
	affinity := func(expressions string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [" + expressions + "]}]}}}"
	}
	own := func(key, operator string, values ...string) string {
		return "c.yaml: m7a.large}\n => m7a.large}" + strings.ReplaceAll(`
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - key: `+key+`
              operator: `+operator+`
              values:
                - `+strings.Join(values, "\n                - "), "\n", indent) + "\n"
	}
	const notAMD, onlyIntel = "{key: " + label + ", operator: NotIn, values: [m7a.large]}", "{nodeSelector: {" + label + ": m7i.large}}"
	left := []string{"Nothing was edited"}
	checkEdits(t, map[string]edited{
		"an entry that inherits the exclusion of its type": {files: values("{"+affinity(notAMD)+"}", entry("amd", "m7a.large}")),
			edits: []string{own("eks.amazonaws.com/compute-type", "NotIn", "fargate", "auto", "hybrid")}},
		"keeps what else it inherits": {files: values("{"+affinity(notAMD+", {key: team, operator: NotIn, values: [ci]}")+"}", entry("amd", "m7a.large}")),
			edits: []string{own("team", "NotIn", "ci")}},
		"a type that has no entry": {files: values(onlyIntel, entry("other", "r7i.large}")),
			edits: []string{"c.yaml: r7i.large}\n => r7i.large}\n        m7a-large:" + indent + "nodeSelector:" + indent + "  " + label + ": m7a.large\n"}},

		"a type that is kept out, without entries": {files: values("{"+affinity(notAMD)+"}", ""), says: left},
		"a node that a label keeps out":            {files: values("{nodeSelector: {disks: ebs}}", entry("amd", "m7a.large}")), says: left},
		"an entry with an affinity of its own":     {files: values(onlyIntel, entry("amd", "m7a.large}"+indent+affinity(notAMD))), says: left},
		"an entry that has the name":               {files: values(onlyIntel, entry("m7a-large", "r7i.large}")), says: left},
		"a group that has its own text for the label": {says: left, files: strings.NewReplacer("m7i.large, m7a.large", "m7a.large",
			"maxSize: 2", "maxSize: 2, labels: {"+label+": big}").Replace(values(onlyIntel, entry("amd", "m7a.large}")))},
	})
}

const twoOverlays = `-- base/kustomization.yaml --
resources: [wiki.yaml]
-- base/wiki.yaml --
WIKI
-- dev/kustomization.yaml --
resources: [../base]
-- prod/kustomization.yaml --
resources: [../base]
`

const tooHigh = "addons:\n  - name: aws-ebs-csi-driver\n    configurationValues: |\n      node:\n        volumeAttachLimit: 25\n"

func TestFixLeavesWhatItMayNotEditAndSaysWhy(t *testing.T) {
	checkEdits(t, map[string]edited{
		"a base that overlays share": {files: twoOverlays, says: []string{
			"base/wiki.yaml:6: 2 environments share it", `By hand: at base/wiki.yaml:6, merge {"spec": {"strategy": {"rollingUpdate": {"maxSurge": 0,`,
		}},
		"a root that environments share": {files: limitFromVariable + "-- dev.tfvars --\nsize = 1\n-- prod.tfvars --\nsize = 2\n-- more.tf --\nvariable \"size\" {}\n" +
			"resource \"aws_eks_node_group\" \"more\" {\n  cluster_name = \"shop\"\n  scaling_config { min_size = var.size }\n}\n",
			says: []string{"terraform.tfvars:2: 2 environments share it"}},
		"several replicas on one volume": {files: "-- wiki.yaml --\n" + strings.Replace(fixSnippets.Replace("WIKI\n"), "replicas: 1", "replicas: 2", 1),
			says: []string{"its other replicas would keep the volume"}},
		"a variable with another use": {files: limitFromVariable + "-- tags.tf --\nlocals { tags = { limit = var.limit } }\n",
			says: []string{"it comes through var.limit, which is used in 2 places"}},
		"a variable of the command line": {files: limitFromVariable, flags: []string{"--var", "limit=24"}, says: []string{"it is made by an expression"}},
		"a block that makes other add-ons": {files: `-- main.tf --
TERRAFORM
resource "aws_eks_addon" "all" {
  for_each     = toset(["coredns", "aws-ebs-csi-driver"])
  cluster_name = "shop"
  addon_name   = each.key
}
`, flags: drift, says: []string{"its block has for_each"}},
		"an anchor": {files: "-- c.yaml --\nEKSCTL\n-- ebs.yaml --\nRELEASE\nspec:\n  DRIVER\n  values:\n    node: &n {volumeAttachLimit: 25}\n", says: []string{"ebs.yaml:7: it is in a YAML anchor"}},
		"a chart's dependency": {files: "-- Chart.yaml --\nCHART\n-- charts/wiki/Chart.yaml --\n{apiVersion: v2, name: wiki, version: 0.1.0}\n-- charts/wiki/templates/wiki.yaml --\nWIKI\n",
			says: []string{"it is a copy of what is published elsewhere"}},
		"a generated file":   {files: "-- wiki.yaml --\n# Made by a script. DO NOT EDIT.\nWIKI\n", says: []string{"it says that it is not to be edited"}},
		"what is disruptive": {files: "-- c.yaml --\nADDON\n---\nCLASS\nmetadata: {name: gp3}\nparametrs: {type: gp3}\n", says: []string{"it needs --disruptive", "write parameters for parametrs"}},
		"a key of a claim": {files: "-- c.yaml --\nADDON\n---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: a}\nspec: {storageClasName: gp2}\n",
			flags: []string{"--disruptive", "--only", "input-misspelled"}, says: []string{"could be lost"}},
		"a note":             {files: "-- c.yaml --\nEKSCTL\naddons: [{name: aws-ebs-csi-driver}]\n", says: []string{"Nothing was edited", "note"}},
		"an ignored finding": {files: "-- c.yaml --\nEKSCTL\n" + tooHigh + "-- .ebsk8s.yaml --\nignore: [{rule: attach-limit-too-high, object: db, reason: known}]\n", says: []string{"Nothing "}},
		"a limit for nodes that are not shown": {files: "-- c.yaml --\nEKSCTL\naddons: [{name: aws-ebs-csi-driver}]\n", flags: append([]string{"--partial"}, drift...),
			says: []string{"a fixed one could be too high"}},
		"an add-on that EKS does not offer": {files: "-- c.yaml --\n" + strings.NewReplacer("1.33", "1.25", "maxSize: 2", "maxSize: 2, taints: [{key: ebs.csi.aws.com/agent-not-ready, effect: NoSchedule}]").
			Replace(fixSnippets.Replace("EKSCTL")) + "\naddons: [{name: aws-ebs-csi-driver, version: v1.42.0-eksbuild.1}]\n",
			flags: []string{"--only", "driver-known-fault"}, says: []string{"EKS offers no such add-on"}},
	})
}

// The limit would leave no room for the database, and is found out among edits that are sound.
func TestFixKeepsOnlyEditsThatCauseNoOtherFinding(t *testing.T) {
	const database = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 40
  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: gp2}}]
`
	cluster := strings.Replace(fixSnippets.Replace("EKSCTL"), "m5.4xlarge, ", "", 1)
	checkEdits(t, map[string]edited{"": {
		files: "-- c.yaml --\n" + cluster + "\n" + tooHigh + "-- db.yaml --" + database + "-- wiki.yaml --\nWIKI\n",
		edits: []string{"wiki.yaml: replicas: 1\n => replicas: 1\n  strategy:\n    rollingUpdate:\n      maxSurge: 0\n      maxUnavailable: 1\n"},
		says:  []string{"it would bring another finding", "(workload-does-not-fit)"},
	}})
}

func TestFixGeneratesDaemonSetsWhereOneLimitWouldBeTooLow(t *testing.T) {
	inRepository(t, fixSnippets.Replace("-- c.yaml --\nEKSCTL\n  - {name: cold, instanceType: d3en.8xlarge, availabilityZones: [us-east-1a]}\n"+tooHigh))
	ebsk8s("", "fix", "--write").expect(t, exitClean, "+      additionalDaemonSets:", "volumeAttachLimit: 7", "volumeAttachLimit: 17", "Wrote 1 file")
	ebsk8s("", "check").avoid(t, "attach-limit-too-high", "node-plugin-")
}

func TestFixSplitsGroups(t *testing.T) {
	flags := []string{"--disruptive", "--only", "group-spans-zones"}
	const module = `-- main.tf --
module "vpc" {
  source          = "terraform-aws-modules/vpc/aws"
  version         = "~> 6.0"
  azs             = ["us-east-1a", "us-east-1b"]
  private_subnets = ["10.0.0.0/20", "10.0.16.0/20"]
  intra_subnets   = ["10.0.32.0/20", "10.0.48.0/20"]
}
locals { db = { subnet_ids = module.vpc.intra_subnets } }
module "eks" {
  source     = "terraform-aws-modules/eks/aws"
  version    = "~> 21.0"
  name       = "shop"
  subnet_ids = module.vpc.private_subnets
  addons     = { aws-ebs-csi-driver = {} }
  eks_managed_node_groups = {
`
	zonal := func(zone, index string) string {
		return "\n    db-" + zone + " = {\n      name         = \"data-" + zone + "\" # in EKS\n      max_size     = 3\n      min_size     = 1\n" +
			"      desired_size = 1\n      subnet_ids   = [module.vpc.private_subnets[" + index + "]]\n    }\n"
	}
	merged := func(zone, index string) string {
		return "\n    db-" + zone + " = merge(merge({}, {\n      max_size = 4 # at most\n    }), { subnet_ids = [module.vpc.private_subnets[" + index +
			"]], min_size = 1, desired_size = 1, max_size = 2 })\n"
	}
	const kops = "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {name: NAME, labels: {kops.k8s.io/cluster: k.local}}\n" +
		"spec:\n  role: Node\n  machineType: m7i.large\n  minSize: SIZE\n  maxSize: SIZE\n  subnets: [NETS]\n  nodeLabels: {kops.k8s.io/instancegroup: NAME}\n"
	group := func(name, size, subnets string) string {
		return strings.NewReplacer("NAME", name, "SIZE", size, "NETS", subnets).Replace(kops)
	}
	checkEdits(t, map[string]edited{
		"of the eks module": {
			files: module + "    db = {\n      name     = \"data\" # in EKS\n      max_size = 5\n    }\n  }\n}\n", flags: flags,
			edits: []string{"main.tf: 5\n    }\n => 5\n    }\n" + zonal("a", "0") + zonal("b", "1")},
			says:  []string{"The plan must add groups and destroy none", "drain one at a time", "Remove it"},
		},
		"that is made by merge": {
			files: module + "    db = merge({}, {\n      max_size = 4 # at most\n    })\n  }\n}\n", flags: flags,
			edits: []string{"main.tf: })\n => })\n" + merged("a", "0") + merged("b", "1")},
		},
		"whose subnets are in an expression": {files: module + "    db = local.db\n  }\n}\n", flags: flags, says: []string{"its copies would differ from it"}},
		"that a workload selects by its name": {
			files: "-- c.yaml --\n" + strings.Replace(fixSnippets.Replace("EKSCTL"), "[us-east-1a]", "[us-east-1a, us-east-1b]", 1) +
				"\n---\nDATABASE\n  template: {spec: {nodeSelector: {eks.amazonaws.com/nodegroup: db}}}\n",
			flags: flags, says: []string{"with it, the finding would stay"},
		},
		"of kOps": {
			files: "-- c.yaml --\napiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nmetadata: {name: k.local}\nspec:\n  kubernetesVersion: 1.33.0\n" +
				"  subnets: [{name: one, zone: us-east-1a}, {name: two, zone: us-east-1b}]\n-- g.yaml --\n" + group("nodes", "4", "two, one"),
			flags: flags, says: []string{"kops delete instancegroup nodes"},
			edits: []string{"g.yaml: group: nodes}\n => group: nodes}\n---\n" + group("nodes-a", "2", "one") + "---\n" + group("nodes-b", "2", "two")},
		},
	})
}

func TestFixLeavesFilesThatAreNotItsToWrite(t *testing.T) {
	text := fixSnippets.Replace("WIKI\n")
	inFolder(t, map[string]string{"repo/a/locked.yaml": text, "elsewhere/wiki.yaml": text, "repo/b/class.yaml": snippets.Replace("CLASS\nmetadata: {name: a}\n")})
	if err := os.Chmod("repo/a/locked.yaml", 0o400); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("../../elsewhere/wiki.yaml", "repo/b/linked.yaml"); err != nil {
		t.Fatal(err)
	}
	before := filesHere(t)
	ebsk8s("", "fix", "--write", "repo").expect(t, exitClean, "locked.yaml: it is read-only", "linked.yaml is a link that leads out")
	if diff := cmp.Diff(before, filesHere(t)); diff != "" {
		t.Error(diff)
	}
	ebsk8s(text, "fix", "-").expect(t, exitUnusable, "cannot edit standard input")
	ebsk8s("", "fix", "--only", "rolling-update-deadlok").expect(t, exitUnusable, "Did you mean rolling-update-deadlock?")
}

func TestGitAppliesTheDiffThatFixPrints(t *testing.T) {
	for name, text := range map[string]string{
		"plain":        "WIKI\n---\nEKSCTL\n" + tooHigh,
		"from Windows": "\ufeff" + strings.ReplaceAll(fixSnippets.Replace("EKSCTL\n"+tooHigh+"---\nWIKI"), "\n", "\r\n"),
		"no line end":  "EKSCTL\n" + strings.TrimSpace(tooHigh),
	} {
		t.Run(name, func(t *testing.T) {
			given := map[string]string{"a b/c.yaml": fixSnippets.Replace(text)}
			inFolder(t, given)
			diff := ebsk8s("", "fix", "--write").stdout
			want := filesHere(t)
			inFolder(t, given)
			apply := exec.Command(harness.Tool(t, "git"), "apply", "--whitespace=nowarn")
			apply.Stdin = strings.NewReader(diff)
			if output, err := apply.CombinedOutput(); err != nil || !maps.Equal(filesHere(t), want) || maps.Equal(given, want) {
				t.Errorf("%v: %s\n%s", err, output, diff)
			}
		})
	}
}

func TestNoDiffRepeatsASecret(t *testing.T) {
	for name, values := range map[string]string{
		"on the line":    `'{"proxy":{"http_proxy":"http://me:hunter2@proxy"},"node":{"volumeAttachLimit":25}}'`,
		"on a line near": "|\n      node:\n        env:\n          - name: DB_PASSWORD\n            value: hunter2\n        volumeAttachLimit: 25",
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t, fixSnippets.Replace("-- c.yaml --\nEKSCTL\naddons:\n  - name: aws-ebs-csi-driver\n    configurationValues: "+values+"\n"))
			for _, format := range []string{"json", "sarif", "markdown"} {
				ebsk8s("", "check", "--format", format).avoid(t, "hunter2")
			}
			o := ebsk8s("", "fix", "--write")
			o.avoid(t, "hunter2")
			o.expect(t, exitClean, "Wrote 1 file")
		})
	}
}

func TestCheckOffersTheEdits(t *testing.T) {
	inRepository(t, fixSnippets.Replace("-- c.yaml --\nEKSCTL\n"+tooHigh+"-- class.yaml --\nCLASS\nmetadata: {name: a}\nparametrs: {}\n"))
	const offer = "ebsk8s fix can cure 1 finding, and with --disruptive perhaps 1 more."
	if o := ebsk8s("", "check"); !strings.HasSuffix(o.stdout, offer+"\n") {
		t.Errorf("the report ends otherwise:\n%s", o.stdout)
	}
	markdown := ebsk8s("", "check", "--format", "markdown")
	markdown.expect(t, exitFindings, "```diff\n--- a/c.yaml\n+++ b/c.yaml\n@@ -11,1 +11,1 @@\n-        volumeAttachLimit: 25\n+        volumeAttachLimit: 17\n```")
	markdown.avoid(t, "+parameters")

	type edit struct {
		File, Text, Cost string
		Line             int
		Removed          int `json:"removed_lines"`
		Disruptive       bool
	}
	var inJSON struct{ Findings []struct{ Edits []edit } }
	want := []edit{{"c.yaml", "        volumeAttachLimit: 17\n", "restarts the plugin; no node takes more than 17 volumes", 11, 1, false}}
	if err := json.Unmarshal([]byte(ebsk8s("", "check", "--format", "json").stdout), &inJSON); err != nil ||
		!slices.Equal(inJSON.Findings[0].Edits, want) || !inJSON.Findings[1].Edits[0].Disruptive {
		t.Errorf("%v: %+v", err, inJSON)
	}

	sarif := strings.Join(strings.Fields(ebsk8s("", "check", "--format", "sarif").stdout), "")
	const replacement = `{"deletedRegion":{"endColumn":1,"endLine":12,"startColumn":1,"startLine":11},"insertedContent":{"text":"volumeAttachLimit:17\n"}}`
	if !strings.Contains(sarif, replacement) || strings.Count(sarif, `"fixes"`) != 1 {
		t.Errorf("want one fix, %s", replacement)
	}

	ebsk8s("", "check", "--write-baseline", "baseline.json").avoid(t, "ebsk8s fix")
}
