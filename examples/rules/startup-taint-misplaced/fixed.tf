# Applied at once, this replaces any nodes that the pool has, as Karpenter takes them for drifted.
resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"

  manifests = [<<-EOT
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata:
      name: stateful
    spec:
      template:
        spec:
          nodeClassRef: { group: karpenter.k8s.aws, kind: EC2NodeClass, name: default }
          requirements:
            - { key: karpenter.k8s.aws/instance-family, operator: In, values: [m7i] }
          startupTaints:
            - { key: ebs.csi.aws.com/agent-not-ready, effect: NoExecute }
  EOT
  ]
}
