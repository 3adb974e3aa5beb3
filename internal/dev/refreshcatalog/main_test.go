package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/aws/ec2test"
)

const day = "2030-01-01"

// prepare serves the facts, and returns a copy of the embedded catalog's file.
func prepare(t *testing.T, facts ec2test.Facts) (*ec2test.Server, string) {
	server := ec2test.Start(t, facts)
	for name, value := range harness.Offline {
		t.Setenv(name, value)
	}
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	path := filepath.Join(t.TempDir(), "instance-types.csv")
	if err := os.WriteFile(path, catalog.Embedded().CSV(), 0o600); err != nil {
		t.Fatal(err)
	}
	return server, path
}

func row(name string, slots int) catalog.InstanceType {
	return catalog.InstanceType{
		Name: name, Kind: catalog.Shared, Slots: slots, MaxENIs: 3, IPv4PerENI: 10, NetworkCards: 1,
		Architecture: catalog.AMD64, VCPUs: 2, MemoryMiB: 8192,
	}
}

func TestRefreshJoinsRegionsAndDropsNoRow(t *testing.T) {
	_, path := prepare(t, ec2test.Facts{Regions: map[string][]catalog.InstanceType{
		"ap-south-1": {row("m5.large", 27)},
		"eu-west-1":  {row("m5.large", 25), row("z9.large", 20)},
		"us-east-1":  {row("m5.large", 26)},
	}})
	var out strings.Builder
	if err := refresh(t.Context(), path, day, &out); err != nil {
		t.Fatal(err)
	}
	const m5 = "3,10,1,amd64,2,8192,intel,3100,4750,750,,,,,,,,,,,"
	want := "changed m5.large,shared,25," + m5 + " (was m5.large,shared,27," + m5 + ")\n" +
		"added   z9.large,shared,20,3,10,1,amd64,2,8192,,,,,,,,,,,,,,,\n2 types in 3 regions, 2 changes\n"
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
	next, _ := catalog.Embedded().With(row("m5.large", 25), row("z9.large", 20))
	next.Updated = day
	if diff := cmp.Diff(string(next.CSV()), harness.ReadFile(t, path)); diff != "" {
		t.Error(diff)
	}
}

func TestTheFileStaysWithoutChangesOrAnAnswer(t *testing.T) {
	server, path := prepare(t, ec2test.Facts{Regions: map[string][]catalog.InstanceType{"us-east-1": {row("m5.large", 27)}}})
	var out strings.Builder
	if err := refresh(t.Context(), path, day, &out); err != nil || out.String() != "1 type in 1 region, 0 changes\n" {
		t.Errorf("got %q, %v", &out, err)
	}
	server.Deny()
	if err := refresh(t.Context(), path, day, &out); err == nil || !strings.Contains(err.Error(), "ec2:DescribeRegions") {
		t.Errorf("got %v", err)
	}
	if harness.ReadFile(t, path) != string(catalog.Embedded().CSV()) {
		t.Error("the file has changed")
	}
}
