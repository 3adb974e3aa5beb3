resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  values = [<<-EOT
    node:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - { key: node.kubernetes.io/instance-type, operator: NotIn, values: [m7i.xlarge] }
                  # This list replaces the chart's, so it repeats the chart's own term.
                  - { key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate, auto, hybrid] }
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
