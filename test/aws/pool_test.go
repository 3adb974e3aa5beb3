//go:build e2e

package aws_test

import (
	"path/filepath"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

func poolExample(t *testing.T, name string) string {
	return harness.ReadFile(t, filepath.Join(example("rules"), "asg-tags-missing", name))
}

const handWrittenGroup = `
resource "aws_eks_node_group" "old" {
  cluster_name    = aws_eks_cluster.this.name
  node_role_arn   = local.role
  node_group_name = "written-by-hand"
  subnet_ids      = [aws_subnet.private[0].id]
  instance_types  = ["m7i.xlarge", "m7a.xlarge"]
  ami_type        = "AL2023_x86_64_STANDARD"
  labels          = { workload = "db" }
  scaling_config {
    min_size     = 0
    max_size     = 4
    desired_size = 1
  }
}`

func TestAPoolAdoptsAGroupAndIsHeldToItsTags(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, t.TempDir())
	startMoto(t, w, "us-east-1")
	w.Write("cluster.tf", fixExample(t, "cluster.tf")).Write("main.tf", handWrittenGroup)
	editFile(t, w, "cluster.tf", `kubernetes = { source = "hashicorp/kubernetes" }`, `ebsk8s = { source = "ebsk8s/ebsk8s" }`)
	w.Apply()

	w.Write("main.tf", poolExample(t, "failing.tf")+`
		moved {
		  from = aws_eks_node_group.old
		  to   = aws_eks_node_group.db["written-by-hand"]
		}`)
	edit(t, w, `"main"`, "aws_eks_cluster.this.name", `"arn:aws:iam::123456789012:role/node"`, "local.role",
		`["subnet-0aaaaaaaaaaaaaaaa"] }`, `[aws_subnet.private[0].id] }
		group_names = { us-east-1a = "written-by-hand" }
		rules = { default-hidden = "off" } # the group has no setting that the pool leaves out`)
	if adopted := quietPlan(t, w).Changes; adopted.Remove+adopted.Change != 0 || adopted.Add != 1 {
		t.Errorf("want only the pool added:\n%s", w.Run("show", "-no-color", "tfplan"))
	}
	if plan := examinePlan(t, w); !plan.finds("asg-tags-missing") {
		t.Errorf("the group lacks its tags, and the rules say %v", plan.Findings)
	}

	// For a new group, nothing in a plan but an entry's key leads from a tag to it.
	w.Write("main.tf", poolExample(t, "fixed.tf"))
	edit(t, w, `"main"`, "aws_eks_cluster.this.name")
	quietPlan(t, w)
	if plan := examinePlan(t, w); plan.finds("asg-tags-missing") || plan.leavesOpen("asg-tags-missing") {
		t.Errorf("the rules say %v, and leave open %v", plan.Findings, plan.NotChecked)
	}
}
