# terraform-aws-modules/iam//modules/iam-role-for-service-accounts-eks, up to v5.

variable "create_role" { default = true }
variable "attach_ebs_csi_policy" { default = false }
variable "role_policy_arns" { default = {} }

module "trust" {
  source  = "service-account-trust"
  issuers = var.oidc_providers
  test    = var.assume_role_condition_test
}

module "ebs_policy" {
  source   = "ebs-policy"
  keys     = var.ebs_csi_kms_cmk_ids
  restores = call.major == 5 && call.minor >= 47
}

resource "aws_iam_role" "this" {
  count                = var.create_role ? 1 : 0
  name                 = var.role_name
  name_prefix          = var.role_name_prefix
  path                 = var.role_path
  permissions_boundary = var.role_permissions_boundary_arn
  assume_role_policy   = module.trust.json
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each   = { for key, arn in var.role_policy_arns : key => arn if var.create_role }
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

resource "aws_iam_policy" "ebs_csi" {
  count  = var.create_role && var.attach_ebs_csi_policy ? 1 : 0
  policy = module.ebs_policy.json
}

resource "aws_iam_role_policy_attachment" "ebs_csi" {
  count      = length(aws_iam_policy.ebs_csi)
  role       = aws_iam_role.this[0].name
  policy_arn = aws_iam_policy.ebs_csi[0].arn
}

output "iam_role_arn" { value = try(aws_iam_role.this[0].arn, "") }
output "iam_role_name" { value = try(aws_iam_role.this[0].name, "") }
