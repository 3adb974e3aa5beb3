resource "aws_eks_node_group" "queue_in" {
  for_each = toset(["us-east-1a", "us-east-1b"])

  cluster_name    = aws_eks_cluster.this.name
  node_group_name = "queue-${each.key}"
  node_role_arn   = aws_iam_role.node.arn
  subnet_ids      = [aws_subnet.private[each.key].id]
  instance_types  = ["r7i.xlarge", "r7a.xlarge"]

  taint {
    key    = "queue"
    effect = "NO_SCHEDULE"
  }

  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 2
  }
}
