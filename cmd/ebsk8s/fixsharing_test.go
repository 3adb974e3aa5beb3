package main

import (
	"strings"
	"testing"
)

const (
	withParameter = `-- c.yaml --
EKSCTL
-- ebs.yaml --
APPLICATION
spec:
  source:
    chart: aws-ebs-csi-driver
    targetRevision: 2.64.0
    helm:
      parameters:
        - name: node.volumeAttachLimit
          value: "25"
`
	helmfileOfDriver = "-- c.yaml --\nEKSCTL\n-- helmfile.yaml --\nreleases:\n  - name: ebs\n    chart: ebs/aws-ebs-csi-driver\n"
	twoZones         = `-- main.tf --
module "vpc" {
  source          = "terraform-aws-modules/vpc/aws"
  version         = "~> 6.0"
  azs             = ["us-east-1a", "us-east-1b"]
  private_subnets = ["10.0.0.0/20", "10.0.16.0/20"]
}
module "eks" {
  source         = "terraform-aws-modules/eks/aws"
  version        = "~> 20.0"
  cluster_name   = "shop"
  subnet_ids     = module.vpc.private_subnets
  cluster_addons = { aws-ebs-csi-driver = {} }
`
)

func TestFixLeavesWhatOthersMayUse(t *testing.T) {
	fixedLimit := strings.Replace(strings.Split(limitFromVariable, "-- terraform.tfvars")[0], "var.limit", "25", 1)
	size := "resource \"aws_eks_node_group\" \"more\" {\n  cluster_name = \"shop\"\n  scaling_config { min_size = SIZE }\n}\n"
	environments := "variable \"size\" {}\n" + strings.Replace(size, "SIZE", "var.size", 1) + "-- dev.tfvars --\nsize = 1\n-- prod.tfvars --\nsize = 2\n"
	prod := []string{"--var-file", "prod.tfvars"}
	const generated = `-- c.yaml --
EKSCTL
-- values.yaml --
node: {volumeAttachLimit: 25}
-- ebs.yaml --
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: ebs}
spec:
  generators: [{clusters: {}}]
  template:
    metadata: {name: "ebs-{{name}}"}
    spec:
      sources:
        - {repoURL: "https://example.com/repository", ref: values}
        - chart: aws-ebs-csi-driver
          targetRevision: 2.64.0
          helm: {valueFiles: [$values/values.yaml]}
`
	const unit = "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\nterraform { source = "
	const common = "    values: [common.yaml]\n  - name: other\n    chart: other/other\n    values:\n      - common.yaml\n-- common.yaml --\n"
	checkEdits(t, map[string]edited{
		"a root, with one environment's file": {files: fixedLimit + environments, flags: prod, says: []string{"2 environments share it", "override it"}},
		"but not that file": {files: strings.Split(limitFromVariable, "-- terraform.tfvars")[0] + environments + "limit = 25\n", flags: prod,
			edits: []string{"prod.tfvars: 25 => 17"}},
		"a root, in one workspace": {files: fixedLimit + strings.Replace(size, "SIZE", "{ dev = 1, prod = 2 }[terraform.workspace]", 1),
			flags: []string{"--workspace", "prod"}, says: []string{"2 environments share it"}},
		"the values for any cluster": {files: generated, says: []string{"clusters that the input does not show"}},
		"the values of two releases": {files: helmfileOfDriver + common + "node: {volumeAttachLimit: 25}\n",
			says: []string{"common.yaml: it is used in 2 places", "set node.volumeAttachLimit of aws-ebs-csi-driver to 17"}},
		"which get no new key": {files: helmfileOfDriver + common + "fullnameOverride: a\n", flags: drift,
			edits: []string{"helmfile.yaml: [common.yaml] => [common.yaml, {node: {volumeAttachLimit: 17}}]"}},
		"a base, with an overlay that is broken": {files: twoOverlays + "patches: [{path: gone.yaml}]\n", says: []string{"prod/kustomization.yaml, which was not checked, shares it"}},
		"or excluded":                            {files: twoOverlays + "-- .ebsk8s.yaml --\nexclude: [dev]\n", says: []string{"dev/kustomization.yaml, which was not checked, shares it"}},
		"what a unit with remote code includes": {
			files: strings.Replace(strings.Split(limitFromVariable, "-- terraform.tfvars")[0], "main.tf", "code/main.tf", 1) + "-- live/root.hcl --\ninputs = { limit = 25 }\n" +
				"-- live/prod/terragrunt.hcl --\n" + unit + "\"../../code\" }\n-- live/dev/terragrunt.hcl --\n" + unit + "\"git::https://example.com/eks.git\" }\n",
			says: []string{"live/dev/terragrunt.hcl, which was not checked, shares it"}},
		"the environments of a Helmfile": {files: strings.Replace(helmfileOfDriver, "releases:", "environments: {dev: {}, prod: {}}\n---\nreleases:", 1) +
			"    values: [ebs.yaml]\n-- ebs.yaml --\nnode: {volumeAttachLimit: 25}\n", says: []string{"the environments of its Helmfile share it"}},
		"what Terraform ignores": {files: strings.Replace(limitFromVariable, "EBS_OF_EKS", "EBS_OF_EKS\n  lifecycle { ignore_changes = [configuration_values] }", 1),
			says: []string{"because of ignore_changes"}},
		"what Helm has rendered": {files: "-- wiki.yaml --\n# Source: wiki/templates/all.yaml\nWIKI\n", says: []string{"helm template has written it"}},
		"a version that is locked": {files: "-- c.yaml --\n" + strings.Replace(fixSnippets.Replace("EKSCTL"), "m5.4xlarge, m5d.4xlarge", "p5.48xlarge", 1) +
			"\n-- u/Chart.lock --\n{}\n-- u/values.yaml --\nother: 1\n-- u/Chart.yaml --\napiVersion: v2\nname: u\nversion: 1.0.0\n" +
			"dependencies: [{name: aws-ebs-csi-driver, version: 2.47.0, repository: https://kubernetes-sigs.github.io/aws-ebs-csi-driver}]\n", flags: []string{"--only", "driver-miscounts"}, says: []string{"helm dependency update"}},
	})
}

