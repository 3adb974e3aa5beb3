//go:build e2e

package aws_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

var (
	kmsCall   = regexp.MustCompile(`(?ms)^module "kms" \{.*?^\}`)
	kmsOutput = regexp.MustCompile(`module\.kms\.\w+`)
)

// withRealModule returns a workspace with terraform-aws-modules/eks, v20 or v21, in ./eks.
// That copy lacks the KMS module, which Terraform would download.
func withRealModule(t *testing.T, folder string) (w *harness.Workspace, v20 bool) {
	t.Helper()
	source := harness.Folder(t, "EBSK8S_EKS_MODULE")
	w = newWorkspace(t, folder)
	for _, part := range []string{"modules", "templates"} {
		copyFolder(t, filepath.Join(source, part), filepath.Join(w.Dir, "eks", part))
	}
	entries, err := os.ReadDir(source)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".tf" {
			text := kmsCall.ReplaceAllString(harness.ReadFile(t, filepath.Join(source, entry.Name())), "")
			w.Write(filepath.Join("eks", entry.Name()), kmsOutput.ReplaceAllString(text, "null"))
			v20 = v20 || strings.Contains(text, `variable "cluster_addons"`)
		}
	}
	return w, v20
}

const newNetwork = `
resource "aws_vpc" "this" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "this" {
  for_each          = { ap-southeast-1a = "10.0.0.0/20", ap-southeast-1b = "10.0.16.0/20" }
  vpc_id            = aws_vpc.this.id
  availability_zone = each.key
  cidr_block        = each.value
}

locals {
  subnets_by_zone = { for zone, subnet in aws_subnet.this : zone => [subnet.id] }
}`

// onMoto holds what the module needs there. moto gives a cluster no service CIDR of its own.
const onMoto = `
create_kms_key = false
encryption_config = null
dataplane_wait_duration = "0s"
service_ipv4_cidr = "172.20.0.0/16"`

// exampleWithRealModule returns an example, in a new network on moto.
func exampleWithRealModule(t *testing.T, name string) (w *harness.Workspace, v20 bool) {
	t.Helper()
	w, v20 = withRealModule(t, example(name))
	startMoto(t, w, "ap-southeast-1")
	w.Write("network.tf", newNetwork).Write("terraform.tfvars", "vpc_id = null\nsubnets_by_zone = null")
	edit(t, w, "var.subnets_by_zone", "local.subnets_by_zone", "var.vpc_id", "aws_vpc.this.id")
	edit(t, w, moduleSource, `source = "./eks"`+onMoto)
	if v20 {
		edit(t, w, "encryption_config = null", "cluster_encryption_config = {}", "service_ipv4", "cluster_service_ipv4",
			">= 6.28", "~> 5.95", "  addons =", "cluster_addons =",
			"name               = \"demo\"\n  kubernetes_version =", "cluster_name = \"demo\"\ncluster_version =")
	}
	return w, v20
}

// The group's name and the zones' are so long that per_zone has to shorten them.
func TestRealModuleWithItsOwnGroups(t *testing.T) {
	t.Parallel()
	w, v20 := exampleWithRealModule(t, "eks-module")
	edit(t, w, "    db = {\n", "a-rather-long-name-for-a-group = {\n")
	if v20 {
		const defaults = `{ ami_type = "BOTTLEROCKET_x86_64", capacity_type = "SPOT", labels = { team = "data" } }`
		edit(t, w, `version     = "21"`, "version = 20\nnode_group_defaults = "+defaults,
			"  eks_managed_node_groups =", "eks_managed_node_group_defaults = "+defaults+"\neks_managed_node_groups =")
	}
	for _, d := range w.Plan().Diagnostics {
		if !strings.HasPrefix(d.Summary, "Deprecated") { // the module's own, in v20
			t.Errorf("%s: %s", d.Summary, d.Detail)
		}
	}
	examinePlan(t, w).wantSound(t, 4)
	w.Run("apply", "tfplan")

	state := examineState(t, w)
	state.wantSound(t, 4)
	state.wantOneZoneEach(t)
	for _, g := range state.Groups {
		keepsDefaults := g.HopLimit == 2 && g.Labels["team"] == "data" && g.ToolLabels[cluster.CapacityTypeLabel] == "SPOT"
		if g.Tags[cluster.CSIDriverTag] != cluster.DriverProvisioner || keepsDefaults != v20 {
			t.Errorf("the module made %+v", g)
		}
	}
}

// The pool's name has 16 characters and the zones' are among the longest, which overflows the module's default role name.
func TestRealModuleWithPools(t *testing.T) {
	t.Parallel()
	w, _ := exampleWithRealModule(t, "eks-module-pools")
	edit(t, w, `name            = "db"`, `name = "sixteen-letters1"`+"\nimds_hop_limit = 2")
	w.Plan()
	plan := examinePlan(t, w)
	plan.wantSound(t, 4)
	plan.wantDriver(t, checkedAddon)
	w.Run("apply", "tfplan")

	state := examineState(t, w)
	state.wantSound(t, 4)
	state.wantOneZoneEach(t)
	for _, g := range state.Groups {
		if !strings.HasPrefix(g.Name, "sixteen-letters1-") {
			continue
		}
		if !slices.Equal(g.InstanceTypes, []string{"m5d.4xlarge", "m5.4xlarge"}) || g.Min != 0 || g.Max != 4 || g.HopLimit != 2 ||
			len(g.Taints) != 1 || g.Tags[cluster.TaintTagPrefix+"dedicated"] != "db:NoSchedule" {
			t.Errorf("the module made %+v", g)
		}
	}
}

func TestPlansOfRealSubmodules(t *testing.T) {
	t.Parallel()
	w, v20 := withRealModule(t, filepath.Join("testdata", "groups"))
	startMoto(t, w, "us-east-1")
	if v20 {
		edit(t, w, "kubernetes_version", "cluster_version")
	}
	w.Plan()
	// v20 chooses its subnets by a condition, whose outcome a plan does not show.
	wantVerdicts(t, "the first plan", w.Run("show", "-json", "tfplan"), !v20)
	w.Run("apply", "tfplan")
	w.Plan()
	wantVerdicts(t, "the second plan", w.Run("show", "-json", "tfplan"), true)
	wantVerdicts(t, "the state", w.Run("show", "-json"), true)
}

func wantVerdicts(t *testing.T, input string, shown []byte, zonesKnown bool) {
	t.Helper()
	t.Log(input)
	clusters := examineAll(t, shown)
	if len(clusters) != 2 || clusters[0].Name != "faulty" || clusters[1].Name != "sound" {
		t.Fatalf("%s: got %+v", input, clusters)
	}
	clusters[1].wantSound(t, 3)

	got := map[string][]string{}
	for _, finding := range clusters[0].Findings {
		if finding.Severity == cluster.Note {
			continue
		}
		got[finding.Rule] = append(got[finding.Rule], regexp.MustCompile(`faulty_\w+`).FindAllString(finding.Object.Place.Address, -1)...)
		slices.Sort(got[finding.Rule])
	}
	want := map[string][]string{
		"group-spans-zones":     {"faulty_managed", "faulty_self"},
		"node-plugin-missing":   {"faulty_windows"},
		"attach-limit-too-high": {"faulty_managed", "faulty_self"},
	}
	if zonesKnown {
		clusters[1].wantOneZoneEach(t)
	} else {
		delete(want, "group-spans-zones")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s:\n%s", input, diff)
	}
}
