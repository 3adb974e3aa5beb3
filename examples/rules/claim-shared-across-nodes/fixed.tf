# This restarts the pods. They keep the volume.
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
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: wiki
    spec:
      replicas: 3
      strategy: {type: Recreate}
      selector:
        matchLabels: {app: wiki}
      template:
        metadata:
          labels: {app: wiki}
        spec:
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels: {app: wiki}
          containers:
            - {name: main, image: example.com/wiki}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: data}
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