const checkout = "-- .git/HEAD --\nref: refs/heads/main\n"

func TestFixSeesWhoElseUsesAPartOfARepository(t *testing.T) {
	module := strings.NewReplacer("main.tf", "eks/main.tf", "var.limit", "25", `"shop"`, "var.name").Replace(
		fixSnippets.Replace(strings.Split(limitFromVariable, "-- terraform.tfvars")[0])) + "variable \"name\" { default = \"shop\" }\n"
	root := func(name string) string {
		return "-- " + name + "/main.tf --\nmodule \"eks\" {\n  source = \"../eks\"\n  name   = \"" + name + "\"\n}\n"
	}
	flux := func(name string) string {
		return "-- clusters/" + name + "/apps.yaml --\nFLUX\nmetadata: {name: apps}\nspec: {path: ./apps}\n"
	}
	eksctl := func(name string) string {
		return "-- " + name + "/c.yaml --\n" + strings.NewReplacer("shop", name, "m5.4xlarge, m5d.4xlarge", "m7i.large").Replace(fixSnippets.Replace("EKSCTL")) + "\n"
	}
	const wiki, rolled = "-- apps/wiki.yaml --\nWIKI\n", "replicas: 1\n => replicas: 1\n  strategy:\n    rollingUpdate:\n      maxSurge: 0\n      maxUnavailable: 1\n"
	shared := []string{"2 environments share it"}
	checkEdits(t, map[string]edited{
		"a base":                       {files: checkout + twoOverlays, flags: []string{"base"}, says: shared},
		"a file of a base":             {files: checkout + twoOverlays, flags: []string{"base/wiki.yaml"}, says: shared},
		"a base with one overlay":      {files: checkout + twoOverlays, flags: []string{"base", "prod"}, says: shared},
		"a base of a broken overlay":   {files: checkout + twoOverlays + "patches: [{path: gone.yaml}]\n", flags: []string{"base"}, says: []string{"prod/kustomization.yaml, which was not checked"}},
		"one configured cluster":       {files: checkout + twoOverlays + "-- .ebsk8s.yaml --\nclusters: {a: {paths: [dev]}, b: {paths: [prod]}}\n", flags: []string{"--cluster", "b", "prod", "base"}, says: []string{"the clusters a and b share it"}},
		"a module of two roots":        {files: checkout + module + root("dev") + root("prod"), flags: []string{"eks"}, says: []string{"the clusters dev and prod share it"}},
		"a folder that Flux gives two": {files: checkout + wiki + flux("dev") + flux("prod"), flags: []string{"apps"}, says: []string{"share it"}},
		"a repository that cannot be read": {files: checkout + wiki + "-- other/a.yaml --\n# ebsk8s:ignore no-such-rule why\nDATABASE\n", flags: []string{"apps"},
			says: []string{"the rest of the repository may share it"}},

		"a module of one root":        {files: checkout + module + root("prod"), flags: []string{"eks"}, edits: []string{"eks/main.tf: 25 => 17"}},
		"a folder that nothing names": {files: checkout + wiki + eksctl("east") + eksctl("west"), flags: []string{"apps"}, edits: []string{"apps/wiki.yaml: " + rolled}},
	})
	for _, format := range []string{"markdown", "sarif"} {
		t.Run(format, func(t *testing.T) {
			inRepository(t, fixSnippets.Replace(checkout+twoOverlays))
			t.Chdir("base")
			o := ebsk8s("", "check", "--format", format)
			o.expect(t, exitClean, "rolling-update-deadlock")
			o.avoid(t, "```diff", "artifactChanges")
		})
	}
}

