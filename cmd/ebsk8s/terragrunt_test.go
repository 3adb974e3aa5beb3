package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// units writes out the parts that the repositories below share.
var units = strings.NewReplacer(
	"EKS_SOURCE", `terraform { source = "tfr:///terraform-aws-modules/eks/aws?version=21.3.0" }`,
	"VPC_SOURCE", `terraform { source = "git::https://github.com/terraform-aws-modules/terraform-aws-vpc.git?ref=v6.0.1" }`,
	"NODES_SOURCE", `terraform { source = "${get_repo_root()}/lib//nodes" }`,
	"NODES_MODULE", `-- lib/nodes/main.tf --
variable "types" {
  type    = list(string)
  default = ["m7i.large"]
}
resource "aws_eks_cluster" "this" { name = "shop" }
resource "aws_eks_node_group" "db" {
  cluster_name    = aws_eks_cluster.this.name
  node_group_name = "db"
  ami_type        = "AL2023_x86_64_STANDARD"
  instance_types  = var.types
}
`)

func inUnits(t *testing.T, archive string) { inRepository(t, units.Replace(archive)) }

// placed lists the findings of a rule as "cluster file:line".
func placed(t *testing.T, rule, args string) string {
	t.Helper()
	var all []string
	for _, f := range checkWith("--format json " + args).report(t).Findings {
		if f.Rule == rule {
			all = append(all, fmt.Sprintf("%s %s:%d", f.Cluster, filepath.ToSlash(f.File), f.Line))
		}
	}
	return strings.Join(slices.Sorted(slices.Values(all)), "; ")
}

func extra(setting string) string {
	return "terraform {\n  extra_arguments \"a\" {\n    commands = [\"apply\"]\n    " + setting + "\n  }\n}\n"
}

