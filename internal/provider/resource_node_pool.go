package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

var subnetsType = types.ListType{ElemType: types.StringType}

var nodePool = logical{typeName: "ebsk8s_node_pool", schema: nodePoolSchema}

var nodePoolSchema = schema.Schema{
	Version: schemaVersion,
	MarkdownDescription: "Turns one pool of nodes into a group for each zone, " +
		"since an EBS volume attaches only in its own zone. It creates nothing: pass `groups` to what does, " +
		"and `spec` to `ebsk8s_csi_addon` or `ebsk8s_cluster_check`.",
	Blocks: nodesBlocks,
	Attributes: with(nodesAttributes, map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true, MarkdownDescription: "The pool's name. Its groups are " +
			"called `<name>-<zone>`, so a new name replaces them."},
		"subnets_by_zone": schema.MapAttribute{
			Optional: true, ElementType: subnetsType,
			MarkdownDescription: "Zone name to subnet ids. The ids may be unknown until apply. Give this or `zones`.",
		},
		"zones": schema.ListAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Zone names, for tools that find subnets themselves. " +
				"`subnet_ids` in `groups` is then empty.",
		},
		"min_size":     count("The fewest nodes in each zone. Default 1, or less if another size is 0."),
		"max_size":     count("The most nodes in each zone. By default, `desired_size` or 1."),
		"desired_size": count("The nodes in each zone at the start. By default, `min_size`."),
		"tags":         textsByKey("Tags, passed on to `groups`."),
		"group_names": textsByKey("Zone to the name of a group that exists already, to adopt it. Also give the " +
			"`ami_type`, `capacity_type` and `instance_types`, in order, that it has now: a change to those " +
			"replaces a managed group."),
		"csi_driver_tag": flag("Whether the autoscaler's tags name the EBS driver. " +
			"No release of the autoscaler is known to need that. " +
			"Unset, it is true for a new pool, and a pool in state keeps what it has."),
		"groups": schema.MapNestedAttribute{
			Computed: true, NestedObject: schema.NestedAttributeObject{Attributes: groupAttributes},
			MarkdownDescription: "The groups by name, for `for_each` or for `eks_managed_node_groups` of " +
				"terraform-aws-modules/eks v20 and v21.",
		},
		"asg_tags": schema.MapNestedAttribute{
			Computed: true, NestedObject: schema.NestedAttributeObject{Attributes: asgTagAttributes},
			MarkdownDescription: "Every group's `autoscaling_group_tags` in one flat map, for `for_each` over " +
				"`aws_autoscaling_group_tag`.",
		},
		"spec": textOutput("The pool as one string, for `node_pools`. It holds no subnet id and no tag, so it is " +
			"known in the first plan. Its format is private."),
	}),
}
