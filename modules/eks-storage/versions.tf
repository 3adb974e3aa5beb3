terraform {
  required_version = ">= 1.5.7"

  required_providers {
    aws        = { source = "hashicorp/aws", version = ">= 6.0" }
    ebsk8s     = { source = "ebsk8s/ebsk8s" }
    kubernetes = { source = "hashicorp/kubernetes", version = ">= 2.20" }
  }
}
