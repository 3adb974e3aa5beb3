//go:build e2e

package aws_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// runningCluster is what the reader of the adoption guide has. Its groups and add-ons are in other files.
const runningCluster = `
terraform {
  required_providers {
    aws    = { source = "hashicorp/aws" }
    ebsk8s = { source = "ebsk8s/ebsk8s" }
  }
}

resource "aws_vpc" "this" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "this" {
  for_each          = { a = "10.0.0.0/20", b = "10.0.16.0/20", c = "10.0.32.0/20" }
  vpc_id            = aws_vpc.this.id
  availability_zone = "us-east-1${each.key}"
  cidr_block        = each.value
}

module "eks" {
  source                  = "./eks"
  name                    = "demo"
  kubernetes_version      = "1.33"
  vpc_id                  = aws_vpc.this.id
  subnet_ids              = values(aws_subnet.this)[*].id
  enable_irsa             = false
  eks_managed_node_groups = local.node_groups
  addons                  = local.addons
  %s
}`

const ownAddons = `locals {
  addons = {
    vpc-cni = { configuration_values = jsonencode({ env = { ENABLE_PREFIX_DELEGATION = "true", WARM_PREFIX_TARGET = "1" } }) }
    aws-ebs-csi-driver = {
      addon_version        = "v1.60.0-eksbuild.1"
      configuration_values = jsonencode({ controller = { extraVolumeTags = { team = "data" } } })
    }
  }
}`

var exampleSubnet = regexp.MustCompile(`"subnet-0([abc])+"`)

// codeAfter returns the first block of code that follows some words in a document.
func codeAfter(t *testing.T, document, words string) string {
	t.Helper()
	_, rest, found := strings.Cut(harness.ReadFile(t, filepath.Join(harness.Root(), document)), words)
	blocks := strings.SplitN(rest, "```", 3)
	if !found || len(blocks) < 3 {
		t.Fatalf("%s has no code after %q", document, words)
	}
	_, code, _ := strings.Cut(blocks[1], "\n")
	return exampleSubnet.ReplaceAllString(code, `aws_subnet.this["$1"].id`)
}

// groupChanges returns what the saved plan does to node groups, as in "create db".
func groupChanges(w *harness.Workspace) []string {
	var changes []string
	for _, planned := range w.Saved().ResourceChanges {
		if actions := planned.Change.Actions; planned.Type == "aws_eks_node_group" && !actions.NoOp() {
			changes = append(changes, fmt.Sprint(actions[0], " ", strings.Split(planned.Address, `"`)[1]))
		}
	}
	slices.Sort(changes)
	return changes
}

