package terraform

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/assemble"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/plan"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/source"
)

// tree maps paths to their texts.
type tree map[string]string

func (f tree) with(more tree) tree {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// enter writes the files, and makes their folder the working one. It returns the folders that hold code.
func (f tree) enter(t testing.TB) []string {
	t.Helper()
	checked := filepath.Join(t.TempDir(), "checked")
	var code []string
	for path, text := range f {
		if err := os.MkdirAll(filepath.Join(checked, filepath.Dir(path)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(checked, path), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if source.IsCode(filepath.Base(path)) && !strings.HasPrefix(path, ".") {
			code = append(code, filepath.Dir(path))
		}
	}
	t.Chdir(checked)
	return slices.Compact(slices.Sorted(slices.Values(code)))
}

// reading is all that some files declare.
type reading struct {
	clusters []cluster.Cluster
	// gaps holds every gap and cure, as "step: reason".
	gaps string
}

func (f tree) read(t testing.TB, variables ...string) reading {
	t.Helper()
	code := f.enter(t)
	input := Input{Tree: source.NewTree(files.New(".")), Install: byValues}
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if source.IsVariableFile(filepath.Base(path)) {
			input.Tree.VariableFiles = append(input.Tree.VariableFiles, filepath.FromSlash(path))
		}
	}
	for _, folder := range input.Tree.Roots(code) {
		input.Roots = append(input.Roots, Root{Folder: folder})
	}
	for _, text := range variables {
		assignment, err := source.ParseAssignment(text)
		if err != nil {
			t.Fatal(err)
		}
		input.Variables = append(input.Variables, assignment)
	}
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if decoded, err := plan.Decode(path, []byte(f[path])); err == nil {
			input.Plans = append(input.Plans, decoded)
		}
	}
	readings, err := Read(input)
	if err != nil {
		t.Fatal(err)
	}
	var units []cluster.Unit
	var gaps []cluster.Gap
	for _, r := range readings {
		if r.Err != nil {
			t.Fatal(r.Err)
		}
		units = append(units, r.Unit(cluster.Unit{Path: r.Folder, Folder: r.Folder, Written: r.Folder}))
		gaps = append(gaps, r.NotRead...)
	}
	clusters, notRead, err := assemble.Form(assemble.Input{Units: units})
	if err != nil {
		t.Fatal(err)
	}
	result := reading{clusters: clusters}
	gaps = append(gaps, notRead...)
	for _, c := range result.clusters {
		gaps = append(gaps, c.Gaps...)
		for _, cure := range c.Cures {
			gaps = append(gaps, cluster.Gap{}.CuredBy(cure))
		}
	}
	for _, gap := range gaps {
		result.gaps += gap.Step.String() + ": " + gap.Reason + "\n"
	}
	return result
}

func (r reading) only(t testing.TB) cluster.Cluster {
	t.Helper()
	if len(r.clusters) != 1 {
		t.Fatalf("got %d clusters, and these gaps:\n%s", len(r.clusters), r.gaps)
	}
	return r.clusters[0]
}

func (r reading) says(t testing.TB, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(filepath.ToSlash(r.gaps), part) {
			t.Errorf("want %q in:\n%s", part, r.gaps)
		}
	}
}

// describe gives each group's name, types and zones, with ? for what else it may have.
func describe(c cluster.Cluster) string {
	var groups []string
	for _, g := range c.Groups {
		words := slices.Concat([]string{g.Name}, g.InstanceTypes, g.Zones)
		if g.Unknown.Has(cluster.Types | cluster.Zones) {
			words = append(words, "?")
		}
		groups = append(groups, strings.ReplaceAll(strings.Join(words, " "), "available-zone-", "#"))
	}
	if c.Hidden() == gap.Groups {
		groups = append(groups, "...")
	}
	return strings.Join(groups, "; ")
}

