//go:build e2e

package aws_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// author writes random calls of the known modules. In its texts, NAME is the cluster's.
type author struct {
	*rand.Rand
	major int
	// isForMoto leaves out the self-managed groups of v18 and v19, which look for an image that moto lacks.
	isForMoto bool
}

func (a author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

// maybe returns one of the lines, or none.
func (a author) maybe(lines ...string) string { return a.pick(append(lines, "")...) + "\n" }

// since returns text that only this and later versions of the eks module take.
func (a author) since(major int, text string, otherwise ...string) string {
	if a.major >= major {
		return text
	}
	return strings.Join(otherwise, "")
}

// randomRoot has one cluster for each of these major versions of the eks module.
func randomRoot(seed uint64, isForMoto bool, majors ...int) string {
	a := author{rand.New(rand.NewPCG(seed, 0)), majors[0], isForMoto}
	text := fmt.Sprintf(`
		provider "aws" { region = "us-east-1" }
		data "aws_availability_zones" "all" {}
		module "vpc" {
		  source  = "terraform-aws-modules/vpc/aws"
		  version = "~> %s.0"
		  azs             = slice(data.aws_availability_zones.all.names, 0, %s)
		  private_subnets = [for i in range(4) : cidrsubnet("10.0.0.0/16", 4, i)]
		  intra_subnets   = [for i in range(2) : cidrsubnet("10.0.0.0/16", 4, i + 8)]
		}`, a.since(21, "6", "5"), a.pick("2", "3"))
	for i, major := range majors {
		a.major = major
		text += strings.ReplaceAll(a.cluster((uint64(i)+seed/4)%2 == 1)+a.roles()+a.submodule(), "NAME", fmt.Sprintf("c%d", i))
	}
	if !isForMoto {
		text += a.key()
	}
	return text + "\n"
}

// key may let the first cluster's role use it by the key's policy, and a further role by its own.
func (a author) key() string {
	return fmt.Sprintf(`
		module "disks" {
		  source  = "terraform-aws-modules/kms/aws"
		  version = "~> %s.0"
		  %s%s
		}
		module "keyed" {
		  source  = "terraform-aws-modules/eks-pod-identity/aws"
		  version = "~> 2.0"
		  name    = "keyed-ebs"
		  %s
		}`, a.since(21, "4", "3"), a.maybe("key_service_users = [local.c0_role]"),
		a.pick("key_users", "key_administrators", "key_service_roles_for_autoscaling", "key_symmetric_encryption_users",
			"key_asymmetric_public_encryption_users")+" = [local.c0_role]",
		a.pick("attach_velero_policy = true\nvelero_kms_arns", "attach_aws_ebs_csi_policy = true\naws_ebs_csi_kms_arns")+
			a.pick(" = [module.disks.key_arn]", " = []"))
}

const driverPolicy = `"arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy"`

func (a author) cluster(usesBlueprints bool) string {
	addon := `aws-ebs-csi-driver = {
		` + a.maybe(`service_account_role_arn = local.NAME_role`) +
		a.maybe(`addon_version = "v1.64.0-eksbuild.1"`) +
		a.maybe(`configuration_values = jsonencode({ node = { volumeAttachLimit = 11 } })`) + "}\n"
	var blueprints string
	if a.major == 21 && usesBlueprints {
		blueprints = `
			module "NAME_addons" {
			  source  = "aws-ia/eks-blueprints-addons/aws"
			  version = "~> 1.0"
			  cluster_name      = module.NAME.cluster_name
			  cluster_endpoint  = module.NAME.cluster_endpoint
			  cluster_version   = module.NAME.cluster_version
			  oidc_provider_arn = "` + issuerARN + `"
			  create_delay_duration = "0s"
			  observability_tag     = null
			  eks_addons = {
			  ` + addon + "}\n}\n"
		addon = ""
	}
	cni := `vpc-cni = {
		` + a.maybe(`before_compute = true`) + a.maybe(`configuration_values = jsonencode({ env = { MAX_ENI = "2" } })`) + "}\n"
	defaults := ""
	if a.major < 21 {
		defaults = "eks_managed_node_group_defaults = {\n" + a.managed() + "}\n"
	}
	return fmt.Sprintf(`
		module "NAME" {
		  source  = "terraform-aws-modules/eks/aws"
		  version = "~> %d.0"
		  %s = "NAME"
		  %s = "1.3%d"
		  vpc_id     = module.vpc.vpc_id
		  subnet_ids = module.vpc.private_subnets
		  %s%s
		  %s = {
		  %s}
		  eks_managed_node_groups = {
		    first = {
		    %s}
		    second = {
		    %s}
		  }
		  self_managed_node_groups = {
		    third = {
		    %s}
		  }
		}
		%s`, a.major, a.since(21, "name", "cluster_name"), a.since(21, "kubernetes_version", "cluster_version"), a.IntN(4),
		forMoto(a.major), defaults, a.since(21, "addons", "cluster_addons"), addon+cni,
		a.managed(), a.managed(), a.selfManaged(), blueprints)
}

func (a author) anyGroup() string {
	return a.maybe(`subnet_ids = [module.vpc.private_subnets[1]]`, `subnet_ids = module.vpc.intra_subnets`,
		`subnet_ids = [module.vpc.private_subnets[0], module.vpc.private_subnets[3]]`) +
		a.maybe("min_size = 0\nmax_size = 5\ndesired_size = 2", "max_size = 9") +
		a.maybe(`block_device_mappings = { data = { device_name = "/dev/xvdf", ebs = { volume_size = 9 } } }`) +
		a.maybe(`metadata_options = { http_endpoint = "enabled", http_tokens = "required", http_put_response_hop_limit = 3 }`) +
		a.maybe("iam_role_additional_policies = "+a.since(19, "{ ebs = "+driverPolicy+" }", "["+driverPolicy+"]"))
}

func (a author) managed() string {
	return a.anyGroup() +
		a.maybe(`instance_types = ["m5.large"]`, `instance_types = ["m5d.xlarge", "c5.xlarge"]`) +
		// moto fills in an image and a capacity type of its own choice.
		"ami_type = " + a.pick(`"AL2_x86_64"`, `"BOTTLEROCKET_x86_64"`, a.since(20, `"AL2023_x86_64_STANDARD"`, `"AL2_x86_64"`)) + "\n" +
		a.maybe(`capacity_type = "SPOT"`) +
		a.maybe(`labels = { pool = "db" }`) +
		a.maybe(`taints = { db = { key = "db", value = "true", effect = "NO_SCHEDULE" } }`)
}

func (a author) selfManaged() string {
	if a.isForMoto && a.major < 20 {
		return "create = false\n"
	}
	return a.anyGroup() + `ami_id = "ami-12c6146b"` + "\n" + a.since(20, "create_access_entry = false\n") +
		a.maybe(`instance_type = "r5.large"`)
}

func (a author) submodule() string {
	text := fmt.Sprintf(`
		module "NAME_apart" {
		  source  = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
		  version = "~> %d.0"
		  name           = "apart"
		  cluster_name   = module.NAME.%s
		  subnet_ids     = [module.vpc.private_subnets[%d]]
		  instance_types = ["m6i.large"]
		  ami_type       = "AL2_x86_64"
		  %s
		  %s
		}`, a.major, a.since(19, "cluster_name", "cluster_id"), a.IntN(4),
		a.since(20, `cluster_service_cidr = "172.20.0.0/16"`),
		a.since(21, `kubernetes_version = "1.33"`)+a.since(19, "", "vpc_id = module.vpc.vpc_id"))
	return text + a.since(20, fmt.Sprintf(`
		module "NAME_karpenter" {
		  source  = "terraform-aws-modules/eks/aws//modules/karpenter"
		  version = "~> %d.0"
		  cluster_name       = module.NAME.cluster_name
		  node_iam_role_name = "NAME-ebs3"
		  create_iam_role         = false
		  create_access_entry     = false
		  enable_spot_termination = false
		  %s
		}`, a.major, a.maybe("node_iam_role_additional_policies = { ebs = "+driverPolicy+" }")))
}

func (a author) roles() string {
	account := a.pick("kube-system:ebs-csi-controller-sa", "default:other")
	issuers := fmt.Sprintf(`oidc_providers = { a = { provider_arn = %q, namespace_service_accounts = [%q] } }`, issuerARN, account)
	subject := fmt.Sprintf(`["system:serviceaccount:%s"]`, account)
	const url = `"https://oidc.eks.us-east-1.amazonaws.com/id/1"`
	call := func(label, module, version, arguments string) string {
		return fmt.Sprintf("\nmodule %q {\nsource = \"terraform-aws-modules/%s\"\nversion = \"~> %s.0\"\n%s\n}\n",
			"NAME_"+label, module, version, arguments)
	}
	if a.major < 21 {
		return call("irsa", "iam/aws//modules/iam-role-for-service-accounts-eks", "5", `role_name = "NAME-ebs"`+"\n"+
			a.maybe("attach_ebs_csi_policy = true", "role_policy_arns = { a = "+driverPolicy+" }")+issuers) +
			call("oidc", "iam/aws//modules/iam-assumable-role-with-oidc", "5", `role_name = "NAME-ebs1"`+"\ncreate_role = true\n"+
				"provider_url = "+url+"\n"+a.maybe("role_policy_arns = ["+driverPolicy+"]")+"oidc_fully_qualified_subjects = "+subject) +
			"locals { NAME_role = module.NAME_irsa.iam_role_arn }\n"
	}
	return call("irsa", "iam/aws//modules/iam-role-for-service-accounts", "6", `name = "NAME-ebs"`+"\n"+
		a.maybe("attach_ebs_csi_policy = true", "policies = { a = "+driverPolicy+" }")+issuers) +
		call("oidc", "iam/aws//modules/iam-role", "6", `name = "NAME-ebs1"`+"\nenable_oidc = true\n"+
			"oidc_provider_urls = ["+url+"]\n"+a.maybe("policies = { a = "+driverPolicy+" }")+"oidc_subjects = "+subject) +
		call("identity", "eks-pod-identity/aws", "2", `name = "NAME-ebs2"`+"\n"+
			a.maybe("attach_aws_ebs_csi_policy = true", "additional_policy_arns = { a = "+driverPolicy+" }")) +
		"locals { NAME_role = module.NAME_irsa.arn }\n"
}
