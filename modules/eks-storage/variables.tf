variable "cluster_name" {
  description = "The EKS cluster's name."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[0-9A-Za-z][\\w-]{0,99}$", var.cluster_name))
    error_message = "Give the cluster's name, not its ARN or endpoint."
  }
}

variable "kubernetes_version" {
  description = "The nodes' Kubernetes version, such as \"1.33\". A new one rolls the nodes."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^1\\.\\d\\d+$", var.kubernetes_version))
    error_message = "Give a version such as \"1.33\". Quote it, or 1.30 becomes 1.3."
  }
}

variable "subnets_by_zone" {
  description = "Zone name to the ids of the nodes' subnets. The names must be known in the plan; the ids need not be."
  type        = map(list(string))
  nullable    = false

  validation {
    condition     = length(var.subnets_by_zone) > 0
    error_message = "Give at least one zone."
  }
}

variable "pools" {
  description = "The pools by name. Each becomes one managed node group in each zone, and its sizes count for each zone. README.md describes the keys."
  type = map(object({
    instance_types  = list(string)
    min_size        = optional(number, 1)
    max_size        = number
    zones           = optional(list(string))
    capacity_type   = optional(string, "ON_DEMAND")
    ami_type        = optional(string, "AL2023")
    release_version = optional(string)
    user_data       = optional(string)
    labels          = optional(map(string), {})
    taints          = optional(list(object({ key = string, value = optional(string), effect = string })), [])
    startup_taint   = optional(bool, false)
    disk_size       = optional(number, 20)
    disks = optional(map(object({
      size       = number
      type       = optional(string, "gp3")
      iops       = optional(number)
      throughput = optional(number)
    })), {})
    rules = optional(map(string), {})
  }))
  nullable = false

  validation {
    condition     = anytrue([for pool in values(var.pools) : pool.min_size > 0])
    error_message = "One pool needs a min_size of 1 or more, or the driver's controller has no node to start on."
  }

  validation {
    # A group's name is the pool's, the zone's and 26 characters from Terraform, and EKS takes 63.
    condition     = alltrue([for name in keys(var.pools) : can(regex("^[0-9A-Za-z][\\w-]{0,19}$", name))])
    error_message = "A pool's name has up to 20 letters, digits, hyphens and underscores."
  }

  validation {
    condition     = alltrue([for pool in values(var.pools) : can(regex("^(AL2023|Bottlerocket|BOTTLEROCKET)(_|$)", pool.ami_type))])
    error_message = "ami_type is AL2023, Bottlerocket, or one of their EKS AMI types, such as AL2023_x86_64_NVIDIA."
  }

  validation {
    condition     = alltrue([for pool in values(var.pools) : contains(["ON_DEMAND", "SPOT"], pool.capacity_type)])
    error_message = "capacity_type is ON_DEMAND or SPOT."
  }

  validation {
    condition = alltrue(flatten([for pool in values(var.pools) : [
      for device in keys(pool.disks) : can(regex(startswith(pool.ami_type, "AL2023") ? "^/dev/xvd[b-z]$" : "^/dev/xvd[c-z]$", device))
    ]]))
    error_message = "The keys of disks are devices from /dev/xvdb to /dev/xvdz, on Bottlerocket from /dev/xvdc. Size the image's own disk with disk_size."
  }

  validation {
    condition = alltrue(flatten([for pool in values(var.pools) : [
      for size in concat([pool.disk_size], [for disk in values(pool.disks) : disk.size]) : size >= 1 && floor(size) == size
    ]]))
    error_message = "A disk's size is a whole number of GiB."
  }
}

variable "other_groups" {
  description = "The cluster's node groups that this module does not make, by name. A limit holds for an instance type, so it must fit them too."
  type = map(object({
    instance_types = list(string)
    ami_type       = optional(string)
    extra_volumes  = optional(number, 0)
  }))
  default  = {}
  nullable = false
}

variable "kms_key_arns" {
  description = "Customer keys. The first encrypts new volumes and node disks. Keep an earlier key in the list while any volume or snapshot uses it."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for arn in var.kms_key_arns : can(regex("^arn:[\\w-]+:kms:[^:]+:[^:]+:key/", arn))])
    error_message = "Give each key's ARN. An IAM policy cannot name a key by its id or alias."
  }
}

# These are objects so that the plan knows whether there is a role, even while its ARN is unknown.

variable "node_role" {
  description = "An IAM role for the nodes, in place of a new one. Another role replaces every group."
  type        = object({ arn = string })
  default     = null

  validation {
    condition     = var.node_role == null || can(regex("^arn:[\\w-]+:iam::[^:]+:role/", var.node_role.arn))
    error_message = "Give the role's ARN."
  }
}

variable "controller_role" {
  description = "An IAM role for the driver's controller, in place of a new one. It must trust Pod Identity. It gets an inline policy for kms_key_arns, unless add_key_policy is false."
  type        = object({ arn = string, add_key_policy = optional(bool, true) })
  default     = null

  validation {
    condition     = var.controller_role == null || can(regex("^arn:[\\w-]+:iam::[^:]+:role/", var.controller_role.arn))
    error_message = "Give the role's ARN."
  }
}

variable "permissions_boundary" {
  description = "The ARN of a permissions boundary for the roles that the module makes."
  type        = string
  default     = null
}

variable "security_group_ids" {
  description = "The nodes' security groups. They take the place of the cluster's own, so list that one too."
  type        = list(string)
  default     = null
}

variable "storage_class" {
  description = "The encrypted gp3 class. Set default to false if the cluster has a default class, and create to false to make none."
  type = object({
    create         = optional(bool, true)
    name           = optional(string, "gp3")
    default        = optional(bool, true)
    reclaim_policy = optional(string, "Retain")
  })
  default  = {}
  nullable = false

  validation {
    condition     = contains(["Retain", "Delete"], var.storage_class.reclaim_policy)
    error_message = "reclaim_policy is Retain or Delete."
  }
}

variable "install_pod_identity_agent" {
  description = "False if the cluster has the add-on eks-pod-identity-agent already."
  type        = bool
  default     = true
  nullable    = false
}

variable "addon_version" {
  description = "The driver's version, such as v1.64.0-eksbuild.1. Unset, it is the newest that the provider knows at the first apply, and stays that."
  type        = string
  default     = null
}

variable "driver_values" {
  description = "Your own values for the driver, as YAML or JSON. Plans print them, so credentials are refused."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "vpc_cni_values" {
  description = "Values for the vpc-cni add-on, as YAML or JSON. With any, the module installs that add-on, they replace all of the CNI's settings, and the limits follow them."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "limit_strategy" {
  description = "How the driver gets its limits, as in ebsk8s_csi_addon."
  type        = string
  default     = null
}

variable "headroom" {
  description = "Slots to leave free on every node."
  type        = number
  default     = null
}

variable "autoscaler_version" {
  description = "Cluster Autoscaler's version, for its flags and for the rules."
  type        = string
  default     = null
}

variable "manifests" {
  description = "Workloads, claims and further classes, as YAML or JSON, for the rules to check against the pools."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "rules" {
  description = "Rule id to off, warning or error."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "tags" {
  description = "Tags for the groups, instances, node disks, roles and add-ons. A change rolls the nodes."
  type        = map(string)
  default     = {}
  nullable    = false
}
