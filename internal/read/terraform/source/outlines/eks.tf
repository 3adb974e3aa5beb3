# terraform-aws-modules/eks. What the nodes are like is read from module_call.

variable "create" { default = true }
variable "enable_irsa" { default = true }
variable "create_iam_role" { default = true }
variable "iam_role_use_name_prefix" { default = true }
variable "iam_role_additional_policies" { default = {} }
variable "addons" { default = {} }
variable "cluster_addons" { default = {} }
variable "eks_managed_node_groups" { default = {} }
variable "self_managed_node_groups" { default = {} }
variable "fargate_profiles" { default = {} }

locals {
  # v21 dropped cluster_ from the names of its arguments.
  is_21     = call.major >= 21
  name      = coalesce(local.is_21 ? var.name : var.cluster_name, call.label)
  role_name = coalesce(var.iam_role_name, "${local.name}-cluster")
  addons    = local.is_21 ? var.addons : var.cluster_addons
  auto_mode = try(local.is_21 ? var.compute_config.enabled : var.cluster_compute_config.enabled, false) == true
  issuer    = try(aws_eks_cluster.this[0].identity[0].oidc[0].issuer, null)
}

resource "module_call" "this" {
  major = call.major
}

resource "aws_eks_cluster" "this" {
  count   = var.create ? 1 : 0
  region  = var.region
  name    = local.name
  version = local.is_21 ? var.kubernetes_version : var.cluster_version

  bootstrap_self_managed_addons = local.is_21 ? false : coalesce(var.bootstrap_self_managed_addons, !local.auto_mode)

  compute_config            = [{ enabled = local.auto_mode }]
  kubernetes_network_config = [{ ip_family = local.is_21 ? var.ip_family : var.cluster_ip_family }]
}