func TestAFindingPointsAtTheInput(t *testing.T) {
	const arm = "inputs = {\n  types = [\"m7g.large\"]\n}\n"
	const remote = "terraform { source = \"git::git@example.com:acme/infra.git//lib/nodes?ref=v1\" }\n"
	for name, test := range map[string]struct{ files, args, want string }{
		"its own":         {"-- a/terragrunt.hcl --\nNODES_SOURCE\n" + arm, "", "a/terragrunt.hcl:3"},
		"a named one":     {"-- lib/nodes/terragrunt.hcl --\n" + arm, "lib/nodes/terragrunt.hcl", "lib/nodes/terragrunt.hcl:2"},
		"a computed item": {"-- a/terragrunt.hcl --\nNODES_SOURCE\ninputs = {\n  types = [lower(\"M7G.large\")]\n}", "", "a/terragrunt.hcl:3"},
		"a file URL":      {"-- a/terragrunt.hcl --\nterraform { source = \"file://${get_repo_root()}/lib/nodes\" }\n" + arm, "", "a/terragrunt.hcl:3"},
		"a file that the pipeline passes": {
			"-- lib/nodes/terragrunt.hcl --\n-- lib/nodes/vars/dev.tfvars --\ntypes = []\n-- lib/nodes/vars/prod.tfvars --\ntypes = [\"m7g.large\"]",
			"", "lib/nodes/vars/prod.tfvars:1",
		},
		"not one that only repeats the inputs": {
			"-- a/terragrunt.hcl --\nNODES_SOURCE\ninputs = { types = [] }\n-- a/old.tfvars --\ntypes = [\"m7g.large\"]", "", "",
		},
		"not another unit's": {
			"-- a/terragrunt.hcl --\nNODES_SOURCE\n-- a/b/terragrunt.hcl --\nVPC_SOURCE\n-- a/b/prod.tfvars --\ntypes = [\"m7g.large\"]", "", "",
		},
		"the unit's workspace": {
			"-- lib/nodes/terragrunt.hcl --\n" + extra(`env_vars = { TF_WORKSPACE = "m7g" }`) +
				"-- lib/nodes/override.tf --\nresource \"aws_eks_node_group\" \"db\" { instance_types = [\"${terraform.workspace}.large\"] }",
			"", "lib/nodes/override.tf:1",
		},
		"an included one": {
			"-- a/terragrunt.hcl --\ninclude { path = \"../root.hcl\" }\n-- root.hcl --\nNODES_SOURCE\n" + arm, "", "root.hcl:3",
		},
		"beside what is unknown": {
			"-- a/terragrunt.hcl --\nNODES_SOURCE\ninputs = merge(jsondecode(run_cmd(\"a\")), {\n  types = [\"m7g.large\"]\n})", "", "a/terragrunt.hcl:3",
		},
		"under secrets of other names": {
			"-- a/terragrunt.hcl --\nNODES_SOURCE\ninputs = merge({\n  types = [\"m7g.large\"]\n}, yamldecode(sops_decrypt_file(\"s.yaml\")))\n" +
				"-- a/s.yaml --\npassword: ENC[AES256_GCM,data:a]\nsops: {}\n", "", "a/terragrunt.hcl:3",
		},
		"a file for the folder's environment": {
			"-- prod/a/terragrunt.hcl --\nNODES_SOURCE\ninputs = jsondecode(read_tfvars_file(\"../../${get_env(\"ENV\")}.tfvars\"))\n" +
				"-- prod.tfvars --\n\ntypes = [\"m7g.large\"]\n-- dev.tfvars --\ntypes = []\n", "", "prod.tfvars:2",
		},
		"a source under a condition": {
			"-- a/terragrunt.hcl --\nterraform { source = get_env(\"CI\") == \"1\" ? \"tfr:///acme/x/aws\" : \"../lib//nodes\" }\n" + arm, "", "a/terragrunt.hcl:3",
		},
		"a source in this repository": {
			"-- a/terragrunt.hcl --\n" + remote + arm + "-- .git/config --\n[remote \"origin\"]\n  url = https://example.com/fork/infra\n", "", "a/terragrunt.hcl:3",
		},
		"a source in another": {
			"-- a/terragrunt.hcl --\n" + remote + arm + "-- .git/config --\n[remote \"origin\"]\n  url = https://example.com/acme/live\n", "", "",
		},
		"the environment is unknown": {"-- a/terragrunt.hcl --\nNODES_SOURCE\ninputs = { types = [get_env(\"TYPE\", \"m7g.large\")] }", "", ""},
		"until it is given": {
			"-- a/terragrunt.hcl --\nNODES_SOURCE\ninputs = { types = get_env(\"ARM\") == \"1\" ? [\"m7g.large\"] : [] }", "--var ARM=1", "a/terragrunt.hcl:2",
		},
		"skipped": {"-- a/terragrunt.hcl --\nNODES_SOURCE\nskip = true\n" + arm + "-- b/terragrunt.hcl --\nNODES_SOURCE\n", "", ""},
		"ignored": {"-- a/terragrunt.hcl --\nNODES_SOURCE\ninputs = {\n  # ebsk8s:ignore architecture-mismatch it is a test\n  types = [\"m7g.large\"]\n}", "", ""},
		"a stack's values": {
			"-- live/terragrunt.stack.hcl --\nunit \"a\" {\n  source = \"../units/a\"\n  path = \"a\"\n  values = { types = [\"m7g.large\"] }\n}\n" +
				"-- units/a/terragrunt.hcl --\nNODES_SOURCE\ninputs = { types = values.types }", "", "live/terragrunt.stack.hcl:4",
		},
		"a stack's autoinclude": {
			"-- live/terragrunt.stack.hcl --\nlocals { type = \"m7g.large\" }\nunit \"a\" {\n  source = \"../units/a\"\n  path = \"a\"\n" +
				"  autoinclude {\n    inputs = { types = [local.type] }\n  }\n}\n" +
				"-- units/a/terragrunt.hcl --\nNODES_SOURCE\ninputs = { types = [] }", "", "live/terragrunt.stack.hcl:1",
		},
		"generated variables": {
			"-- a/terragrunt.hcl --\nNODES_SOURCE\ngenerate \"a\" {\n  path = \"a.auto.tfvars\"\n  contents = <<-EOT\n    # ${run_cmd(\"a\")}\n" +
				"    types = [\"m7g.large\"]\n  EOT\n}\n", "", "a/terragrunt.hcl:6",
		},
	} {
		t.Run(name, func(t *testing.T) {
			inUnits(t, "NODES_MODULE"+test.files)
			if got := strings.TrimPrefix(placed(t, "architecture-mismatch", test.args), "shop "); got != test.want {
				t.Errorf("got %q, want %q in:\n%s", got, test.want, checkWith(test.args).stdout)
			}
		})
	}
}

