resource "ebsk8s_node_pool" "db" {
  name            = "db"
  instance_types  = ["m7i.xlarge", "m7a.xlarge"]
  subnets_by_zone = { us-east-1a = ["subnet-0aaaaaaaaaaaaaaaa"] }
  min_size        = 0
  max_size        = 4
  labels          = { workload = "db" }
}

resource "aws_eks_node_group" "db" {
  for_each = ebsk8s_node_pool.db.groups

  cluster_name    = "main"
  node_group_name = each.value.name
  node_role_arn   = "arn:aws:iam::123456789012:role/node"
  subnet_ids      = each.value.subnet_ids
  instance_types  = each.value.instance_types
  labels          = each.value.labels

  scaling_config {
    min_size     = each.value.min_size
    max_size     = each.value.max_size
    desired_size = each.value.desired_size
  }

  lifecycle {
    ignore_changes = [scaling_config[0].desired_size]
  }
}
