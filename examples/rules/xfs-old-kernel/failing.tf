resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.32"
  addon_version      = "v1.64.0-eksbuild.1"

  manifests = [<<-EOT
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: gp3
    provisioner: ebs.csi.aws.com
    volumeBindingMode: WaitForFirstConsumer
    parameters:
      csi.storage.k8s.io/fstype: xfs
  EOT
  ]

  node_group {
    name           = "db"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 1
    max_size       = 3
    ami_type       = "AL2"
  }
}
