package check_test

import (
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func TestTagsThatTheProviderCountsOn(t *testing.T) {
	const zoneTag = cluster.LabelTagPrefix + cluster.DriverZoneLabel
	pool := func(autoscaler string, change func(*cluster.Group)) scene {
		return scene{group: large + ", minSize: 0, maxSize: 3, labels: {team: a}", change: func(c *cluster.Cluster) {
			c.Versions.Autoscaler, _ = release.Parse(autoscaler)
			c.Drivers[0].Generated = true
			g := &c.Groups[1]
			g.Tags, g.Declared = map[string]string{}, &cluster.Declaration{By: cluster.Place{Address: "ebsk8s_node_pool.db"}}
			g.Declared.Tags = map[string]string{zoneTag: "us-east-1a", cluster.CSIDriverTag: cluster.DriverProvisioner}
			change(g)
		}}
	}
	asItIs, selfManaged := func(*cluster.Group) {}, func(g *cluster.Group) { g.Manager = cluster.Self }
	cases{
		"no tags":              {pool("", asItIs), `warning: Node group "db" would not get the Auto Scaling tags`},
		"all but the driver's": {pool("", func(g *cluster.Group) { g.Tags[zoneTag] = "us-east-1a" }), silent},
		"never empty":          {pool("", func(g *cluster.Group) { g.Min = 1 }), "note: "},
		"it asks EKS":          {pool("1.33.0", asItIs), "note: "},
		"the other rule's":     {pool("1.33.0", selfManaged), silent},
		"not declared":         {pool("", func(g *cluster.Group) { g.Declared = nil }), silent},
		"tags not known":       {pool("", func(g *cluster.Group) { g.Unknown |= cluster.Tags }), notChecked + "tags"},
	}.judge(t, "asg-tags-missing")
	cases{
		"a pool's": {pool("1.33.0", selfManaged), "Set each of ebsk8s_node_pool.db.asg_tags as a tag"},
	}.judge(t, "scale-from-zero-labels")
}
