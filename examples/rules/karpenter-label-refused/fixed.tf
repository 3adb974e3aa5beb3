# Applied at once, this replaces any nodes that the pool has, as Karpenter takes them for drifted.
resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  karpenter_version  = "1.8.0"

  node_group {
    name           = "db"
    managed_by     = "karpenter"
    instance_types = ["m7i.xlarge", "m7a.xlarge"]
    labels         = { "example.com/db" = "true" }
  }
}
