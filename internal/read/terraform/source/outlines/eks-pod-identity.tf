# terraform-aws-modules/eks-pod-identity

variable "create" { default = true }
variable "name" { default = "" }
variable "use_name_prefix" { default = true }
variable "attach_aws_ebs_csi_policy" { default = false }
variable "attach_velero_policy" { default = false }
variable "velero_kms_arns" { default = [] }
variable "attach_custom_policy" { default = false }
variable "additional_policy_arns" { default = {} }
variable "associations" { default = {} }
variable "trust_policy_statements" { default = [] }

data "aws_iam_policy_document" "assume" {
  statement = concat(var.trust_policy_statements, [{
    actions    = ["sts:AssumeRole", "sts:TagSession"]
    principals = [{ type = "Service", identifiers = ["pods.eks.amazonaws.com"] }]
    condition  = var.trust_policy_conditions
  }])
}

resource "aws_iam_role" "this" {
  count                = var.create ? 1 : 0
  name                 = var.use_name_prefix ? null : var.name
  name_prefix          = "${var.name}-"
  path                 = var.path
  permissions_boundary = var.permissions_boundary_arn
  assume_role_policy   = data.aws_iam_policy_document.assume.json
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each   = { for key, arn in var.additional_policy_arns : key => arn if var.create }
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

data "aws_iam_policy_document" "base" {
  source_policy_documents   = var.source_policy_documents
  override_policy_documents = var.attach_custom_policy ? var.override_policy_documents : []
  statement                 = var.policy_statements
}

resource "aws_iam_policy" "custom" {
  count  = var.create && var.attach_custom_policy ? 1 : 0
  policy = data.aws_iam_policy_document.base.json
}

resource "aws_iam_role_policy_attachment" "custom" {
  count      = length(aws_iam_policy.custom)
  role       = aws_iam_role.this[0].name
  policy_arn = aws_iam_policy.custom[0].arn
}

module "ebs_policy" {
  source   = "ebs-policy"
  keys     = var.aws_ebs_csi_kms_arns
  restores = call.major > 1 || call.minor >= 6
  clones   = call.major > 1 && call.minor >= 2
  waits    = call.major > 1 && call.minor >= 8
}

data "aws_iam_policy_document" "ebs_csi" {
  source_policy_documents   = [data.aws_iam_policy_document.base.json, module.ebs_policy.json]
  override_policy_documents = var.override_policy_documents
}

resource "aws_iam_policy" "ebs_csi" {
  count  = var.create && var.attach_aws_ebs_csi_policy ? 1 : 0
  policy = data.aws_iam_policy_document.ebs_csi.json
}

resource "aws_iam_role_policy_attachment" "ebs_csi" {
  count      = length(aws_iam_policy.ebs_csi)
  role       = aws_iam_role.this[0].name
  policy_arn = aws_iam_policy.ebs_csi[0].arn
}

# Of Velero's policy, only what it says of volumes and keys.
data "aws_iam_policy_document" "velero" {
  source_policy_documents   = [data.aws_iam_policy_document.base.json]
  override_policy_documents = var.override_policy_documents

  statement = concat([{ resources = ["*"], actions = ["ec2:CreateTags", "ec2:CreateVolume", "ec2:DescribeVolumes"] }], [
    for key in var.velero_kms_arns : {
      resources = [key]
      actions   = ["kms:CreateGrant", "kms:Decrypt", "kms:GenerateDataKey*", "kms:ReEncrypt*"]
    }
  ])
}

resource "aws_iam_policy" "velero" {
  count  = var.create && var.attach_velero_policy ? 1 : 0
  policy = data.aws_iam_policy_document.velero.json
}

resource "aws_iam_role_policy_attachment" "velero" {
  count      = length(aws_iam_policy.velero)
  role       = aws_iam_role.this[0].name
  policy_arn = aws_iam_policy.velero[0].arn
}

resource "aws_eks_pod_identity_association" "this" {
  for_each = { for key, association in var.associations : key => association if var.create }

  cluster_name    = try(coalesce(each.value.cluster_name), var.association_defaults.cluster_name)
  namespace       = try(coalesce(each.value.namespace), var.association_defaults.namespace)
  service_account = try(coalesce(each.value.service_account), var.association_defaults.service_account)
  target_role_arn = try(coalesce(each.value.target_role_arn), var.association_defaults.target_role_arn, null)
  role_arn        = aws_iam_role.this[0].arn
}

output "iam_role_arn" { value = try(aws_iam_role.this[0].arn, null) }
output "iam_role_name" { value = try(aws_iam_role.this[0].name, null) }
output "associations" { value = aws_eks_pod_identity_association.this }
