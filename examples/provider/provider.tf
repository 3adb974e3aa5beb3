provider "ebsk8s" {
  # A type that the catalog lacks. Most users need no block at all.
  instance_type {
    name            = "p2.xlarge"
    attachment_kind = "xen"
    slots           = 39
    architecture    = "amd64"
  }
}

data "ebsk8s_attach_limit" "gpu" {
  instance_type = "p2.xlarge"
}