// With EBSK8S_EKS_MODULE this runs on the real module, v21, and otherwise on a stand-in.
func TestTheReadmeAndTheAdoptionGuideOnARunningCluster(t *testing.T) {
	t.Parallel()
	w := adoptionWorkspace(t)
	guide := func(words string) string { return codeAfter(t, "docs/guides/adoption.md", words) }
	// apply demands these changes to the groups, and none to the add-on's own settings.
	apply := func(step string, want ...string) {
		t.Helper()
		w.Plan()
		if got := groupChanges(w); !slices.Equal(got, want) {
			t.Fatalf("%s: the plan has %q, want %q:\n%s", step, got, want, w.Run("show", "-no-color", "tfplan"))
		}
		plan := examinePlan(t, w)
		if plan.wantDriver(t, "add-on v1.60.0-eksbuild.1"); !plan.Driver().Sets("controller", "extraVolumeTags", "team") {
			t.Errorf("%s loses the driver's values", step)
		}
		if plan.finds("group-destroyed-first") || plan.finds("zone-abandoned") {
			t.Errorf("%s: %v", step, plan.Findings)
		}
		w.Run("apply", "tfplan")
	}
	groups := guide("## 1. ")
	w.Write("groups.tf", groups).Write("addons.tf", ownAddons).Apply()

	w.Write("ebsk8s.tf", guide("Then check them"))
	apply("step 1")

	generatedAddons, moved, _ := strings.Cut(guide("Then give the outputs"), "\n\n")
	w.Write("ebsk8s.tf", guide("## 2. ")+moved).Write("addons.tf", "locals {\n"+generatedAddons+"\n}")
	apply("step 2")

	_, driverAlone, _ := strings.Cut(generatedAddons, "  aws-ebs-csi-driver")
	w.Write("groups.tf", "").Write("ebsk8s.tf", codeAfter(t, "README.md", "**Generate safe settings.**"))
	w.Write("addons.tf", ownAddons[:strings.Index(ownAddons, "    aws-ebs")]+"aws-ebs-csi-driver"+driverAlone+"\n}")
	apply("the README")

	withGroups := func(line string) {
		w.Write("groups.tf", strings.Replace(groups, "node_groups = { db = local.db }", line, 1))
	}
	const copiesAlone = "node_groups = local.db_by_zone"
	w.Write("ebsk8s.tf", guide("## 2. ")).Write("split.tf", guide("**Add the copies"))
	withGroups(copiesAlone)
	if hasty := w.Try("plan"); !hasty.Failed || !strings.Contains(hasty.String(), "(group-destroyed-first)") {
		t.Errorf("the provider lets the group go as its copies come:\n%s", hasty)
	}
	w.Write("ebsk8s.tf", strings.Replace(guide("## 2. "), "{", `{`+"\n"+`rules = { group-destroyed-first = "off" }`, 1)).Plan()
	if !examinePlan(t, w).finds("group-destroyed-first") {
		t.Error("the command lets the group go as its copies come")
	}

	w.Write("ebsk8s.tf", guide("## 2. "))
	withGroups(guide("Keep the old group"))
	apply("adding the copies", "create db-us-east-1a", "create db-us-east-1b", "create db-us-east-1c")
	withGroups(guide("**Remove the old group"))
	apply("removing the group", "delete db")

	state, nodes := examineState(t, w), 0
	state.wantOneZoneEach(t)
	for _, g := range state.Groups {
		nodes += g.Start
	}
	if nodes != 2 {
		t.Errorf("2 nodes have become %d", nodes)
	}
}

func (e examined) finds(rule string) bool {
	return slices.ContainsFunc(e.Findings, func(f finding.Finding) bool { return f.Rule == rule })
}

func adoptionWorkspace(t *testing.T) *harness.Workspace {
	t.Helper()
	var w *harness.Workspace
	settings := ""
	if os.Getenv("EBSK8S_EKS_MODULE") == "" {
		w = newWorkspace(t, t.TempDir())
		copyFolder(t, filepath.Join("testdata", "eks"), filepath.Join(w.Dir, "eks"))
	} else {
		var v20 bool
		if w, v20 = withRealModule(t, t.TempDir()); v20 {
			t.Skip("the guide is written for v21")
		}
		settings = onMoto
	}
	startMoto(t, w, "us-east-1")
	return w.Write("main.tf", fmt.Sprintf(runningCluster, settings))
}

// Terraform prints the values twice, for this provider's resource and for the add-on.
func TestTheDefaultPlanForTwelveTypesIsShort(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, t.TempDir())
	startMoto(t, w, "us-east-1")
	// These need all four entries, and each is listed, which makes the longest plan.
	w.Write("main.tf", runningCluster[:strings.Index(runningCluster, "resource")]+`
		resource "ebsk8s_csi_addon" "this" {
		  kubernetes_version = "1.33"
		  eks_module {
		    version     = "21"
		    node_groups = { all = { zone = "us-east-1a", instance_types = [
		      "m5.large", "m5.xlarge", "m5.4xlarge", "m5.24xlarge", "m5d.large", "m5d.xlarge",
		      "m5d.4xlarge", "m5d.24xlarge", "i3en.6xlarge", "i3en.24xlarge", "g4dn.12xlarge", "t3.small",
		    ] } }
		  }
		}
		resource "aws_eks_addon" "ebs" {
		  cluster_name         = "demo"
		  addon_name           = "aws-ebs-csi-driver"
		  addon_version        = ebsk8s_csi_addon.this.addon_version
		  configuration_values = ebsk8s_csi_addon.this.configuration_values
		}`)
	plan := w.Run("plan", "-no-color")
	lines := bytes.Count(plan, []byte("\n"))
	if t.Logf("%d lines", lines); lines > 600 || bytes.Count(plan, []byte("tier-4")) != 2 {
		t.Errorf("want at most 600 lines with four entries:\n%s", plan)
	}
}
