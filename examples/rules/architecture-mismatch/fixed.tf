# Applied at once, this replaces the group "db", which has no node as long as it cannot boot.
# If "db" runs with other types today, give this group another name, and keep "db" until it is drained.
resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  node_group {
    name           = "db"
    instance_types = ["m8g.xlarge", "m8gd.xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 1
    max_size       = 3
    ami_type       = "AL2023_ARM_64_STANDARD"
  }
}
