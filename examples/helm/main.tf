# The driver from its Helm chart, for node groups that exist. Set KUBE_CONFIG_PATH to reach the cluster.

terraform {
  required_providers {
    ebsk8s = { source = "ebsk8s/ebsk8s" }
    helm   = { source = "hashicorp/helm", version = ">= 3.0" }
  }
}

variable "controller_role_arn" {
  description = "A role for service accounts (IRSA) that has AmazonEBSCSIDriverPolicy."
  type        = string
}

resource "ebsk8s_csi_addon" "this" {
  kubernetes_version = "1.33"
  chart_version      = "2.64.0"

  dynamic "node_group" {
    for_each = ["us-east-1a", "us-east-1b"]
    content {
      name           = "general-${node_group.value}"
      zones          = [node_group.value]
      instance_types = ["m6i.2xlarge", "m5d.2xlarge"]
      min_size       = 1
      max_size       = 6
    }
  }

  # Give your own values here, not to helm_release, so that they are checked with the generated ones.
  values = [yamlencode({
    controller = {
      serviceAccount = { annotations = { "eks.amazonaws.com/role-arn" = var.controller_role_arn } }
    }
    storageClasses = [{
      name        = "gp3"
      annotations = { "storageclass.kubernetes.io/is-default-class" = "true" }
      parameters  = { type = "gp3", encrypted = "true" }
    }]
  })]
}

resource "helm_release" "ebs" {
  name       = "aws-ebs-csi-driver"
  namespace  = "kube-system"
  repository = "https://kubernetes-sigs.github.io/aws-ebs-csi-driver"
  chart      = "aws-ebs-csi-driver"
  version    = ebsk8s_csi_addon.this.chart_version # install the version that was checked
  values     = [ebsk8s_csi_addon.this.configuration_values]
}
