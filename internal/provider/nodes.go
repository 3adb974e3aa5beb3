package provider

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/nodepool"
)

// nodesModel holds the arguments that a pool and a node_group block share.
type nodesModel struct {
	Name          types.String `tfsdk:"name"`
	ManagedBy     types.String `tfsdk:"managed_by"`
	InstanceTypes types.List   `tfsdk:"instance_types"`
	Zones         types.List   `tfsdk:"zones"`
	MinSize       types.Int64  `tfsdk:"min_size"`
	MaxSize       types.Int64  `tfsdk:"max_size"`
	DesiredSize   types.Int64  `tfsdk:"desired_size"`
	AMIType       types.String `tfsdk:"ami_type"`
	CapacityType  types.String `tfsdk:"capacity_type"`
	Labels        types.Map    `tfsdk:"labels"`
	Taints        types.List   `tfsdk:"taint"`
	ExtraVolumes  types.Int64  `tfsdk:"extra_volumes"`
	MaxPods       types.Int64  `tfsdk:"max_pods"`
	HopLimit      types.Int64  `tfsdk:"imds_hop_limit"`
	StartupTaint  types.Bool   `tfsdk:"startup_taint"`
	UsesEBS       types.Bool   `tfsdk:"uses_ebs"`
	Rules         types.Map    `tfsdk:"rules"`
}

type taintModel struct {
	Key    types.String `tfsdk:"key"`
	Value  types.String `tfsdk:"value"`
	Effect types.String `tfsdk:"effect"`
}

const mostHops = 64

var nodesAttributes = map[string]schema.Attribute{
	"managed_by": choice(cluster.DeclarableManagers, "What launches the nodes: `eks` (the default), `self`, `kops` or `karpenter`."),
	"instance_types": schema.ListAttribute{
		Required: true, ElementType: types.StringType, Validators: notEmpty,
		MarkdownDescription: "The instance types, in any letter case. Their order is kept.",
	},
	"ami_type":      text(amiTypeDescription + " By default, AL2023 for the types' architecture."),
	"capacity_type": choice(nodepool.CapacityTypes, "`ON_DEMAND` (the default), `SPOT` or `CAPACITY_BLOCK`."),
	"labels":        textsByKey("The nodes' labels."),
	"extra_volumes": count(0, "The EBS disks that your launch template adds to the image's own. This describes the template and does not set them."),
	"max_pods":      count(1, "The max pods that your launch template gives the kubelet. This describes the template and does not set it."),
	"imds_hop_limit": schema.Int64Attribute{
		Optional: true, Validators: []validator.Int64{int64validator.Between(1, mostHops)},
		MarkdownDescription: "The hop limit of instance metadata. The plugin reaches it at 2 or more. Unset, it is taken as unknown.",
	},
	"startup_taint": flag("Whether new nodes have the taint `" + cluster.StartupTaintKey + "`, which keeps pods off until the plugin has reported a limit. " +
		"Default false. The plugin lifts it only in its first 10 minutes, so switch it on for new nodes only."),
	"uses_ebs": flag("False if no pod there mounts an EBS volume. The rules about volumes then skip these nodes. Default true."),
	"rules":    textsByKey("Rule id to `off`, `warning` or `error`, for findings about these nodes. It wins over the cluster's `rules`."),
}

var nodesBlocks = map[string]schema.Block{"taint": schema.ListNestedBlock{
	MarkdownDescription: "A taint of the nodes.",
	NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
		"key":   schema.StringAttribute{Required: true, MarkdownDescription: "The taint's key."},
		"value": text("The taint's value."),
		"effect": schema.StringAttribute{
			Required: true, MarkdownDescription: "`NoSchedule`, `NoExecute` or `PreferNoSchedule`, also as EKS spells them (`NO_SCHEDULE`).",
		},
	}},
}}

func (m nodesModel) nodes(in reader, at path.Path) nodepool.Nodes {
	nodes := nodepool.Nodes{
		Name: in.text(m.Name, at.AtName("name")), ManagedBy: cluster.EKS, Zones: in.texts(m.Zones, at.AtName("zones")),
		MinSize: optionalNumber(m.MinSize), MaxSize: optionalNumber(m.MaxSize), DesiredSize: optionalNumber(m.DesiredSize),
		AMIType: in.text(m.AMIType, at.AtName("ami_type")), CapacityType: in.text(m.CapacityType, at.AtName("capacity_type")),
		Labels: in.textMap(m.Labels, at.AtName("labels")), Taints: in.taints(m.Taints, at.AtName("taint")),
		ExtraVolumes: number(m.ExtraVolumes), MaxPods: number(m.MaxPods), HopLimit: number(m.HopLimit),
		StartupTaint: m.StartupTaint.ValueBool(), NoEBS: !m.UsesEBS.IsNull() && !m.UsesEBS.ValueBool(),
		Rules: in.levels(m.Rules, at.AtName("rules")),
	}
	if !m.ManagedBy.IsNull() {
		nodes.ManagedBy = cluster.Manager(in.text(m.ManagedBy, at.AtName("managed_by")))
	}
	for _, name := range in.texts(m.InstanceTypes, at.AtName("instance_types")) {
		nodes.InstanceTypes = append(nodes.InstanceTypes, catalog.Normalize(name))
	}
	for aspect, arguments := range map[cluster.Aspects][]attr.Value{
		cluster.Types: {m.InstanceTypes}, cluster.Zones: {m.Zones}, cluster.Image: {m.AMIType},
		cluster.Labels: {m.Labels, m.Name, m.CapacityType}, cluster.Taints: {m.Taints, m.StartupTaint},
		cluster.MinSize: {m.MinSize}, cluster.MaxSize: {m.MaxSize}, cluster.StartSize: {m.DesiredSize},
		cluster.Disks: {m.ExtraVolumes}, cluster.MaxPods: {m.MaxPods},
	} {
		if !in.known(arguments...) {
			nodes.Unknown |= aspect
		}
	}
	return nodes
}

// judgeable is false while it is unknown what the nodes are called, which rules apply to them, or how.
func (m nodesModel) judgeable(in reader) bool {
	return in.known(m.Name, m.ManagedBy, m.UsesEBS, m.Rules)
}

func (in reader) taints(blocks types.List, at path.Path) []corev1.Taint {
	var taints []corev1.Taint
	for i, m := range objects[taintModel](in, blocks) {
		block := at.AtListIndex(i)
		taint := corev1.Taint{Key: in.text(m.Key, block), Value: in.text(m.Value, block), Effect: corev1.TaintEffect(in.text(m.Effect, block))}
		// An effect that is not valid stays as written, for validation to report.
		if effect, err := cluster.ParseEffect(string(taint.Effect)); err == nil {
			taint.Effect = effect
		}
		taints = append(taints, taint)
	}
	return taints
}

func (in reader) levels(rules types.Map, at path.Path) cluster.Levels {
	written := in.textMap(rules, at)
	levels := cluster.Levels{}
	for _, id := range slices.Sorted(maps.Keys(written)) {
		// A rule whose level is not known yet waits for apply.
		if cluster.IsUnknown(written[id]) {
			written[id] = string(cluster.Off)
		}
		var err error
		if levels[id], err = check.ParseLevel(id, written[id]); err != nil {
			in.fail(at.AtMapKey(id), err)
		}
	}
	return levels
}
