# Applied at once, this replaces the claim. Do that only while it is Pending, as it then holds no data.
resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  manifests = [<<-EOT
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: data
    spec:
      accessModes: [ReadWriteOnce]
      storageClassName: gp2
      resources:
        requests: {storage: 10Gi}
  EOT
  ]

  node_group {
    name           = "apps"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 2
    max_size       = 4
  }
}
