# terraform-aws-modules/iam//modules/iam-assumable-role-with-oidc, up to v5.

variable "create_role" { default = false }
variable "provider_url" { default = "" }
variable "provider_urls" { default = [] }
variable "role_policy_arns" { default = [] }
variable "inline_policy_statements" { default = [] }
variable "provider_trust_policy_conditions" { default = [] }

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}

locals {
  account = coalesce(var.aws_account_id, data.aws_caller_identity.current.account_id)
  urls    = concat(var.provider_urls, var.provider_url == "" ? [] : [var.provider_url])
  conditions = [
    { test = "StringEquals", claim = "sub", values = coalesce(var.oidc_fully_qualified_subjects, []) },
    { test = "StringLike", claim = "sub", values = coalesce(var.oidc_subjects_with_wildcards, []) },
    { test = "StringLike", claim = "aud", values = coalesce(var.oidc_fully_qualified_audiences, []) },
  ]
}

data "aws_iam_policy_document" "trust" {
  dynamic "statement" {
    for_each = [for url in local.urls : replace(url, "https://", "")]
    content {
      actions = ["sts:AssumeRoleWithWebIdentity", "sts:TagSession"]
      principals {
        type        = "Federated"
        identifiers = ["arn:${data.aws_partition.current.partition}:iam::${local.account}:oidc-provider/${statement.value}"]
      }
      condition = concat(var.provider_trust_policy_conditions, [
        for each in local.conditions : merge(each, { variable = "${statement.value}:${each.claim}" }) if length(each.values) > 0
      ])
    }
  }
}

resource "aws_iam_role" "this" {
  count                = var.create_role ? 1 : 0
  name                 = var.role_name
  name_prefix          = var.role_name_prefix
  path                 = var.role_path
  permissions_boundary = var.role_permissions_boundary_arn
  assume_role_policy   = data.aws_iam_policy_document.trust.json
}

resource "aws_iam_role_policy_attachment" "custom" {
  count      = var.create_role ? coalesce(var.number_of_role_policy_arns, length(var.role_policy_arns)) : 0
  role       = aws_iam_role.this[0].name
  policy_arn = var.role_policy_arns[count.index]
}

data "aws_iam_policy_document" "inline" {
  statement = [for each in var.inline_policy_statements : merge(each, { condition = try(each.conditions, []) })]
}

resource "aws_iam_role_policy" "inline" {
  count  = var.create_role && length(var.inline_policy_statements) > 0 ? 1 : 0
  role   = aws_iam_role.this[0].name
  policy = data.aws_iam_policy_document.inline.json
}

output "iam_role_arn" { value = try(aws_iam_role.this[0].arn, "") }
output "iam_role_name" { value = try(aws_iam_role.this[0].name, "") }
output "this_iam_role_arn" { value = try(aws_iam_role.this[0].arn, "") }
output "this_iam_role_name" { value = try(aws_iam_role.this[0].name, "") }
