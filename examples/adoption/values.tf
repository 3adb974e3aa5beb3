resource "ebsk8s_csi_addon" "this" {
  kubernetes_version = local.kubernetes_version
  addon_version      = "v1.60.0-eksbuild.1"

  # What the two add-ons had as their configuration_values.
  values         = [jsonencode({ controller = { extraVolumeTags = { team = "data" } } })]
  vpc_cni_values = [jsonencode({ env = { ENABLE_PREFIX_DELEGATION = "true", WARM_PREFIX_TARGET = "1" } })]

  eks_module {
    version         = "21"
    node_groups     = local.node_groups
    subnets_by_zone = local.subnets_by_zone
  }
}
