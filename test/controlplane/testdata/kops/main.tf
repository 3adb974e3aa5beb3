terraform {
  required_providers {
    ebsk8s = { source = "ebsk8s/ebsk8s" }
  }
}

locals {
  zones = ["eu-west-1a", "eu-west-1b"]
  pools = {
    plain    = { tainted = false }
    spot     = { capacity_type = "SPOT", min_size = 0 }
    tuned    = { max_pods = 20, imds_hop_limit = 2, startup_taint = true }
    one-type = { instance_types = ["m6i.large"], tainted = false }
  }
}

resource "ebsk8s_node_pool" "all" {
  for_each = local.pools

  name           = each.key
  managed_by     = "kops"
  instance_types = try(each.value.instance_types, ["m6i.large", "m5.large"])
  zones          = local.zones
  min_size       = try(each.value.min_size, 1)
  max_size       = 3
  capacity_type  = try(each.value.capacity_type, null)
  max_pods       = try(each.value.max_pods, null)
  imds_hop_limit = try(each.value.imds_hop_limit, null)
  startup_taint  = try(each.value.startup_taint, null)
  labels         = { rank = "1", stateful = "true" }
  tags           = { team = "data" }

  dynamic "taint" {
    for_each = try(each.value.tainted, true) ? { dedicated = "db", bare = null } : {}
    content {
      key    = taint.key
      value  = taint.value
      effect = "NO_EXECUTE"
    }
  }
}

data "ebsk8s_attach_limits" "all" {
  instance_types = ["m6i.large", "m5.large"]
}

output "manifest" {
  value = join("---\n", [for object in flatten([
    {
      apiVersion = "kops.k8s.io/v1alpha2"
      kind       = "Cluster"
      metadata   = { name = "variety.k8s.local" }
      spec = {
        kubernetesVersion = "1.34.1"
        networking        = { amazonvpc = {} }
        subnets           = [for zone in local.zones : { name = zone, zone = zone, type = "Public" }]
        cloudConfig       = { awsEBSCSIDriver = { volumeAttachLimit = data.ebsk8s_attach_limits.all.minimum } }
      }
    },
    [for pool in ebsk8s_node_pool.all : provider::ebsk8s::kops_instance_groups(pool, "variety.k8s.local")],
  ]) : yamlencode(object)])
}
