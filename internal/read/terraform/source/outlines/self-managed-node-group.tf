# terraform-aws-modules/eks//modules/self-managed-node-group. What the nodes are like is read from module_call.

variable "create" { default = true }
variable "name" { default = "" }
variable "create_launch_template" { default = true }
variable "iam_role_use_name_prefix" { default = true }
variable "iam_role_additional_policies" { default = {} }
variable "iam_role_policy_statements" { default = [] }
variable "create_autoscaling_group" { default = true }
variable "create_iam_instance_profile" { default = true }

locals {
  role_name = coalesce(var.iam_role_name, "${var.name}-node-group")
}

resource "module_call" "this" {
  count   = var.is_part_of_eks == true ? 0 : 1
  major   = call.major
  label   = call.label
  manager = "self"
}

resource "aws_launch_template" "this" {
  count = var.create && var.create_launch_template ? 1 : 0

  iam_instance_profile {
    arn = var.create_iam_instance_profile ? aws_iam_instance_profile.this[0].arn : var.iam_instance_profile_arn
  }
}

resource "aws_autoscaling_group" "this" {
  count        = var.create && var.create_autoscaling_group ? 1 : 0
  cluster_name = var.cluster_name

  launch_template {
    id   = var.create_launch_template ? aws_launch_template.this[0].id : var.launch_template_id
    name = var.create_launch_template || call.major > 18 ? null : var.launch_template_name
  }
}

resource "aws_iam_instance_profile" "this" {
  count = var.create && var.create_iam_instance_profile ? 1 : 0
  role  = aws_iam_role.this[0].name
}

resource "aws_iam_role" "this" {
  count       = var.create && var.create_iam_instance_profile ? 1 : 0
  name        = var.iam_role_use_name_prefix ? null : local.role_name
  name_prefix = "${local.role_name}-"
  path        = var.iam_role_path
}

resource "aws_iam_role_policy_attachment" "additional" {
  for_each   = { for key, arn in var.iam_role_additional_policies : key => arn if var.create && var.create_iam_instance_profile }
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

data "aws_iam_policy_document" "role" {
  statement = var.iam_role_policy_statements
}

resource "aws_iam_role_policy" "this" {
  count  = var.create && var.create_iam_instance_profile && call.major >= 20 && length(var.iam_role_policy_statements) > 0 ? 1 : 0
  role   = aws_iam_role.this[0].name
  policy = data.aws_iam_policy_document.role.json
}

output "iam_role_name" { value = try(aws_iam_role.this[0].name, null) }
output "iam_role_arn" { value = try(aws_iam_role.this[0].arn, null) }
output "iam_instance_profile_arn" { value = try(aws_iam_instance_profile.this[0].arn, var.iam_instance_profile_arn) }
output "autoscaling_group_name" { value = try(aws_autoscaling_group.this[0].name, null) }
output "autoscaling_group_id" { value = try(aws_autoscaling_group.this[0].id, null) }
