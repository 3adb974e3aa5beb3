package aws

import (
	"fmt"
	"testing"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/aws/ec2test"
)

func TestRunningAsksInBatchesAndMarksWhatIsGone(t *testing.T) {
	device := snapshot.Device{Instance: "i-0", Volume: "vol-0", State: "attaching", Since: time.Unix(1e9, 0).UTC()}
	instance := snapshot.Instance{
		State: "stopped", Interfaces: 3, Devices: []snapshot.Device{device}, AutoScalingGroup: "db",
		HopLimit: 1, MetadataOff: true, TokensOptional: true,
	}
	disk := snapshot.Disk{State: "in-use", Zone: "us-east-1a", KMSKey: "key/1", Devices: []snapshot.Device{device}}
	server := serve(t, ec2test.Facts{
		Instances: map[string]snapshot.Instance{"i-0": instance, "i-other": {}}, Volumes: map[string]snapshot.Disk{"vol-0": disk},
	})
	var ids []string
	for i := range filterValues + 1 {
		ids = append(ids, fmt.Sprint("i-", i))
	}
	want := &snapshot.EC2{
		Region: "us-east-1", Instances: asked[snapshot.Instance](ids), Volumes: map[string]*snapshot.Disk{"vol-0": &disk, "vol-1": nil},
	}
	want.Instances["i-0"] = &instance
	got, err := New(Config{}).Running(t.Context(), ids, []string{"vol-0", "vol-1"})
	expect(t, want, got, err)
	expect(t, []string{"DescribeInstances", "DescribeInstances", "DescribeVolumes"}, server.Requests(), nil)

	_, err = New(Config{}).Running(t.Context(), ids[1:3], []string{"vol-1"})
	expectError(t, err, "knows none of the cluster's 2 instances", "account")
}

func TestRunningSeesWhatAutoModeManages(t *testing.T) {
	serve(t, ec2test.Facts{
		Instances: map[string]snapshot.Instance{"i-0": {State: "running"}},
		Volumes:   map[string]snapshot.Disk{"vol-0": {State: "available"}},
		Managed:   []string{"i-0", "vol-0"},
	})
	got, err := New(Config{}).Running(t.Context(), []string{"i-0"}, []string{"vol-0"})
	expect(t, &snapshot.EC2{
		Region:    "us-east-1",
		Instances: map[string]*snapshot.Instance{"i-0": {State: "running"}},
		Volumes:   map[string]*snapshot.Disk{"vol-0": {State: "available"}},
	}, got, err)
}
