# terraform-aws-modules/kms. Of its statements, those that allow or deny the use of a key for volumes.

variable "create" { default = true }
variable "create_external" { default = false }
variable "create_replica" { default = false }
variable "create_replica_external" { default = false }
variable "enable_default_policy" { default = true }
variable "key_owners" { default = [] }
variable "key_administrators" { default = [] }
variable "key_users" { default = [] }
variable "key_service_users" { default = [] }
variable "key_service_roles_for_autoscaling" { default = [] }
variable "key_symmetric_encryption_users" { default = [] }
variable "key_asymmetric_public_encryption_users" { default = [] }
variable "key_statements" { default = [] }
variable "aliases" { default = [] }
variable "computed_aliases" { default = {} }
variable "aliases_use_name_prefix" { default = false }
variable "grants" { default = {} }

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}

locals {
  account = "arn:${data.aws_partition.current.partition}:iam::${data.aws_caller_identity.current.account_id}:root"
  use     = ["kms:Decrypt", "kms:GenerateDataKey*", "kms:ReEncrypt*"]
  allowed = [
    { sid = "Default", actions = ["kms:*"], to = var.enable_default_policy ? [local.account] : [] },
    { sid = "KeyOwner", actions = ["kms:*"], to = var.key_owners },
    { sid = "KeyAdministration", actions = ["kms:Create*"], to = var.key_administrators },
    { sid = "KeyUsage", actions = local.use, to = var.key_users },
    { sid = "KeyServiceUsage", actions = ["kms:CreateGrant"], to = var.key_service_users },
    { sid = "KeyServiceRolesASG", actions = local.use, to = var.key_service_roles_for_autoscaling },
    { sid = "KeyServiceRolesASGPersistentVol", actions = ["kms:CreateGrant"], to = var.key_service_roles_for_autoscaling },
    { sid = "KeySymmetricEncryption", actions = local.use, to = var.key_symmetric_encryption_users },
    { sid = "KeyAsymmetricPublicEncryption", actions = ["kms:Decrypt", "kms:ReEncrypt*"], to = var.key_asymmetric_public_encryption_users },
  ]
  key     = one(concat(aws_kms_key.this, aws_kms_external_key.this, aws_kms_replica_key.this, aws_kms_replica_external_key.this))
  policy  = coalesce(var.policy, data.aws_iam_policy_document.this.json)
  aliases = merge({ for name in var.aliases : name => { name = name } }, var.computed_aliases)
}

data "aws_iam_policy_document" "this" {
  source_policy_documents   = var.source_policy_documents
  override_policy_documents = var.override_policy_documents
  statement = concat(
    [for s in local.allowed : {
      sid        = s.sid
      actions    = s.actions
      principals = [{ type = "AWS", identifiers = s.to }]
    } if length(s.to) > 0],
    [for s in var.key_statements : merge(s, { condition = try(s[call.major < 4 ? "conditions" : "condition"], null) })],
  )
}

resource "aws_kms_key" "this" {
  count      = var.create && !var.create_external && !var.create_replica && !var.create_replica_external ? 1 : 0
  region     = var.region
  is_enabled = var.is_enabled
  policy     = local.policy

  customer_master_key_spec = var.customer_master_key_spec
  key_usage                = var.key_usage
}

resource "aws_kms_external_key" "this" {
  count   = var.create && var.create_external ? 1 : 0
  region  = var.region
  enabled = var.is_enabled
  policy  = local.policy
}

resource "aws_kms_replica_key" "this" {
  count   = var.create && var.create_replica ? 1 : 0
  region  = var.region
  enabled = var.is_enabled
  policy  = local.policy
}

resource "aws_kms_replica_external_key" "this" {
  count   = var.create && var.create_replica_external ? 1 : 0
  region  = var.region
  enabled = var.is_enabled
  policy  = local.policy
}

resource "aws_kms_alias" "this" {
  for_each      = { for key, alias in local.aliases : key => alias if var.create }
  region        = var.region
  name          = var.aliases_use_name_prefix ? null : "alias/${each.value.name}"
  name_prefix   = "alias/${each.value.name}-"
  target_key_id = local.key.key_id
}

resource "aws_kms_grant" "this" {
  for_each          = { for key, grant in var.grants : key => grant if var.create }
  key_id            = local.key.key_id
  grantee_principal = each.value.grantee_principal
  operations        = each.value.operations
  constraints       = try(each.value.constraints, null)
}

output "key_arn" { value = try(local.key.arn, null) }
output "key_id" { value = try(local.key.key_id, null) }
output "aliases" { value = aws_kms_alias.this }
