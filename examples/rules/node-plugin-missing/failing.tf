resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  values = [<<-EOT
    node:
      tolerateAllTaints: false
  EOT
  ]

  node_group {
    name           = "system"
    instance_types = ["m7i.large", "m7a.large"]
    zones          = ["us-east-1a"]
    min_size       = 1
    max_size       = 3
  }

  node_group {
    name           = "db"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 1
    max_size       = 3

    taint {
      key    = "dedicated"
      value  = "db"
      effect = "NoSchedule"
    }
  }
}
