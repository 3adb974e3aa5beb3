package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/nodepool"
)

// poolFormat is a function that writes a pool in another tool's format.
// Were these outputs of the pool, they would be in every plan's diff.
type poolFormat struct {
	name, summary, description string
	// parameter, if it has a name, is a string that follows the pool.
	parameter function.StringParameter
	write     func(pool nodepool.Pool, argument string) (any, error)
}

var eksctlNodeGroups = poolFormat{
	name: "eksctl_node_groups", summary: "A pool's groups, for eksctl",
	description: "Returns a list with one group for each zone: for `managedNodeGroups`, or for `nodeGroups` when the pool has `managed_by = \"self\"`. " +
		"Each has explicit template tags for the autoscaler, since eksctl's `propagateASGTags` drops a taint's effect. " +
		"Add `additionalVolumes` yourself if the pool has `extra_volumes`.",
	write: func(pool nodepool.Pool, _ string) (any, error) { return pool.EksctlGroups() },
}

var kopsInstanceGroups = poolFormat{
	name: "kops_instance_groups", summary: "A pool's groups, for kOps",
	description: "Returns a list with one InstanceGroup for each zone of a pool with `managed_by = \"kops\"`. " +
		"kOps refers to subnets by name: those in `subnets_by_zone` or, for `zones` and for subnet ids, the zone's own. " +
		"Add `image` and `volumes` yourself. kOps has one limit for a cluster, so give it the `minimum` of `ebsk8s_attach_limits`.",
	parameter: function.StringParameter{Name: "cluster_name", MarkdownDescription: "The name of the kOps cluster."},
	write:     func(pool nodepool.Pool, cluster string) (any, error) { return pool.KopsGroups(cluster) },
}

var karpenterNodePool = poolFormat{
	name: "karpenter_node_pool", summary: "A pool, for Karpenter",
	description: "Returns one NodePool for all zones of a pool with `managed_by = \"karpenter\"`, as Karpenter follows a volume into its zone. " +
		"A NodePool has no sizes. The image, disks, max pods and hop limit belong in your EC2NodeClass, and must be as the pool describes them.",
	parameter: function.StringParameter{Name: "node_class", MarkdownDescription: "The name of the EC2NodeClass."},
	write:     func(pool nodepool.Pool, class string) (any, error) { return pool.KarpenterPool(class) },
}

// poolArgument is the part of the resource that the functions read. Terraform drops its other attributes.
type poolArgument struct {
	Spec    types.String `tfsdk:"spec"`
	Subnets types.Map    `tfsdk:"subnets_by_zone"`
	Tags    types.Map    `tfsdk:"tags"`
}

func (f poolFormat) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = f.name
}

func (f poolFormat) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	parameters := []function.Parameter{function.ObjectParameter{
		Name: "pool", MarkdownDescription: "An `ebsk8s_node_pool` resource. Its subnet ids may be unknown.", AllowUnknownValues: true,
		AttributeTypes: map[string]attr.Type{
			"spec": types.StringType, "subnets_by_zone": types.MapType{ElemType: subnetsType}, "tags": types.MapType{ElemType: types.StringType},
		},
	}}
	if f.parameter.Name != "" {
		f.parameter.Validators = []function.StringParameterValidator{stringvalidator.LengthAtLeast(1)}
		parameters = append(parameters, f.parameter)
	}
	resp.Definition = function.Definition{Summary: f.summary, MarkdownDescription: f.description, Parameters: parameters, Return: function.DynamicReturn{}}
}

func (f poolFormat) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var given types.Object
	var argument string
	if resp.Error = req.Arguments.GetArgument(ctx, 0, &given); resp.Error == nil && f.parameter.Name != "" {
		resp.Error = req.Arguments.GetArgument(ctx, 1, &argument)
	}
	if resp.Error != nil {
		return
	}
	in := reader{ctx, &diag.Diagnostics{}}
	m, known := object[poolArgument](in, given)
	if !known || m.Spec.IsUnknown() || m.Subnets.IsUnknown() || m.Tags.IsUnknown() {
		resp.Error = resp.Result.Set(ctx, types.DynamicUnknown())
		return
	}
	result, err := f.convert(in, m, argument)
	if resp.Error = function.FuncErrorFromDiags(ctx, *in.diags); err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
	}
	if resp.Error == nil {
		resp.Error = resp.Result.Set(ctx, result)
	}
}

func (f poolFormat) convert(in reader, m poolArgument, argument string) (types.Dynamic, error) {
	pool, err := nodepool.ParseSpec(m.Spec.ValueString())
	if err != nil {
		return types.Dynamic{}, err
	}
	pool.Subnets, pool.Tags = in.subnets(m.Subnets), in.textMap(m.Tags, path.Root("tags"))
	written, err := f.write(pool, argument)
	if err != nil {
		return types.Dynamic{}, err
	}
	return dynamicValue(in.ctx, written)
}
