//go:build e2e

package aws_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

const bareCluster = `
	resource "aws_vpc" "this" { cidr_block = "10.0.0.0/16" }
	resource "aws_subnet" "private" {
	  for_each          = { us-east-1a = "10.0.0.0/20", us-east-1b = "10.0.16.0/20" }
	  vpc_id            = aws_vpc.this.id
	  availability_zone = each.key
	  cidr_block        = each.value
	}
	resource "aws_iam_role" "node" {
	  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [
	    { Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
	}
	resource "aws_eks_cluster" "this" {
	  name     = "demo"
	  version  = "1.33"
	  role_arn = aws_iam_role.node.arn
	  vpc_config { subnet_ids = values(aws_subnet.private)[*].id }
	}`

func TestExamplesOfTheRulesOnChanges(t *testing.T) {
	t.Parallel()
	rules := []string{"driver-removed", "group-destroyed-first", "zone-abandoned"}
	w := newWorkspace(t, t.TempDir()).Write("base.tf", bareCluster)
	startMoto(t, w, "us-east-1")
	write := func(name string) {
		for _, rule := range rules {
			w.Write(rule+".tf", harness.ReadFile(t, filepath.Join(example("rules"), rule, name)))
		}
	}
	write("before.tf")
	w.Apply()
	for name, want := range map[string][]string{"failing.tf": rules, "fixed.tf": nil} {
		write(name)
		w.Plan()
		var got []string
		for _, finding := range examinePlan(t, w).Findings {
			if slices.Contains(rules, finding.Rule) {
				got = append(got, finding.Rule)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

// ofPlan runs the command on the saved plan, and returns what it prints.
func ofPlan(t *testing.T, w *harness.Workspace, arguments ...string) []byte {
	t.Helper()
	binary, err := harness.Command()
	if err != nil {
		t.Fatal(err)
	}
	var complaint bytes.Buffer
	command := exec.CommandContext(t.Context(), binary, append(arguments, "-")...)
	command.Stdin, command.Stderr = bytes.NewReader(w.Run("show", "-json", "tfplan")), &complaint
	output, _ := command.Output() // findings give status 1
	if complaint.Len() > 0 {
		t.Fatal(complaint.String())
	}
	return output
}

func TestAPlanThatStrandsPods(t *testing.T) {
	t.Parallel()
	const rule = "plan-strands-pods"
	folder := filepath.Join(example("rules"), rule)
	w := newWorkspace(t, t.TempDir()).Write("base.tf", bareCluster)
	startMoto(t, w, "us-east-1")
	w.Write("main.tf", harness.ReadFile(t, filepath.Join(folder, "before.tf"))).Apply()
	for name, strands := range map[string]bool{"failing.tf": true, "fixed.tf": false} {
		w.Write("main.tf", harness.ReadFile(t, filepath.Join(folder, name))).Plan()
		if said := ofPlan(t, w, "check", filepath.Join(folder, "running.yaml")); bytes.Contains(said, []byte(rule)) != strands {
			t.Errorf("%s: want %s to fire: %v; got:\n%s", name, rule, strands, said)
		}
	}
}

func TestWhatAPlanDoesToGroups(t *testing.T) {
	t.Parallel()
	const (
		templates = `
			resource "aws_launch_template" "this" {
			  image_id      = "ami-12c6146b"
			  instance_type = "m7i.large"
			  user_data     = base64encode("first")
			}
			resource "aws_launch_template" "managed" { user_data = base64encode("first") }`
		managed = `
			resource "aws_eks_node_group" "NAME" {
			  cluster_name    = aws_eks_cluster.this.name
			  node_group_name = "NAME"
			  node_role_arn   = aws_iam_role.node.arn
			  subnet_ids      = [aws_subnet.private["us-east-1a"].id]
			  scaling_config {
			    min_size     = 0
			    desired_size = 1
			    max_size     = 3
			  }
			  MORE
			}`
		self = `
			resource "aws_autoscaling_group" "NAME" {
			  name                      = "NAME"
			  min_size                  = 0
			  max_size                  = 3
			  wait_for_capacity_timeout = "0"
			  vpc_zone_identifier       = [aws_subnet.private["us-east-1a"].id]
			  launch_template {
			    id      = aws_launch_template.this.id
			    version = aws_launch_template.this.latest_version
			  }
			  tag {
			    key                 = "kubernetes.io/cluster/demo"
			    value               = "owned"
			    propagate_at_launch = true
			  }
			  MORE
			}`
	)
	group := func(kind, name, more string) string {
		return strings.NewReplacer("NAME", name, "MORE", more).Replace(kind)
	}
	template := fmt.Sprintf("launch_template {\nid = %[1]s.id\nversion = %[1]s.latest_version\n}", "aws_launch_template.managed")
	w := newWorkspace(t, t.TempDir()).Write("base.tf", bareCluster).Write("gone.tf", group(managed, "gone", "")).
		Write("emptied.tf", group(managed, "emptied", "")).
		Write("main.tf", templates+group(managed, "retyped", `instance_types = ["m7i.large"]`)+
			group(managed, "upgraded", `version = "1.32"`)+group(managed, "relaunched", template)+
			group(managed, "relabelled", `labels = { was = "first" }`)+group(managed, "untouched", "")+
			group(self, "refreshed", `instance_refresh { strategy = "Rolling" }`)+group(self, "unrefreshed", ""))
	startMoto(t, w, "us-east-1")
	w.Apply()
	edit(t, w, `["m7i.large"]`, `["m7a.large"]`, `"1.32"`, `"1.33"`, `"first"`, `"second"`)
	w.Write("gone.tf", "").Write("emptied.tf", strings.Replace(group(managed, "emptied", ""), "desired_size = 1", "desired_size = 0", 1)).Plan()

	var said struct {
		Scenarios []struct {
			Groups []struct{ Group, Action string }
		}
	}
	if err := json.Unmarshal(ofPlan(t, w, "whatif", "--format", "json"), &said); err != nil || len(said.Scenarios) != 1 {
		t.Fatal(err, said)
	}
	got := map[string]string{}
	for _, change := range said.Scenarios[0].Groups {
		got[change.Group] = change.Action
	}
	want := map[string]string{
		"gone": "destroys", "retyped": "replaces", "emptied": "empties", "upgraded": "rolls", "relaunched": "rolls", "refreshed": "rolls",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
