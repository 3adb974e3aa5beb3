resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.34"
  addon_version      = "v1.64.0-eksbuild.1"

  values = [<<-EOT
    node:
      hostNetwork: true
  EOT
  ]

  node_group {
    name           = "db"
    instance_types = ["m5.4xlarge", "m5d.4xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 1
    max_size       = 3
    imds_hop_limit = 1
  }
}