const (
	demoCluster = "resource \"aws_eks_cluster\" \"this\" {\n  name = \"demo\"\n}\n"
	oneSubnet   = "resource \"aws_subnet\" \"a\" {\n  availability_zone = \"us-east-1a\"\n}\n"
)

// groupWith declares a group named db, in the subnet of oneSubnet unless the arguments say otherwise.
func groupWith(arguments ...string) string {
	text := strings.Join(arguments, "\n  ")
	for name, value := range map[string]string{"subnet_ids": "[aws_subnet.a.id]", "node_group_name": `"db"`, "cluster_name": `"demo"`} {
		if !strings.Contains(text, name+" =") {
			text += "\n  " + name + " = " + value
		}
	}
	return "resource \"aws_eks_node_group\" \"db\" {\n  " + text + "\n}\n"
}

var typed = tree{
	"main.tf":      demoCluster + oneSubnet + groupWith("instance_types = var.types"),
	"variables.tf": "variable \"types\" {\n  type = list(string)\n  default = [\"default\"]\n}",
}

func TestVariables(t *testing.T) {
	usual := tree{"terraform.tfvars": `types = ["usual"]`}
	for name, test := range map[string]struct {
		tree
		flags      []string
		want, says string
	}{
		"the default":      {typed, nil, "db default us-east-1a", ""},
		"terraform.tfvars": {typed.with(usual), nil, "db usual us-east-1a", ""},
		"the last automatic file": {
			typed.with(usual).with(tree{"a.auto.tfvars": `types = ["a"]`, "b.auto.tfvars.json": `{"types": ["b"]}`}),
			nil, "db b us-east-1a", "",
		},
		"the last flag": {typed.with(usual), []string{`types=["a"]`, `types=["b"]`}, "db b us-east-1a", ""},
		"a file to be filled in": {
			typed.with(tree{"env/prod.tfvars": `types = ["<TYPE>"]`}), nil, "db default us-east-1a", "without env/prod.tfvars",
		},
		"a BOM and CRLF": {typed.with(tree{"terraform.tfvars": "\ufeff# note\r\ntypes = [\"a\"]\r\n"}), nil, "db a us-east-1a", ""},
		"no value": {
			typed.with(tree{"variables.tf": "\nvariable \"types\" {}"}), nil, "db us-east-1a ?", "variables.tf:2: var.types has no value",
		},
		"the wrong type": {typed.with(tree{"terraform.tfvars": `types = 1`}), nil, "db us-east-1a ?", "does not fit its type"},
		"a sensitive one": {
			typed.with(tree{"variables.tf": `variable "types" { sensitive = true }`}).with(usual),
			nil, "db us-east-1a ?", "var.types is sensitive",
		},
		"optional attributes": {tree{"main.tf": demoCluster + oneSubnet + groupWith("instance_types = var.pools.a.types") + `
			variable "pools" {
			  type    = map(object({ types = optional(list(string), ["optional"]) }))
			  default = { a = {} }
			}`}, nil, "db optional us-east-1a", ""},
		"null where none is taken": {typed.with(tree{
			"variables.tf":     "variable \"types\" {\n  nullable = false\n  default = [\"default\"]\n}",
			"terraform.tfvars": "types = null",
		}), nil, "db default us-east-1a", ""},
	} {
		t.Run(name, func(t *testing.T) {
			read := test.read(t, test.flags...)
			if got := describe(read.only(t)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			read.says(t, test.says)
		})
	}
}

func TestKindsOfFile(t *testing.T) {
	for name, test := range map[string]struct {
		tree
		want string
	}{
		"an override": {
			typed.with(tree{"a_override.tf": `resource "aws_eks_node_group" "db" { instance_types = ["over"] }`}),
			"db over us-east-1a",
		},
		"OpenTofu's twin": {typed.with(tree{"variables.tofu": `variable "types" { default = ["tofu"] }`}), "db tofu us-east-1a"},
		"JSON": {tree{"main.tf.json": `{
			"//": "a comment",
			"variable": {"pool": {"type": "object({size = optional(string, \"large\")})", "default": {}}},
			"locals": {"family": "m5"},
			"resource": [{"aws_subnet": {"a": {"availability_zone": "us-east-1a"}}}, {
				"aws_autoscaling_group": {"db": {
					"name": "db", "vpc_zone_identifier": ["${aws_subnet.a.id}"], "depends_on": ["aws_subnet.a"],
					"tag": [{"key": "kubernetes.io/cluster/demo", "value": "owned"}],
					"mixed_instances_policy": {"launch_template": {"dynamic": {"override": {
						"for_each": "${[local.family]}", "iterator": "it",
						"content": {"instance_type": "${it.value}.${var.pool.size}"}}}}}}}}]}`}, "db m5.large us-east-1a; ..."},
	} {
		t.Run(name, func(t *testing.T) {
			if got := describe(test.read(t).only(t)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func vpcIn(zones string, subnets int) string {
	return fmt.Sprintf(`
		data "aws_availability_zones" "all" {}
		locals { all = data.aws_availability_zones.all.names }
		variable "region" {}
		module "vpc" {
		  source          = "terraform-aws-modules/vpc/aws"
		  azs             = %s
		  private_subnets = [for i in range(%d) : cidrsubnet("10.0.0.0/16", 4, i)]
		}
		`, zones, subnets)
}

func TestZonesFromSource(t *testing.T) {
	const all = "subnet_ids = module.vpc.private_subnets"
	for name, test := range map[string]struct{ code, want, says string }{
		"a slice of the subnets": {
			vpcIn("slice(local.all, 0, 3)", 3) + groupWith("subnet_ids = slice(module.vpc.private_subnets, 1, 2)"), "db t3.medium #2", "",
		},
		"more subnets than zones": {vpcIn(`["us-east-1a", "us-east-1b"]`, 3) + groupWith(all), "db t3.medium us-east-1a us-east-1b", ""},
		"four zones":              {vpcIn("slice(local.all, 0, 4)", 4) + groupWith(all), "db t3.medium #1 #2 #3 #4", ""},
		"letters after an unknown region": {
			vpcIn(`["${var.region}a", "${var.region}c"]`, 2) + groupWith(all), "db t3.medium #1 #3", "",
		},
		"subnets that share a zone only in a small region": {
			vpcIn("local.all", 4) + groupWith("subnet_ids = [module.vpc.private_subnets[0], module.vpc.private_subnets[3]]"),
			"db t3.medium #1 ?", "how many zones the region has",
		},
		"a group for each zone that there is": {
			vpcIn("local.all", 6) + groupWith("count = length(local.all)", "subnet_ids = [module.vpc.private_subnets[count.index]]"),
			"db t3.medium #1; db t3.medium #2; db t3.medium #3; ...", "groups for each zone of the region",
		},
		"a subnet that is looked up again": {
			oneSubnet + `data "aws_subnet" "b" { id = aws_subnet.a.id }` + "\n" + groupWith(
				`subnet_ids = [for s in [data.aws_subnet.b] : s.id if s.availability_zone == "us-east-1a"]`),
			"db t3.medium us-east-1a", "",
		},
		"subnets by their tags": {
			`data "aws_subnets" "a" {}` + "\n" + groupWith("subnet_ids = data.aws_subnets.a.ids"),
			"db t3.medium ?", "data.aws_subnets.a: the code does not resolve its ids",
		},
		"subnets from elsewhere": {groupWith(`subnet_ids = ["subnet-1"]`), "db t3.medium ?", "add the state that holds them"},
		"an unknown number of groups": {
			vpcIn("local.all", 1) + groupWith("for_each = var.region", all), "...", "var.region has no value",
		},
	} {
		t.Run(name, func(t *testing.T) {
			read := tree{"main.tf": demoCluster + test.code}.read(t)
			if got := describe(read.only(t)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			read.says(t, test.says)
		})
	}
}

func TestModulesThatAreNotLocal(t *testing.T) {
	call := func(address, more string) tree {
		return tree{"main.tf": demoCluster + fmt.Sprintf("module \"nodes\" {\n  source = %q\n  %s\n}", address, more)}
	}
	installed := tree{
		".terraform/modules/modules.json":  `{"Modules": [{"Key": "nodes", "Dir": ".terraform/modules/nodes"}]}`,
		".terraform/modules/nodes/main.tf": oneSubnet + groupWith(),
	}
	for name, test := range map[string]struct {
		tree
		want, says string
		mayHold    bool
	}{
		"installed":          {call("acme/nodes/aws", "").with(installed), "db t3.medium us-east-1a", "", false},
		"not installed":      {call("git::https://hunter2@127.0.0.1/a", ""), "", "Run terraform init, and check again: main.tf:4: module.nodes", true},
		"switched off":       {call("acme/nodes/aws", "count = 0"), "", "", false},
		"of other things":    {call("terraform-aws-modules/s3-bucket/aws", ""), "", "module.nodes was not read", false},
		"too old":            {call("terraform-aws-modules/eks/aws", `version = "17.24.0"`), "", "module.nodes was not read", true},
		"outside the folder": {call("../nodes", "").with(tree{"../nodes/main.tf": groupWith()}), "", "outside the checked folders", true},
	} {
		t.Run(name, func(t *testing.T) {
			read := test.read(t)
			c := read.only(t)
			if describe(c) != test.want || c.MayLack(gap.Driver) != test.mayHold || strings.Contains(read.gaps, "hunter2") {
				t.Errorf("got %q; may hold more: %v; gaps: %s", describe(c), c.MayLack(gap.Driver), read.gaps)
			}
			read.says(t, test.says)
			if len(c.Groups) > 0 && c.Groups[0].Place.String() != "main.tf:4: module.nodes.aws_eks_node_group.db" {
				t.Errorf("the group is at %s", c.Groups[0].Place)
			}
		})
	}
}

func TestVersionOfTheModule(t *testing.T) {
	const registry = `source = "terraform-aws-modules/eks/aws"` + "\n"
	// v21 lowered the hop limit.
	for arguments, want := range map[string]int{
		registry + `version = "~> 20.8"`:     2,
		registry + `version = ">= 19, < 21"`: 2,
		registry + `version = ">= 19.1.2"`:   1,
		registry + `name = "a"`:              1,
		registry + `cluster_name = "a"`:      2,
		`source = "git::https://github.com/terraform-aws-modules/terraform-aws-eks.git?ref=v19.21.0"`: 2,
		`source = "registry.terraform.io/terraform-aws-modules/eks/aws"`:                              1,
	} {
		t.Run(arguments, func(t *testing.T) {
			c := tree{"main.tf": "module \"eks\" {\n" + arguments + "\neks_managed_node_groups = { a = {} }\n}"}.read(t).only(t)
			if len(c.Groups) != 1 || c.Groups[0].HopLimit != want {
				t.Errorf("got %+v, want a hop limit of %d", c.Groups, want)
			}
		})
	}
}

func TestPlacesAreTheUsersOwnLines(t *testing.T) {
	c := tree{
		"main.tf": `module "eks" {
			  source                  = "terraform-aws-modules/eks/aws"
			  eks_managed_node_groups = merge(local.groups, var.more)
			  addons = {
			    aws-ebs-csi-driver = {
			      configuration_values = jsonencode({ node = { volumeAttachLimit = 9 } })
			    }
			  }
			}
			variable "more" {}`,
		"groups.tf":        "locals {\n  groups = {\n    a = {}\n  }\n}",
		"terraform.tfvars": "\nmore = { b = {} }",
	}.read(t).only(t)
	var got []string
	for _, place := range []cluster.Place{c.Groups[0].Place, c.Groups[1].Place, c.Driver().Place, c.Driver().PlaceOf("node")} {
		got = append(got, fmt.Sprint(place.File, ":", place.Line))
	}
	if want := []string{"groups.tf:3", "terraform.tfvars:2", "main.tf:5", "main.tf:6"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestValuesThatAreUnknownInPart(t *testing.T) {
	driver := tree{
		"main.tf": `
			variable "token" { sensitive = true }
			resource "aws_iam_role" "ebs" {}
			resource "helm_release" "ebs" {
			  chart  = "aws-ebs-csi-driver"
			  values = [templatefile("${path.module}/values.yaml", { role = aws_iam_role.ebs.arn, token = var.token })]
			}`,
		"terraform.tfvars": `token = "hunter2"`,
		"values.yaml":      "role: ${role}\ntoken: ${token}\nnode: {volumeAttachLimit: 9}",
	}.read(t).only(t).Drivers[0]
	values := driver.Values[0].Root
	if driver.ValuesUnknown || values.TextAt("node", "volumeAttachLimit") != "9" || !values.At("token").IsUnknown() {
		t.Errorf("got %v, unknown: %v", values.Plain(), driver.ValuesUnknown)
	}
}

func TestOwnResourcesAreEvaluated(t *testing.T) {
	c := tree{"main.tf": vpcIn("slice(local.all, 0, 2)", 2) + `
		locals {
		  by_zone = { for i, zone in module.vpc.azs : zone => [module.vpc.private_subnets[i]] }
		  groups  = provider::ebsk8s::per_zone({ db = { instance_types = ["m5d.4xlarge"] } }, local.by_zone)
		}
		resource "ebsk8s_csi_addon" "this" {
		  kubernetes_version = "1.33"
		  eks_module {
		    version     = "21"
		    node_groups = local.groups
		  }
		}
		module "eks" {
		  source                  = "terraform-aws-modules/eks/aws"
		  eks_managed_node_groups = local.groups
		  addons = { aws-ebs-csi-driver = { configuration_values = ebsk8s_csi_addon.this.configuration_values } }
		}`}.read(t).only(t)
	if got, want := describe(c), "db-#1 m5d.4xlarge #1; db-#2 m5d.4xlarge #2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if values := c.Driver().Values; len(values) != 1 || !strings.Contains(fmt.Sprint(values[0].Root.Plain()), "volumeAttachLimit:17") {
		t.Errorf("the driver is %+v", c.Driver())
	}
}

func TestListedSubnets(t *testing.T) {
	for name, code := range map[string]string{
		"by a pool": demoCluster + groupWith() + `resource "ebsk8s_node_pool" "db" { subnets_by_zone = { us-east-1b = [aws_subnet.a.id] } }`,
		"by a zone key": `module "eks" {
			  source                  = "terraform-aws-modules/eks/aws"
			  eks_managed_node_groups = { db = { zone = "us-east-1b", subnet_ids = [aws_subnet.a.id] } }
			}`,
	} {
		t.Run(name, func(t *testing.T) {
			c := tree{"main.tf": oneSubnet + code}.read(t).only(t)
			if got := fmt.Sprint(c.Groups[0].Subnets, c.Subnets); got != "map[us-east-1b:[aws_subnet.a]] [{aws_subnet.a us-east-1a}]" {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestKubernetesResources(t *testing.T) {
	c := tree{"main.tf": `
		variable "namespace" {}
		resource "kubernetes_stateful_set_v1" "db" {
		  metadata {
		    name      = "db"
		    namespace = var.namespace
		  }
		  spec {
		    replicas = "3"
		    template {
		      spec {
		        node_selector = { pool_name = "db" }
		        dynamic "toleration" {
		          for_each = ["a", "b"]
		          content { key = toleration.value }
		        }
		        volume {
		          persistent_volume_claim { claim_name = kubernetes_persistent_volume_claim.shared.metadata[0].name }
		        }
		      }
		    }
		    volume_claim_template {
		      metadata { name = "data" }
		      spec {
		        storage_class_name = "gp3"
		        resources { requests = { storage = "1Gi" } }
		      }
		    }
		  }
		}
		resource "kubernetes_persistent_volume_claim" "shared" {
		  metadata { name = "shared" }
		  spec { storage_class_name = "" }
		}
		resource "kubernetes_persistent_volume_v1" "old" {
		  metadata { name = "old" }
		  spec {
		    persistent_volume_source {
		      csi { driver = "ebs.csi.aws.com" }
		    }
		  }
		}
		resource "kubernetes_annotations" "gp2" {
		  kind        = "StorageClass"
		  annotations = { "storageclass.kubernetes.io/is-default-class" = "true" }
		  metadata { name = "gp2" }
		}`}.read(t).only(t)
	if len(c.Workloads) != 1 || len(c.Claims) != 1 || len(c.Volumes) != 1 || len(c.Classes) != 1 {
		t.Fatalf("got %+v", c)
	}
	w := c.Workloads[0]
	got := fmt.Sprintln(w.Place, w.Replicas, w.Pod.NodeSelector, len(w.Pod.Tolerations), w.SharedClaims, *w.OwnClaims[0].Class,
		w.OwnClaims[0].Size, c.Claims[0].Class, c.Classes[0].Default)
	if want := "main.tf:3: kubernetes_stateful_set_v1.db 3 map[pool_name:db] 2 [shared] gp3 1073741824 <nil> true\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestACommandMayAddAnything(t *testing.T) {
	for command, want := range map[string]bool{"kubectl apply -f class.yaml": true, "kubectl get nodes": false} {
		c := tree{"main.tf": demoCluster + fmt.Sprintf(`resource "null_resource" "a" {
			  provisioner "local-exec" { command = %q }
			}`, command)}.read(t).only(t)
		if c.MayLack(gap.Driver) != want {
			t.Errorf("%s: got %v", command, c.MayLack(gap.Driver))
		}
	}
}

func TestHopLimitOfEKSOwnTemplate(t *testing.T) {
	for version, want := range map[string]int{`"1.29"`: 2, `"1.30"`: 1, "null": 0} {
		for name, code := range map[string]string{
			"a resource": "resource \"aws_eks_cluster\" \"a\" {\nname = \"demo\"\nversion = " + version + "\n}\n" + groupWith("subnet_ids = []"),
			"the module": "module \"eks\" {\nsource = \"terraform-aws-modules/eks/aws\"\nversion = \"20.8.0\"\ncluster_version = " +
				version + "\neks_managed_node_groups = { a = { use_custom_launch_template = false } }\n}",
		} {
			t.Run(name+" on "+version, func(t *testing.T) {
				g := tree{"main.tf": code}.read(t).only(t).Groups[0]
				if g.HopLimit != want || g.Unknown.Has(cluster.Metadata) != (want == 0) {
					t.Errorf("got %d, and %v unknown; want %d", g.HopLimit, g.Unknown.Names(), want)
				}
			})
		}
	}
}

func TestCNIAsObjectsIsShown(t *testing.T) {
	for image, isUnknown := range map[string]bool{"a/amazon-k8s-cni:v1": false, "a/agent:v1": true} {
		c := tree{"main.tf": `resource "aws_eks_cluster" "a" {
  name                          = "demo"
  bootstrap_self_managed_addons = false
}
resource "kubernetes_manifest" "a" {
  manifest = { apiVersion = "apps/v1", kind = "DaemonSet", metadata = { name = "a" }, spec = { template = { spec = {
    containers = [{ image = "` + image + `" }]
  } } } }
}`}.read(t).only(t)
		if c.NetworkUnknown != isUnknown {
			t.Errorf("with %s, the network is unknown: %t", image, c.NetworkUnknown)
		}
	}
}
