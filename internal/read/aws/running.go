package aws

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// volumesPerPage is EC2's limit.
const volumesPerPage = 500

// Running asks about a cluster's instances and volumes. It fails if EC2 knows none of the instances:
// in another account everything would seem to be gone. So would Auto Mode's, in an account that hides managed
// resources from those who do not ask for them.
func (c *Client) Running(ctx context.Context, instances, volumes []string) (*snapshot.EC2, error) {
	region, err := c.Region(ctx)
	if err != nil {
		return nil, err
	}
	facts := &snapshot.EC2{
		Region: region, Instances: asked[snapshot.Instance](instances), Volumes: asked[snapshot.Disk](volumes),
	}
	found := 0
	describeInstances := func(ctx context.Context, api actions, filters []types.Filter) error {
		input := &ec2.DescribeInstancesInput{
			Filters: filters, MaxResults: aws.Int32(rowsPerPage), IncludeManagedResources: aws.Bool(true),
		}
		return eachPage(ctx, ec2.NewDescribeInstancesPaginator(api, input), func(page *ec2.DescribeInstancesOutput) {
			for _, reservation := range page.Reservations {
				for _, instance := range reservation.Instances {
					facts.Instances[aws.ToString(instance.InstanceId)] = instanceOf(instance)
					found++
				}
			}
		})
	}
	if err := c.inBatches(ctx, "DescribeInstances", "instance-id", instances, describeInstances); err != nil {
		return nil, err
	}
	if found == 0 {
		return nil, fmt.Errorf("EC2 in %s knows none of the cluster's %s. Use credentials of the cluster's account.",
			region, phrase.Count(len(instances), "instance"))
	}
	describeVolumes := func(ctx context.Context, api actions, filters []types.Filter) error {
		input := &ec2.DescribeVolumesInput{
			Filters: filters, MaxResults: aws.Int32(volumesPerPage), IncludeManagedResources: aws.Bool(true),
		}
		return eachPage(ctx, ec2.NewDescribeVolumesPaginator(api, input), func(page *ec2.DescribeVolumesOutput) {
			for _, volume := range page.Volumes {
				facts.Volumes[aws.ToString(volume.VolumeId)] = diskOf(volume)
			}
		})
	}
	return facts, c.inBatches(ctx, "DescribeVolumes", "volume-id", volumes, describeVolumes)
}

// asked returns a map in which none of the ids has been found yet.
func asked[T any](ids []string) map[string]*T {
	all := make(map[string]*T, len(ids))
	for _, id := range ids {
		all[id] = nil
	}
	return all
}

func instanceOf(instance types.Instance) *snapshot.Instance {
	read := &snapshot.Instance{Interfaces: len(instance.NetworkInterfaces)}
	if instance.State != nil {
		read.State = string(instance.State.Name)
	}
	for _, mapping := range instance.BlockDeviceMappings {
		if ebs := mapping.Ebs; ebs != nil && ebs.Status != types.AttachmentStatusDetached {
			read.Devices = append(read.Devices, snapshot.Device{
				Instance: aws.ToString(instance.InstanceId), Volume: aws.ToString(ebs.VolumeId),
				State: string(ebs.Status), Since: aws.ToTime(ebs.AttachTime),
			})
		}
	}
	for _, tag := range instance.Tags {
		if aws.ToString(tag.Key) == "aws:autoscaling:groupName" {
			read.AutoScalingGroup = aws.ToString(tag.Value)
		}
	}
	if options := instance.MetadataOptions; options != nil {
		read.HopLimit = number(options.HttpPutResponseHopLimit)
		read.MetadataOff = options.HttpEndpoint == types.InstanceMetadataEndpointStateDisabled
		read.TokensOptional = options.HttpTokens == types.HttpTokensStateOptional
	}
	return read
}

func diskOf(volume types.Volume) *snapshot.Disk {
	disk := &snapshot.Disk{
		State: string(volume.State), Zone: aws.ToString(volume.AvailabilityZone), KMSKey: aws.ToString(volume.KmsKeyId),
	}
	for _, attachment := range volume.Attachments {
		if attachment.State != types.VolumeAttachmentStateDetached {
			disk.Devices = append(disk.Devices, snapshot.Device{
				Instance: aws.ToString(attachment.InstanceId), Volume: aws.ToString(volume.VolumeId),
				State: string(attachment.State), Since: aws.ToTime(attachment.AttachTime),
			})
		}
	}
	return disk
}
