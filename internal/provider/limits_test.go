package provider_test

import (
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
)

func hasNumber(address, attribute string, want int64) statecheck.StateCheck {
	return statecheck.ExpectKnownValue(address, tfjsonpath.New(attribute), knownvalue.Int64Exact(want))
}

func TestAttachLimit(t *testing.T) {
	const db = "data.ebsk8s_attach_limit.db"
	acceptance(t, resource.TestStep{
		Config: `
			provider "ebsk8s" {
				instance_type {
					name            = "z9.large"
					attachment_kind = "shared"
					slots           = 20
					max_enis        = 4
					ipv4_per_eni    = 10
				}
				instance_type {
					name  = "C5.4xlarge"
					slots = 25
				}
			}
			data "ebsk8s_attach_limit" "db" { instance_type = "M5d.4xlarge " }
			data "ebsk8s_attach_limit" "added" { instance_type = "z9.large" }
			data "ebsk8s_attach_limit" "corrected" { instance_type = "c5.4xlarge" }
			data "ebsk8s_attach_limit" "full" { instance_type = "d3.8xlarge" }
			data "ebsk8s_attach_limit" "tuned" {
				instance_type = "m6a.4xlarge"
				ami_type      = "BOTTLEROCKET_x86_64"
				extra_volumes = 1
				max_pods      = 110
				headroom      = 2
				network {
					eni_bound         = "max_pods"
					prefix_delegation = true
					custom_networking = true
					pod_eni           = true
					extra_enis        = 1
				}
			}`,
		ConfigStateChecks: []statecheck.StateCheck{
			hasNumber(db, "limit", 17), hasNumber(db, "slots", 25), hasNumber(db, "system_volumes", 1),
			hasNumber(db, "network_interfaces", 8), hasNumber(db, "driver_default", 24),
			statecheck.ExpectKnownValue(db, tfjsonpath.New("attachment_kind"), knownvalue.StringExact("shared")),
			statecheck.ExpectKnownValue(db, tfjsonpath.New("explanation"), knownvalue.StringRegexp(regexp.MustCompile(`25 slots .* = 17.*assumes.*To raise`))),
			hasNumber("data.ebsk8s_attach_limit.added", "limit", 16),
			hasNumber("data.ebsk8s_attach_limit.corrected", "limit", 17),
			hasNumber("data.ebsk8s_attach_limit.full", "limit", 0),
			hasNumber("data.ebsk8s_attach_limit.tuned", "limit", 27-3-3-2),
		},
	})
}

func TestAttachLimits(t *testing.T) {
	acceptance(t, resource.TestStep{
		Config: `
			data "ebsk8s_attach_limits" "all" {}
			data "ebsk8s_attach_limits" "some" {
				instance_types = ["D3.*", "m5.large"]
				min_limit      = 10
			}`,
		ConfigStateChecks: []statecheck.StateCheck{
			statecheck.ExpectKnownValue("data.ebsk8s_attach_limits.all", tfjsonpath.New("limits"), knownvalue.MapSizeExact(len(catalog.Embedded().Names()))),
			hasNumber("data.ebsk8s_attach_limits.all", "minimum", 0),
			statecheck.ExpectKnownValue("data.ebsk8s_attach_limits.some", tfjsonpath.New("limits"), knownvalue.MapExact(map[string]knownvalue.Check{
				"d3.xlarge": knownvalue.Int64Exact(20), "d3.2xlarge": knownvalue.Int64Exact(17), "d3.4xlarge": knownvalue.Int64Exact(11),
				"m5.large": knownvalue.Int64Exact(24),
			})),
			hasNumber("data.ebsk8s_attach_limits.some", "minimum", 11),
		},
	})
}

