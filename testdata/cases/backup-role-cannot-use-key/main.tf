module "vpc" {
  source          = "terraform-aws-modules/vpc/aws"
  version         = "~> 5.0"
  cidr            = "10.0.0.0/16"
  azs             = ["us-east-1a", "us-east-1b"]
  private_subnets = ["10.0.1.0/24", "10.0.2.0/24"]
}

module "eks" {
  source          = "terraform-aws-modules/eks/aws"
  version         = "~> 20.0"
  cluster_name    = "demo"
  cluster_version = "1.31"
  vpc_id          = module.vpc.vpc_id
  subnet_ids      = module.vpc.private_subnets
  cluster_addons = {
    aws-ebs-csi-driver = { service_account_role_arn = module.ebs.iam_role_arn }
  }
  eks_managed_node_groups = {
    a = { instance_types = ["m7i.large", "m7a.large"], subnet_ids = [module.vpc.private_subnets[0]], min_size = 2, desired_size = 2 }
  }
}

resource "aws_kms_key" "ebs" {}

module "ebs" {
  source    = "terraform-aws-modules/iam/aws//modules/iam-role-for-service-accounts-eks"
  version   = "~> 5.0"
  role_name = "ebs"
  attach_ebs_csi_policy = true
  ebs_csi_kms_cmk_ids   = [aws_kms_key.ebs.arn]
  oidc_providers = {
    main = { provider_arn = module.eks.oidc_provider_arn, namespace_service_accounts = ["kube-system:ebs-csi-controller-sa"] }
  }
}

module "velero" {
  source    = "terraform-aws-modules/iam/aws//modules/iam-role-for-service-accounts-eks"
  version   = "~> 5.0"
  role_name = "velero"
  attach_velero_policy  = true
  velero_s3_bucket_arns = ["arn:aws:s3:::backups"]
  oidc_providers = {
    main = { provider_arn = module.eks.oidc_provider_arn, namespace_service_accounts = ["velero:velero-server"] }
  }
}

resource "kubernetes_storage_class_v1" "gp3" {
  metadata { name = "gp3" }
  storage_provisioner = "ebs.csi.aws.com"
  volume_binding_mode = "WaitForFirstConsumer"
  parameters          = { type = "gp3", encrypted = "true", kmsKeyId = aws_kms_key.ebs.arn }
}

resource "helm_release" "velero" {
  name       = "velero"
  namespace  = "velero"
  repository = "https://vmware-tanzu.github.io/helm-charts"
  chart      = "velero"
  values = [yamlencode({
    serviceAccount = { server = { annotations = { "eks.amazonaws.com/role-arn" = module.velero.iam_role_arn } } }
    configuration  = { volumeSnapshotLocation = [{ name = "default", provider = "aws", config = { region = "us-east-1" } }] }
  })]
}
