variable "cost_centre" {
  default   = "4711"
  sensitive = true
}

resource "ebsk8s_csi_addon" "this" {
  values = [jsonencode({ controller = { extraVolumeTags = { cost-centre = var.cost_centre } } })]
}