func TestFixLeavesValuesThatTwoReleasesTake(t *testing.T) {
	const nodes, limit = "-- c.yaml --\nEKSCTL\n", "node: {volumeAttachLimit: 25}\n"
	const fromMap = nodes + "-- ebs.yaml --\nRELEASE\nspec:\n  DRIVER\n  valuesFrom: [{kind: ConfigMap, name: all}]\n" +
		"-- other.yaml --\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: other, namespace: kube-system}\n" +
		"spec:\n  chart: {spec: {chart: other}}\n  valuesFrom: [{kind: ConfigMap, name: all, valuesKey: KEY}]\n" +
		"-- all.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: all, namespace: kube-system}\ndata:\n  more.yaml: |\n    a: b\n  values.yaml: |\n    "
	sameKey := strings.Replace(fromMap, "KEY", "values.yaml", 1)
	application := func(chart string) string {
		return "-- " + chart + ".yaml --\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: " + chart + "}\nspec:\n  sources:\n" +
			"    - {repoURL: \"https://example.com/repository\", ref: values}\n" +
			"    - chart: " + chart + "\n      targetRevision: 2.64.0\n      helm: {valueFiles: [$values/common/values.yaml]}\n"
	}
	taken := []string{"2 releases take these values"}
	checkEdits(t, map[string]edited{
		"of a ConfigMap": {files: sameKey + limit, says: taken},
		"which gets no new key": {files: sameKey + "fullnameOverride: a\n", flags: drift,
			edits: []string{"ebs.yaml: all}]\n => all}]\n  values:\n    node:\n      volumeAttachLimit: 17\n"}},
		"but not another key of it": {files: strings.Replace(fromMap, "KEY", "more.yaml", 1) + limit, edits: []string{"all.yaml: 25 => 17"}},
		"of two Applications":       {files: nodes + application("aws-ebs-csi-driver") + application("other") + "-- common/values.yaml --\n" + limit, says: taken},
		"but not of one":            {files: nodes + application("aws-ebs-csi-driver") + "-- common/values.yaml --\n" + limit, edits: []string{"common/values.yaml: 25 => 17"}},
	})
}

func TestFixEditsWhatIsAnEnvironmentsOwn(t *testing.T) {
	const patch = "patches: [{path: more.yaml}]\n-- prod/more.yaml --\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: wiki}\nspec:\n  replicas: 1\n"
	checkEdits(t, map[string]edited{
		"a parameter of Argo CD": {files: withParameter, edits: []string{`ebs.yaml: "25" => "17"`}},
		"a setting of Helmfile": {files: helmfileOfDriver + "    set: [{name: a, value: 25}, {name: node.volumeAttachLimit, value: 25}]\n",
			edits: []string{"helmfile.yaml: 25}] => 17}]"}},
		"the patch of an overlay": {files: strings.Replace(twoOverlays, "WIKI", strings.Replace(fixSnippets.Replace("WIKI"), "  replicas: 1\n", "", 1), 1) + patch,
			edits: []string{"prod/more.yaml: replicas: 1\n => replicas: 1\n  strategy:\n    rollingUpdate:\n      maxSurge: 0\n      maxUnavailable: 1\n"}},
		"one key of a map": {files: strings.NewReplacer("var.limit", `var.limit["ebs"]`, "limit    = 25", "limit = { ebs = 25, other = 1 }").Replace(limitFromVariable) +
			"-- other.tf --\nlocals { other = var.limit[\"other\"] }\n", edits: []string{"terraform.tfvars: 25 => 17"}},
		"percentages in quotes": {files: "-- wiki.yaml --\nWIKI\n  strategy: {rollingUpdate: {maxSurge: '25%', maxUnavailable: \"25%\"}}\n",
			edits: []string{"wiki.yaml: '25%' => 0", `wiki.yaml: "25%" => 1`}},
	})
}

