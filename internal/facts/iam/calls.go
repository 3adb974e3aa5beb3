package iam

import (
	"cmp"
	"maps"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// The actions that other code asks about by name.
const (
	CreateVolume = "ec2:CreateVolume"
	AttachVolume = "ec2:AttachVolume"
	CopyVolumes  = "ec2:CopyVolumes"
	// DescribeVolumeStatus tells the controller when a restored volume is whole.
	DescribeVolumeStatus = "ec2:DescribeVolumeStatus"
	createTags           = "ec2:CreateTags"
	// DescribeZones is the controller's health check, in releases that have one.
	DescribeZones = "ec2:DescribeAvailabilityZones"
)

// VolumeActions are the calls without which the controller cannot bring a new volume to a pod, or move it.
var VolumeActions = []string{
	CreateVolume, createTags, AttachVolume, "ec2:DetachVolume",
	"ec2:DescribeVolumes", "ec2:DescribeInstances", DescribeZones,
}

// The tags by which the driver's policies tell its volumes from others. Kubernetes gave the second to in-tree volumes.
const (
	DriverTag = "ebs.csi.aws.com/cluster"
	claimTag  = "kubernetes.io/created-for/pvc/name"
)

// volumeTags are those that the driver gives every volume.
var volumeTags = map[string]string{DriverTag: "true", "CSIVolumeName": "pvc-" + value.UnknownText}

// Allows tells whether the role may take one of the actions above, as the controller takes it.
func (r *Role) Allows(action string) Decision {
	volume := "volume/vol-" + value.UnknownText
	switch action {
	case CreateVolume:
		return r.decideOn(action, volume, tagsUnder(volumeTags, requestTags))
	case createTags:
		return r.allowsTagging("CreateVolume")
	case CopyVolumes:
		return r.decideOn(action, volume, tagsUnder(volumeTags, requestTags)).
			And(r.decideOn(action, volume, tagsUnder(volumeTags, resourceTags...))).And(r.allowsTagging("CopyVolumes"))
	case AttachVolume, "ec2:DetachVolume":
		return r.decideOn(action, volume, tagsUnder(volumeTags, resourceTags...)).
			And(r.decideOn(action, "instance/i-"+value.UnknownText, nil))
	}
	return r.Decide(Request{Action: action, Resource: []string{"*"}, Context: r.context(nil)}) // these take no resource
}

func (r *Role) allowsTagging(whileCalling string) Decision {
	context := tagsUnder(volumeTags, requestTags)
	context["ec2:createaction"] = whileCalling
	return r.decideOn(createTags, "volume/vol-"+value.UnknownText, context)
}

// AllowsAttaching tells whether the role may attach a volume that the driver did not make, and that has these tags.
func (r *Role) AllowsAttaching(tags map[string]string, mayHaveMore bool) Decision {
	context := tagsUnder(tags, resourceTags...)
	if !mayHaveMore {
		for _, prefix := range resourceTags {
			context[prefix] = ""
		}
	}
	return r.decideOn(AttachVolume, "volume/vol-"+value.UnknownText, context)
}

// AllowsRestore tells whether the role may make a volume from a snapshot that the driver took.
// Since January 2025 EC2 checks CreateVolume on the snapshot too, and there without the new volume's tags.
func (r *Role) AllowsRestore() Decision {
	tags := map[string]string{DriverTag: "true", "CSIVolumeSnapshotName": "snapshot-" + value.UnknownText}
	context := tagsUnder(tags, resourceTags...)
	context[requestTags] = ""
	return r.decideOn(CreateVolume, "snapshot/snap-"+value.UnknownText, context)
}

// decideOn asks about one resource of EC2 in the role's region.
func (r *Role) decideOn(action, resource string, context map[string]string) Decision {
	fields := fieldsOf(ARN("ec2", resource))
	fields[regionField] = cmp.Or(r.Region, value.UnknownText)
	if strings.HasPrefix(resource, "snapshot/") {
		fields[accountField] = "" // a snapshot's ARN has none
	}
	return r.Decide(Request{Action: action, Resource: []string{strings.Join(fields, ":")}, Context: r.context(context)})
}

// context adds the keys that every call of the role carries.
func (r *Role) context(own map[string]string) map[string]string {
	context := map[string]string{}
	if r.Region != "" {
		context["aws:requestedregion"] = r.Region
	}
	if arn := r.fullARN(); arn != "" {
		context["aws:principalarn"] = arn
	}
	for _, key := range accountKeys {
		context[key] = cmp.Or(fieldOf(r.fullARN(), accountField), value.UnknownText)
	}
	maps.Copy(context, own)
	return context
}

func tagsUnder(tags map[string]string, prefixes ...string) map[string]string {
	context := map[string]string{}
	for _, prefix := range prefixes {
		for key, value := range tags {
			context[prefix+strings.ToLower(key)] = value
		}
	}
	return context
}
