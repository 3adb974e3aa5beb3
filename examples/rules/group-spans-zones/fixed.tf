resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  # Keep this group for now. Once the others have nodes, cordon and drain it, and remove it in a later apply.
  node_group {
    name           = "db"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    zones          = ["us-east-1a", "us-east-1b"]
    min_size       = 1
    max_size       = 3
  }

  node_group {
    name           = "db-a"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 1
    max_size       = 3
  }

  node_group {
    name           = "db-b"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    zones          = ["us-east-1b"]
    min_size       = 1
    max_size       = 3
  }
}
