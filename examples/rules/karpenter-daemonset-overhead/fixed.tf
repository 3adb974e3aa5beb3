resource "ebsk8s_csi_addon" "this" {
  kubernetes_version = "1.33"
  karpenter_version  = "1.8.0"
  limit_strategy     = "reserved"

  node_group {
    name           = "apps"
    managed_by     = "karpenter"
    instance_types = ["m5.xlarge", "m6i.2xlarge", "m7i.4xlarge"]
  }
}
