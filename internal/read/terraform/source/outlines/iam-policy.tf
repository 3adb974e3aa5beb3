# terraform-aws-modules/iam//modules/iam-policy

resource "aws_iam_policy" "policy" {
  count       = coalesce(var.create_policy, var.create, true) ? 1 : 0
  name        = var.name
  name_prefix = var.name_prefix
  path        = var.path
  policy      = var.policy
}

output "arn" { value = try(aws_iam_policy.policy[0].arn, "") }
output "id" { value = try(aws_iam_policy.policy[0].id, "") }
output "name" { value = try(aws_iam_policy.policy[0].name, "") }
