resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  values = [<<-EOT
    additionalDaemonSets:
      db:
        volumeAttachLimit: 30
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions:
                    - { key: node.kubernetes.io/instance-type, operator: In, values: [m7i.xlarge] }
  EOT
  ]

  node_group {
    name           = "db"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 1
    max_size       = 3
  }
}