func TestASplitHeedsWhatAGroupHasFromItsModule(t *testing.T) {
	flags := []string{"--disruptive", "--only", "group-spans-zones"}
	const groups = "{\n    db = { max_size = 4, iam_role_name = null }\n  }\n}\n"
	zonal := func(zone, index string) string {
		return "    db-" + zone + " = { max_size = 2, iam_role_name = null, min_size = 1, desired_size = 1, subnet_ids = [module.vpc.private_subnets[" + index + "]] }\n"
	}
	checkEdits(t, map[string]edited{
		"in another file": {files: twoZones + "  eks_managed_node_groups = local.groups\n}\n-- locals.tf --\nlocals {\n  groups  = " + groups, flags: flags,
			edits: []string{"locals.tf: null }\n => null }\n" + zonal("a", "0") + zonal("b", "1")}},
		"with a copy's key in another map": {flags: flags, says: []string{"a copy would take the place of other"},
			files: twoZones + "  eks_managed_node_groups = merge(local.more, {\n    db = {}\n  })\n}\n" +
				"locals { more = { db-a = { name = \"other\", subnet_ids = [module.vpc.private_subnets[0]] } } }\n"},
		"with sizes that differ by environment": {flags: flags, says: []string{"2 environments share it", "its share of the group's sizes"},
			files: twoZones + "  eks_managed_node_groups = { db = { max_size = var.size } }\n}\nvariable \"size\" {}\n" +
				"-- dev.tfvars --\nsize = 2\n-- prod.tfvars --\nsize = 24\n"},
		"in a variable": {files: twoZones + "  eks_managed_node_groups = var.groups\n}\nvariable \"groups\" {\n  default = " + groups, flags: flags,
			says: []string{"its subnets are not written beside it"}},
		"with a name in the defaults": {files: twoZones + "  eks_managed_node_group_defaults = { launch_template_name = \"nodes\", launch_template_use_name_prefix = false }\n" +
			"  eks_managed_node_groups = " + groups, flags: flags, says: []string{"the same launch_template_name"}},
	})
}

func TestNoDiffShowsAnEnvironmentOrUserData(t *testing.T) {
	spanning := strings.Replace(fixSnippets.Replace("EKSCTL"), "[us-east-1a]", "[us-east-1a, us-east-1b]", 1)
	for name, files := range map[string]string{
		"near an edit": "-- c.yaml --\nEKSCTL\naddons:\n  - name: aws-ebs-csi-driver\n    configurationValues: |\n      node:\n" +
			"        env:\n        - name: DSN\n          value: hunter2\n        volumeAttachLimit: 25\n",
		"in a copy": "-- c.yaml --\n" + spanning + "\n  - name: web\n    instanceType: m7i.large\n    availabilityZones: [us-east-1a, us-east-1b]\n" +
			"    labels: {a: b}\n    preBootstrapCommands:\n      - login hunter2\naddons: [{name: aws-ebs-csi-driver}]\n",
		"in a heredoc": twoZones + "  eks_managed_node_groups = {\n    db = {\n      pre_bootstrap_user_data = <<EOT\nlogin hunter2\n\n\n  more\nEOT\n    }\n  }\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t, fixSnippets.Replace(files))
			ebsk8s("", "check", "--format", "json").avoid(t, "hunter2")
			o := ebsk8s("", "fix", "--write", "--disruptive", "--only", "group-spans-zones", "--only", "attach-limit-too-high")
			o.avoid(t, "hunter2")
			o.expect(t, exitClean, "Wrote 1 file")
		})
	}
}

func TestCheckOffersOnlyWhatFixWouldDo(t *testing.T) {
	inRepository(t, fixSnippets.Replace("-- c.yaml --\nEKSCTL\n"+tooHigh+"---\napiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db}\n"+
		"spec:\n  replicas: 40\n  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: gp2}}]\n"))
	ebsk8s("", "fix").expect(t, exitClean, "it would bring another finding")
	ebsk8s("", "check").avoid(t, "ebsk8s fix can")
	ebsk8s("", "check", "--format", "json").avoid(t, "removed_lines")
}

func TestEditsInJSONDoNotRepeatAKey(t *testing.T) {
	tainted := strings.NewReplacer("m5.4xlarge, m5d.4xlarge", "m7i.large", "maxSize: 2", "maxSize: 2, taints: [{key: a, effect: NoSchedule}]")
	inRepository(t, "-- c.yaml --\n"+tainted.Replace(fixSnippets.Replace("EKSCTL"))+"\naddons:\n  - name: aws-ebs-csi-driver\n---\n"+
		"apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: a}\nspec: {}\n")
	ebsk8s("", "fix").expect(t, exitClean, "cures 2 findings")
	if report := ebsk8s("", "check", "--format", "json").stdout; strings.Count(report, "configurationValues: |") != 1 {
		t.Errorf("want one edit that adds the values:\n%s", report)
	}
}
