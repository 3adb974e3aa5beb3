provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
}

resource "aws_eks_cluster" "this" {
  for_each = toset(["blue", "green"])
  name     = each.key
  role_arn = "arn:aws:iam::111122223333:role/cluster"

  vpc_config {
    subnet_ids = ["subnet-1", "subnet-2"]
  }
}

provider "helm" {
  kubernetes = { host = aws_eks_cluster.this["blue"].endpoint }
}

provider "helm" {
  alias      = "green"
  kubernetes = { host = aws_eks_cluster.this["green"].endpoint }
}

provider "helm" {
  alias = "third"
  kubernetes = {
    host = "https://127.0.0.1:1"
    exec = {
      api_version = "client.authentication.k8s.io/v1"
      command     = "false"
      args        = ["eks", "get-token", "--cluster-name", "elsewhere"]
    }
  }
}

resource "helm_release" "driver" {
  name  = "driver"
  chart = "./aws-ebs-csi-driver"
}

resource "helm_release" "elsewhere" {
  provider = helm.third
  name     = "driver"
  chart    = "./aws-ebs-csi-driver"
}

module "driver" {
  source    = "./driver"
  providers = { helm = helm.green }
}
