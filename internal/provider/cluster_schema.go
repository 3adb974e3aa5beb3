package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
)

var (
	findingAttributes = map[string]schema.Attribute{
		"rule":     textOutput("The rule's id."),
		"severity": textOutput("`error`, `warning` or `note`."),
		"subject":  textOutput("What is at fault. Several things that share a cause are joined by commas."),
		"message":  textOutput("The numbers, what would happen, and the fix."),
	}
	gapAttributes = map[string]schema.Attribute{
		"rule":   textOutput("The rule's id, or `*` for input that no rule saw."),
		"reason": textOutput("What is missing, and how to supply it."),
	}
)

var addonVersionDescription = "The EKS add-on's version, such as `" + release.NewestAddon.String() +
	"`. By default, that in `manifests`, or else the newest known."

const valuesDescription = "Your own values for the driver, as YAML or JSON of up to 1 MiB in all. They are merged as " +
	"Helm does, over those of an add-on in `manifests`. Without any, the driver is taken to run with its defaults."

var clusterAttributes = map[string]schema.Attribute{
	"node_pools": texts("The `spec` of each `ebsk8s_node_pool`."),
	"manifests": texts("YAML or JSON, up to 32 MiB each: eksctl, kOps and Karpenter objects, classes, claims, " +
		"volumes and workloads, as [the command](../guides/manifests.md) reads them. Other kinds are passed over, " +
		"and nothing is rendered."),
	"values": texts(valuesDescription),
	"vpc_cni_values": texts("Your own values for the `vpc-cni` add-on, as YAML or JSON, merged as `values` are. " +
		"The network's settings are read from their `env`, so a `network` block need not repeat them, " +
		"and may not contradict them."),
	"kubernetes_version": text("The cluster's version, such as `\"1.33\"`. Quote it, or 1.30 becomes 1.3. By " +
		"default, that in `manifests`."),
	"addon_version": text(addonVersionDescription),
	"chart_version": text("The Helm chart's version, such as `" + release.NewestChart.String() +
		"`, if you install that and not the add-on."),
	"autoscaler_version": text("Cluster Autoscaler's version, if you run it."),
	"karpenter_version":  text("Karpenter's version, if you run it."),
	"kops_version":       text("The version of kOps, if it manages the cluster."),
	"partial": flag("True if the cluster has groups that are not shown here. Rules that fire on the absence of a " +
		"suitable node are then not checked."),
	"kms_keys": kmsKeysAttribute,
	"rules":    textsByKey("Rule id to `off`, `warning` or `error`."),
	"asg_tags": schema.MapNestedAttribute{
		Computed: true, NestedObject: schema.NestedAttributeObject{Attributes: asgTagAttributes},
		MarkdownDescription: "Cluster Autoscaler's template tags for the groups of `eks_module`, " +
			"in one flat map, for `for_each` over `aws_autoscaling_group_tag`. " +
			"The rules take it that the groups have them. Null without that block.",
	},
	"findings": schema.ListNestedAttribute{
		Computed: true, NestedObject: schema.NestedAttributeObject{Attributes: findingAttributes},
		MarkdownDescription: "What the rules found, notes included, but for the two rules that ask EC2. " +
			"Unknown while any argument is.",
	},
	"not_checked": schema.ListNestedAttribute{
		Computed: true, NestedObject: schema.NestedAttributeObject{Attributes: gapAttributes},
		MarkdownDescription: "The rules that lacked an input. Unknown while any argument is.",
	},
}

var clusterBlocks = map[string]schema.Block{
	"network":         networkBlock,
	"controller_role": controllerRoleBlock,
	"eks_module":      moduleBlock,
	"ignore": schema.ListNestedBlock{
		MarkdownDescription: "Accepts one rule's finding on one object. It is then neither shown nor in " +
			"`findings`. One that matches nothing is a warning. What an `ebsk8s_node_pool` shows by itself is " +
			"switched off in that pool's `rules`.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"rule": schema.StringAttribute{Required: true, MarkdownDescription: "The rule's id."},
			"object": schema.StringAttribute{Required: true, MarkdownDescription: "The object's name, or " +
				"`NAMESPACE/NAME`. `*` and `?` are wildcards."},
			"reason": schema.StringAttribute{Required: true, MarkdownDescription: "Why the finding does not matter."},
		}},
	},
	"node_group": schema.ListNestedBlock{
		MarkdownDescription: "A node group that exists already, as it is.",
		NestedObject:        schema.NestedBlockObject{Blocks: nodesBlocks, Attributes: nodeGroupAttributes},
	},
}

var nodeGroupAttributes = with(nodesAttributes, map[string]schema.Attribute{
	"name":         schema.StringAttribute{Required: true, MarkdownDescription: "The group's name."},
	"zones":        texts("The group's zones. None means all."),
	"min_size":     count("The fewest nodes in the whole group. Unset, it is taken as unknown."),
	"max_size":     count("The most nodes in the whole group. Unset, it is taken as unknown."),
	"desired_size": count("The nodes there now. By default, `min_size`."),
	"autoscaling_group_tags": textsByKey("The tags of its Auto Scaling group, from which Cluster " +
		"Autoscaler imagines a node."),
})

// moduleBlock is a single block, since the framework allows no dynamic attribute in a repeated one.
var moduleBlock = schema.SingleNestedBlock{
	MarkdownDescription: "The managed node groups of terraform-aws-modules/eks, " +
		"read from the very values that the module gets.",
	Attributes: map[string]schema.Attribute{
		"version": text("The module's version, from 18 to 21, such as `\"21\"`, `\"20.37.2\"` or `\"~> 20.0\"`. " +
			"The block needs it."),
		"node_groups": schema.DynamicAttribute{
			Optional: true,
			MarkdownDescription: "The module's `eks_managed_node_groups`. The block needs it. " +
				"A group may have two further keys, which the module ignores: `zone`, " +
				"and `uses_ebs = false` if no pod there mounts an EBS volume.",
		},
		"node_group_defaults": schema.DynamicAttribute{
			Optional: true, MarkdownDescription: "The module's `eks_managed_node_group_defaults`, up to v20.",
		},
		"subnets_by_zone": schema.MapAttribute{
			Optional: true, ElementType: subnetsType,
			MarkdownDescription: "Zone name to subnet ids, which may be unknown until apply. It gives the zones of " +
				"a group's `subnet_ids`. A group with neither those nor a `zone` is in all of these zones.",
		},
	},
}