resource "aws_iam_role" "this" {
  count       = var.create && var.create_iam_role ? 1 : 0
  name        = var.iam_role_use_name_prefix ? null : local.role_name
  name_prefix = "${local.role_name}-"
  path        = var.iam_role_path

  assume_role_policy = jsonencode({
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "eks.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy_attachment" "additional" {
  for_each   = { for key, arn in var.iam_role_additional_policies : key => arn if var.create && var.create_iam_role }
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

resource "aws_iam_openid_connect_provider" "oidc_provider" {
  count = var.create && var.enable_irsa ? 1 : 0
  url   = local.issuer
}

resource "aws_eks_addon" "this" {
  for_each = { for key, addon in local.addons : key => addon if var.create && !(call.major >= 19 && try(addon.before_compute, false) == true) }

  cluster_name             = aws_eks_cluster.this[0].name
  addon_name               = coalesce(try(each.value.name, null), each.key)
  addon_version            = try(each.value.addon_version, null)
  configuration_values     = call.major >= 19 ? try(each.value.configuration_values, null) : null
  service_account_role_arn = try(each.value.service_account_role_arn, null)
  pod_identity_association = call.major >= 20 ? try(each.value.pod_identity_association, null) : null

  depends_on = [module.fargate_profile, module.eks_managed_node_group, module.self_managed_node_group]
}

resource "aws_eks_addon" "before_compute" {
  for_each = { for key, addon in local.addons : key => addon if var.create && call.major >= 19 && try(addon.before_compute, false) == true }

  cluster_name             = aws_eks_cluster.this[0].name
  addon_name               = coalesce(try(each.value.name, null), each.key)
  addon_version            = try(each.value.addon_version, null)
  configuration_values     = call.major >= 19 ? try(each.value.configuration_values, null) : null
  service_account_role_arn = try(each.value.service_account_role_arn, null)
  pod_identity_association = call.major >= 20 ? try(each.value.pod_identity_association, null) : null
}

module "eks_managed_node_group" {
  source   = "eks-managed-node-group"
  for_each = { for key, group in var.eks_managed_node_groups : key => group if var.create }

  is_part_of_eks = true
  cluster_name   = aws_eks_cluster.this[0].name
  create         = try(each.value.create, true)
  name           = coalesce(try(each.value.name, null), "${each.key}")

  create_launch_template       = try(each.value.create_launch_template, var.eks_managed_node_group_defaults.create_launch_template, null)
  launch_template_id           = try(each.value.launch_template_id, var.eks_managed_node_group_defaults.launch_template_id, null)
  launch_template_name         = try(each.value.launch_template_name, var.eks_managed_node_group_defaults.launch_template_name, null)
  iam_role_name                = try(each.value.iam_role_name, var.eks_managed_node_group_defaults.iam_role_name, null)
  iam_role_use_name_prefix     = try(each.value.iam_role_use_name_prefix, var.eks_managed_node_group_defaults.iam_role_use_name_prefix, null)
  iam_role_path                = try(each.value.iam_role_path, var.eks_managed_node_group_defaults.iam_role_path, null)
  iam_role_additional_policies = try(each.value.iam_role_additional_policies, var.eks_managed_node_group_defaults.iam_role_additional_policies, null)
  iam_role_policy_statements   = try(each.value.iam_role_policy_statements, var.eks_managed_node_group_defaults.iam_role_policy_statements, null)
  create_iam_role              = try(each.value.create_iam_role, var.eks_managed_node_group_defaults.create_iam_role, null)
  iam_role_arn                 = try(each.value.iam_role_arn, var.eks_managed_node_group_defaults.iam_role_arn, null)
  labels                       = try(each.value.labels, var.eks_managed_node_group_defaults.labels, null)
  taints                       = try(each.value.taints, var.eks_managed_node_group_defaults.taints, null)
}

module "self_managed_node_group" {
  source   = "self-managed-node-group"
  for_each = { for key, group in var.self_managed_node_groups : key => group if var.create }

  is_part_of_eks = true
  cluster_name   = aws_eks_cluster.this[0].name
  create         = try(each.value.create, true)
  name           = coalesce(try(each.value.name, null), "${each.key}")

  create_launch_template       = try(each.value.create_launch_template, var.self_managed_node_group_defaults.create_launch_template, null)
  launch_template_id           = try(each.value.launch_template_id, var.self_managed_node_group_defaults.launch_template_id, null)
  launch_template_name         = try(each.value.launch_template_name, var.self_managed_node_group_defaults.launch_template_name, null)
  iam_role_name                = try(each.value.iam_role_name, var.self_managed_node_group_defaults.iam_role_name, null)
  iam_role_use_name_prefix     = try(each.value.iam_role_use_name_prefix, var.self_managed_node_group_defaults.iam_role_use_name_prefix, null)
  iam_role_path                = try(each.value.iam_role_path, var.self_managed_node_group_defaults.iam_role_path, null)
  iam_role_additional_policies = try(each.value.iam_role_additional_policies, var.self_managed_node_group_defaults.iam_role_additional_policies, null)
  iam_role_policy_statements   = try(each.value.iam_role_policy_statements, var.self_managed_node_group_defaults.iam_role_policy_statements, null)
  create_autoscaling_group     = try(each.value.create_autoscaling_group, var.self_managed_node_group_defaults.create_autoscaling_group, null)
  create_iam_instance_profile  = try(each.value.create_iam_instance_profile, var.self_managed_node_group_defaults.create_iam_instance_profile, null)
  iam_instance_profile_arn     = try(each.value.iam_instance_profile_arn, var.self_managed_node_group_defaults.iam_instance_profile_arn, null)
}

module "fargate_profile" {
  source   = "fargate-profile"
  for_each = { for key, profile in var.fargate_profiles : key => profile if var.create }

  cluster_name = aws_eks_cluster.this[0].name
  create       = try(each.value.create, true)
  name         = coalesce(try(each.value.name, null), "${each.key}")
  selectors    = try(each.value.selectors, var.fargate_profile_defaults.selectors, [])
}

output "cluster_name" { value = try(aws_eks_cluster.this[0].name, "") }
output "cluster_id" { value = call.major == 18 ? try(aws_eks_cluster.this[0].name, "") : "" }
output "cluster_arn" { value = try(aws_eks_cluster.this[0].arn, null) }
output "cluster_iam_role_arn" { value = try(aws_iam_role.this[0].arn, null) }
output "cluster_iam_role_name" { value = try(aws_iam_role.this[0].name, null) }
output "cluster_endpoint" { value = try(aws_eks_cluster.this[0].endpoint, null) }
output "cluster_version" { value = try(aws_eks_cluster.this[0].version, null) }
output "cluster_oidc_issuer_url" { value = local.issuer }
output "oidc_provider" { value = try(replace(local.issuer, "https://", ""), null) }
output "oidc_provider_arn" { value = try(aws_iam_openid_connect_provider.oidc_provider[0].arn, null) }
output "cluster_addons" { value = merge(aws_eks_addon.this, aws_eks_addon.before_compute) }
output "fargate_profiles" { value = module.fargate_profile }
output "eks_managed_node_groups" { value = module.eks_managed_node_group }
output "self_managed_node_groups" { value = module.self_managed_node_group }
output "eks_managed_node_groups_autoscaling_group_names" {
  value = flatten([for group in module.eks_managed_node_group : group.node_group_autoscaling_group_names])
}
output "self_managed_node_groups_autoscaling_group_names" {
  value = compact([for group in module.self_managed_node_group : group.autoscaling_group_name])
}
