terraform {
  required_providers {
    helm = { source = "hashicorp/helm" }
  }
}

resource "helm_release" "this" {
  name  = "driver"
  chart = "./aws-ebs-csi-driver"
}