func TestAttachLimitFunction(t *testing.T) {
	needFunctions(t)
	is := func(name string, want int64) statecheck.StateCheck {
		return statecheck.ExpectKnownOutputValue(name, knownvalue.Int64Exact(want))
	}
	acceptance(t, resource.TestStep{
		Config: `
			output "plain" { value = provider::ebsk8s::attach_limit(" M5D.4xlarge") }
			output "none" { value = provider::ebsk8s::attach_limit("m5d.4xlarge", {}) }
			resource "terraform_data" "late" { input = 2 }
			output "late" { value = provider::ebsk8s::attach_limit("m5d.4xlarge", { headroom = terraform_data.late.output }) }
			output "quoted" { value = provider::ebsk8s::attach_limit("m5d.4xlarge", tomap({ ami_type = "Bottlerocket", headroom = 1 })) }
			output "network" { value = provider::ebsk8s::attach_limit("m5d.4xlarge", { max_pods = null, network = { max_enis = 3, ipv6 = false } }) }
			output "row" { value = provider::ebsk8s::attach_limit("p2.xlarge", { instance_type = { attachment_kind = "xen", slots = 39 } }) }`,
		ConfigStateChecks: []statecheck.StateCheck{is("plain", 17), is("none", 17), is("late", 15), is("quoted", 15), is("network", 22), is("row", 38)},
	})
}

func TestFunctionsRefuseBadArguments(t *testing.T) {
	needFunctions(t)
	t.Parallel()
	outcome := configured(t, `
		output "a" { value = provider::ebsk8s::attach_limit("m5.lage") }
		output "b" { value = provider::ebsk8s::attach_limit("m5.large", { headrom = 1 }) }
		output "c" { value = provider::ebsk8s::attach_limit("m5.large", { network = { maxenis = 1 } }) }
		output "d" { value = provider::ebsk8s::attach_limit("m5.large", { headroom = -1 }) }
		output "e" { value = provider::ebsk8s::attach_limit("m5.large", { headroom = 1.5 }) }
		output "f" { value = provider::ebsk8s::attach_limit("m5.large", "Bottlerocket") }
		output "g" { value = provider::ebsk8s::attach_limit("m5.large", { network = { cni = "flannel" } }) }
		output "h" { value = provider::ebsk8s::attach_limit("m5.large", {}, {}) }
		output "j" { value = provider::ebsk8s::attach_limit("m5.large", null) }
		output "i" { value = provider::ebsk8s::eksctl_node_groups({ spec = "db", subnets_by_zone = null, tags = null }) }
	`).Try("plan")
	for _, want := range []string{
		"Did you mean m5.large", "Did you mean headroom", "Did you mean max_enis", "between 0 and", "headroom must be a whole number",
		"must be a map", "cni must be vpc", "one object", "must not be null", "not the spec of a pool",
	} {
		says(t, outcome, "error", want)
	}
}

func TestPoolFormatsTakeUnknownSubnets(t *testing.T) {
	needFunctions(t)
	t.Parallel()
	w := configured(t, `
		resource "terraform_data" "subnet" {}
		resource "ebsk8s_node_pool" "db" {
			for_each        = toset(["eks", "kops", "karpenter"])
			name            = "db"
			managed_by      = each.key
			instance_types  = ["m5.large"]
			subnets_by_zone = { "us-east-1a" = [terraform_data.subnet.id], "us-east-1b" = compact([terraform_data.subnet.id == "" ? "" : "b"]) }
		}
		resource "terraform_data" "consumer" {
			for_each = merge(
				{ for group in provider::ebsk8s::eksctl_node_groups(ebsk8s_node_pool.db["eks"]) : "eks-${group.name}" => yamlencode(group) },
				{ for group in provider::ebsk8s::kops_instance_groups(ebsk8s_node_pool.db["kops"], "c") : "kops-${group.metadata.name}" => yamlencode(group) },
			)
			input = each.value
		}
		output "karpenter" { value = provider::ebsk8s::karpenter_node_pool(ebsk8s_node_pool.db["karpenter"], "default").kind }`)
	if outcome := w.Plan(); outcome.Changes.Add != 1+3+4 {
		t.Errorf("planned %d resources, want 8", outcome.Changes.Add)
	}
	if kind := w.Saved().OutputChanges["karpenter"].After; kind != "NodePool" {
		t.Errorf("the NodePool is not known in the first plan: %v", kind)
	}
	w.Run("apply", "tfplan")
}
