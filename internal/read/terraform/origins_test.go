package terraform

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

var hows = map[value.How]string{
	value.Computed: "computed", value.Literal: "literal", value.Default: "default", value.Templated: "templated",
}

// show gives an origin's line, how it arose, and the text at its bytes.
func (f tree) show(o value.Origin) string {
	file := filepath.ToSlash(o.File)
	return strings.TrimSpace(fmt.Sprintf("%s:%d %s %s", file, o.Line, hows[o.How], f[file][o.Start:o.End]))
}

func hopsOf(o value.Origin) string {
	var hops []string
	for via := o.Via; via != nil; via = via.Via {
		hops = append(hops, fmt.Sprint(filepath.ToSlash(via.File), ":", via.Line))
	}
	return strings.Join(hops, " ")
}

// typesFrom has a group whose types are on main.tf:2, and further code in more.tf.
func typesFrom(expression, more string) tree {
	return tree{"main.tf": groupWith("instance_types = " + expression), "more.tf": more, "rest.tf": demoCluster + oneSubnet}
}

func TestOriginOfAValue(t *testing.T) {
	const (
		local    = "locals {\n  a = [\"c5\",\n    \"m5\"]\n}"
		variable = "variable \"a\" {\n  type = list(string)\n  default = [\"m5\"]\n}"
		inLocal  = `more.tf:3 literal "m5"`
		inPlace  = `main.tf:2 literal "m5"`
		computed = "main.tf:2 computed"
	)
	for name, test := range map[string]struct {
		tree
		want, via string
	}{
		"in place":  {typesFrom(`["c5", "m5"]`, ""), inPlace, ""},
		"a local":   {typesFrom("local.a", local), inLocal, "main.tf:2"},
		"a default": {typesFrom("var.a", variable), `more.tf:3 default "m5"`, "main.tf:2 more.tf:1"},
		"a file of variables": {
			typesFrom("var.a", variable).with(tree{"terraform.tfvars": "# é\r\na = [\"m5\"]\r\n"}),
			`terraform.tfvars:2 literal "m5"`, "main.tf:2 more.tf:1",
		},
		"one in JSON": {
			typesFrom("var.a", variable).with(tree{"a.auto.tfvars.json": "{\n\"a\": [\"m5\"]}"}),
			`a.auto.tfvars.json:2 literal "m5"`, "main.tf:2 more.tf:1",
		},
		"a module's argument and output": {
			typesFrom("module.x.b", callOf("./m", `a = ["m5"]`)).with(tree{"m/m.tf": "variable \"a\" {}\noutput \"b\" { value = var.a }"}),
			`more.tf:3 literal "m5"`, "main.tf:2 m/m.tf:2 m/m.tf:1",
		},
		"each.value":       {typesFrom("each.value\nfor_each = { a = local.a }", local), inLocal, "main.tf:2 main.tf:3"},
		"each.key":         {typesFrom("[each.key]\nfor_each = setunion([local.a[1]])", local), inLocal, "main.tf:2"},
		"merge":            {typesFrom(`merge({ a = ["m5"] }, { a = local.a }).a`, local), inLocal, "main.tf:2 main.tf:2"},
		"concat":           {typesFrom(`concat(["r5"], local.a)`, local), inLocal, "main.tf:2"},
		"flatten":          {typesFrom(`distinct(flatten([["c5"], [local.a]]))`, local), inLocal, "main.tf:2"},
		"a set":            {typesFrom(`tolist(toset(concat(local.a, ["a1"])))`, local), inLocal, "main.tf:2"},
		"a slice of twins": {typesFrom(`slice(concat(["m5"], local.a), 1, 3)`, local), inLocal, "main.tf:2"},
		"element":          {typesFrom(`[element(local.a, 3)]`, local), inLocal, "main.tf:2"},
		"lookup":           {typesFrom(`lookup({ a = local.a }, "a", ["m5"])`, local), inLocal, "main.tf:2 main.tf:2"},
		"lookup's default": {typesFrom(`lookup({ a = local.a }, "b", ["m5"])`, local), inPlace, ""},
		"try":              {typesFrom(`try({}.a, local.a, ["m5"])`, local), inLocal, "main.tf:2"},
		"coalesce":         {typesFrom(`coalesce(null, local.a, ["m5"])`, local), inLocal, "main.tf:2"},
		"a conditional":    {typesFrom(`1 > 2 ? ["m5"] : local.a`, local), inLocal, "main.tf:2"},
		"a loop":           {typesFrom(`[for name in local.a : name if name != "c5"]`, local), inLocal, "main.tf:2"},
		"a splat":          {typesFrom(`local.a[*].b`, "locals {\n\n a = [{ b = \"m5\" }]\n}"), inLocal, "main.tf:2"},
		"there and back":   {typesFrom(`jsondecode(jsonencode(local.a))`, local), inLocal, "main.tf:2"},
		"a template":       {typesFrom(`local.a`, "locals {\n a = [\"m${5}\"]\n}"), computed, ""},
		"a function":       {typesFrom(`[for name in local.a : lower(name)]`, local), computed, ""},
		"an installed module": {
			typesFrom("module.x.a", callOf("acme/types/aws")).with(tree{
				".terraform/modules/modules.json": `{"Modules": [{"Key": "x", "Dir": ".terraform/modules/x"}]}`,
				".terraform/modules/x/main.tf":    `output "a" { value = ["m5"] }`,
			}), computed, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			origin := test.read(t).only(t).Groups[0].Origins.Of(cluster.OfType("m5"))
			if got := test.show(origin); got != test.want || hopsOf(origin) != test.via {
				t.Errorf("got %s via %q, want %s via %q", got, hopsOf(origin), test.want, test.via)
			}
		})
	}
}

