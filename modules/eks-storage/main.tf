# The pools, and a managed node group for each in each of its zones.

resource "ebsk8s_node_pool" "this" {
  for_each = var.pools

  name           = each.key
  instance_types = each.value.instance_types
  min_size       = each.value.min_size
  max_size       = each.value.max_size
  capacity_type  = each.value.capacity_type
  ami_type       = each.value.ami_type
  labels         = each.value.labels
  startup_taint  = each.value.startup_taint
  extra_volumes  = length(each.value.disks)
  imds_hop_limit = 1 # keeps pods from the nodes' role

  # One more instance type looks harmless, and would take every node of the pool.
  rules = merge({ pool-replaced = "error" }, var.rules, each.value.rules)

  subnets_by_zone = {
    for zone in each.value.zones == null ? keys(var.subnets_by_zone) : each.value.zones : zone => var.subnets_by_zone[zone]
  }

  dynamic "taint" {
    for_each = each.value.taints
    content {
      key    = taint.value.key
      value  = taint.value.value
      effect = taint.value.effect
    }
  }

  lifecycle {
    precondition {
      condition     = each.value.zones == null ? true : length(setsubtract(each.value.zones, keys(var.subnets_by_zone))) == 0
      error_message = "Pool ${each.key} names a zone that subnets_by_zone lacks."
    }
  }
}

locals {
  pool_of = merge([for name, pool in ebsk8s_node_pool.this : { for group in keys(pool.groups) : group => name }]...)

  # Bottlerocket keeps its system on the first disk, at the image's size, and containers on the second.
  disks = { for name, pool in var.pools : name => merge(
    { "/dev/xvda" = { size = null, type = "gp3", iops = null, throughput = null } },
    { (startswith(pool.ami_type, "AL2023") ? "/dev/xvda" : "/dev/xvdb") = { size = pool.disk_size, type = "gp3", iops = null, throughput = null } },
    pool.disks,
  ) }
}

# There is one for each group, under the group's key, so that ebsk8s check can tell in a first plan which is whose.
resource "aws_launch_template" "this" {
  for_each = local.pool_of

  name_prefix            = "${substr(var.cluster_name, 0, 60)}-${each.key}-"
  update_default_version = true
  vpc_security_group_ids = var.security_group_ids
  user_data              = var.pools[each.value].user_data == null ? null : base64encode(var.pools[each.value].user_data)
  tags                   = var.tags

  dynamic "block_device_mappings" {
    for_each = local.disks[each.value]
    iterator = disk
    content {
      device_name = disk.key
      ebs {
        volume_size           = disk.value.size
        volume_type           = disk.value.type
        iops                  = disk.value.iops
        throughput            = disk.value.throughput
        encrypted             = true
        kms_key_id            = local.kms_key_arn
        delete_on_termination = true
      }
    }
  }

  metadata_options {
    http_endpoint               = "enabled"
    http_tokens                 = "required"
    http_put_response_hop_limit = ebsk8s_node_pool.this[each.value].imds_hop_limit
  }

  dynamic "tag_specifications" {
    for_each = length(var.tags) > 0 ? ["instance", "volume"] : []
    content {
      resource_type = tag_specifications.value
      tags          = var.tags
    }
  }
}

resource "aws_eks_node_group" "this" {
  for_each = merge([for pool in ebsk8s_node_pool.this : pool.groups]...)

  cluster_name           = var.cluster_name
  node_group_name_prefix = "${each.key}-"
  node_role_arn          = local.node_role_arn
  subnet_ids             = each.value.subnet_ids
  instance_types         = each.value.instance_types
  ami_type               = each.value.ami_type
  capacity_type          = each.value.capacity_type
  labels                 = each.value.labels
  version                = var.kubernetes_version
  release_version        = var.pools[local.pool_of[each.key]].release_version
  tags                   = var.tags

  launch_template {
    id      = aws_launch_template.this[each.key].id
    version = aws_launch_template.this[each.key].latest_version
  }

  scaling_config {
    min_size     = each.value.min_size
    max_size     = each.value.max_size
    desired_size = each.value.desired_size
  }

  dynamic "taint" {
    for_each = each.value.taints
    content {
      key    = taint.value.key
      value  = taint.value.value
      effect = taint.value.effect
    }
  }

  lifecycle {
    create_before_destroy = true
    ignore_changes        = [scaling_config[0].desired_size] # the autoscaler's
  }

  # A node needs its permissions and its key to start, and the CNI's settings that the limits rely on.
  depends_on = [aws_iam_role_policy_attachment.node, aws_kms_grant.autoscaling, aws_eks_addon.vpc_cni]
}

# From these, Cluster Autoscaler learns what a node of an empty group would be like.
resource "aws_autoscaling_group_tag" "this" {
  for_each = merge([for pool in ebsk8s_node_pool.this : pool.asg_tags]...)

  autoscaling_group_name = aws_eks_node_group.this[each.value.group].resources[0].autoscaling_groups[0].name

  tag {
    key                 = each.value.key
    value               = each.value.value
    propagate_at_launch = false
  }
}
