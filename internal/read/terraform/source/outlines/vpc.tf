# terraform-aws-modules/vpc

variable "create_vpc" { default = true }
variable "azs" { default = [] }
variable "cidr" { default = "10.0.0.0/16" }
variable "secondary_cidr_blocks" { default = [] }

resource "aws_vpc" "this" {
  count = var.create_vpc ? 1 : 0
}

output "vpc_id" { value = try(aws_vpc.this[0].id, null) }
output "vpc_cidr_block" { value = var.cidr }
output "vpc_secondary_cidr_blocks" { value = var.secondary_cidr_blocks }
output "azs" { value = var.azs }
output "name" { value = var.name }

variable "private_subnets" { default = [] }
variable "private_subnet_ipv6_prefixes" { default = [] }

resource "aws_subnet" "private" {
  count             = var.create_vpc ? max(length(var.private_subnets), length(var.private_subnet_ipv6_prefixes)) : 0
  availability_zone = element(var.azs, count.index)
  cidr_block        = try(var.private_subnets[count.index], null)
}

output "private_subnets" { value = aws_subnet.private[*].id }
output "private_subnet_objects" { value = aws_subnet.private }
output "private_subnets_cidr_blocks" { value = var.private_subnets }

variable "public_subnets" { default = [] }
variable "public_subnet_ipv6_prefixes" { default = [] }

resource "aws_subnet" "public" {
  count             = var.create_vpc ? max(length(var.public_subnets), length(var.public_subnet_ipv6_prefixes)) : 0
  availability_zone = element(var.azs, count.index)
  cidr_block        = try(var.public_subnets[count.index], null)
}

output "public_subnets" { value = aws_subnet.public[*].id }
output "public_subnet_objects" { value = aws_subnet.public }
output "public_subnets_cidr_blocks" { value = var.public_subnets }

variable "intra_subnets" { default = [] }
variable "intra_subnet_ipv6_prefixes" { default = [] }

resource "aws_subnet" "intra" {
  count             = var.create_vpc ? max(length(var.intra_subnets), length(var.intra_subnet_ipv6_prefixes)) : 0
  availability_zone = element(var.azs, count.index)
  cidr_block        = try(var.intra_subnets[count.index], null)
}

output "intra_subnets" { value = aws_subnet.intra[*].id }
output "intra_subnet_objects" { value = aws_subnet.intra }
output "intra_subnets_cidr_blocks" { value = var.intra_subnets }

variable "database_subnets" { default = [] }
variable "database_subnet_ipv6_prefixes" { default = [] }

resource "aws_subnet" "database" {
  count             = var.create_vpc ? max(length(var.database_subnets), length(var.database_subnet_ipv6_prefixes)) : 0
  availability_zone = element(var.azs, count.index)
  cidr_block        = try(var.database_subnets[count.index], null)
}

output "database_subnets" { value = aws_subnet.database[*].id }
output "database_subnet_objects" { value = aws_subnet.database }
output "database_subnets_cidr_blocks" { value = var.database_subnets }

variable "elasticache_subnets" { default = [] }
variable "elasticache_subnet_ipv6_prefixes" { default = [] }

resource "aws_subnet" "elasticache" {
  count             = var.create_vpc ? max(length(var.elasticache_subnets), length(var.elasticache_subnet_ipv6_prefixes)) : 0
  availability_zone = element(var.azs, count.index)
  cidr_block        = try(var.elasticache_subnets[count.index], null)
}

output "elasticache_subnets" { value = aws_subnet.elasticache[*].id }
output "elasticache_subnet_objects" { value = aws_subnet.elasticache }
output "elasticache_subnets_cidr_blocks" { value = var.elasticache_subnets }

variable "redshift_subnets" { default = [] }
variable "redshift_subnet_ipv6_prefixes" { default = [] }

resource "aws_subnet" "redshift" {
  count             = var.create_vpc ? max(length(var.redshift_subnets), length(var.redshift_subnet_ipv6_prefixes)) : 0
  availability_zone = element(var.azs, count.index)
  cidr_block        = try(var.redshift_subnets[count.index], null)
}

output "redshift_subnets" { value = aws_subnet.redshift[*].id }
output "redshift_subnet_objects" { value = aws_subnet.redshift }
output "redshift_subnets_cidr_blocks" { value = var.redshift_subnets }