func TestOriginOfTheDriversValues(t *testing.T) {
	const values = "# a note\nnode:\n  enableWindows: false\n  volumeAttachLimit: 17\n"
	with := func(arguments string) tree {
		return tree{
			"main.tf": driverWith("ebs", arguments), "more.tf": "locals {\n  limit = 17\n  role = aws_iam_role.a.arn\n}\nresource \"aws_iam_role\" \"a\" {}",
			"values.yaml": values, "limit.tpl": "role: ${role}\n%{ if true ~}\nnode:\n  volumeAttachLimit: ${limit}\n%{ endif ~}\n",
			"plain.tpl":     "%{ for a in [1, 2] ~}\nkey${a}: ${role}\n%{ endfor ~}\nnode:\n  volumeAttachLimit: 17\n",
			"umbrella.yaml": "aws-ebs-csi-driver:\n  node:\n    volumeAttachLimit: 17\n",
		}
	}
	const inLocal = "more.tf:2 literal 17"
	for arguments, want := range map[string]string{
		"values = [jsonencode({\n  node = { volumeAttachLimit = 17 }\n})]":                               "main.tf:4 literal 17",
		"values = [yamlencode({ a = local.role, node = { volumeAttachLimit = local.limit } })]":          inLocal,
		"values = [yamlencode({\n  node = {\n    volumeAttachLimit = 16 + 1\n  }\n})]":                   "main.tf:5 computed",
		`values = [yamlencode({ aws-ebs-csi-driver = { node = { volumeAttachLimit = local.limit } } })]`: inLocal,
		"values = [<<-EOT\n  a: ${local.role}\n  node:\n    volumeAttachLimit: 17\n  EOT\n]":             "main.tf:6 literal",
		"values = [<<EOT\nnode:\n  volumeAttachLimit: ${local.limit}\nEOT\n]":                            inLocal,
		"values = [<<EOT\nnode:\n  volumeAttachLimit: ${local.limit + 0}\nEOT\n]":                        "main.tf:5 templated",
		`values = ["node:\n  volumeAttachLimit: 17"]`:                                                    "main.tf:3 literal",
		`values = [file("${path.module}/values.yaml")]`:                                                  "values.yaml:4 literal 17",
		`values = ["a: b", trimspace(file(abspath("values.yaml")))]`:                                     "values.yaml:4 literal 17",
		`values = [file("umbrella.yaml")]`:                                                               "umbrella.yaml:3 literal 17",
		`values = [yamlencode(merge(yamldecode(file("values.yaml")), { a = 1 }))]`:                       "values.yaml:4 literal 17",
		`values = [templatefile("limit.tpl", { role = local.role, limit = local.limit })]`:               inLocal,
		`values = [templatefile("limit.tpl", { role = local.role, limit = 16 + 1 })]`:                    "limit.tpl:4 templated",
		`values = [templatefile("plain.tpl", { role = local.role })]`:                                    "plain.tpl:5 templated",
		`values = [replace(file("values.yaml"), "a note", "")]`:                                          "main.tf:3 computed",
		`set = [{ name = "node.volumeAttachLimit", value = local.limit }]`:                               inLocal,
		"set {\n  name = \"node.volumeAttachLimit\"\n  value = \"17\"\n}":                                `main.tf:5 literal "17"`,
	} {
		t.Run(arguments, func(t *testing.T) {
			code := with(arguments)
			files := code.read(t).only(t).Drivers[0].Values
			field, _ := files[len(files)-1].Root.Field("node", "volumeAttachLimit")
			if got := code.show(field.Origin()); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func (f tree) showAll(origins cluster.Origins) string {
	var lines []string
	for setting, origin := range origins {
		lines = append(lines, fmt.Sprintf("%s: %s", setting, f.show(origin)))
	}
	slices.Sort(lines)
	return "\n" + strings.Join(lines, "\n")
}

func TestOriginsOfAGroup(t *testing.T) {
	const template = `resource "aws_launch_template" "a" {
		  instance_type = "m5"
		  user_data     = base64encode("/etc/eks/bootstrap.sh demo --max-pods=9 --register-with-taints=a=b:NoSchedule")
		  block_device_mappings { device_name = "/dev/xvdb" }
		  metadata_options {
		    http_put_response_hop_limit = 1
		  }
		}`
	for name, test := range map[string]struct{ code, want string }{
		"managed": {`resource "aws_eks_node_group" "a" {
			  subnet_ids     = local.subnets
			  instance_types = ["m5"]
			  ami_type       = "AL2_x86_64"
			  labels         = { a = "b" }
			  scaling_config {
			    min_size = 1
			    max_size = 1 + 1
			  }
			  dynamic "taint" {
			    for_each = local.taints
			    content {
			      key    = taint.value.key
			      effect = taint.value.effect
			    }
			  }
			}`, `
image: main.tf:4 literal "AL2_x86_64"
instance types: main.tf:3 literal ["m5"]
labels: main.tf:5 literal { a = "b" }
maximum size: main.tf:8 computed
minimum size: main.tf:7 literal 1
taint db: more.tf:3 literal "db"
taints: main.tf:10 computed
type m5: main.tf:3 literal "m5"
zones: main.tf:2 computed`},
		"self-managed": {`resource "aws_autoscaling_group" "a" {
			  availability_zones = ["us-east-1a"]
			  launch_template { id = aws_launch_template.a.id }
			  tag { key = "a" }
			}`, `
disks: template.tf:4 computed
instance types: template.tf:2 literal "m5"
max pods: template.tf:3 computed
metadata options: template.tf:6 literal 1
tags: main.tf:4 computed
taint a: template.tf:3 computed
taints: template.tf:3 computed
type m5: template.tf:2 literal "m5"
zones: main.tf:2 literal ["us-east-1a"]`},
		"of the eks module": {`module "eks" {
			  source     = "terraform-aws-modules/eks/aws"
			  version    = "20.0.0"
			  subnet_ids = local.subnets
			  eks_managed_node_group_defaults = { instance_types = ["m5"] }
			  eks_managed_node_groups = {
			    a = {
			      taints           = local.taints
			      max_size         = length(local.subnets)
			      metadata_options = { http_put_response_hop_limit = 1 }
			    }
			  }
			}`, `
instance types: main.tf:5 literal ["m5"]
maximum size: main.tf:9 computed
metadata options: main.tf:10 literal 1
taint db: more.tf:3 literal "db"
taints: more.tf:3 literal [{ key = "db", effect = "NO_SCHEDULE" }]
type m5: main.tf:5 literal "m5"
zones: main.tf:4 computed`},
		"copied for each zone": {`module "eks" {
			  source = "terraform-aws-modules/eks/aws"
			  eks_managed_node_groups = provider::ebsk8s::per_zone({
			    a = { instance_types = ["m5"] }
			  }, { us-east-1a = local.subnets })
			}`, `
instance types: main.tf:4 literal ["m5"]
type m5: main.tf:4 literal "m5"
zones: main.tf:5 computed`},
	} {
		t.Run(name, func(t *testing.T) {
			code := tree{
				"main.tf": test.code, "template.tf": template, "network.tf": oneSubnet,
				"more.tf": "locals {\n  subnets = [aws_subnet.a.id]\n  taints = [{ key = \"db\", effect = \"NO_SCHEDULE\" }]\n}",
			}
			if got := code.showAll(code.read(t).only(t).Groups[0].Origins); got != test.want {
				t.Errorf("got%s\nwant%s", got, test.want)
			}
		})
	}
}

func TestOriginOfTheDriversVersion(t *testing.T) {
	for code, want := range map[string]string{
		driverWith("a", `version = "2.64.0"`): `main.tf:3 literal "2.64.0"`,
		`module "eks" {
		  source = "terraform-aws-modules/eks/aws"
		  addons = { aws-ebs-csi-driver = {
		    addon_version = "v1.${64}.0-eksbuild.1"
		  } }
		}`: "main.tf:4 computed",
	} {
		code := tree{"main.tf": code}
		t.Run(want, func(t *testing.T) {
			if got := code.show(code.read(t).only(t).Drivers[0].Origins.Of(cluster.OfVersion)); got != want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestAPlanHasTheOriginsOfItsSource(t *testing.T) {
	code := tree{
		"main.tf": groupWith(`instance_types = ["m5", "c5"]`, `ami_type = "AL2_x86_64"`) + demoCluster + oneSubnet +
			driverWith("ebs", "values = [yamlencode({\n  a = aws_subnet.a.id\n  node = { volumeAttachLimit = 17 }\n})]"),
		"plan.json": string(planOf(t,
			create("aws_eks_cluster.this", `"name": "demo"`),
			create("aws_eks_node_group.db", `"cluster_name": "demo", "instance_types": ["c5", "m5"], "ami_type": "AL2_ARM_64", "subnet_ids": "?"`),
			create("helm_release.ebs", `"chart": "aws-ebs-csi-driver", "values": ["a: subnet-1\nnode: {volumeAttachLimit: 17}"]`),
		)),
	}
	c := code.read(t).only(t)
	const want = `
image: main.tf:3 computed
instance types: main.tf:2 literal ["m5", "c5"]
type c5: main.tf:2 literal "c5"
type m5: main.tf:2 literal "m5"`
	if origins := c.Groups[0].Origins; !strings.HasPrefix(code.showAll(origins), want) || origins.Of(cluster.OfZones).File != "main.tf" {
		t.Errorf("got%s", code.showAll(origins))
	}
	if got := code.show(c.Drivers[0].Values[0].Root.At("node", "volumeAttachLimit").Origin); got != "main.tf:18 literal 17" {
		t.Errorf("got %s", got)
	}
}

func TestOriginsOfObjects(t *testing.T) {
	const class = "kind: StorageClass\napiVersion: storage.k8s.io/v1\nmetadata: {name: a}\nprovisioner: ebs.csi.aws.com\nparameters:\n  type: io2\n"
	for code, want := range map[string]string{
		`resource "kubernetes_storage_class" "a" {
		  metadata { name = "a" }
		  storage_provisioner = "ebs.csi.aws.com"
		  parameters          = { type = var.type, iops = null }
		}`: `terraform.tfvars:1 literal "io2"`,
		`resource "kubernetes_manifest" "a" { manifest = yamldecode(file("class.yaml")) }`: "class.yaml:6 literal io2",
		`resource "kubernetes_manifest" "a" {
		  manifest = provider::kubernetes::manifest_decode_multi(file("two.yaml"))[1]
		}`: "two.yaml:8 literal io2",
		`resource "kubectl_manifest" "a" { yaml_body = split("---", file("two.yaml"))[1] }`: "two.yaml:8 literal io2",
		`data "kubectl_path_documents" "a" {
		  pattern = "*.tpl"
		  vars    = { type = var.type }
		}
		resource "kubectl_manifest" "a" {
		  for_each  = toset(data.kubectl_path_documents.a.documents)
		  yaml_body = each.value
		}`: `terraform.tfvars:1 literal "io2"`,
		"resource \"kubectl_manifest\" \"a\" {\n  yaml_body = <<EOT\n" + class + "EOT\n}": "main.tf:8 literal io2",
	} {
		t.Run(want, func(t *testing.T) {
			code := tree{
				"main.tf": code, "variables.tf": `variable "type" {}`, "terraform.tfvars": `type = "io2"`, "class.yaml": class,
				"two.yaml": "a: b\n---\n" + class, "class.tpl": "a: b\n---\n" + strings.Replace(class, "io2", `"${type}"`, 1),
			}
			class := code.read(t).only(t).Classes[0]
			if got := code.show(class.Origins.Of(cluster.OfParameter("type"))); got != want || class.Place.File != "main.tf" || len(class.Parameters) != 1 {
				t.Errorf("got %s for the class at %s", got, class.Place)
			}
		})
	}
}
