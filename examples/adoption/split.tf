locals {
  db_nodes = { us-east-1a = 1, us-east-1b = 1, us-east-1c = 0 }

  db_by_zone = {
    for key, group in provider::ebsk8s::per_zone({ db = local.db }, local.subnets_by_zone) :
    key => merge(group, {
      min_size     = local.db_nodes[group.zone]
      desired_size = local.db_nodes[group.zone]
      max_size     = 2
    })
  }
}
