//go:build e2e

package aws

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

func startMoto(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().(*net.TCPAddr)
	_ = listener.Close()
	useEndpoint(t, "http://"+address.String())

	moto := exec.CommandContext(t.Context(), harness.Tool(t, "python"), "-m", "moto.server", "-H", "127.0.0.1", "-p", fmt.Sprint(address.Port))
	moto.Stderr, moto.Env = t.Output(), append(os.Environ(), "MOTO_EC2_LOAD_DEFAULT_AMIS=false")
	if err := moto.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = moto.Wait()
		close(ended)
	}()
	t.Cleanup(func() { <-ended })
	for deadline := time.After(2 * time.Minute); ; {
		if connection, err := net.Dial("tcp", address.String()); err == nil {
			_ = connection.Close()
			return
		}
		select {
		case <-ended:
			t.Fatal("moto exited")
		case <-deadline:
			t.Fatal("moto does not listen")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// moto serves a recording of the real DescribeInstanceTypes, so this is the test of reading EC2's own answers.
func TestAgainstMoto(t *testing.T) {
	startMoto(t)
	client := New(Config{})

	t.Run("types", func(t *testing.T) {
		// Dedicated, metal that the API calls shared, Xen, instance disks, Arm, a Mac, four cards with GPUs,
		// Neuron devices, and i386 beside x86_64.
		names := []string{
			"c7i.large", "i7i.metal-24xl", "inf2.xlarge", "m4.large", "m5d.4xlarge", "m6g.large", "mac1.metal",
			"p4d.24xlarge", "t2.micro",
		}
		var want []catalog.InstanceType
		for _, name := range names {
			row, _ := catalog.Embedded().Lookup(name)
			hardware := *row.Hardware
			hardware.NetworkMbps = 0
			row.Hardware = &hardware
			want = append(want, row)
		}
		rows, err := client.InstanceTypes(t.Context(), append(names, "z1.unknown"))
		expect(t, want, rows, err)
	})

	t.Run("every type", func(t *testing.T) {
		rows, err := client.AllInstanceTypes(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		_, changes, err := catalog.Embedded().Refreshed(rows, "2000-01-01")
		// The recording is older than the catalog, so a few rows differ. A misread field would change hundreds.
		if err != nil || len(rows) < 500 || len(changes) > len(rows)/20 {
			t.Fatalf("%d rows, error %v, changes %q", len(rows), err, changes)
		}
		t.Logf("%d rows, changes %q", len(rows), changes)
	})

	t.Run("offerings", func(t *testing.T) {
		offerings, err := client.Offerings(t.Context(), []string{"m5.large", "t2.micro", "z1.unknown"})
		if err != nil || !slices.Contains(offerings["m5.large"], "us-east-1a") || len(offerings["z1.unknown"]) > 0 ||
			len(offerings["t2.micro"]) <= len(offerings["m5.large"]) { // one old zone of us-east-1 has no Nitro types
			t.Errorf("got %v, %v", offerings, err)
		}
	})

	t.Run("subnets", func(t *testing.T) {
		settings, _ := client.settings()
		defaults, err := ec2.NewFromConfig(settings).DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{})
		if err != nil {
			t.Fatal(err)
		}
		subnet := defaults.Subnets[0]
		zones, err := client.SubnetZones(t.Context(), []string{*subnet.SubnetId, "subnet-00000000"})
		expect(t, map[string]string{*subnet.SubnetId: *subnet.AvailabilityZone}, zones, err)
	})

	t.Run("instances and volumes", func(t *testing.T) {
		settings, _ := client.settings()
		api := ec2.NewFromConfig(settings)
		launched, err := api.RunInstances(t.Context(), &ec2.RunInstancesInput{
			ImageId: new("ami-12345678"), MinCount: new(int32(1)), MaxCount: new(int32(1)),
			MetadataOptions: &types.InstanceMetadataOptionsRequest{HttpPutResponseHopLimit: new(int32(2))},
		})
		if err != nil {
			t.Fatal(err)
		}
		id := launched.Instances[0].InstanceId
		made, err := api.CreateVolume(t.Context(), &ec2.CreateVolumeInput{
			AvailabilityZone: launched.Instances[0].Placement.AvailabilityZone, Size: new(int32(1)),
		})
		if err == nil {
			_, err = api.AttachVolume(t.Context(), &ec2.AttachVolumeInput{InstanceId: id, VolumeId: made.VolumeId, Device: new("/dev/sdf")})
		}
		if err != nil {
			t.Fatal(err)
		}
		got, err := client.Running(t.Context(), []string{*id, "i-00000000"}, []string{*made.VolumeId, "vol-00000000"})
		if err != nil {
			t.Fatal(err)
		}
		instance, disk := got.Instances[*id], got.Volumes[*made.VolumeId]
		expect(t, fmt.Sprintln("running", 1, 2, 2, "in-use", *id, "attached", true, true), fmt.Sprintln(
			instance.State, instance.Interfaces, len(instance.Devices), instance.HopLimit,
			disk.State, disk.Devices[0].Instance, disk.Devices[0].State,
			got.Instances["i-00000000"] == nil, got.Volumes["vol-00000000"] == nil), nil)
	})

	t.Run("regions", func(t *testing.T) {
		if regions, err := client.Regions(t.Context()); err != nil || !slices.Contains(regions, "eu-west-1") {
			t.Errorf("got %v, %v", regions, err)
		}
	})
}
