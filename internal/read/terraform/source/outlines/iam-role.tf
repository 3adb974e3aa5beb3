# terraform-aws-modules/iam//modules/iam-role, from v6. Its statements for GitHub, Bitbucket and SAML admit no pod.

variable "create" { default = true }
variable "use_name_prefix" { default = true }
variable "enable_oidc" { default = false }
variable "oidc_provider_urls" { default = [] }
variable "trust_policy_conditions" { default = [] }
variable "trust_policy_permissions" { default = {} }
variable "policies" { default = {} }
variable "create_inline_policy" { default = false }
variable "inline_policy_permissions" { default = {} }
variable "create_instance_profile" { default = false }

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}

locals {
  account = coalesce(var.oidc_account_id, data.aws_caller_identity.current.account_id)
  hosts   = [for url in var.oidc_provider_urls : replace(url, "https://", "") if var.enable_oidc]
  claims = [
    { test = "StringEquals", name = "sub", values = coalesce(var.oidc_subjects, []) },
    { test = "StringLike", name = "sub", values = coalesce(var.oidc_wildcard_subjects, []) },
    { test = "StringEquals", name = "aud", values = coalesce(var.oidc_audiences, []) },
  ]
}

data "aws_iam_policy_document" "this" {
  source_policy_documents = var.source_trust_policy_documents
  statement = concat(values(var.trust_policy_permissions), [for host in local.hosts : {
    actions = ["sts:AssumeRoleWithWebIdentity", "sts:TagSession"]
    principals = [{
      type        = "Federated"
      identifiers = ["arn:${data.aws_partition.current.partition}:iam::${local.account}:oidc-provider/${host}"]
    }]
    condition = concat(var.trust_policy_conditions, [
      for claim in local.claims : merge(claim, { variable = "${host}:${claim.name}" }) if length(claim.values) > 0
    ])
  }])
}

resource "aws_iam_role" "this" {
  count                = var.create ? 1 : 0
  name                 = var.use_name_prefix ? null : var.name
  name_prefix          = "${coalesce(var.name, "role")}-"
  path                 = var.path
  permissions_boundary = var.permissions_boundary
  assume_role_policy   = data.aws_iam_policy_document.this.json
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each   = { for key, arn in var.policies : key => arn if var.create }
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

data "aws_iam_policy_document" "inline" {
  source_policy_documents   = var.source_inline_policy_documents
  override_policy_documents = var.override_inline_policy_documents
  statement                 = values(var.inline_policy_permissions)
}

resource "aws_iam_role_policy" "inline" {
  count  = var.create && var.create_inline_policy ? 1 : 0
  role   = aws_iam_role.this[0].name
  policy = data.aws_iam_policy_document.inline.json
}

resource "aws_iam_instance_profile" "this" {
  count = var.create && var.create_instance_profile ? 1 : 0
  role  = aws_iam_role.this[0].name
}

output "arn" { value = try(aws_iam_role.this[0].arn, null) }
output "name" { value = try(aws_iam_role.this[0].name, null) }
output "instance_profile_arn" { value = try(aws_iam_instance_profile.this[0].arn, null) }
output "instance_profile_name" { value = try(aws_iam_instance_profile.this[0].name, null) }
