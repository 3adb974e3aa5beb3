terraform {
  required_providers {
    ebsk8s = { source = "ebsk8s/ebsk8s" }
  }
}

locals {
  zones = ["eu-west-1a", "eu-west-1b"]
  pools = {
    plain        = { tainted = false }
    spot         = { capacity_type = "SPOT", min_size = 0 }
    bottlerocket = { ami_type = "Bottlerocket", max_pods = 20, imds_hop_limit = 1 }
    fips         = { ami_type = "BOTTLEROCKET_x86_64_FIPS" }
    al2          = { ami_type = "AL2" }
    windows      = { ami_type = "WINDOWS_FULL_2022_x86_64" }
    arm          = { instance_types = ["m7g.large", "m6g.large"], startup_taint = true }
    subnets      = { subnets_by_zone = { eu-west-1a = ["subnet-0aaaaaaaaaaaaaaaa"], eu-west-1b = ["subnet-0bbbbbbbbbbbbbbbb"] } }
    one-type     = { instance_types = ["m6i.large"], tainted = false }
  }
}

resource "ebsk8s_node_pool" "all" {
  for_each = merge([
    for manager in ["eks", "self"] : { for name, pool in local.pools : "${manager}-${name}" => merge(pool, { managed_by = manager }) }
  ]...)

  name            = each.key
  managed_by      = each.value.managed_by
  instance_types  = try(each.value.instance_types, ["m6i.large", "m5.large"])
  zones           = can(each.value.subnets_by_zone) ? null : local.zones
  subnets_by_zone = try(each.value.subnets_by_zone, null)
  min_size        = try(each.value.min_size, 1)
  max_size        = 3
  ami_type        = try(each.value.ami_type, null)
  capacity_type   = try(each.value.capacity_type, null)
  max_pods        = try(each.value.max_pods, null)
  imds_hop_limit  = try(each.value.imds_hop_limit, null)
  startup_taint   = try(each.value.startup_taint, null)
  labels          = { rank = "1", stateful = "true" }
  tags            = { team = "data" }

  dynamic "taint" {
    for_each = try(each.value.tainted, true) ? { dedicated = "db", bare = null } : {}
    content {
      key    = taint.key
      value  = taint.value
      effect = "NO_SCHEDULE"
    }
  }
}

resource "ebsk8s_csi_addon" "this" {
  kubernetes_version = "1.32"
  addon_version      = "v1.64.0-eksbuild.1"
  node_pools         = [for pool in ebsk8s_node_pool.all : pool.spec]
}

locals {
  groups = {
    for manager in ["eks", "self"] : manager => flatten([
      for pool in ebsk8s_node_pool.all : provider::ebsk8s::eksctl_node_groups(pool) if pool.managed_by == manager
    ])
  }
}

output "manifest" {
  value = yamlencode({
    apiVersion        = "eksctl.io/v1alpha5"
    kind              = "ClusterConfig"
    metadata          = { name = "variety", region = "eu-west-1", version = "1.32" }
    iam               = { withOIDC = true }
    vpc               = { subnets = { public = { for zone, ids in local.pools.subnets.subnets_by_zone : zone => { id = ids[0] } } } }
    managedNodeGroups = local.groups.eks
    nodeGroups        = local.groups.self
    addons = [{
      name                = "aws-ebs-csi-driver"
      version             = ebsk8s_csi_addon.this.addon_version
      configurationValues = ebsk8s_csi_addon.this.configuration_values
    }]
  })
}
