//go:build e2e

package aws_test

import (
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const checkedAddon = "add-on v1.64.0-eksbuild.1"

const handWrittenGroup = `
resource "aws_eks_node_group" "old" {
  cluster_name    = aws_eks_cluster.this.name
  node_role_arn   = aws_iam_role.this["node"].arn
  node_group_name_prefix = "written-by-hand-"
  subnet_ids      = [aws_subnet.this["us-east-1a"].id]
  instance_types  = ["r6i.large", "r5.large"]
  ami_type        = "AL2023_x86_64_STANDARD"
  launch_template {
    id      = aws_launch_template.node.id
    version = aws_launch_template.node.latest_version
  }
  scaling_config {
    min_size     = 1
    max_size     = 1
    desired_size = 1
  }
}`

const adoptingPool = `
resource "ebsk8s_node_pool" "old" {
  name            = "old"
  instance_types  = ["r6i.large", "r5.large"]
  subnets_by_zone = { us-east-1a = [aws_subnet.this["us-east-1a"].id] }
  group_names     = { us-east-1a = "written-by-hand" }
  rules           = { default-hidden = "off" } # the group has no setting that the pool leaves out
}

moved {
  from = aws_eks_node_group.old
  to   = aws_eks_node_group.this["written-by-hand"]
}`

// The steps share one account, as each run of hashicorp/aws is slow.
func TestPlainExampleThroughItsLife(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, example("aws"))
	startMoto(t, w, "us-east-1")

	t.Log("the first plan")
	quietPlan(t, w)
	first := examinePlan(t, w)
	first.wantSound(t, 4)
	first.wantDriver(t, checkedAddon)
	w.Run("apply", "tfplan")

	t.Log("the second plan, and the state")
	if second := quietPlan(t, w); !second.IsEmpty() {
		t.Fatalf("the second plan is not empty:\n%s", w.Run("show", "-no-color", "tfplan"))
	}
	for _, applied := range []examined{examinePlan(t, w), examineState(t, w)} {
		applied.wantSound(t, 4)
		applied.wantOneZoneEach(t)
		for _, g := range applied.Groups {
			if g.Unknown != 0 || g.HopLimit != 1 || g.Tags[cluster.LabelTagPrefix+cluster.DriverZoneLabel] != g.Zones[0] {
				t.Errorf("%s has hop limit %d and tags %v; unknown: %v", g.Name, g.HopLimit, g.Tags, g.Unknown.Names())
			}
		}
	}

	t.Log("another zone and lower limits")
	edit(t, w,
		`"us-east-1b" = "10.0.16.0/20"`, `"us-east-1b" = "10.0.16.0/20", "us-east-1c" = "10.0.32.0/20"`,
		`resource "ebsk8s_csi_addon" "this" {`, `resource "ebsk8s_csi_addon" "this" {`+"\nheadroom = 2")
	w.Write("old.tf", handWrittenGroup)
	// What changes is the two pools, the add-on's values and the add-on.
	if grown := w.Apply(); grown.Changes.Remove != 0 || grown.Changes.Change != 4 || grown.Changes.Add == 0 {
		t.Fatalf("got %+v, want additions and 4 changes", grown.Changes)
	}

	t.Log("adopting a group")
	w.Write("old.tf", adoptingPool)
	edit(t, w, "ebsk8s_node_pool.db.groups)", "ebsk8s_node_pool.db.groups, ebsk8s_node_pool.old.groups)")
	if adopted := quietPlan(t, w); adopted.Changes.Remove != 0 || adopted.Changes.Add != 1 {
		t.Errorf("want only the pool added:\n%s", w.Run("show", "-no-color", "tfplan"))
	}
}