// environment is three units, of which the last names no cluster.
func environment(folder, name, zones, values string) string {
	return fmt.Sprintf(`-- %[1]s/vpc/terragrunt.hcl --
VPC_SOURCE
inputs = { azs = %[3]s, private_subnets = [for i, _ in %[3]s : cidrsubnet("10.0.0.0/16", 4, i)] }
-- %[1]s/eks/terragrunt.hcl --
EKS_SOURCE
dependency "vpc" {
  config_path  = "../vpc"
  mock_outputs = { private_subnets = ["subnet-1", "subnet-2"] }
}
inputs = {
  name       = %[2]q
  subnet_ids = dependency.vpc.outputs.private_subnets
  eks_managed_node_groups = {
    db = { instance_types = ["m7i.large", "m7a.large"] }
  }
}
-- addons/%[2]s-driver/terragrunt.hcl --
terraform { source = "../../lib//driver" }
dependencies { paths = ["../../%[1]s/eks"] }
inputs = { values = %[4]s }
`, folder, name, zones, values)
}

func TestTheUnitsOfAnEnvironmentFormOneCluster(t *testing.T) {
	inUnits(t, environment("blue", "one", `["us-east-1a", "us-east-1b"]`, `{}`)+
		environment("green", "two", `["us-east-1a"]`, `{ node = { volumeAtachLimit = 9 } }`)+`-- lib/driver/main.tf --
variable "values" { type = any }
resource "helm_release" "driver" {
  name    = "driver"
  chart   = "aws-ebs-csi-driver"
  version = "2.50.0"
  values  = [yamlencode(var.values)]
}`)
	for rule, want := range map[string]string{
		"group-spans-zones": "one blue/eks/terragrunt.hcl:8", "values-invalid": "two addons/two-driver/terragrunt.hcl:3", "driver-not-installed": "",
	} {
		if got := placed(t, rule, ""); got != want {
			t.Errorf("%s: got %q, want %q in:\n%s", rule, got, want, checkWith("--verbose").stdout)
		}
	}
	checkWith("").expect(t, exitFindings, "in 2 clusters")
}

func TestTheDriversRoleMayHaveAUnitOfItsOwn(t *testing.T) {
	stage := func(name, policy string) string {
		return fmt.Sprintf(`-- %[1]s/role/terragrunt.hcl --
terraform { source = "../../lib/role" }
inputs = { policy = %[2]q }
-- %[1]s/eks/terragrunt.hcl --
EKS_SOURCE
dependency "role" { config_path = "../role" }
inputs = {
  name = %[1]q
  addons = {
    eks-pod-identity-agent = {}
    aws-ebs-csi-driver = {
      pod_identity_association = [{ role_arn = dependency.role.outputs.arn, service_account = "ebs-csi-controller-sa" }]
    }
  }
}
`, name, policy)
	}
	inUnits(t, stage("dev", "service-role/AmazonEBSCSIDriverPolicy")+stage("prod", "AmazonEKS_CNI_Policy")+`-- lib/role/main.tf --
variable "policy" {}
output "arn" { value = aws_iam_role.this.arn }
resource "aws_iam_role" "this" {
  name = "ebs-csi"
  assume_role_policy = jsonencode({ Statement = [{
    Effect = "Allow", Action = ["sts:AssumeRole", "sts:TagSession"], Principal = { Service = "pods.eks.amazonaws.com" }
  }] })
}
resource "aws_iam_role_policy_attachment" "this" {
  role       = aws_iam_role.this.name
  policy_arn = "arn:aws:iam::aws:policy/${var.policy}"
}`)
	o := checkWith("--verbose")
	if got := placed(t, "controller-credentials", ""); !strings.HasPrefix(got, "prod ") || strings.Contains(got, "dev ") || strings.Contains(o.stdout, "not in the input") {
		t.Errorf("got %q in:\n%s", got, o.stdout)
	}
}

