# terraform-aws-modules/eks//modules/fargate-profile

variable "create" { default = true }
variable "selectors" { default = [] }

resource "aws_eks_fargate_profile" "this" {
  count                = var.create ? 1 : 0
  cluster_name         = var.cluster_name
  fargate_profile_name = var.name
  selector             = [for selector in var.selectors : selector]
}
