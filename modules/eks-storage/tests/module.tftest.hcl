# These need no account and no cluster. The ebsk8s provider is the real one, so its rules run.

mock_provider "kubernetes" {}

mock_provider "aws" {
  mock_data "aws_partition" {
    defaults = { partition = "aws-cn" }
  }
  mock_data "aws_caller_identity" {
    defaults = { account_id = "123456789012" }
  }
  mock_data "aws_ebs_default_kms_key" {
    defaults = { key_arn = "alias/aws/ebs" }
  }
  mock_data "aws_kms_key" {
    defaults = { key_manager = "AWS" }
  }
  mock_data "aws_iam_roles" {
    defaults = { arns = ["arn:aws-cn:iam::123456789012:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"] }
  }
  mock_resource "aws_iam_role" {
    defaults = { arn = "arn:aws-cn:iam::123456789012:role/made" }
  }
  mock_resource "aws_launch_template" {
    defaults = { id = "lt-0123456789abcdef0", latest_version = 1 }
  }
  mock_resource "aws_eks_node_group" {
    defaults = { resources = [{ autoscaling_groups = [{ name = "eks-group" }], remote_access_security_group_id = "" }] }
  }
}

variables {
  cluster_name       = "demo"
  kubernetes_version = "1.33"
  subnets_by_zone    = { cn-north-1a = ["subnet-0a"], cn-north-1b = ["subnet-0b"] }
  pools = {
    db = { instance_types = ["m5d.4xlarge", "m5.4xlarge"], max_size = 4 }
  }
}

run "defaults" {
  command = plan

  assert {
    condition     = keys(aws_eks_node_group.this) == ["db-cn-north-1a", "db-cn-north-1b"] && one(aws_eks_node_group.this["db-cn-north-1b"].subnet_ids) == "subnet-0b"
    error_message = "Each zone must get a group in its own subnet."
  }
  assert {
    condition     = jsondecode(aws_eks_addon.driver.configuration_values).additionalDaemonSets["m5d-4xlarge"].volumeAttachLimit == 17
    error_message = "The add-on must get the safe limit."
  }
  assert {
    condition     = aws_autoscaling_group_tag.this["db-cn-north-1b|k8s.io/cluster-autoscaler/node-template/label/topology.kubernetes.io/zone"].tag[0].value == "cn-north-1b"
    error_message = "The autoscaler must learn each group's zone."
  }
  assert {
    condition     = alltrue([for given in concat(values(aws_iam_role_policy_attachment.node), aws_iam_role_policy_attachment.controller) : startswith(given.policy_arn, "arn:aws-cn:")])
    error_message = "The policies must be those of the account's partition."
  }
  assert {
    condition     = kubernetes_storage_class_v1.this[0].parameters == tomap({ type = "gp3", encrypted = "true" }) && kubernetes_storage_class_v1.this[0].reclaim_policy == "Retain"
    error_message = "The class must encrypt its volumes, and keep them."
  }
  assert {
    condition     = contains(output.cluster_autoscaler_args, "--balance-similar-node-groups=true") && length(aws_eks_addon.vpc_cni) == 0
    error_message = "The autoscaler must get its flags, and the CNI must be left alone."
  }
}

run "disks_lower_the_limit" {
  command = plan

  variables {
    pools = {
      db     = { instance_types = ["m5d.4xlarge"], max_size = 4, disks = { "/dev/xvdb" = { size = 100 }, "/dev/xvdc" = { size = 10 } } }
      rocket = { instance_types = ["m5.4xlarge"], max_size = 4, ami_type = "Bottlerocket", disk_size = 80, zones = ["cn-north-1a"] }
      shared = { instance_types = ["r5.4xlarge"], max_size = 4 }
    }
    other_groups = { old = { instance_types = ["r5.4xlarge"], extra_volumes = 3 } }
  }

  assert {
    condition     = output.limits == tomap({ "m5d.4xlarge" = 15, "m5.4xlarge" = 18, "r5.4xlarge" = 16 })
    error_message = "Each disk must take a slot."
  }
  assert {
    condition     = [for disk in aws_launch_template.this["db-cn-north-1a"].block_device_mappings : disk.ebs[0].volume_size] == [20, 100, 10]
    error_message = "The nodes must get the disks that were counted."
  }
  assert {
    condition     = aws_launch_template.this["rocket-cn-north-1a"].block_device_mappings[1].ebs[0].volume_size == 80 && !can(aws_eks_node_group.this["rocket-cn-north-1b"])
    error_message = "Bottlerocket's second disk must get disk_size, in the pool's zones alone."
  }
}

