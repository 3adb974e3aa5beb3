resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  node_group {
    name           = "db"
    instance_types = ["m7i.xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 1
    max_size       = 3
  }

  node_group {
    name           = "db-spare"
    instance_types = ["m7a.xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 0
    max_size       = 3
  }
}
