# aws-ia/eks-blueprints-addon: one Helm release, and a role for its service account.

variable "create" { default = true }
variable "create_release" { default = true }
variable "create_role" { default = false }
variable "create_policy" { default = true }
variable "role_name_use_prefix" { default = true }
variable "role_policies" { default = {} }
variable "policy_statements" { default = [] }
variable "oidc_providers" { default = {} }
variable "set" { default = [] }
variable "set_irsa_names" { default = [] }

locals {
  makes_role = var.create && var.create_role
  role_name  = coalesce(var.role_name, var.name, "role")
}

resource "helm_release" "this" {
  count = var.create && var.create_release ? 1 : 0

  name          = coalesce(var.name, var.chart)
  namespace     = var.namespace
  repository    = var.repository
  chart         = var.chart
  version       = var.chart_version
  values        = var.values
  set_sensitive = var.set_sensitive
  set = concat(var.set, [
    for name in var.set_irsa_names : { name = name, value = aws_iam_role.this[0].arn } if local.makes_role
  ])
}

module "trust" {
  source = "service-account-trust"
  issuers = [for issuer in var.oidc_providers : {
    provider_arn               = issuer.provider_arn
    namespace_service_accounts = ["${try(issuer.namespace, coalesce(var.namespace, "default"))}:${issuer.service_account}"]
  }]
  test = var.assume_role_condition_test
}

resource "aws_iam_role" "this" {
  count                = local.makes_role ? 1 : 0
  name                 = var.role_name_use_prefix ? null : local.role_name
  name_prefix          = "${local.role_name}-"
  path                 = var.role_path
  permissions_boundary = var.role_permissions_boundary_arn
  assume_role_policy   = module.trust.json
}

resource "aws_iam_role_policy_attachment" "additional" {
  for_each   = { for key, arn in var.role_policies : key => arn if local.makes_role }
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

data "aws_iam_policy_document" "this" {
  source_policy_documents   = var.source_policy_documents
  override_policy_documents = var.override_policy_documents
  statement                 = [for each in var.policy_statements : merge(each, { condition = try(each.conditions, []) })]
}

resource "aws_iam_policy" "this" {
  count  = local.makes_role && var.create_policy ? 1 : 0
  policy = data.aws_iam_policy_document.this.json
}

resource "aws_iam_role_policy_attachment" "this" {
  count      = length(aws_iam_policy.this)
  role       = aws_iam_role.this[0].name
  policy_arn = aws_iam_policy.this[0].arn
}

output "iam_role_arn" { value = try(aws_iam_role.this[0].arn, null) }
output "iam_role_name" { value = try(aws_iam_role.this[0].name, null) }
