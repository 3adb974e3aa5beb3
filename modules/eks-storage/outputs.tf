output "cluster_autoscaler_args" {
  description = "Flags under which Cluster Autoscaler finds the groups, balances a pool's zones and waits out the start-up taint."
  value = concat(
    ["--node-group-auto-discovery=asg:tag=k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/${var.cluster_name}"],
    ebsk8s_csi_addon.this.cluster_autoscaler_args,
  )
}

output "limits" {
  description = "Instance type to the most volumes that a node takes."
  value       = ebsk8s_csi_addon.this.limits
}

output "node_groups" {
  description = "The groups by pool and zone, as in db-us-east-1a, with their names in EKS and in Auto Scaling."
  value = { for key, group in aws_eks_node_group.this : key => {
    name                   = group.node_group_name
    arn                    = group.arn
    autoscaling_group_name = group.resources[0].autoscaling_groups[0].name
  } }
}

output "node_role_arn" {
  description = "The nodes' role."
  value       = local.node_role_arn
}

output "controller_role_arn" {
  description = "The role of the driver's controller."
  value       = one(aws_eks_addon.driver.pod_identity_association[*].role_arn)
}

output "storage_class_name" {
  description = "The class's name, or null if the module makes none. What uses it waits for the driver."
  value       = one(kubernetes_storage_class_v1.this[*].metadata[0].name)
}

output "findings" {
  description = "What the rules found, notes included."
  value       = ebsk8s_csi_addon.this.findings
}

output "not_checked" {
  description = "The rules that lacked an input."
  value       = ebsk8s_csi_addon.this.not_checked
}
