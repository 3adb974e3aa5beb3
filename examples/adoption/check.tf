resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = local.kubernetes_version

  eks_module {
    version         = "21"
    node_groups     = local.node_groups
    subnets_by_zone = local.subnets_by_zone
  }
}
