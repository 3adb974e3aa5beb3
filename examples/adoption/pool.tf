resource "ebsk8s_node_pool" "db" {
  name            = "db"
  group_names     = { "us-east-1a" = "db-a" }
  subnets_by_zone = { "us-east-1a" = ["subnet-0aaaaaaaaaaaaaaaa"] }
  instance_types  = ["m5d.4xlarge", "m5.4xlarge"]
  ami_type        = "AL2023_x86_64_STANDARD"
  capacity_type   = "ON_DEMAND"
  imds_hop_limit  = 1
  labels          = { pool = "db" }
  min_size        = 1
  max_size        = 4

  taint {
    key    = "dedicated"
    value  = "db"
    effect = "NoSchedule"
  }
}
