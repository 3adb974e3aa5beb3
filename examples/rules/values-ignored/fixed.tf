resource "ebsk8s_cluster_check" "this" {
  kubernetes_version = "1.33"
  addon_version      = "v1.64.0-eksbuild.1"
}
