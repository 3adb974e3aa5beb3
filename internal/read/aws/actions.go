package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

// actions are all that is ever asked of EC2. The paginators get these in place of the SDK's client: once that is
// held in an interface, the linker keeps each of its hundreds of actions, which adds tens of megabytes to a binary.
type actions struct {
	instanceTypes         action[ec2.DescribeInstanceTypesInput, ec2.DescribeInstanceTypesOutput]
	instanceTypeOfferings action[ec2.DescribeInstanceTypeOfferingsInput, ec2.DescribeInstanceTypeOfferingsOutput]
	subnets               action[ec2.DescribeSubnetsInput, ec2.DescribeSubnetsOutput]
	regions               action[ec2.DescribeRegionsInput, ec2.DescribeRegionsOutput]
	instances             action[ec2.DescribeInstancesInput, ec2.DescribeInstancesOutput]
	volumes               action[ec2.DescribeVolumesInput, ec2.DescribeVolumesOutput]
}

type action[In, Out any] func(context.Context, *In, ...option) (*Out, error)

type option = func(*ec2.Options)

func actionsOf(client *ec2.Client) actions {
	return actions{
		instanceTypes:         client.DescribeInstanceTypes,
		instanceTypeOfferings: client.DescribeInstanceTypeOfferings,
		subnets:               client.DescribeSubnets,
		regions:               client.DescribeRegions,
		instances:             client.DescribeInstances,
		volumes:               client.DescribeVolumes,
	}
}

func (a actions) DescribeInstanceTypes(
	ctx context.Context, input *ec2.DescribeInstanceTypesInput, options ...option,
) (*ec2.DescribeInstanceTypesOutput, error) {
	return a.instanceTypes(ctx, input, options...)
}

func (a actions) DescribeInstanceTypeOfferings(
	ctx context.Context, input *ec2.DescribeInstanceTypeOfferingsInput, options ...option,
) (*ec2.DescribeInstanceTypeOfferingsOutput, error) {
	return a.instanceTypeOfferings(ctx, input, options...)
}

func (a actions) DescribeSubnets(
	ctx context.Context, input *ec2.DescribeSubnetsInput, options ...option,
) (*ec2.DescribeSubnetsOutput, error) {
	return a.subnets(ctx, input, options...)
}

func (a actions) DescribeInstances(
	ctx context.Context, input *ec2.DescribeInstancesInput, options ...option,
) (*ec2.DescribeInstancesOutput, error) {
	return a.instances(ctx, input, options...)
}

func (a actions) DescribeVolumes(
	ctx context.Context, input *ec2.DescribeVolumesInput, options ...option,
) (*ec2.DescribeVolumesOutput, error) {
	return a.volumes(ctx, input, options...)
}