func TestMocksStandInForAUnitThatIsNotRead(t *testing.T) {
	inUnits(t, `-- other/terragrunt.hcl --
terraform { source = "tfr:///acme/vpc/aws" }
-- eks/terragrunt.hcl --
EKS_SOURCE
dependency "other" {
  config_path  = "../other"
  mock_outputs = { types = ["m7g.large"], cluster_name = "shop", subnets = ["a"] }
}
inputs = {
  name = dependency.other.outputs.cluster_name
  eks_managed_node_groups = {
    db = { instance_types = dependency.other.outputs.types, subnet_ids = dependency.other.outputs.subnets }
  }
}`)
	if got := placed(t, "architecture-mismatch", ""); got != "aws_eks_cluster.this[0] eks/terragrunt.hcl:9" {
		t.Errorf("want the mock's types and not its name, got %q", got)
	}
	checkWith("--verbose --addon-version v1.50.0").expect(t, exitFindings, "terragrunt.hcl:2: the outputs of this dependency are not known")
}

func TestAPlanTakesThePlaceOfItsUnit(t *testing.T) {
	const plan = `{"format_version": "1.2", "terraform_version": "1.15.5", "planned_values": {}, "resource_changes": [
{"address": "aws_eks_cluster.this[0]", "mode": "managed", "type": "aws_eks_cluster", "name": "this", "index": 0,
  "change": {"actions": ["create"], "after": {"name": "shop", "compute_config": [{"enabled": true}]}}}]}`
	for name, source := range map[string]string{"known": "EKS_SOURCE", "remote": `terraform { source = "tfr:///acme/eks/aws" }`} {
		t.Run(name, func(t *testing.T) {
			inUnits(t, "-- eks/terragrunt.hcl --\n"+source+"\ninputs = { name = \"shop\" }\n-- plans/eks/tfplan.json --\n"+plan)
			o := checkWith("--verbose")
			if o.expect(t, exitClean, "Cluster shop:"); strings.Count(o.stdout, "Checked together") != 1 || strings.Contains(o.stdout, "not read.") {
				t.Error(o.stdout)
			}
		})
	}
}

func TestAPlanFromElsewhereFindsItsUnitByItsVariables(t *testing.T) {
	unit := func(folder, name string) string {
		return fmt.Sprintf("-- live/%s/terragrunt.hcl --\nterraform { source = \"tfr:///acme/eks/aws\" }\ninputs = { name = %q }\n", folder, name)
	}
	const plan = `-- plan.json --
{"format_version": "1.2", "terraform_version": "1.15.5", "variables": {"name": {"value": "shop"}}, "planned_values": {}, "resource_changes": [
{"address": "aws_eks_cluster.this", "mode": "managed", "type": "aws_eks_cluster", "name": "this",
  "change": {"actions": ["create"], "after": {"name": "shop", "compute_config": [{"enabled": true}]}}}]}`
	for other, isCleared := range map[string]bool{"blog": true, "shop": false} {
		t.Run(other, func(t *testing.T) {
			inUnits(t, unit("a", "shop")+unit("b", other)+plan)
			text := filepath.ToSlash(checkWith("--verbose plan.json live").stdout)
			if strings.Contains(text, "live/a was not read") == isCleared || !strings.Contains(text, "live/b was not read") {
				t.Error(text)
			}
		})
	}
}

