# Applied at once, this replaces the PersistentVolume. Set Retain on the old one first, and keep its claim.
resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  manifests = [<<-EOT
    apiVersion: v1
    kind: PersistentVolume
    metadata:
      name: data
    spec:
      persistentVolumeReclaimPolicy: Retain
      claimRef: {namespace: shop, name: data}
      awsElasticBlockStore:
        volumeID: aws://us-east-1a/vol-0123456789abcdef0
    status:
      phase: Bound
  EOT
  ]

  node_group {
    name           = "a"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 1
    max_size       = 3
  }
}
