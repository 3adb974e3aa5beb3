resource "aws_eks_node_group" "queue" {
  cluster_name    = aws_eks_cluster.this.name
  node_group_name = "queue"
  node_role_arn   = aws_iam_role.node.arn
  subnet_ids      = values(aws_subnet.private)[*].id
  instance_types  = ["r7i.xlarge", "r7a.xlarge"]

  taint {
    key    = "queue"
    effect = "NO_SCHEDULE"
  }

  scaling_config {
    min_size     = 2
    desired_size = 2
    max_size     = 4
  }
}
