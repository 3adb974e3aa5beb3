package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

var nodesAttributes = map[string]schema.Attribute{
	"managed_by": text("What launches the nodes: `eks` (the default), `self`, `kops` or `karpenter`."),
	"instance_types": schema.ListAttribute{
		Required: true, ElementType: types.StringType,
		MarkdownDescription: "The instance types, in any letter case. Their order is kept.",
	},
	"ami_type":      text(amiTypeDescription + " By default, AL2023 for the types' architecture."),
	"capacity_type": text("`ON_DEMAND` (the default), `SPOT` or `CAPACITY_BLOCK`."),
	"labels":        textsByKey("The nodes' labels."),
	"extra_volumes": count("The EBS disks that your launch template adds to the image's own. This describes the " +
		"template and does not set them."),
	"max_pods": count("The max pods that your launch template gives the kubelet. " +
		"This describes the template and does not set it."),
	"imds_hop_limit": count("The hop limit of instance metadata, from 1 to 64. The plugin reaches it at 2 or more. " +
		"Unset, it is taken as unknown."),
	"startup_taint": flag("Whether new nodes have the taint `" + cluster.StartupTaintKey + "`, which keeps pods " +
		"off until the plugin has reported a limit. Default false. The plugin lifts it only in its first 10 " +
		"minutes, so switch it on for a new pool only. In a Karpenter pool, a change replaces the nodes."),
	"uses_ebs": flag("False if no pod there mounts an EBS volume. The rules about volumes then skip these nodes. " +
		"Default true."),
	"rules": textsByKey("Rule id to `off`, `warning` or `error`, for findings about these nodes. " +
		"It wins over the cluster's `rules`."),
}

var nodesBlocks = map[string]schema.Block{"taint": schema.ListNestedBlock{
	MarkdownDescription: "A taint of the nodes.",
	NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
		"key":   schema.StringAttribute{Required: true, MarkdownDescription: "The taint's key."},
		"value": text("The taint's value."),
		"effect": schema.StringAttribute{
			Required: true, MarkdownDescription: "`NoSchedule`, `NoExecute` or `PreferNoSchedule`, also as EKS " +
				"spells them (`NO_SCHEDULE`).",
		},
	}},
}}
