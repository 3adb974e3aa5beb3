package provider_test

import (
	"slices"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/aws/ec2test"
)

const withAWS = "provider \"ebsk8s\" {\naws {}\n}\n"

// againstEC2 returns a workspace whose environment holds credentials and the endpoint of a fake EC2.
func againstEC2(t *testing.T) (*harness.Workspace, *ec2test.Server) {
	t.Helper()
	server := ec2test.Start(t, ec2test.Facts{
		Types: []catalog.InstanceType{{
			Name: "z9.large", Kind: catalog.Shared, Slots: 20, MaxENIs: 4, IPv4PerENI: 10, NetworkCards: 1,
			Architecture: catalog.ARM64, VCPUs: 2, MemoryMiB: 8192,
		}},
		Offerings: map[string][]string{"z9.large": {"us-east-1a"}, "m7i.xlarge": {"us-east-1a", "us-east-1b"}, "m7i.large": {"us-east-1a"}},
		Subnets:   map[string]string{"subnet-0bbbbbbbbbbbbbbbb": "us-east-1b"},
	})
	w := harness.NewWorkspace(t)
	w.Env = []string{"AWS_ENDPOINT_URL=" + server.URL}
	return w, server
}

var newType = pool("db", `instance_types = ["z9.large"]`) + addon("this", "node_pools = [ebsk8s_node_pool.db.spec]") + `
	output "limit" { value = ebsk8s_csi_addon.this.limits["z9.large"] }
`

func TestNoRequestIsSentWithoutAnAWSBlock(t *testing.T) {
	t.Parallel()
	w, server := againstEC2(t)
	w.Configure(fleet(`"us-east-1a"`, `db = ["m5.large"]`)).Apply()
	says(t, w.Configure(newType).Try("plan"), "error", "Unknown instance type")
	if requests := server.Requests(); len(requests) > 0 {
		t.Errorf("sent %v", requests)
	}
}

func TestEC2IsAskedOnceForEachFact(t *testing.T) {
	t.Parallel()
	w, server := againstEC2(t)
	isQuiet(t, w.Configure(withAWS+newType+`data "ebsk8s_attach_limit" "new" { instance_type = "Z9.large" }`).Plan())
	requests := slices.Sorted(slices.Values(server.Requests()))
	if !slices.Equal(requests, []string{"DescribeInstanceTypeOfferings", "DescribeInstanceTypes"}) {
		t.Errorf("sent %v", requests)
	}
	if limit := w.Saved().OutputChanges["limit"].After; limit != 16.0 {
		t.Errorf("limit = %v, want 16", limit)
	}
}

func TestDeniedEC2GivesNoGuess(t *testing.T) {
	t.Parallel()
	w, server := againstEC2(t)
	server.Deny()
	says(t, w.Configure(withAWS+newType).Try("plan"), "error", "ec2:DescribeInstanceTypes")
	says(t, w.Configure(withAWS+pool("db", "")).Try("plan"), "error", "ec2:DescribeInstanceTypeOfferings", "switch off")
	isQuiet(t, w.Configure(withAWS+pool("db", `rules = { "type-not-offered" = "off" }`)).Plan())
}

func TestAnAnswerThatArrivesAtApplyKeepsThePlanConsistent(t *testing.T) {
	t.Parallel()
	for name, block := range map[string]string{
		"aws":           `aws { region = ["us-east-1"][terraform_data.late.output] }`,
		"instance_type": "instance_type {\nname = \"z9.large\"\nattachment_kind = \"dedicated\"\narchitecture = \"arm64\"\nslots = 17 + terraform_data.late.output\n}",
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := againstEC2(t)
			w.Configure(lateZero + "provider \"ebsk8s\" {\n" + block + "\n}\n" + newType +
				`resource "terraform_data" "group" { for_each = ebsk8s_node_pool.db.groups }`).Plan()
			w.Run("apply", "tfplan")
			var limit int
			if w.Output("limit", &limit); limit != 16 {
				t.Errorf("limit = %d, want 16", limit)
			}
		})
	}
}

func TestALateSubnetIsCheckedAtApply(t *testing.T) {
	t.Parallel()
	w, _ := againstEC2(t)
	isQuiet(t, w.Configure(withAWS+lateZero+eachUnknown(pool("db", `subnets_by_zone = { "us-east-1a" = [«"subnet-0bbbbbbbbbbbbbbbb"»] }`))).Plan())
	says(t, w.Try("apply", "tfplan"), "error", "is in us-east-1b, not us-east-1a", "subnet-zone-mismatch")
}

func TestWhatEC2SaysIsShownAndReachesNoOutput(t *testing.T) {
	t.Parallel()
	w, _ := againstEC2(t)
	w.Configure(withAWS + pool("db", `subnets_by_zone = { "us-east-1a" = ["subnet-0aaaaaaaaaaaaaaaa"] }`) +
		addon("this", "node_pools = [ebsk8s_node_pool.db.spec]\n"+module("21", `{
			web = { instance_types = ["m7i.large"], zone = "us-east-1b" }
		}`)+`rules = { "type-not-offered" = "warning" }`))
	says(t, w.Plan(), "warning", `"web"`, "type-not-offered")
	for _, f := range plannedFindings(t, w) {
		if f.Rule == "type-not-offered" || f.Rule == "subnet-zone-mismatch" {
			t.Errorf("findings holds %+v", f)
		}
	}
}
