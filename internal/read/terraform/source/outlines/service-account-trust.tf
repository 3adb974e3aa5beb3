# The trust policy that the modules for service accounts write.

variable "issuers" { default = {} }
variable "test" { default = "StringEquals" }

data "aws_iam_policy_document" "this" {
  dynamic "statement" {
    for_each = var.issuers
    content {
      actions = ["sts:AssumeRoleWithWebIdentity"]
      principals {
        type        = "Federated"
        identifiers = [statement.value.provider_arn]
      }
      condition {
        test     = var.test
        variable = "${replace(statement.value.provider_arn, "/^.*provider//", "")}:sub"
        values   = formatlist("system:serviceaccount:%s", statement.value.namespace_service_accounts)
      }
      condition {
        test     = var.test
        variable = "${replace(statement.value.provider_arn, "/^.*provider//", "")}:aud"
        values   = ["sts.amazonaws.com"]
      }
    }
  }
}

output "json" { value = data.aws_iam_policy_document.this.json }
