package iam

import (
	"maps"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// The actions that other code asks about by name.
const (
	CreateVolume = "ec2:CreateVolume"
	AttachVolume = "ec2:AttachVolume"
	// DescribeZones is the controller's health check, in releases that have one.
	DescribeZones = "ec2:DescribeAvailabilityZones"
)

// VolumeActions are the calls without which the controller cannot bring a new volume to a pod, or move it.
var VolumeActions = []string{
	CreateVolume, "ec2:CreateTags", AttachVolume, "ec2:DetachVolume",
	"ec2:DescribeVolumes", "ec2:DescribeInstances", DescribeZones,
}

// volumeTags are those that the driver gives every volume, and by which policies tell its volumes from others.
var volumeTags = map[string]string{
	"ebs.csi.aws.com/cluster": "true",
	"csivolumename":           "pvc-" + value.UnknownText,
}

// Allows tells whether the role may take one of the VolumeActions, as the controller takes it.
func (r *Role) Allows(action string) Decision {
	requests := requestsFor(action)
	d := r.Decide(requests[0])
	for _, request := range requests[1:] {
		d = d.And(r.Decide(request))
	}
	return d
}

// AllowsRestore tells whether the role may make a volume from a snapshot that the driver took.
// Since January 2025 EC2 checks CreateVolume on the snapshot too, and there without the new volume's tags.
func (r *Role) AllowsRestore() Decision {
	context := map[string]string{noRequestTags: ""}
	for _, prefix := range []string{"aws:resourcetag/", "ec2:resourcetag/"} {
		context[prefix+"ebs.csi.aws.com/cluster"] = "true"
		context[prefix+"csivolumesnapshotname"] = "snapshot-" + value.UnknownText
	}
	snapshot := ARN("ec2", "snapshot/snap-"+value.UnknownText)
	return r.Decide(Request{Action: CreateVolume, Resource: []string{snapshot}, Context: context})
}

// requestsFor returns one request for each resource on which EC2 checks the action.
func requestsFor(action string) []Request {
	volume := Request{Action: action, Resource: []string{ARN("ec2", "volume/vol-"+value.UnknownText)}}
	switch action {
	case CreateVolume:
		volume.Context = tagsUnder("aws:requesttag/")
	case "ec2:CreateTags":
		volume.Context = tagsUnder("aws:requesttag/")
		volume.Context["ec2:createaction"] = "CreateVolume"
	case AttachVolume, "ec2:DetachVolume":
		volume.Context = tagsUnder("aws:resourcetag/")
		maps.Copy(volume.Context, tagsUnder("ec2:resourcetag/"))
		return []Request{volume, {Action: action, Resource: []string{ARN("ec2", "instance/i-"+value.UnknownText)}}}
	default:
		volume.Resource = []string{"*"} // these take no resource
	}
	return []Request{volume}
}

func tagsUnder(prefix string) map[string]string {
	context := map[string]string{}
	for key, value := range volumeTags {
		context[prefix+key] = value
	}
	return context
}
