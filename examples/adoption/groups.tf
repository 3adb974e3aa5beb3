locals {
  kubernetes_version = "1.33"
  subnets_by_zone = {
    us-east-1a = ["subnet-0aaaaaaaaaaaaaaaa"]
    us-east-1b = ["subnet-0bbbbbbbbbbbbbbbb"]
    us-east-1c = ["subnet-0cccccccccccccccc"]
  }

  # Moved here unchanged. The module now has eks_managed_node_groups = local.node_groups.
  db = {
    instance_types = ["m5d.4xlarge", "m5.4xlarge"]
    subnet_ids     = flatten(values(local.subnets_by_zone))
    min_size       = 2
    desired_size   = 2
    max_size       = 6
  }
  node_groups = { db = local.db }
}
