# Applied at once, this replaces the pool's group. If that has nodes, add this pool beside it under another name,
# apply, drain the old one, and remove it in a later apply.
provider "ebsk8s" {
  aws {
    region = "us-east-1"
  }
}

resource "ebsk8s_node_pool" "db" {
  name           = "db"
  instance_types = ["m7i.xlarge"]

  subnets_by_zone = {
    "us-east-1b" = ["subnet-0bbbbbbbbbbbbbbbb"] # this subnet is in us-east-1b
  }
}
