package aws

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
)

type rowsByName map[string]*catalog.InstanceType

// InstanceTypes returns corrected rows, sorted.
// It leaves out a type that the region lacks or that EC2 gives no limit for.
func (c *Client) InstanceTypes(ctx context.Context, names []string) ([]catalog.InstanceType, error) {
	rows, err := c.types.get(ctx, names, func(names []string) (map[string]*catalog.InstanceType, error) {
		rows := rowsByName{}
		return rows, c.inBatches(ctx, "DescribeInstanceTypes", "instance-type", names, rows.describe)
	})
	return rowsByName(rows).sorted(), err
}

// AllInstanceTypes is InstanceTypes for every type of the region. It asks anew each time.
func (c *Client) AllInstanceTypes(ctx context.Context) ([]catalog.InstanceType, error) {
	const lookups = 5 // the list is megabytes long
	rows := rowsByName{}
	err := c.call(ctx, "DescribeInstanceTypes", lookups*c.patience, func(ctx context.Context, api actions) error {
		return rows.describe(ctx, api, nil)
	})
	if err != nil {
		return nil, err
	}
	return rows.sorted(), nil
}

func (r rowsByName) describe(ctx context.Context, api actions, filters []types.Filter) error {
	input := &ec2.DescribeInstanceTypesInput{Filters: filters, MaxResults: aws.Int32(typesPerPage)}
	pages := ec2.NewDescribeInstanceTypesPaginator(api, input)
	return eachPage(ctx, pages, func(page *ec2.DescribeInstanceTypesOutput) {
		for _, info := range page.InstanceTypes {
			if row, complete := rowOf(info); complete {
				r[row.Name] = &row
			} else {
				tflog.Warn(ctx, "EC2 does not give the figures that this type's attach limit follows from",
					map[string]any{"instance_type": row.Name})
			}
		}
	})
}

func (r rowsByName) sorted() []catalog.InstanceType {
	var rows []catalog.InstanceType
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if r[name] != nil {
			rows = append(rows, *r[name])
		}
	}
	return rows
}

// rowOf also tells whether the row has all that a limit follows from.
func rowOf(info types.InstanceTypeInfo) (catalog.InstanceType, bool) {
	row := catalog.InstanceType{Name: string(info.InstanceType), Architecture: architectureOf(info.ProcessorInfo)}
	if ebs := info.EbsInfo; ebs != nil {
		row.Kind, row.Slots = catalog.Kind(ebs.AttachmentLimitType), number(ebs.MaximumEbsAttachments)
	}
	if info.Hypervisor == types.InstanceTypeHypervisorXen && !aws.ToBool(info.BareMetal) {
		row.Kind = catalog.Xen
	}
	if network := info.NetworkInfo; network != nil {
		row.MaxENIs = defaultCardENIs(network)
		row.IPv4PerENI = number(network.Ipv4AddressesPerInterface)
		row.NetworkCards = max(number(network.MaximumNetworkCards), len(network.NetworkCards))
	}
	if info.VCpuInfo != nil {
		row.VCPUs = number(info.VCpuInfo.DefaultVCpus)
	}
	if info.MemoryInfo != nil {
		row.MemoryMiB = int(aws.ToInt64(info.MemoryInfo.SizeInMiB))
	}
	row.Hardware = hardwareOf(info)
	complete := slices.Contains(catalog.Kinds, row.Kind) && row.Slots > 0 && row.MaxENIs > 0 && row.IPv4PerENI > 0
	return row.Corrected(), complete
}

// defaultCardENIs prefers the card's own figure, since MaximumNetworkInterfaces adds up all cards.
func defaultCardENIs(network *types.NetworkInfo) int {
	for _, card := range network.NetworkCards {
		if aws.ToInt32(card.NetworkCardIndex) == aws.ToInt32(network.DefaultNetworkCardIndex) {
			return number(card.MaximumNetworkInterfaces)
		}
	}
	return number(network.MaximumNetworkInterfaces)
}

// architectureOf passes over i386, which old types list first.
func architectureOf(processor *types.ProcessorInfo) catalog.Architecture {
	if processor == nil {
		return ""
	}
	for _, name := range processor.SupportedArchitectures {
		if architecture, ok := catalog.Architectures[strings.TrimSuffix(string(name), "_mac")]; ok {
			return architecture
		}
	}
	return ""
}
