package aws

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Offerings returns, for every name, the sorted zones of the region that sell the type.
func (c *Client) Offerings(ctx context.Context, names []string) (map[string][]string, error) {
	offerings, err := c.zones.get(ctx, names, func(names []string) (map[string][]string, error) {
		zones := map[string][]string{}
		describe := func(ctx context.Context, api actions, filters []types.Filter) error {
			pages := ec2.NewDescribeInstanceTypeOfferingsPaginator(api, &ec2.DescribeInstanceTypeOfferingsInput{
				LocationType: types.LocationTypeAvailabilityZone, Filters: filters, MaxResults: aws.Int32(rowsPerPage),
			})
			return eachPage(ctx, pages, func(page *ec2.DescribeInstanceTypeOfferingsOutput) {
				for _, offering := range page.InstanceTypeOfferings {
					name := string(offering.InstanceType)
					zones[name] = append(zones[name], aws.ToString(offering.Location))
				}
			})
		}
		return zones, c.inBatches(ctx, "DescribeInstanceTypeOfferings", "instance-type", names, describe)
	})
	for name, zones := range offerings {
		offerings[name] = list.Distinct(zones)
	}
	return offerings, err
}

// SubnetZones returns the zone of each subnet that exists.
func (c *Client) SubnetZones(ctx context.Context, ids []string) (map[string]string, error) {
	zones, err := c.subnets.get(ctx, ids, func(ids []string) (map[string]string, error) {
		zones := map[string]string{}
		describe := func(ctx context.Context, api actions, filters []types.Filter) error {
			input := &ec2.DescribeSubnetsInput{Filters: filters, MaxResults: aws.Int32(rowsPerPage)}
			return eachPage(ctx, ec2.NewDescribeSubnetsPaginator(api, input), func(page *ec2.DescribeSubnetsOutput) {
				for _, subnet := range page.Subnets {
					zones[aws.ToString(subnet.SubnetId)] = aws.ToString(subnet.AvailabilityZone)
				}
			})
		}
		return zones, c.inBatches(ctx, "DescribeSubnets", "subnet-id", ids, describe)
	})
	maps.DeleteFunc(zones, func(_, zone string) bool { return zone == "" })
	return zones, err
}

// Regions returns, sorted, the regions that the account has enabled. It asks anew each time.
func (c *Client) Regions(ctx context.Context) ([]string, error) {
	var names []string
	err := c.call(ctx, "DescribeRegions", c.patience, func(ctx context.Context, api actions) error {
		answer, err := api.regions(ctx, &ec2.DescribeRegionsInput{})
		if err != nil {
			return err
		}
		for _, region := range answer.Regions {
			names = append(names, aws.ToString(region.RegionName))
		}
		return nil
	})
	slices.Sort(names)
	return names, err
}

// Zones returns what the rules need to know of these instance types and subnets.
func (c *Client) Zones(ctx context.Context, names, subnets []string) (facts *cluster.EC2Facts, err error) {
	facts = &cluster.EC2Facts{}
	if facts.Region, err = c.Region(ctx); err != nil {
		return nil, err
	}
	if facts.Offerings, err = c.Offerings(ctx, names); err != nil {
		return nil, err
	}
	if facts.SubnetZones, err = c.SubnetZones(ctx, subnets); err != nil {
		return nil, err
	}
	return facts, nil
}
