package terraform

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

func TestRoots(t *testing.T) {
	environment := demoCluster + oneSubnet + groupWith()
	addon := func(name string) string {
		return fmt.Sprintf("resource \"aws_eks_addon\" \"ebs\" {\n  cluster_name = %s\n  addon_name = \"aws-ebs-csi-driver\"\n}\n", name)
	}
	const release = `resource "helm_release" "ebs" { chart = "aws-ebs-csi-driver" }`
	const call = `module "cluster" { source = "../module" }`
	network := oneSubnet + `output "ids" { value = [aws_subnet.a.id] }` + "\n"
	remote := func(backend, config string) string {
		return demoCluster + groupWith("subnet_ids = data.terraform_remote_state.network.outputs.ids") + fmt.Sprintf(
			"data \"terraform_remote_state\" \"network\" {\n  backend = %q\n  config = { %s }\n}", backend, config)
	}
	const db = "db t3.medium us-east-1a"
	for name, test := range map[string]struct {
		tree
		want []string
		says string
	}{
		"two that call one module": {
			tree{"dev/main.tf": call, "prod/main.tf": call + "\n" + release, "module/main.tf": environment},
			[]string{"demo (dev), 0 drivers: " + db, "demo (prod), 1 drivers: " + db}, "",
		},
		"one without a cluster": {tree{"a/main.tf": environment, "b/main.tf": release}, []string{"demo, 1 drivers: " + db}, ""},
		"one that does not know the cluster's name": {
			tree{"a/main.tf": environment, "b/main.tf": addon("var.name") + `variable "name" {}`}, []string{"demo, 1 drivers: " + db}, "",
		},
		"the nearest of two namesakes": {
			tree{"dev/eks/main.tf": environment, "prod/eks/main.tf": environment, "prod/addons/main.tf": addon(`"demo"`)},
			[]string{"demo (dev/eks), 0 drivers: " + db, "demo (prod/eks), 1 drivers: " + db}, "",
		},
		"subnets in a local state": {
			tree{"network/main.tf": network, "eks/main.tf": remote("local", `path = "../network/terraform.tfstate"`)},
			[]string{"demo, 0 drivers: " + db}, "",
		},
		"subnets in a bucket": {
			tree{
				"network/main.tf": network + "terraform {\n  backend \"s3\" { key = \"network\" }\n}",
				"other/main.tf":   "terraform {\n  backend \"s3\" { key = \"other\" }\n}",
				"eks/main.tf":     remote("s3", `key = "network"`),
			}, []string{"demo, 0 drivers: " + db}, "",
		},
		"subnets in a state, by id": {
			tree{"main.tf": demoCluster + groupWith(`subnet_ids = ["subnet-1"]`), "state.json": `{"format_version": "1.0", "values":
				{"root_module": {"resources": [{"address": "aws_subnet.x", "type": "aws_subnet",
				"values": {"id": "subnet-1", "availability_zone": "us-east-1a"}}]}}}`},
			[]string{"demo, 0 drivers: " + db}, "",
		},
		"a syntax error": {
			tree{"dev/main.tf": call, "dev/broken.tf": "\na = = 1", "prod/main.tf": call, "module/main.tf": environment},
			[]string{"demo, 0 drivers: " + db}, "dev/broken.tf:2: Invalid expression. The root module in dev was not read.",
		},
		"a syntax error where the driver may be": {
			tree{"a/main.tf": environment, "b/main.tf": release + "\n}"}, []string{"demo, 0 drivers, and more: " + db}, "b/main.tf:2",
		},
		"a block that is declared twice": {
			tree{"a/main.tf": environment, "b/a.tf": oneSubnet, "b/b.tf": oneSubnet},
			[]string{"demo, 0 drivers: " + db}, "b/b.tf:1: aws_subnet.a is declared already, at b/a.tf:1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			read := test.read(t)
			var got []string
			for _, c := range read.clusters {
				more := map[bool]string{true: ", and more"}[c.MayLack(gap.Driver)]
				got = append(got, fmt.Sprintf("%s, %d drivers%s: %s", c.Name, len(c.Drivers), more, describe(c)))
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			read.says(t, test.says)
		})
	}
}

