# Both groups stay. At a minimum of 0, the autoscaler drains and removes a node that no pod needs.
resource "aws_eks_node_group" "db" {
  for_each = toset(["us-east-1a", "us-east-1b"])

  cluster_name    = aws_eks_cluster.this.name
  node_group_name = "db-${each.key}"
  node_role_arn   = aws_iam_role.node.arn
  subnet_ids      = [aws_subnet.private[each.key].id]
  instance_types  = ["m7i.xlarge", "m7a.xlarge"]

  scaling_config {
    min_size     = 0
    desired_size = 1
    max_size     = 3
  }
}
