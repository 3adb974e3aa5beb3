# Applied at once, this replaces the claim. Do that only while it is Pending, as it then holds no data.
resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  manifests = [<<-EOT
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: { name: cold }
    provisioner: ebs.csi.aws.com
    volumeBindingMode: WaitForFirstConsumer
    parameters: { type: st1 }
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: { name: archive }
    spec:
      storageClassName: cold
      accessModes: [ReadWriteOnce]
      resources:
        requests: { storage: 125Gi }
  EOT
  ]
}
