# aws-ia/eks-blueprints-addons

variable "eks_addons" { default = {} }
variable "helm_releases" { default = {} }
variable "enable_cluster_autoscaler" { default = false }
variable "enable_karpenter" { default = false }
variable "enable_kube_prometheus_stack" { default = false }
variable "enable_velero" { default = false }

resource "aws_eks_addon" "this" {
  for_each = var.eks_addons

  cluster_name             = var.cluster_name
  addon_name               = try(each.value.name, each.key)
  addon_version            = try(each.value.addon_version, null)
  configuration_values     = try(each.value.configuration_values, null)
  service_account_role_arn = try(each.value.service_account_role_arn, null)
  pod_identity_association = try(each.value.pod_identity_association, null)
}

resource "helm_release" "this" {
  for_each = var.helm_releases

  name          = try(each.value.name, each.key)
  namespace     = try(each.value.namespace, null)
  repository    = try(each.value.repository, null)
  chart         = each.value.chart
  version       = try(each.value.chart_version, null)
  values        = try(each.value.values, [])
  set           = try(each.value.set, [])
  set_sensitive = try(each.value.set_sensitive, [])

  depends_on = [aws_eks_addon.this]
}

module "cluster_autoscaler" {
  source = "eks-blueprints-addon"

  create         = var.enable_cluster_autoscaler
  create_release = var.create_kubernetes_resources
  chart          = try(var.cluster_autoscaler.chart, "cluster-autoscaler")
  chart_version  = try(var.cluster_autoscaler.chart_version, "9.35.0")
  values         = try(var.cluster_autoscaler.values, [])
  set_sensitive  = try(var.cluster_autoscaler.set_sensitive, [])
  set = concat(
    [{ name = "image.tag", value = try(var.cluster_autoscaler.image_tag_override, "v${var.cluster_version}.0") }],
    try(var.cluster_autoscaler.set, []),
  )
}

module "karpenter" {
  source = "eks-blueprints-addon"

  create         = var.enable_karpenter
  create_release = var.create_kubernetes_resources
  chart          = try(var.karpenter.chart, "karpenter")
  chart_version  = try(var.karpenter.chart_version, "0.37.0")
  values         = try(var.karpenter.values, [])
  set            = try(var.karpenter.set, [])
}

module "kube_prometheus_stack" {
  source = "eks-blueprints-addon"

  create         = var.enable_kube_prometheus_stack
  create_release = var.create_kubernetes_resources
  name           = try(var.kube_prometheus_stack.name, "kube-prometheus-stack")
  namespace      = try(var.kube_prometheus_stack.namespace, "kube-prometheus-stack")
  chart          = try(var.kube_prometheus_stack.chart, "kube-prometheus-stack")
  values         = try(var.kube_prometheus_stack.values, [])
  set            = try(var.kube_prometheus_stack.set, [])
}

# The module's own statements for Velero allow nothing on keys.
module "velero" {
  source = "eks-blueprints-addon"

  create         = var.enable_velero
  create_release = var.create_kubernetes_resources
  name           = try(var.velero.name, "velero")
  namespace      = try(var.velero.namespace, "velero")
  chart          = try(var.velero.chart, "velero")
  values         = try(var.velero.values, [])
  set = concat([
    { name = "serviceAccount.server.name", value = try(var.velero.service_account_name, "velero-server") },
    { name = "configuration.provider", value = "aws" },
    { name = "credentials.useSecret", value = "false" },
  ], try(var.velero.set, []))

  set_irsa_names            = ["serviceAccount.server.annotations.eks\\.amazonaws\\.com/role-arn"]
  create_role               = try(var.velero.create_role, true)
  role_policies             = try(var.velero.role_policies, {})
  policy_statements         = try(var.velero.policy_statements, [])
  source_policy_documents   = try(var.velero.source_policy_documents, [])
  override_policy_documents = try(var.velero.override_policy_documents, [])
}

output "eks_addons" { value = aws_eks_addon.this }
