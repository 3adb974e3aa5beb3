# Who may use a customer key: the controller for volumes, and Auto Scaling for the nodes' disks.

locals {
  has_key     = length(var.kms_key_arns) > 0
  kms_key_arn = local.has_key ? var.kms_key_arns[0] : null
}

resource "aws_iam_role_policy" "keys" {
  count = local.has_key && (var.controller_role == null ? true : var.controller_role.add_key_policy) ? 1 : 0

  name_prefix = "ebs-keys-" # clusters may share a role
  role        = var.controller_role == null ? aws_iam_role.controller[0].name : basename(var.controller_role.arn)
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect    = "Allow"
        Action    = ["kms:Decrypt", "kms:DescribeKey", "kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncrypt*"]
        Resource  = var.kms_key_arns
        Condition = { StringLike = { "kms:ViaService" = "ec2.*.amazonaws.com" } }
      },
      {
        Effect    = "Allow"
        Action    = "kms:CreateGrant"
        Resource  = var.kms_key_arns
        Condition = { Bool = { "kms:GrantIsForAWSResource" = "true" } }
      },
    ]
  })
}

data "aws_iam_roles" "autoscaling" {
  count = local.has_key ? 1 : 0

  path_prefix = "/aws-service-role/autoscaling.amazonaws.com/"
  name_regex  = "^AWSServiceRoleForAutoScaling$"

  # The role is the whole account's, so the module does not make it: it would delete it too.
  lifecycle {
    postcondition {
      condition     = length(self.arns) == 1
      error_message = "The account has no role for Auto Scaling yet, so the key cannot be granted to it. Run: aws iam create-service-linked-role --aws-service-name autoscaling.amazonaws.com"
    }
  }
}

data "aws_caller_identity" "this" {
  count = local.has_key ? 1 : 0
}

# A service-linked role takes no policy, and without the key every new instance is terminated at once.
# Its ARN is spelled out, so that ebsk8s check can tell it from the controller's.
resource "aws_kms_grant" "autoscaling" {
  count = local.has_key ? 1 : 0

  key_id            = local.kms_key_arn
  grantee_principal = "arn:${data.aws_partition.this.partition}:iam::${data.aws_caller_identity.this[0].account_id}:role${data.aws_iam_roles.autoscaling[0].path_prefix}AWSServiceRoleForAutoScaling"
  operations = [
    "CreateGrant", "Decrypt", "DescribeKey", "Encrypt", "GenerateDataKey", "GenerateDataKeyWithoutPlaintext",
    "ReEncryptFrom", "ReEncryptTo",
  ]

  lifecycle {
    create_before_destroy = true
    ignore_changes        = [grantee_principal] # which a depends_on in the module's call can leave unknown
  }
}

# With no key named, EC2 encrypts with the account's default one. Only AWS's own needs none of the above.

data "aws_ebs_default_kms_key" "this" {
  count = local.has_key ? 0 : 1
}

data "aws_kms_key" "default" {
  count = local.has_key ? 0 : 1

  key_id = data.aws_ebs_default_kms_key.this[0].key_arn

  lifecycle {
    postcondition {
      condition     = self.key_manager == "AWS"
      error_message = "The account's default key for EBS is a customer key, which the driver and Auto Scaling must be allowed to use. Set kms_key_arns = [\"${self.arn}\"]."
    }
  }
}
