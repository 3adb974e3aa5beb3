package eksmodule

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// The keys that are read. The module drops a key that it does not know, so a near miss of one passes every plan.
var (
	sharedKeys = []string{
		usesEBSKey, "create", "name", "use_name_prefix", "subnet_ids", "min_size", "max_size", "desired_size",
		"ami_id", "ami_type", "platform", "block_device_mappings", "metadata_options", "network_interfaces",
		"enable_efa_support", "create_placement_group", "placement_group_az",
		"create_launch_template", "launch_template_id", "launch_template_name",
		"pre_bootstrap_user_data", "post_bootstrap_user_data", "bootstrap_extra_args", "user_data_template_path",
		"cloudinit_pre_nodeadm", "cloudinit_post_nodeadm",
		"iam_role_arn", "iam_role_additional_policies", "iam_role_policy_statements",
	}
	managedKeys = slices.Concat(sharedKeys, []string{
		"instance_types", "capacity_type", "labels", "taints",
		"use_custom_launch_template", "enable_bootstrap_user_data", "create_iam_role",
	})
	selfManagedKeys = slices.Concat(sharedKeys, []string{
		"instance_type", "instance_requirements", "use_mixed_instances_policy", "mixed_instances_policy",
		"availability_zones", "create_autoscaling_group", "autoscaling_group_tags", "tags",
		"create_iam_instance_profile", "iam_instance_profile_arn",
		"placement_group", // not read, but real
	})
	taintKeys     = []string{"key", "value", "effect"}
	mappingKeys   = []string{"device_name", "ebs"}
	metadataKeys  = []string{"http_endpoint", "http_tokens", "http_put_response_hop_limit"}
	interfaceKeys = []string{"network_card_index"}
)

func groupKeys(manager cluster.Manager) []string {
	if manager == cluster.Self {
		return selfManagedKeys
	}
	return managedKeys
}

func (m *moduleReader) noteMisspellings(object argument, keys []string) {
	if !object.is(value.Map) {
		return
	}
	for _, entry := range object.children() {
		meant, near := phrase.NearMiss(entry.key(), keys)
		if near && entry.isSet() {
			place := m.PlaceOf(entry.path...)
			m.noteMisspelling(cluster.Misspelling{Role: "key", Written: entry.key(), Meant: meant, Place: place})
		}
	}
}
