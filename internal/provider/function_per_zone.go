package provider

import "github.com/hashicorp/terraform-plugin-framework/function"

var perZoneFunction = pureFunction{"per_zone", function.Definition{
	Summary: "The node groups of terraform-aws-modules/eks, once for each zone",
	MarkdownDescription: "Returns each group once for each zone, under the key `<key>-<zone>`, with `zone`, " +
		"`subnet_ids` and a `name` that is short enough for the module. Every other key passes through, and none " +
		"is added that would hide one of the module's defaults. **Sizes are for each zone.** A role or launch " +
		"template with a fixed name gets the zone as a suffix.\n\nThe copies are new groups, so **do not " +
		"wrap a running group in it**: [add the copies beside it](../guides/adoption.md#split-a-group-that-spans-zones).",
	Parameters: []function.Parameter{
		function.DynamicParameter{
			Name: "node_groups", AllowUnknownValues: true,
			MarkdownDescription: "A map as for `eks_managed_node_groups`. A group with `subnet_ids` keeps those, " +
				"and is copied to their zones alone: they must be in `subnets_by_zone`, and the result is unknown " +
				"until all ids are known. Any other value may be unknown.",
		},
		function.MapParameter{
			Name: "subnets_by_zone", ElementType: subnetsType, AllowUnknownValues: true,
			MarkdownDescription: "Zone name to subnet ids. The ids may be unknown until apply.",
		},
	},
	Return: function.DynamicReturn{},
}}
