# With these off the state holds no message, so rewording one does not change the plan.
locals {
  wordless = { "controller-credentials" = "off", "single-instance-type" = "off" }
}

resource "ebsk8s_node_pool" "db" {
  name            = "db"
  instance_types  = ["m5d.4xlarge", "m5.4xlarge"]
  subnets_by_zone = { "us-east-1a" = ["subnet-0aaaaaaaaaaaaaaaa"], "us-east-1b" = ["subnet-0bbbbbbbbbbbbbbbb"] }
  group_names     = { "us-east-1a" = "legacy" }
  min_size        = 1
  max_size        = 4
  labels          = { pool = "db" }
  tags            = { team = "data" }
  imds_hop_limit  = 2
  startup_taint   = true

  taint {
    key    = "dedicated"
    value  = "db"
    effect = "NoSchedule"
  }
}

resource "ebsk8s_csi_addon" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"
  node_pools         = [ebsk8s_node_pool.db.spec]
  values             = ["controller: { extraVolumeTags: { team: data } }"]
  limit_overrides    = { "m5.4xlarge" = 18 }
  rules              = local.wordless

  network {
    max_enis          = 4
    prefix_delegation = true
  }
}

resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  chart_version      = "2.64.0"
  values             = ["node: { volumeAttachLimit: 17 }"]
  rules              = local.wordless

  node_group {
    name           = "old"
    instance_types = ["m5d.4xlarge"]
    zones          = ["us-east-1a"]
    min_size       = 1
    max_size       = 2
  }
}
