package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/aws"
)

func (*ebsk8s) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Computes safe EBS attach limits, per-zone node groups and EBS CSI driver values for " +
			"Kubernetes on AWS, and fails the plan on what would leave pods stuck. Without an `aws` block it " +
			"reads no credentials and opens no socket.",
		Blocks: map[string]schema.Block{"instance_type": instanceTypeBlock, "aws": awsBlock},
	}
}

var instanceTypeBlock = schema.ListNestedBlock{
	MarkdownDescription: "Adds a type to the catalog, or corrects one. A correction keeps the figures that it " +
		"leaves out. `aws ec2 describe-instance-types` has them all.",
	NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true, MarkdownDescription: "The type, such as `m5.large`."},
		"attachment_kind": schema.StringAttribute{
			Optional: true,
			MarkdownDescription: "`shared` if network interfaces take slots too, else `dedicated`, " +
				"or `xen`. A new type needs it.",
		},
		"slots": schema.NumberAttribute{
			Optional: true, MarkdownDescription: "`EbsInfo.MaximumEbsAttachments`. A new type needs it.",
		},
		"max_enis": schema.NumberAttribute{
			Optional: true, MarkdownDescription: "The most network interfaces on the default card. " +
				"A new shared type needs it.",
		},
		"ipv4_per_eni": schema.NumberAttribute{
			Optional: true, MarkdownDescription: "IPv4 addresses for each interface. A new shared type needs it.",
		},
		"architecture": schema.StringAttribute{
			Optional:            true,
			MarkdownDescription: "`amd64` (or `x86_64`), or `arm64`. A pool needs it to choose an AMI type.",
		},
	}},
}

var awsBlock = schema.SingleNestedBlock{
	MarkdownDescription: "Lets the provider ask EC2. " +
		"It then looks up types that the catalog lacks, and runs `type-not-offered` and `subnet-zone-mismatch`. " +
		"It uses the SDK's standard credential chain and `AWS_ENDPOINT_URL`, and needs `ec2:DescribeInstanceTypes`, " +
		"`ec2:DescribeInstanceTypeOfferings` and `ec2:DescribeSubnets`.",
	Attributes: map[string]schema.Attribute{
		"region": schema.StringAttribute{Optional: true, MarkdownDescription: "The cluster's region. By default, " +
			"that of the environment or profile."},
		"profile": schema.StringAttribute{Optional: true, MarkdownDescription: "A profile of the shared " +
			"configuration files."},
	},
	Blocks: map[string]schema.Block{"assume_role": schema.SingleNestedBlock{
		MarkdownDescription: "A role to assume first.",
		Attributes: map[string]schema.Attribute{
			"role_arn": text("The role's ARN. The block needs it."),
		},
	}},
}

func (*ebsk8s) ValidateConfig(
	_ context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse,
) {
	configure(req.Config.Raw, &resp.Diagnostics)
}

func (*ebsk8s) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	f := configure(req.Config.Raw, &resp.Diagnostics)
	resp.ResourceData = f
	resp.DataSourceData = f
}

func configure(config tftypes.Value, diags *diag.Diagnostics) *facts {
	arguments, faults := treeOf(config)
	refuse(diags, faults)
	account := arguments.At("aws")
	f := &facts{catalogPending: arguments.At("instance_type").HoldsUnknown(), awsPending: account.HoldsUnknown()}
	f.catalog, faults = generate.Catalog(arguments)
	refuse(diags, faults)
	if account.At("assume_role") != nil && account.At("assume_role", "role_arn") == nil {
		diags.AddAttributeError(path.Root("aws").AtName("assume_role"), "Invalid aws.assume_role",
			"The block needs a role_arn.")
	}
	if account != nil && !f.awsPending {
		f.aws = aws.New(aws.Config{
			Region:  account.TextAt("region"),
			Profile: account.TextAt("profile"),
			RoleARN: account.TextAt("assume_role", "role_arn"),
		})
	}
	return f
}
