provider "ebsk8s" {
  aws {
    region = "us-east-1"
  }
}

resource "ebsk8s_node_pool" "db" {
  name           = "db"
  instance_types = ["m7i.xlarge"]
  zones          = ["us-east-1a", "us-east-1b"]
}
