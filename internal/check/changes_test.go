package check_test

import (
	"slices"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// destroying makes the scene the state before a plan that destroys db, and then does more.
func destroying(more ...func(*cluster.Cluster)) func(*cluster.Cluster) {
	return func(c *cluster.Cluster) {
		c.Groups[1].Place.Address = "aws_eks_node_group.db"
		c.Before.Groups = slices.Clone(c.Groups)
		c.Groups = slices.Delete(c.Groups, 1, 2)
		for _, change := range more {
			change(c)
		}
	}
}

// keeping puts db back, changed.
func keeping(change func(*cluster.Group)) func(*cluster.Cluster) {
	return destroying(func(c *cluster.Cluster) {
		g := c.Before.Groups[1]
		change(&g)
		c.Groups = append(c.Groups, g)
	})
}

func TestZoneAbandoned(t *testing.T) {
	const db = "labels: {pool: db}, availabilityZones: [us-east-1a, us-east-1b]"
	const both = `warning: Node group "db" would leave us-east-1a and us-east-1b`
	other := func(fields string) []string {
		return []string{"name: other, availabilityZones: [us-east-1a, us-east-1b], " + fields}
	}
	fromEveryZone := func(plan func(*cluster.Cluster)) func(*cluster.Cluster) {
		return func(c *cluster.Cluster) {
			c.Groups[1].TakeEveryZone(nil)
			plan(c)
		}
	}
	narrow := func(g *cluster.Group) { g.Zones, g.InEveryZone, g.Unknown = []string{"us-east-1a"}, false, 0 }
	volumeIn := func(zone string) string {
		return object("v1", "PersistentVolume", "data", "spec: {csi: {driver: ebs.csi.aws.com}, claimRef: {name: data-app-0, namespace: default}, "+
			"nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: "+
			"[{key: topology.kubernetes.io/zone, operator: In, values: ["+zone+"]}]}]}}}")
	}
	cases{
		"no plan":              {scene{group: db}, silent},
		"destroyed":            {scene{group: db, change: destroying()}, both},
		"kept, as it advises":  {scene{group: db, change: keeping(func(g *cluster.Group) { g.Min, g.Start = 0, 0 })}, silent},
		"relabelled":           {scene{group: db, change: keeping(func(g *cluster.Group) { g.Labels = nil })}, silent},
		"held at size 0":       {scene{group: db, change: keeping(func(g *cluster.Group) { g.Max = 0 })}, both},
		"with fewer subnets":   {scene{group: db, change: keeping(func(g *cluster.Group) { g.Zones = g.Zones[:1] })}, "would leave us-east-1b."},
		"replaced by its like": {scene{group: db, others: other("labels: {pool: db, new: x}"), change: destroying()}, silent},
		"by other labels":      {scene{group: db, others: other("labels: {pool: web}"), change: destroying()}, both},
		"by a tainted one": {
			scene{group: db, others: other("labels: {pool: db}, taints: [{key: a, effect: NoSchedule}]"), change: destroying()}, both,
		},
		"by a pool":   {scene{group: "availabilityZones: [us-east-1b]", more: nodePool(""), change: destroying()}, silent},
		"without EBS": {scene{group: db, change: destroying(func(c *cluster.Cluster) { c.MarkNoEBS("db") })}, silent},
		"in part":     {scene{group: db, change: destroying(partial)}, notChecked + "shown only in part"},
		"to unknown zones": {
			scene{group: db, change: keeping(func(g *cluster.Group) { g.Zones, g.Unknown = nil, cluster.Zones })}, notChecked + "the zones",
		},
		"from every zone to one": {scene{group: db, change: fromEveryZone(keeping(narrow))}, notChecked + "it was in every zone"},
		"still in every zone":    {scene{group: db, change: fromEveryZone(keeping(func(*cluster.Group) {}))}, silent},
		"a volume there":         {scene{group: db, more: volumeIn("us-east-1b"), change: destroying()}, "strands 1 volume, whose pods would stay Pending: data-app-0."},
		"a volume elsewhere":     {scene{group: db, more: volumeIn("us-east-1c"), change: destroying()}, silent},
		"a volume whose pod another group takes": {
			scene{group: db, others: other("labels: {pool: web}"), more: volumeIn("us-east-1b") + store("app", 1, 1, ""), change: destroying()}, silent,
		},
	}.judge(t, "zone-abandoned")
}

func TestGroupDestroyedFirst(t *testing.T) {
	const db = "instanceType: m5.4xlarge, desiredCapacity: 2, availabilityZones: [us-east-1a, us-east-1b]"
	const fires = `warning: Node group "db" would be destroyed before`
	// planned destroys db, and creates the groups with these names.
	planned := func(created ...string) func(*cluster.Cluster) {
		return destroying(func(c *cluster.Cluster) {
			c.Before.Groups[1].Fate = cluster.Destroyed
			for i, g := range c.Groups {
				if slices.Contains(created, g.Name) {
					c.Groups[i].Fate = cluster.Created
				}
			}
		})
	}
	in := func(name, zone, fields string) string {
		return "name: " + name + ", availabilityZones: [" + zone + "], instanceType: " + fields
	}
	const both, large = "us-east-1a, us-east-1b", "m5.4xlarge"
	copies := []string{in("db-us-east-1a", "us-east-1a", large), in("db-1b", "us-east-1b", large)}
	beside := func(other string) []string { return []string{in("data", both, large), other} }
	cases{
		"split at once":          {scene{group: db, others: copies, change: planned("db-us-east-1a", "db-1b")}, "makes db-1b and db-us-east-1a"},
		"split before":           {scene{group: db, others: copies, change: planned()}, silent},
		"one zone's copy is new": {scene{group: db, others: copies, change: planned("db-1b")}, fires},
		"a copy in a new zone":   {scene{group: db, others: append(copies[:2:2], in("db-c", "us-east-1c", large)), change: planned("db-c")}, silent},
		"copies beside another":  {scene{group: db, others: append(copies[:2:2], in("web", both, large)), change: planned("db-us-east-1a", "db-1b")}, fires},
		"no successor":           {scene{group: db, change: planned()}, silent},
		"no node":                {scene{group: "desiredCapacity: 0, minSize: 0, maxSize: 2", others: copies, change: planned("db-us-east-1a", "db-1b")}, silent},
		"another takes them":     {scene{group: db, others: beside(in("web", both, large)), change: planned("data")}, silent},
		"in one zone only":       {scene{group: db, others: beside(in("web", "us-east-1a", large)), change: planned("data")}, fires},
		"another is too small":   {scene{group: db, others: beside(in("web", both, "t3.medium")), change: planned("data")}, fires},
		"another is for Arm":     {scene{group: db, others: beside(in("web", both, "m7g.4xlarge")), change: planned("data")}, fires},
		"another has one node":   {scene{group: db, others: beside(in("web", both, large+", desiredCapacity: 1")), change: planned("data")}, fires},
		"another is empty":       {scene{group: db, others: beside(in("web", both, large+", desiredCapacity: 0, minSize: 0, maxSize: 9")), change: planned("data")}, fires},
		"blue and green": {
			scene{group: db + ", labels: {pool: db, colour: blue}", others: []string{in("green", both, large+", labels: {pool: db, colour: green}")}, change: planned("green")}, fires,
		},
		"another is tainted":     {scene{group: db, others: beside(in("web", both, large+", taints: [{key: a, effect: NoSchedule}]")), change: planned("data")}, fires},
		"Karpenter takes them":   {scene{group: db, others: beside("name: web")[:1], more: nodePool(""), change: planned("data")}, silent},
		"an unrelated new group": {scene{group: db + ", labels: {pool: db}", others: []string{in("web", both, large)}, change: planned("web")}, silent},
		"still seen running": {scene{group: db, others: beside("")[:1], change: func(c *cluster.Cluster) {
			running := c.Groups[1]
			planned("data")(c)
			c.Groups = append(c.Groups, running)
		}}, fires},
	}.judge(t, "group-destroyed-first")
}

func TestSecretInValues(t *testing.T) {
	exposing := func(name string) scene {
		return scene{change: func(c *cluster.Cluster) { c.Exposed = []cluster.Object{{Kind: cluster.KindArgument, Name: name}} }}
	}
	cases{
		"nothing":      {scene{}, silent},
		"the driver's": {exposing("values"), "Move it to sensitive_values"},
		"the CNI's":    {exposing("vpc_cni_values"), "outside this resource"},
	}.judge(t, "secret-in-values")
}

func TestDriverRemoved(t *testing.T) {
	leaving := func(drivers ...cluster.Driver) func(*cluster.Cluster) {
		return func(c *cluster.Cluster) {
			c.Before.Drivers = c.Drivers
			c.Drivers = drivers
		}
	}
	const fires = "warning: The driver would be destroyed"
	cases{
		"no plan":                {scene{}, silent},
		"destroyed":              {scene{change: leaving()}, fires},
		"replaced by the chart":  {scene{change: leaving(cluster.Driver{Installer: cluster.Chart})}, silent},
		"running until applied":  {scene{change: leaving(cluster.Driver{Installer: cluster.Chart, Running: true})}, fires},
		"something was not read": {scene{change: func(c *cluster.Cluster) { leaving()(c); unread(c) }}, notChecked + "another driver"},
	}.judge(t, "driver-removed")
}

func TestSubnetZonesWithoutAWS(t *testing.T) {
	declaredIn := func(zone string) scene {
		return scene{group: "instanceType: m5.large", change: func(c *cluster.Cluster) {
			c.Groups[1].Subnets = map[string][]string{"us-east-1a": {"subnet-1", "subnet-2"}}
			c.Subnets = []cluster.Subnet{{ID: "subnet-1", Zone: zone}}
		}}
	}
	cases{
		"its own zone": {declaredIn("us-east-1a"), silent},
		"another zone": {declaredIn("us-east-1b"), `warning: Node group "db" would start nodes in the wrong zone. subnet-1 is in us-east-1b`},
		"a stand-in":   {declaredIn(cluster.StandInZone(1)), notChecked + "Add a plan"},
	}.judge(t, "subnet-zone-mismatch")
}
