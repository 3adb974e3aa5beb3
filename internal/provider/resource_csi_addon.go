package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

type csiAddonResource struct{ logical }

var csiAddon = logical{typeName: "ebsk8s_csi_addon", schema: csiAddonSchema}

var csiAddonSchema = schema.Schema{
	Version: schemaVersion, Blocks: clusterBlocks,
	MarkdownDescription: "Generates values for the EBS CSI driver under which every node runs exactly one plugin, " +
		"with a limit that it can honour, and runs the rules on the result. It installs nothing: pass " +
		"`configuration_values` to `aws_eks_addon`, `helm_release` or eksctl.",
	Attributes: with(clusterAttributes, map[string]schema.Attribute{
		"addon_version": schema.StringAttribute{
			Optional: true, Computed: true,
			MarkdownDescription: addonVersionDescription + " A resource in state keeps the one that it has. " +
				"On a running cluster, set the one that you run. Install this version, as it is the one that was " +
				"checked. Null when the chart is used.",
		},
		"values": texts(valuesDescription + " A lower limit or a higher reserve in them is kept. They are printed in " +
			"plans, so credentials are rejected: put those in `sensitive_values`."),
		"sensitive_values": schema.ListAttribute{
			Optional: true, Sensitive: true, ElementType: types.StringType,
			MarkdownDescription: "Like `values`, and merged after them, for what no plan may print. " +
				"With any element, `configuration_values` is null: install `sensitive_configuration_values`.",
		},
		"limit_strategy": text("`per_type`: one DaemonSet for each instance type. `compact`: a few DaemonSets for " +
			"all types. `per_limit`: one for each distinct limit. `reserved`: one DaemonSet that reserves what the " +
			"worst type needs. `driver`: no limits; the driver counts. Unset, a new resource takes `reserved` under " +
			"Karpenter before 1.14, else `per_type` for up to `max_daemon_sets` types, else `compact`. " +
			"A resource in state keeps the one that it has."),
		"max_daemon_sets": count("The most entries that `compact` adds to the default DaemonSet, and the most types " +
			"for which `per_type` is the default. Default 4."),
		"strategy": textOutput("The strategy in force."),
		"limit_overrides": schema.MapAttribute{
			Optional: true, ElementType: types.NumberType,
			MarkdownDescription: "Instance type to a limit of your choice, from which `headroom` is not taken. " +
				"Except under `reserved`, it wins over a limit in `values`. " +
				"One above the safe limit fails `attach-limit-too-high`. " +
				"Under `compact` it is the most that the type gets.",
		},
		"headroom": count(headroomDescription + " No limit falls below 1."),
		"overlap_guard": flag("Whether an anti-affinity keeps a second plugin off a node while it moves between " +
			"DaemonSets. Without it a rollout can leave a node with no registered driver. Once applied, it stays " +
			"under every strategy. Default true."),
		"configuration_values": textOutput("The driver's values, with yours merged in, as compact JSON with sorted " +
			"keys and no nulls. Null if `sensitive_values` has an element."),
		"sensitive_configuration_values": schema.StringAttribute{
			Computed: true, Sensitive: true,
			MarkdownDescription: "The same with `sensitive_values` merged in, marked sensitive.",
		},
		"limits": limitsOutput("Each instance type's limit: its override, or else the lowest safe one among its " +
			"groups less `headroom`, or a lower one from `values`. Under `compact` a node may report a little less. " +
			"Under `reserved` and `driver` the nodes report the driver's own count instead."),
		"vpc_cni_configuration_values": textOutput("The values for the `vpc-cni` add-on, as JSON: " +
			"`vpc_cni_values`, with the settings from `network` that the limits rely on. They replace all that the " +
			"add-on has, so put your own in `vpc_cni_values`."),
		"cluster_autoscaler_args": textsOutput("Flags under which Cluster Autoscaler balances a pool's zones and " +
			"waits out the start-up taint."),
	}),
}

func (*csiAddonResource) MoveState(context.Context) []resource.StateMover { return mover(clusterCheck) }

// Read fills in the outputs that an earlier release did not write.
func (*csiAddonResource) Read(_ context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	tree, _ := treeOf(req.State.Raw)
	resp.State.Raw = backfilled(req.State.Raw, tree)
}

func backfilled(state tftypes.Value, tree *value.Node) tftypes.Value {
	attributes := attributesOf(state)
	for name, text := range generate.Backfill(tree) {
		attributes[name] = tftypes.NewValue(tftypes.String, text)
	}
	return tftypes.NewValue(state.Type(), attributes)
}
