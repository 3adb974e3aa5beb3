# A new cluster from terraform-aws-modules/eks, in a VPC that exists, with pools as its managed node groups.
# For a cluster that is running, follow docs/guides/adoption.md: pools in place of its groups would destroy them.

terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = ">= 6.28" }
    ebsk8s = { source = "ebsk8s/ebsk8s" }
  }
}

variable "vpc_id" {
  type = string
}

variable "subnets_by_zone" {
  description = "Private subnets, as in { us-east-1a = [\"subnet-0123\"] }."
  type        = map(list(string))
}

locals {
  kubernetes_version = "1.33"
}

resource "ebsk8s_node_pool" "system" {
  name            = "system"
  instance_types  = ["m7i.large", "m6i.large"]
  subnets_by_zone = var.subnets_by_zone
  min_size        = 1
  max_size        = 2
}

resource "ebsk8s_node_pool" "db" {
  name            = "db"
  instance_types  = ["m5d.4xlarge", "m5.4xlarge"]
  subnets_by_zone = var.subnets_by_zone
  min_size        = 0
  max_size        = 4

  taint {
    key    = "dedicated"
    value  = "db"
    effect = "NoSchedule"
  }
}

resource "ebsk8s_csi_addon" "this" {
  kubernetes_version = local.kubernetes_version
  addon_version      = "v1.64.0-eksbuild.1"
  node_pools         = [ebsk8s_node_pool.system.spec, ebsk8s_node_pool.db.spec]
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"

  name               = "demo"
  kubernetes_version = local.kubernetes_version
  vpc_id             = var.vpc_id
  subnet_ids         = flatten(values(var.subnets_by_zone))
  enable_irsa        = false # the driver uses Pod Identity

  eks_managed_node_groups = merge(ebsk8s_node_pool.system.groups, ebsk8s_node_pool.db.groups)

  addons = {
    coredns                = {}
    kube-proxy             = {}
    eks-pod-identity-agent = { before_compute = true }
    vpc-cni                = { before_compute = true }
    aws-ebs-csi-driver = {
      addon_version            = ebsk8s_csi_addon.this.addon_version # install the version that was checked
      configuration_values     = ebsk8s_csi_addon.this.configuration_values
      pod_identity_association = [{ service_account = "ebs-csi-controller-sa", role_arn = aws_iam_role.ebs.arn }]
    }
  }
}

# These let Cluster Autoscaler grow a group from zero. The module has no input for them.
resource "aws_autoscaling_group_tag" "this" {
  for_each = merge(ebsk8s_node_pool.system.asg_tags, ebsk8s_node_pool.db.asg_tags)

  autoscaling_group_name = module.eks.eks_managed_node_groups[each.value.group].node_group_autoscaling_group_names[0]

  tag {
    key                 = each.value.key
    value               = each.value.value
    propagate_at_launch = false
  }
}

resource "aws_iam_role" "ebs" {
  name = "demo-ebs"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = ["sts:AssumeRole", "sts:TagSession"]
      Principal = { Service = "pods.eks.amazonaws.com" }
    }]
  })
}

resource "aws_iam_role_policy_attachment" "ebs" {
  role       = aws_iam_role.ebs.name
  policy_arn = "arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy"
}
