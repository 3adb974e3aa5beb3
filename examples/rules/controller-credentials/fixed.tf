resource "ebsk8s_cluster_check" "this" {
  manifests = [<<-EOT
    apiVersion: eksctl.io/v1alpha5
    kind: ClusterConfig
    metadata: { name: demo, region: us-east-1, version: "1.33" }
    iam:
      withOIDC: true
    addons:
      - name: aws-ebs-csi-driver
    managedNodeGroups:
      - name: system
        instanceTypes: [m7i.large, m7a.large]
        availabilityZones: [us-east-1a]
  EOT
  ]
}
