package ec2test

import (
	"strings"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// reservation describes an instance, in a reservation of its own.
func reservation(id string, instance snapshot.Instance) string {
	var devices, tags string
	for _, device := range instance.Devices {
		devices += element("item", element("ebs", attachment(device)))
	}
	if instance.AutoScalingGroup != "" {
		tags = element("item", element("key", "aws:autoscaling:groupName")+element("value", instance.AutoScalingGroup))
	}
	metadata := element("httpPutResponseHopLimit", instance.HopLimit)
	if instance.MetadataOff {
		metadata += element("httpEndpoint", "disabled")
	}
	if instance.TokensOptional {
		metadata += element("httpTokens", "optional")
	}
	interfaces := strings.Repeat(element("item", element("status", "in-use")), instance.Interfaces)
	return element("instancesSet", element("item", element("instanceId", id)+
		element("instanceState", element("name", instance.State))+element("networkInterfaceSet", interfaces)+
		element("blockDeviceMapping", devices)+element("tagSet", tags)+element("metadataOptions", metadata)))
}

func volume(id string, disk snapshot.Disk) string {
	var attachments string
	for _, device := range disk.Devices {
		attachments += element("item", element("instanceId", device.Instance)+attachment(device))
	}
	return element("volumeId", id) + element("status", disk.State) + element("kmsKeyId", disk.KMSKey) +
		element("availabilityZone", disk.Zone) + element("attachmentSet", attachments)
}

func attachment(device snapshot.Device) string {
	return element("volumeId", device.Volume) + element("status", device.State) +
		element("attachTime", device.Since.UTC().Format(time.RFC3339))
}
