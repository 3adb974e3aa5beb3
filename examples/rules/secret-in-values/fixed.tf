variable "cost_centre" {
  default   = "4711"
  sensitive = true
}

# The add-on now takes sensitive_configuration_values.
resource "ebsk8s_csi_addon" "this" {
  sensitive_values = [jsonencode({ controller = { extraVolumeTags = { cost-centre = var.cost_centre } } })]
}
