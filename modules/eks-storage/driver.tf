# The driver with a safe limit for each instance type, the add-ons that it depends on, and its class.

resource "ebsk8s_csi_addon" "this" {
  kubernetes_version = var.kubernetes_version
  addon_version      = var.addon_version
  autoscaler_version = var.autoscaler_version
  node_pools         = [for pool in ebsk8s_node_pool.this : pool.spec]
  values             = var.driver_values
  vpc_cni_values     = var.vpc_cni_values
  limit_strategy     = var.limit_strategy
  headroom           = var.headroom
  manifests          = concat(var.storage_class.create ? [jsonencode(local.class)] : [], var.manifests)
  rules              = var.rules
  partial            = length(var.other_groups) > 0

  # Only their slots are described, so the rules about their zones would have nothing to go on.
  dynamic "node_group" {
    for_each = var.other_groups
    content {
      name           = node_group.key
      instance_types = node_group.value.instance_types
      ami_type       = node_group.value.ami_type
      extra_volumes  = node_group.value.extra_volumes
      rules          = { group-spans-zones = "off" }
    }
  }

  # The rules would take a role for one without policies if they were not shown any, so an existing one is left out.
  dynamic "controller_role" {
    for_each = aws_iam_role.controller
    content {
      trust_policy       = controller_role.value.assume_role_policy
      policy_arns        = [aws_iam_role_policy_attachment.controller[0].policy_arn]
      pod_identity       = true
      pod_identity_agent = var.install_pod_identity_agent ? true : null
    }
  }

  lifecycle {
    precondition {
      condition = length(var.other_groups) > 0 || anytrue([for pool in values(var.pools) : pool.min_size > 0 && alltrue([
        for taint in pool.taints : taint.key == "CriticalAddonsOnly" || can(regex("(?i)^prefer", taint.effect))
      ])])
      error_message = "One pool needs a min_size of 1 or more and no taint but CriticalAddonsOnly. Otherwise CoreDNS has no node, and the driver cannot reach EC2."
    }
  }
}

resource "aws_eks_addon" "driver" {
  cluster_name         = var.cluster_name
  addon_name           = "aws-ebs-csi-driver"
  addon_version        = ebsk8s_csi_addon.this.addon_version
  configuration_values = ebsk8s_csi_addon.this.configuration_values
  tags                 = var.tags

  pod_identity_association {
    service_account = "ebs-csi-controller-sa"
    role_arn        = var.controller_role == null ? aws_iam_role.controller[0].arn : var.controller_role.arn
  }

  # The controller needs a node and its credentials to become ready. And a limit may rise only once the nodes have rolled.
  depends_on = [aws_eks_node_group.this, aws_eks_addon.pod_identity_agent, aws_iam_role_policy_attachment.controller]
}

resource "aws_eks_addon" "pod_identity_agent" {
  count = var.install_pod_identity_agent ? 1 : 0

  cluster_name = var.cluster_name
  addon_name   = "eks-pod-identity-agent"
  preserve     = true # other workloads may have come to depend on it
  tags         = var.tags
}

resource "aws_eks_addon" "vpc_cni" {
  count = length(var.vpc_cni_values) > 0 ? 1 : 0

  cluster_name                = var.cluster_name
  addon_name                  = "vpc-cni"
  configuration_values        = ebsk8s_csi_addon.this.vpc_cni_configuration_values
  resolve_conflicts_on_create = "OVERWRITE" # EKS starts a cluster with a CNI that is no add-on
  preserve                    = true        # without a CNI, no pod starts
  tags                        = var.tags
}

locals {
  # The key is not in here: while its ARN was unknown, the driver's values would be too.
  class = {
    apiVersion = "storage.k8s.io/v1"
    kind       = "StorageClass"
    metadata = {
      name        = var.storage_class.name
      annotations = { "storageclass.kubernetes.io/is-default-class" = tostring(var.storage_class.default) }
    }
    provisioner       = "ebs.csi.aws.com"
    volumeBindingMode = "WaitForFirstConsumer"
    parameters        = { type = "gp3", encrypted = "true" }
  }
}

# The add-on can make a default class, but not an encrypted one.
resource "kubernetes_storage_class_v1" "this" {
  count = var.storage_class.create ? 1 : 0

  metadata {
    name        = local.class.metadata.name
    annotations = local.class.metadata.annotations
  }

  storage_provisioner    = local.class.provisioner
  volume_binding_mode    = local.class.volumeBindingMode
  reclaim_policy         = var.storage_class.reclaim_policy
  allow_volume_expansion = true
  parameters             = merge(local.class.parameters, local.has_key ? { kmsKeyId = local.kms_key_arn } : {})

  # A volume that is asked for too early is made, and then deleted for want of its key.
  depends_on = [aws_eks_addon.driver, aws_iam_role_policy.keys]
}
