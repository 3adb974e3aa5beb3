# Two clusters built from the node group submodules of terraform-aws-modules/eks, without ebsk8s: a sound one and a faulty one.

locals {
  role = "arn:aws:iam::123456789012:role/any"
  values = {
    sound  = { node = { volumeAttachLimit = 18 } }
    faulty = { node = { volumeAttachLimit = 19, enableWindows = false } }
  }
}

resource "aws_vpc" "this" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "this" {
  for_each = { us-east-1a = "10.0.0.0/20", us-east-1b = "10.0.16.0/20" }

  vpc_id            = aws_vpc.this.id
  availability_zone = each.key
  cidr_block        = each.value
}

resource "aws_eks_cluster" "this" {
  for_each = local.values

  name     = each.key
  version  = "1.33"
  role_arn = local.role

  vpc_config {
    subnet_ids = values(aws_subnet.this)[*].id
  }
}

resource "aws_eks_addon" "ebs" {
  for_each = local.values

  cluster_name             = aws_eks_cluster.this[each.key].id
  addon_name               = "aws-ebs-csi-driver"
  addon_version            = "v1.64.0-eksbuild.1"
  configuration_values     = jsonencode(each.value)
  service_account_role_arn = local.role
}

# An m5.4xlarge has 19 safe slots with one disk, and 18 with two.

module "sound_managed" {
  source   = "./eks/modules/eks-managed-node-group"
  for_each = aws_subnet.this

  name                 = "m-${each.key}"
  cluster_name         = aws_eks_cluster.this["sound"].id
  kubernetes_version   = "1.33"
  cluster_service_cidr = "172.20.0.0/16"
  subnet_ids           = [each.value.id]
  ami_type             = "BOTTLEROCKET_x86_64"
  instance_types       = ["m5.4xlarge"]
}

module "sound_self" {
  source   = "./eks/modules/self-managed-node-group"
  for_each = toset(["us-east-1a"])

  name                 = "s-${each.key}"
  cluster_name         = aws_eks_cluster.this["sound"].name
  kubernetes_version   = "1.33"
  cluster_endpoint     = "https://127.0.0.1"
  cluster_auth_base64  = "Y2E="
  cluster_service_cidr = "172.20.0.0/16"
  create_access_entry  = false
  subnet_ids           = [aws_subnet.this[each.key].id]
  ami_type             = "AL2023_x86_64_STANDARD"
  instance_type        = "m5.4xlarge"
}

# In two zones, with a second disk.
module "faulty_managed" {
  source = "./eks/modules/eks-managed-node-group"

  name                  = "managed"
  cluster_name          = aws_eks_cluster.this["faulty"].id
  kubernetes_version    = "1.33"
  cluster_service_cidr  = "172.20.0.0/16"
  subnet_ids            = [aws_subnet.this["us-east-1a"].id, aws_subnet.this["us-east-1b"].id]
  ami_type              = "AL2023_x86_64_STANDARD"
  instance_types        = ["m5.4xlarge"]
  taints                = { db = { key = "dedicated", value = "db", effect = "NO_SCHEDULE" } }
  block_device_mappings = { data = { device_name = "/dev/xvdb", ebs = { volume_size = 50 } } }
}

# On a system for which the plugin is switched off.
module "faulty_windows" {
  source = "./eks/modules/eks-managed-node-group"

  name                           = "windows"
  cluster_name                   = aws_eks_cluster.this["faulty"].id
  kubernetes_version             = "1.33"
  cluster_service_cidr           = "172.20.0.0/16"
  subnet_ids                     = [aws_subnet.this["us-east-1a"].id]
  ami_type                       = "WINDOWS_CORE_2022_x86_64"
  use_latest_ami_release_version = false
  instance_types                 = ["m5.4xlarge"]
}

# In two zones, on an image with two disks.
module "faulty_self" {
  source = "./eks/modules/self-managed-node-group"

  name                 = "self"
  cluster_name         = aws_eks_cluster.this["faulty"].name
  kubernetes_version   = "1.33"
  cluster_endpoint     = "https://127.0.0.1"
  cluster_auth_base64  = "Y2E="
  cluster_service_cidr = "172.20.0.0/16"
  create_access_entry  = false
  subnet_ids           = [aws_subnet.this["us-east-1a"].id, aws_subnet.this["us-east-1b"].id]
  ami_type             = "BOTTLEROCKET_x86_64"
  instance_type        = "m5.4xlarge"
}