func TestLimitsOfSource(t *testing.T) {
	fanOut := tree{"m9/main.tf": oneSubnet}
	for i := range 9 {
		fanOut[fmt.Sprintf("m%d/main.tf", i)] = fmt.Sprintf("module \"a\" {\n  source = \"../m%d\"\n  count = 100\n}", i+1)
	}
	for name, test := range map[string]struct {
		tree
		says string
	}{
		"a module that calls itself": {tree{"main.tf": `module "a" { source = "./" }`}, "main.tf:1: module.a"},
		"modules that multiply":      {fanOut, "more than the limit of 5000000 steps"},
		"too many instances":         {tree{"main.tf": demoCluster + groupWith("count = 1e9")}, "more than the limit of 5000 instances"},
		"a local that needs itself": {
			tree{"main.tf": groupWith("instance_types = local.a") + "locals {\n  a = local.b\n  b = local.a\n}"}, "local.a depends on itself",
		},
		"deep nesting": {tree{"main.tf": "a = " + strings.Repeat("[", 100_000)}, "main.tf: it is nested more than 200 deep"},
		"a large file": {tree{"main.tf": strings.Repeat("#\n", 1<<20)}, "main.tf: it is larger than the limit of 1 MiB"},
		"a file outside the folder": {
			tree{"main.tf": groupWith(`instance_types = [file("../secret")]`), "../secret": "hunter2"}, "it is outside the checked folders",
		},
		"a fault in a file of variables": {
			typed.with(tree{"terraform.tfvars": `types = "hunter2\q"`}), "terraform.tfvars:1: Invalid escape sequence",
		},
	} {
		t.Run(name, func(t *testing.T) {
			read := test.read(t)
			read.says(t, test.says)
			if strings.Contains(fmt.Sprint(read), "hunter2") {
				t.Errorf("a secret is in %+v", read)
			}
		})
	}
}

func caseFiles(t testing.TB, name string, paths ...string) tree {
	t.Helper()
	all := tree{}
	for _, path := range paths {
		all[path] = harness.ReadFile(t, filepath.Join(harness.Root(), "testdata", "cases", name, path))
	}
	return all
}

func TestPlanBesideItsSource(t *testing.T) {
	const module = "modules/cluster/main.tf"
	both := caseFiles(t, "plan-beside-its-source", "plan.json", "main.tf", module, "modules/network/main.tf")
	edited := both.with(tree{module: strings.ReplaceAll(both[module], "m7a.xlarge", "m5.large")})
	twins := maps.Clone(both)
	delete(twins, "main.tf")
	twins["prod/main.tf"] = strings.ReplaceAll(both["main.tf"], "./modules", "../modules")
	twins["dev/main.tf"] = strings.ReplaceAll(twins["prod/main.tf"], "modules/cluster", "modules/other")
	twins["modules/other/main.tf"] = strings.ReplaceAll(both[module], `"demo"`, `"dev"`)
	for name, test := range map[string]struct {
		tree
		clusters int
	}{"as it was planned": {both, 1}, "the plan's values win": {edited, 1}, "beside a root that is alike": {twins, 2}} {
		t.Run(name, func(t *testing.T) {
			clusters := test.read(t).clusters
			slices.SortFunc(clusters, func(a, b cluster.Cluster) int { return strings.Compare(a.Name, b.Name) })
			const want = "general m7i.xlarge m7a.xlarge us-east-1a us-east-1b us-east-1c"
			if got := describe(clusters[0]); got != want || len(clusters) != test.clusters {
				t.Errorf("got %q, in the first of %d clusters", got, len(clusters))
			}
			if place := clusters[0].Groups[0].Place; filepath.ToSlash(place.File) != module || place.Line != 23 {
				t.Errorf("the group is at %s", place)
			}
		})
	}
	t.Run("a group that the plan lacks is named", func(t *testing.T) {
		both.with(tree{"new.tf": groupWith()}).read(t).says(t, "new.tf:1: aws_eks_node_group.db was not checked, as plan.json")
	})
	t.Run("alone, it asks for the source", func(t *testing.T) {
		gaps := checked(t, []byte(both["plan.json"])).NotChecked
		if len(gaps) == 0 {
			t.Error("all is said to be checked")
		}
		for _, gap := range gaps {
			if gap.Object.IsGroup() && !strings.Contains(gap.Step.String(), "beside its source") {
				t.Errorf("no cure in %+v", gap)
			}
		}
	})
}

