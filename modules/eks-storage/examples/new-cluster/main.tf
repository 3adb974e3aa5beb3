module "storage" {
  source = "../.."

  cluster_name       = aws_eks_cluster.this.name
  kubernetes_version = aws_eks_cluster.this.version
  subnets_by_zone    = local.subnets_by_zone

  pools = {
    system = { instance_types = ["m7i.large", "m7a.large"], min_size = 1, max_size = 2 }
    db     = { instance_types = ["m5d.4xlarge", "m5.4xlarge"], min_size = 0, max_size = 4 }
  }
}

# For the storage class.
provider "kubernetes" {
  host                   = aws_eks_cluster.this.endpoint
  cluster_ca_certificate = base64decode(aws_eks_cluster.this.certificate_authority[0].data)

  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", aws_eks_cluster.this.name, "--output", "json"]
  }
}
