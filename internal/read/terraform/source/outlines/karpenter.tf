# terraform-aws-modules/eks//modules/karpenter: the role of Karpenter's nodes.

variable "create" { default = true }
variable "namespace" { default = "kube-system" }
variable "service_account" { default = "karpenter" }

locals {
  # v20 put node_ before the arguments for the nodes' role.
  is_20      = call.major >= 20
  makes_role = var.create && coalesce(local.is_20 ? var.create_node_iam_role : var.create_iam_role, true)
  name       = coalesce(local.is_20 ? var.node_iam_role_name : var.iam_role_name, "Karpenter-${var.cluster_name}")
  is_prefix  = coalesce(local.is_20 ? var.node_iam_role_use_name_prefix : var.iam_role_use_name_prefix, true)
  policies   = coalesce(local.is_20 ? var.node_iam_role_additional_policies : var.iam_role_additional_policies, {})
}

resource "aws_iam_role" "node" {
  count       = local.makes_role ? 1 : 0
  name        = local.is_prefix ? null : local.name
  name_prefix = "${local.name}-"
  path        = local.is_20 ? var.node_iam_role_path : var.iam_role_path

  assume_role_policy = jsonencode({
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy_attachment" "node_additional" {
  for_each   = { for key, arn in local.policies : key => arn if local.makes_role }
  role       = aws_iam_role.node[0].name
  policy_arn = each.value
}

output "node_iam_role_name" { value = try(aws_iam_role.node[0].name, null) }
output "node_iam_role_arn" { value = try(aws_iam_role.node[0].arn, var.node_iam_role_arn) }
output "role_name" { value = try(aws_iam_role.node[0].name, null) }
output "role_arn" { value = try(aws_iam_role.node[0].arn, var.iam_role_arn) }
output "namespace" { value = var.namespace }
output "service_account" { value = var.service_account }
