# terraform-aws-modules/iam//modules/iam-role-for-service-accounts, from v6.

variable "create" { default = true }
variable "create_policy" { default = true }
variable "create_inline_policy" { default = false }
variable "use_name_prefix" { default = true }
variable "attach_ebs_csi_policy" { default = false }
variable "policies" { default = {} }
variable "permissions" { default = {} }
variable "inline_policy_permissions" { default = {} }
variable "source_policy_documents" { default = [] }
variable "override_policy_documents" { default = [] }

locals {
  documents  = concat(var.attach_ebs_csi_policy ? [module.ebs_policy.json] : [], var.source_policy_documents)
  has_policy = length(local.documents) + length(var.override_policy_documents) + length(var.permissions) > 0
}

module "trust" {
  source  = "service-account-trust"
  issuers = var.oidc_providers
  test    = var.trust_condition_test
}

module "ebs_policy" {
  source = "ebs-policy"
  keys   = var.ebs_csi_kms_cmk_arns
}

resource "aws_iam_role" "this" {
  count                = var.create ? 1 : 0
  name                 = var.use_name_prefix ? null : var.name
  name_prefix          = "${coalesce(var.name, "role")}-"
  path                 = var.path
  permissions_boundary = var.permissions_boundary
  assume_role_policy   = module.trust.json
}

resource "aws_iam_role_policy_attachment" "additional" {
  for_each   = { for key, arn in var.policies : key => arn if var.create }
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

data "aws_iam_policy_document" "this" {
  source_policy_documents   = local.documents
  override_policy_documents = var.override_policy_documents
  statement                 = values(var.permissions)
}

resource "aws_iam_policy" "this" {
  count  = var.create && var.create_policy && local.has_policy ? 1 : 0
  policy = data.aws_iam_policy_document.this.json
}

resource "aws_iam_role_policy_attachment" "this" {
  count      = length(aws_iam_policy.this)
  role       = aws_iam_role.this[0].name
  policy_arn = aws_iam_policy.this[0].arn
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

output "arn" { value = try(aws_iam_role.this[0].arn, null) }
output "name" { value = try(aws_iam_role.this[0].name, null) }
