# What the policies that the iam and eks-pod-identity modules write for the driver allow, without their conditions on tags.

variable "keys" { default = [] }
variable "restores" { default = true }
variable "clones" { default = false }
variable "waits" { default = false }

data "aws_iam_policy_document" "this" {
  statement {
    resources = ["*"]
    actions = [
      "ec2:AttachVolume", "ec2:CreateSnapshot", "ec2:CreateTags", "ec2:DeleteSnapshot",
      "ec2:DeleteTags", "ec2:DeleteVolume", "ec2:DescribeAvailabilityZones", "ec2:DescribeInstances",
      "ec2:DescribeSnapshots", "ec2:DescribeTags", "ec2:DescribeVolumes", "ec2:DescribeVolumesModifications",
      "ec2:DetachVolume", "ec2:ModifyVolume",
    ]
  }

  statement {
    resources = var.restores ? ["*"] : ["arn:*:ec2:*:*:volume/*"]
    actions   = concat(["ec2:CreateVolume"], var.clones ? ["ec2:CopyVolumes"] : [], var.waits ? ["ec2:DescribeVolumeStatus"] : [])
  }

  dynamic "statement" {
    for_each = length(var.keys) > 0 ? [var.keys] : []
    content {
      resources = statement.value
      actions = [
        "kms:CreateGrant", "kms:Decrypt", "kms:DescribeKey", "kms:Encrypt", "kms:GenerateDataKey*", "kms:ListGrants",
        "kms:ReEncrypt*", "kms:RevokeGrant",
      ]
    }
  }
}

output "json" { value = data.aws_iam_policy_document.this.json }
