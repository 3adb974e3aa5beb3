package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/objectvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/awsfacts"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
)

type providerModel struct {
	InstanceTypes types.List   `tfsdk:"instance_type"`
	AWS           types.Object `tfsdk:"aws"`
}

type instanceTypeModel struct {
	Name         types.String `tfsdk:"name"`
	Kind         types.String `tfsdk:"attachment_kind"`
	Slots        types.Int64  `tfsdk:"slots"`
	MaxENIs      types.Int64  `tfsdk:"max_enis"`
	IPv4PerENI   types.Int64  `tfsdk:"ipv4_per_eni"`
	Architecture types.String `tfsdk:"architecture"`
}

type awsModel struct {
	Region     types.String `tfsdk:"region"`
	Profile    types.String `tfsdk:"profile"`
	AssumeRole *struct {
		RoleARN types.String `tfsdk:"role_arn"`
	} `tfsdk:"assume_role"`
}

var architectureNames = slices.Sorted(maps.Keys(catalog.Architectures))

func (*ebsk8s) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Computes safe EBS attach limits, per-zone node groups and EBS CSI driver values for Kubernetes on AWS, " +
			"and refuses at plan time what would leave pods stuck. Without an `aws` block it reads no credentials and opens no socket.",
		Blocks: map[string]schema.Block{"instance_type": instanceTypeBlock, "aws": awsBlock},
	}
}

var instanceTypeBlock = schema.ListNestedBlock{
	MarkdownDescription: "Adds a type to the catalog, or corrects one. A correction keeps the figures that it leaves out. " +
		"`aws ec2 describe-instance-types` has them all.",
	NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true, MarkdownDescription: "The type, such as `m5.large`."},
		"attachment_kind": schema.StringAttribute{
			Optional: true, Validators: oneOf(catalog.Kinds),
			MarkdownDescription: "`shared` if network interfaces take slots too, else `dedicated`, or `xen`. A new type needs it.",
		},
		"slots": schema.Int64Attribute{
			Optional: true, Validators: atLeast(1), MarkdownDescription: "`EbsInfo.MaximumEbsAttachments`. A new type needs it.",
		},
		"max_enis": schema.Int64Attribute{
			Optional: true, Validators: atLeast(1), MarkdownDescription: "The most network interfaces on the default card. A new shared type needs it.",
		},
		"ipv4_per_eni": schema.Int64Attribute{
			Optional: true, Validators: atLeast(1), MarkdownDescription: "IPv4 addresses for each interface. A new shared type needs it.",
		},
		"architecture": schema.StringAttribute{
			Optional: true, Validators: oneOf(architectureNames),
			MarkdownDescription: "`amd64` (or `x86_64`), or `arm64`. A pool needs it to choose an AMI type.",
		},
	}},
}

var awsBlock = schema.SingleNestedBlock{
	MarkdownDescription: "Lets the provider ask EC2. It then looks up types that the catalog lacks, and runs `type-not-offered` and " +
		"`subnet-zone-mismatch`. It uses the SDK's standard credential chain and `AWS_ENDPOINT_URL`, and needs " +
		"`ec2:DescribeInstanceTypes`, `ec2:DescribeInstanceTypeOfferings` and `ec2:DescribeSubnets`.",
	Attributes: map[string]schema.Attribute{
		"region":  schema.StringAttribute{Optional: true, MarkdownDescription: "The cluster's region. By default, that of the environment or profile."},
		"profile": schema.StringAttribute{Optional: true, MarkdownDescription: "A profile of the shared configuration files."},
	},
	Blocks: map[string]schema.Block{"assume_role": schema.SingleNestedBlock{
		MarkdownDescription: "A role to assume first.",
		Validators:          []validator.Object{objectvalidator.AlsoRequires(path.MatchRelative().AtName("role_arn"))},
		Attributes: map[string]schema.Attribute{
			"role_arn": schema.StringAttribute{Optional: true, MarkdownDescription: "The role's ARN. The block needs it."},
		},
	}},
}

func (*ebsk8s) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var config providerModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	in := reader{ctx, &resp.Diagnostics}
	f := &facts{catalog: catalog.Embedded(), catalogPending: !in.known(config.InstanceTypes), awsPending: !in.known(config.AWS)}
	if !f.catalogPending {
		f.catalog = in.catalogWith(config.InstanceTypes)
	}
	if aws, given := object[awsModel](in, config.AWS); given && !f.awsPending {
		settings := awsfacts.Config{Region: aws.Region.ValueString(), Profile: aws.Profile.ValueString()}
		if aws.AssumeRole != nil {
			settings.RoleARN = aws.AssumeRole.RoleARN.ValueString()
		}
		f.aws = awsfacts.New(settings)
	}
	resp.ResourceData, resp.DataSourceData = f, f
}

func (in reader) catalogWith(blocks types.List) catalog.Catalog {
	extended := catalog.Embedded()
	seen := map[string]bool{}
	for i, block := range objects[instanceTypeModel](in, blocks) {
		at := path.Root("instance_type").AtListIndex(i)
		row := catalog.InstanceType{
			Name: catalog.Normalize(block.Name.ValueString()), Kind: catalog.Kind(block.Kind.ValueString()),
			Slots: number(block.Slots), MaxENIs: number(block.MaxENIs), IPv4PerENI: number(block.IPv4PerENI),
			Architecture: catalog.Architectures[block.Architecture.ValueString()],
		}
		if seen[row.Name] {
			in.invalid(at, row.Name+" has two instance_type blocks")
		} else if next, err := extended.With(row); err != nil {
			in.fail(at, err)
		} else {
			extended = next
		}
		seen[row.Name] = true
	}
	return extended
}
