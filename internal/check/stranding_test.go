package check_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// searching is a cluster whose group db runs one pod with a volume, which asks for 48 GiB.
func searching(t *testing.T) string {
	dump := harness.ReadFile(t, filepath.Join(harness.Root(), "examples", "rules", "plan-strands-pods", "running.yaml"))
	return strings.Replace(dump, "nodegroup: search", "nodegroup: db", 1)
}

const searchGroup = "labels: {pool: search}, desiredCapacity: 1, instanceType: "

// turningOver has the plan do this to the group db, which had r7i.2xlarge.
func turningOver(turnover cluster.Turnover) func(*cluster.Cluster) {
	return func(c *cluster.Cluster) {
		c.Groups[1].Place.Address = "aws_eks_node_group.db"
		prior := c.Groups[1]
		prior.InstanceTypes, prior.Turnover, prior.Start = []string{"r7i.2xlarge"}, turnover, 1
		if c.Before.Groups = []cluster.Group{prior}; turnover == cluster.Destroys {
			c.Groups = c.Groups[:1]
		}
	}
}

func TestPlanStrandsPods(t *testing.T) {
	running := searching(t)
	on := func(instanceType string, turnover cluster.Turnover) scene {
		return scene{group: searchGroup + instanceType, running: running, change: turningOver(turnover)}
	}
	alone, elsewhere, shrunk := on("r7i.large", cluster.Destroys), on("r7i.large", cluster.Replaces), on("r7i.2xlarge", "")
	alone.levels = cluster.Levels{"zone-abandoned": cluster.Off}
	elsewhere.running = strings.Replace(running, "nodegroup: db", "nodegroup: other", 1)
	shrunk.group = strings.Replace(shrunk.group, "desiredCapacity: 1", "desiredCapacity: 0, minSize: 0, maxSize: 3", 1)
	cases{
		"smaller nodes":                 {on("r7i.large", cluster.Replaces), "The plan replaces it: shop/index loses its only pod."},
		"nodes as large":                {on("r7a.2xlarge", cluster.Replaces), silent},
		"a roll":                        {on("r7i.2xlarge", cluster.Rolls), silent},
		"zone-abandoned says it":        {on("r7i.large", cluster.Destroys), silent},
		"unless that is off":            {alone, "would leave running pods without a node"},
		"no cluster":                    {scene{group: searchGroup + "r7i.large", change: turningOver(cluster.Replaces)}, silent},
		"the plan of another cluster":   {elsewhere, notChecked + "of which the cluster has no node"},
		"Auto Scaling picks which goes": {shrunk, notChecked + "makes db smaller"},
	}.judge(t, "plan-strands-pods")
}