// A plan shows values that are left out as unknown, just as those that are.
func TestSourceTellsThatAnAddonHasNoValues(t *testing.T) {
	const address = `module.eks.aws_eks_addon.this["aws-ebs-csi-driver"]`
	planned := tree{"plan.json": string(planOf(t, create(address,
		`"addon_name": "aws-ebs-csi-driver", "configuration_values": "?"`, "configuration_values", "local.addons")))}
	if !planned.read(t).only(t).Drivers[0].ValuesUnknown {
		t.Error("the plan alone settles the values")
	}
	both := planned.with(tree{"main.tf": `module "eks" {
		  source = "terraform-aws-modules/eks/aws"
		  addons = { aws-ebs-csi-driver = {} }
		}`})
	if driver := both.read(t).only(t).Drivers[0]; driver.ValuesUnknown || driver.Place.Line != 3 {
		t.Errorf("got %+v", driver)
	}
}

func TestSourceSettlesTheModulesGroupsInAPlan(t *testing.T) {
	c := tree{
		"plan.json": string(planOf(t,
			create(`module.eks.aws_eks_cluster.this[0]`, `"name": "demo", "kubernetes_network_config": [{"ip_family": "?"}]`),
			create(`module.eks.module.self_managed_node_group["a"].aws_autoscaling_group.this[0]`, `"tag": "?"`),
			create(`module.eks.module.eks_managed_node_group["b"].aws_eks_node_group.this[0]`, `"cluster_name": "?", "capacity_type": "?"`,
				"capacity_type", "local.capacity"))),
		"main.tf": oneSubnet + `module "eks" {
			  source                   = "terraform-aws-modules/eks/aws"
			  version                  = "~> 19.0"
			  cluster_name             = "demo"
			  subnet_ids               = [aws_subnet.a.id]
			  self_managed_node_groups = { a = {} }
			  eks_managed_node_groups  = { b = {} }
			}`,
	}.read(t).only(t)
	if got, want := describe(c), "b t3.medium us-east-1a; a m6i.large us-east-1a"; got != want || c.NetworkUnknown {
		t.Fatalf("got %q, want %q; network unknown: %v", got, want, c.NetworkUnknown)
	}
	if got := c.Groups[0].ToolLabels[cluster.CapacityTypeLabel]; got != "ON_DEMAND" {
		t.Errorf("the capacity type is %q", got)
	}
}

func FuzzSource(f *testing.F) {
	for _, text := range caseFiles(f, "eks-module-v20-defaults", "eks.tf", "network.tf") {
		f.Add(text, false)
	}
	f.Add(typed["main.tf"]+typed["variables.tf"], false)
	f.Add(`{"resource": {"aws_eks_node_group": {"a": {"count": "${1}", "dynamic": {"taint": {"for_each": [1], "content": {}}}}}}}`, true)
	f.Fuzz(func(t *testing.T, text string, isJSON bool) {
		name := map[bool]string{false: "main.tf", true: "main.tf.json"}[isJSON]
		for _, c := range (tree{name: text}).read(t).clusters {
			_, _ = check.Run(check.Input{Cluster: &c, Catalog: catalog.Embedded()}) // it may refuse an instance type, but not panic
		}
	})
}
