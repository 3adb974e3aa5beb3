# Applied by 71b16be. Each add-on would get another strategy if it were new.

resource "ebsk8s_node_pool" "db" {
  name           = "db"
  instance_types = ["m5d.4xlarge", "m5.4xlarge", "r5.4xlarge", "r5d.4xlarge", "m6i.4xlarge", "r6i.4xlarge"]
  zones          = ["us-east-1a", "us-east-1b"]
  max_size       = 4
}

resource "ebsk8s_csi_addon" "six_types" {
  kubernetes_version = "1.33"
  node_pools         = [ebsk8s_node_pool.db.spec]
  values             = [jsonencode({ controller = { extraVolumeTags = { team = "data" } } })]
}

resource "ebsk8s_csi_addon" "under_karpenter" {
  kubernetes_version = "1.33"
  karpenter_version  = "1.6.0"
  chart_version      = "2.64.0"
  rules              = { limit-replaced = "off" }

  eks_module {
    version     = "21"
    node_groups = { web = { instance_types = ["m7i.large", "m6i.large"] } }
  }

  ignore {
    rule   = "group-spans-zones"
    object = "web"
    reason = "Its only volumes are caches."
  }
}

resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  node_pools         = [ebsk8s_node_pool.db.spec]
  values             = [ebsk8s_csi_addon.six_types.configuration_values]
}
