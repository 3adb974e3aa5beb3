# On Kubernetes 1.34 and later the driver can keep each node's limit up to date, so it needs no fixed one.
# For that its plugin must reach instance metadata. On the host's network it does, and other pods still cannot.

terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = ">= 6.0" }
    ebsk8s = { source = "ebsk8s/ebsk8s" }
  }
}

variable "cluster_name" {
  description = "A cluster that runs Kubernetes 1.34."
  type        = string
}

variable "subnets_by_zone" {
  description = "Private subnets, as in { us-east-1a = [\"subnet-0123\"] }."
  type        = map(list(string))
}

variable "node_role_arn" {
  type = string
}

variable "controller_role_arn" {
  description = "A role for service accounts (IRSA) that has AmazonEBSCSIDriverPolicy."
  type        = string
}

resource "ebsk8s_node_pool" "general" {
  name            = "general"
  instance_types  = ["m6i.2xlarge", "m5.2xlarge"]
  subnets_by_zone = var.subnets_by_zone
  min_size        = 1
  max_size        = 6
  imds_hop_limit  = 1
}

resource "ebsk8s_csi_addon" "this" {
  kubernetes_version = "1.34"
  addon_version      = "v1.64.0-eksbuild.1"
  node_pools         = [ebsk8s_node_pool.general.spec]
  limit_strategy     = "driver"
  values             = [jsonencode({ node = { hostNetwork = true } })]
}

resource "aws_launch_template" "general" {
  name = "${var.cluster_name}-general"

  metadata_options {
    http_tokens                 = "required"
    http_put_response_hop_limit = ebsk8s_node_pool.general.imds_hop_limit
  }
}

resource "aws_eks_node_group" "general" {
  for_each = ebsk8s_node_pool.general.groups

  cluster_name           = var.cluster_name
  version                = ebsk8s_csi_addon.this.kubernetes_version
  node_role_arn          = var.node_role_arn
  node_group_name_prefix = "${each.value.name}-"
  subnet_ids             = each.value.subnet_ids
  instance_types         = each.value.instance_types
  ami_type               = each.value.ami_type

  launch_template {
    id      = aws_launch_template.general.id
    version = aws_launch_template.general.latest_version
  }

  scaling_config {
    min_size     = each.value.min_size
    max_size     = each.value.max_size
    desired_size = each.value.desired_size
  }

  # Other instance types replace a group. With a prefix for its name, the new one can be made first.
  lifecycle {
    create_before_destroy = true
    ignore_changes        = [scaling_config[0].desired_size] # the autoscaler's
  }
}

resource "aws_eks_addon" "ebs" {
  cluster_name             = var.cluster_name
  addon_name               = "aws-ebs-csi-driver"
  addon_version            = ebsk8s_csi_addon.this.addon_version # install the version that was checked
  configuration_values     = ebsk8s_csi_addon.this.configuration_values
  service_account_role_arn = var.controller_role_arn

  depends_on = [aws_eks_node_group.general]
}
