resource "aws_eks_cluster" "this" {
  name    = "main"
  version = "1.33"
}

resource "aws_eks_node_group" "db" {
  cluster_name    = aws_eks_cluster.this.name
  node_group_name = "db"
  instance_types  = ["m7g.large", "m7i.large"]
}