run "the_cni_gets_what_the_limits_count_on" {
  command = plan

  variables {
    vpc_cni_values = [jsonencode({ env = { MAX_ENI = "2", ENABLE_PREFIX_DELEGATION = "true" } })]
  }

  assert {
    condition     = output.limits["m5d.4xlarge"] == 23 && jsondecode(aws_eks_addon.vpc_cni[0].configuration_values).env.MAX_ENI == "2"
    error_message = "The limit and the CNI must agree."
  }
}

run "keys_and_existing_roles" {
  command = plan

  variables {
    kms_key_arns    = ["arn:aws-cn:kms:cn-north-1:123456789012:key/new", "arn:aws-cn:kms:cn-north-1:123456789012:key/old"]
    node_role       = { arn = "arn:aws-cn:iam::123456789012:role/nodes" }
    controller_role = { arn = "arn:aws-cn:iam::123456789012:role/platform/ebs" }
  }

  assert {
    condition     = length(aws_iam_role.node) + length(aws_iam_role.controller) == 0 && output.controller_role_arn == var.controller_role.arn && aws_eks_node_group.this["db-cn-north-1a"].node_role_arn == var.node_role.arn
    error_message = "The given roles must be used."
  }
  assert {
    condition     = aws_iam_role_policy.keys[0].role == "ebs" && alltrue([for allowed in jsondecode(aws_iam_role_policy.keys[0].policy).Statement : length(allowed.Resource) == 2])
    error_message = "The controller must keep the use of an earlier key."
  }
  assert {
    condition = toset([
      kubernetes_storage_class_v1.this[0].parameters.kmsKeyId, aws_kms_grant.autoscaling[0].key_id,
      aws_launch_template.this["db-cn-north-1a"].block_device_mappings[0].ebs[0].kms_key_id,
    ]) == toset([var.kms_key_arns[0]]) && contains(data.aws_iam_roles.autoscaling[0].arns, aws_kms_grant.autoscaling[0].grantee_principal)
    error_message = "Volumes, node disks and Auto Scaling must get the first key."
  }
}

run "a_default_key_that_nobody_may_use" {
  command = plan

  override_data {
    target = data.aws_kms_key.default
    values = { key_manager = "CUSTOMER" }
  }

  expect_failures = [data.aws_kms_key.default]
}

run "no_role_for_auto_scaling" {
  command = plan

  variables {
    kms_key_arns = ["arn:aws-cn:kms:cn-north-1:123456789012:key/new"]
  }

  override_data {
    target = data.aws_iam_roles.autoscaling
    values = { arns = [] }
  }

  expect_failures = [data.aws_iam_roles.autoscaling]
}

run "only_a_tainted_pool" {
  command = plan

  variables {
    pools = { db = { instance_types = ["m7i.large", "m7a.large"], max_size = 2, taints = [{ key = "db", effect = "NoSchedule" }] } }
  }

  expect_failures = [ebsk8s_csi_addon.this]
}

run "invalid_input" {
  command = plan

  variables {
    cluster_name       = "arn:aws:eks:us-east-1:123456789012:cluster/demo"
    kubernetes_version = 1.30
    kms_key_arns       = ["alias/disks"]
    node_role          = { arn = "nodes" }
    storage_class      = { reclaim_policy = "Keep" }
    pools              = { db = { instance_types = ["m5.large"], max_size = 1, disks = { "/dev/xvda" = { size = 50 } } } }
  }

  expect_failures = [var.cluster_name, var.kubernetes_version, var.kms_key_arns, var.node_role, var.storage_class, var.pools]
}
