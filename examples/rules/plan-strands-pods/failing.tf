resource "aws_eks_node_group" "search" {
  cluster_name    = aws_eks_cluster.this.name
  node_group_name = "search"
  node_role_arn   = aws_iam_role.node.arn
  subnet_ids      = [aws_subnet.private["us-east-1a"].id]
  instance_types  = ["r7i.large", "r7a.large"]
  labels          = { pool = "search" }

  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 3
  }
}
