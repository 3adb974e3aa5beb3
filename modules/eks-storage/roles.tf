# The roles of the nodes and of the driver's controller.

data "aws_partition" "this" {}

data "aws_service_principal" "ec2" {
  service_name = "ec2"
}

locals {
  managed_policy = "arn:${data.aws_partition.this.partition}:iam::aws:policy"
  role_prefix    = substr(var.cluster_name, 0, 32) # IAM takes 64 characters, and Terraform adds 26
  node_role_arn  = var.node_role == null ? aws_iam_role.node[0].arn : var.node_role.arn
}

resource "aws_iam_role" "node" {
  count = var.node_role == null ? 1 : 0

  name_prefix          = "${local.role_prefix}-node-"
  permissions_boundary = var.permissions_boundary
  tags                 = var.tags
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = data.aws_service_principal.ec2.name }
    }]
  })
}

resource "aws_iam_role_policy_attachment" "node" {
  for_each = toset(var.node_role == null ? ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"] : [])

  role       = aws_iam_role.node[0].name
  policy_arn = "${local.managed_policy}/${each.key}"

  # A depends_on in the module's call can leave the partition unknown. Terraform would then attach the policy again,
  # which does nothing, and detach it.
  lifecycle {
    ignore_changes = [policy_arn]
  }
}

resource "aws_iam_role" "controller" {
  count = var.controller_role == null ? 1 : 0

  name_prefix          = "${local.role_prefix}-ebs-"
  permissions_boundary = var.permissions_boundary
  tags                 = var.tags
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = ["sts:AssumeRole", "sts:TagSession"]
      Principal = { Service = "pods.eks.amazonaws.com" }
    }]
  })
}

resource "aws_iam_role_policy_attachment" "controller" {
  count = var.controller_role == null ? 1 : 0

  role       = aws_iam_role.controller[0].name
  policy_arn = "${local.managed_policy}/service-role/AmazonEBSCSIDriverPolicy"

  lifecycle {
    ignore_changes = [policy_arn] # as for the nodes
  }
}
