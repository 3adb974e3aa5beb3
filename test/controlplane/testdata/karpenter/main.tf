terraform {
  required_providers {
    ebsk8s = { source = "ebsk8s/ebsk8s" }
  }
}

locals {
  pools = {
    plain        = { tainted = false }
    spot         = { capacity_type = "SPOT", startup_taint = true }
    bottlerocket = { ami_type = "Bottlerocket" }
    windows      = { ami_type = "Windows2022" }
    mixed        = { instance_types = ["m7g.large", "m7i.large"] }
  }
  discovery = [{ tags = { "karpenter.sh/discovery" = "variety" } }]
}

resource "ebsk8s_node_pool" "all" {
  for_each = local.pools

  name           = each.key
  managed_by     = "karpenter"
  instance_types = try(each.value.instance_types, ["m6i.large", "m5.4xlarge"])
  zones          = ["eu-west-1a", "eu-west-1b"]
  ami_type       = try(each.value.ami_type, null)
  capacity_type  = try(each.value.capacity_type, null)
  startup_taint  = try(each.value.startup_taint, null)
  labels         = { rank = "1", stateful = "true" }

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
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"
  karpenter_version  = "1.14.0"
  limit_strategy     = "per_limit"
  node_pools         = [for pool in ebsk8s_node_pool.all : pool.spec]
}

output "manifest" {
  value = join("---\n", flatten([for name, pool in ebsk8s_node_pool.all : [
    yamlencode(provider::ebsk8s::karpenter_node_pool(pool, name)),
    yamlencode({
      apiVersion = "karpenter.k8s.aws/v1"
      kind       = "EC2NodeClass"
      metadata   = { name = name }
      spec = {
        role                       = "nodes"
        amiSelectorTerms           = [{ alias = "${lower(try(local.pools[name].ami_type, "AL2023"))}@latest" }]
        subnetSelectorTerms        = local.discovery
        securityGroupSelectorTerms = local.discovery
      }
    }),
  ]]))
}

output "addon" {
  value = {
    addon_version        = ebsk8s_csi_addon.this.addon_version
    configuration_values = ebsk8s_csi_addon.this.configuration_values
  }
}
