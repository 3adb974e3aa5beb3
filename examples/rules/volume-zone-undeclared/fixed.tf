# Applied at once, this changes a PersistentVolume. kubectl adds the affinity in place; apply no plan that replaces the object.
resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  manifests = [<<-EOT
    apiVersion: v1
    kind: PersistentVolume
    metadata:
      name: wiki-data
    spec:
      claimRef: {namespace: default, name: data}
      csi: {driver: ebs.csi.aws.com, volumeHandle: vol-0123456789abcdef0, fsType: ext4}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: topology.kubernetes.io/zone, operator: In, values: [us-east-1b]}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: wiki
    spec:
      strategy: {type: Recreate}
      selector:
        matchLabels: {app: wiki}
      template:
        metadata:
          labels: {app: wiki}
        spec:
          containers:
            - {name: main, image: example.com/wiki}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: data}
  EOT
  ]

  node_group {
    name           = "apps-a"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 2
    max_size       = 4
  }

  node_group {
    name           = "apps-b"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    zones          = ["us-east-1b"]
    min_size       = 2
    max_size       = 4
  }
}