func TestWhatIsNotReadOfTerragruntHasItsStep(t *testing.T) {
	unit := func(text string) string { return "NODES_MODULE-- a/terragrunt.hcl --\n" + text }
	const itself = "stack \"a\" {\n  source = \"../b\"\n  path = \"a\"\n}\nstack \"b\" {\n  source = \"../b\"\n  path = \"b\"\n}\n"
	for name, test := range map[string]struct {
		files, args string
		want        []string
	}{
		"a remote module": {
			unit(`terraform { source = "tfr:///acme/eks/aws" }`), "a", []string{"(cd a && terragrunt init -backend=false) && ebsk8s check"},
		},
		"a module outside": {unit(`terraform { source = "../lib/nodes" }`), "a", []string{"Check a folder that holds these too", " a lib/nodes"}},
		"an include outside": {
			unit("EKS_SOURCE\ninclude { path = find_in_parent_folders(\"root.hcl\") }\n-- root.hcl --\n"), "a", []string{"root.hcl: it is outside"},
		},
		"an unknown source, and its module by itself": {
			unit(`terraform { source = "../lib/${get_env("MODULE")}" }`), "", []string{"give MODULE with --var", "Checked 1 node group"},
		},
		"a syntax error":       {unit("inputs = {"), "", []string{"Fix these files", "a/terragrunt.hcl:1", "Checked 1 node group"}},
		"an include of itself": {unit(`include { path = "terragrunt.hcl" }`), "", []string{"has an include of its own"}},
		"an excluded unit": {
			unit("NODES_SOURCE\nexclude {\n  if = true\n  actions = [\"all\"]\n}"), "", []string{"a was not checked, as Terragrunt excludes it"},
		},
		"a command": {
			unit("NODES_SOURCE\ninputs = { types = [run_cmd(\"a\")] }"), "--addon-version v1.50.0", []string{"by their plans", ":2: run_cmd is not run"},
		},
		"files that read each other": {
			unit("NODES_SOURCE\ninputs = read_terragrunt_config(\"b.hcl\").inputs\n-- a/b.hcl --\ninputs = read_terragrunt_config(\"terragrunt.hcl\").inputs"),
			"--addon-version v1.50.0", []string{"does not resolve the instance types"},
		},
		"a unit that depends on itself": {
			unit("NODES_SOURCE\ndependency \"a\" { config_path = \".\" }\ninputs = { types = dependency.a.outputs.types }\n" +
				"-- a/out.tf --\noutput \"types\" { value = var.types }"), "--addon-version v1.50.0", []string{"depends on itself"},
		},
		"a -var that is not known": {
			"NODES_MODULE-- lib/nodes/terragrunt.hcl --\n" + extra(`arguments = ["-var", "types=${run_cmd("a")}"]`),
			"--addon-version v1.50.0", []string{"var.types is given a value with -var that could not be read"},
		},
		"an argument that is not known": {
			"NODES_MODULE-- lib/nodes/terragrunt.hcl --\n" + extra(`arguments = [get_env("MORE")]`),
			"", []string{"which variables it gives is not known"},
		},
		"a missing file": {unit(`terraform { source = file("${get_repo_root()}/b.txt") }`), "", []string{"The file b.txt, which"}},
		"generated code": {
			unit("NODES_SOURCE\ngenerate \"a\" {\n  path = \"a.tf\"\n  contents = run_cmd(\"a\")\n}"), "", []string{"what it generates is not known"},
		},
		"a file of variables": {
			unit("terraform {\n  source = \"../lib/nodes\"\n  extra_arguments \"a\" {\n    commands = [\"apply\"]\n    required_var_files = [\"a.tfvars\"]\n  }\n}"),
			"", []string{"a/terragrunt.hcl:5: a file of variables that it names was not found"},
		},
		"locked variables, which would win over the inputs": {
			unit("NODES_SOURCE\ninputs = { types = [\"m7g.large\"] }\n-- a/terraform.tfvars --\n\x00GITCRYPT\x00abc"), "", []string{"git-crypt unlock"},
		},
		"further inputs of a known module": {
			unit("EKS_SOURCE\ninputs = merge(jsondecode(run_cmd(\"a\")), { name = \"a\" })"), "a", []string{"a may have more inputs than were read"},
		},
		"a remote unit of a stack": {
			"-- a/terragrunt.stack.hcl --\nunit \"eks\" {\n  source = \"git::https://example.com/c.git//units/eks\"\n  path = \"eks\"\n}", "",
			[]string{"(cd a && terragrunt stack generate) && ebsk8s check"},
		},
		"a stack of itself": {"-- b/terragrunt.stack.hcl --\n" + itself, "", []string{"nested more than 20 deep"}},
	} {
		t.Run(name, func(t *testing.T) {
			inUnits(t, test.files)
			o := checkWith("--allow-empty --verbose " + test.args)
			o.stdout = filepath.ToSlash(o.stdout)
			o.expect(t, exitClean, test.want...)
		})
	}
}
