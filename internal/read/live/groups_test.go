package live

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// nodes reads one node for each of these lists of labels. What follows a semicolon is its taints.
func nodes(t *testing.T, each ...string) *snapshot.Snapshot {
	var text string
	for i, node := range each {
		labels, taints, _ := strings.Cut(node, ";")
		labels = strings.NewReplacer("EKS", cluster.NodeGroupLabel, "TYPE", "node.kubernetes.io/instance-type",
			"ZONE", "topology.kubernetes.io/zone").Replace(labels)
		text += fmt.Sprintf("---\n{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {%s}}, "+
			"spec: {providerID: 'aws:///z/i-%[1]d', taints: [%[3]s]}}\n", i, labels, taints)
	}
	return read(t, text)
}

func describe(groups []cluster.Group) string {
	const ofInterest = cluster.Types | cluster.Zones | cluster.Labels | cluster.Taints
	var all []string
	for _, g := range groups {
		all = append(all, fmt.Sprintf("%s %s: %d of %v in %v, team %q, %d taints, unknown %v", g.Manager, g.Name, g.Start,
			g.InstanceTypes, g.Zones, g.Labels["team"], len(g.Taints), (g.Unknown&ofInterest).Names()))
	}
	return strings.Join(all, "; ")
}

func TestNodesBecomeGroups(t *testing.T) {
	const plain = "EKS: db, TYPE: m5.large, ZONE: a, team: shop;"
	const dedicated = "{key: db, effect: NoSchedule}"
	for name, c := range map[string]struct {
		nodes []string
		want  string
	}{
		"a managed group": {
			[]string{plain + dedicated, "EKS: db, TYPE: m6i.large, ZONE: b, team: shop, kubernetes.io/hostname: x;" + dedicated},
			`eks db: 2 of [m5.large m6i.large] in [a b], team "shop", 1 taints, unknown []`,
		},
		"one node is drained, and one is new": {
			[]string{plain + "{key: node.kubernetes.io/unschedulable, effect: NoSchedule}", plain + "{key: ebs.csi.aws.com/agent-not-ready, effect: NoExecute}"},
			`eks db: 2 of [m5.large] in [a], team "shop", 0 taints, unknown []`,
		},
		"one was labelled and tainted by hand": {
			[]string{"EKS: db, TYPE: m5.large, ZONE: a", plain + dedicated},
			`eks db: 2 of [m5.large] in [a], team "", 0 taints, unknown [labels taints]`,
		},
		"eksctl's and kOps' own": {
			[]string{"alpha.eksctl.io/nodegroup-name: web", "kops.k8s.io/instancegroup: nodes, TYPE: m5.large, ZONE: a"},
			`self web: 1 of [] in [], team "", 0 taints, unknown [instance types zones]; ` +
				`kops nodes: 1 of [m5.large] in [a], team "", 0 taints, unknown []`,
		},
		"Karpenter's, without their pool": {
			[]string{"karpenter.sh/nodepool: spot, TYPE: m5.large, ZONE: a"},
			`karpenter spot: 1 of [m5.large] in [a], team "", 0 taints, unknown [zones taints]`,
		},
		"nodes that name no group": {
			[]string{"TYPE: m5.large, ZONE: a"}, `self m5.large nodes in a: 1 of [m5.large] in [a], team "", 0 taints, unknown [zones]`,
		},
		"Auto Mode and Fargate": {
			[]string{"eks.amazonaws.com/compute-type: auto, karpenter.sh/nodepool: system", "eks.amazonaws.com/compute-type: fargate"},
			`auto Auto Mode: 0 of [] in [], team "", 0 taints, unknown [instance types zones labels]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := describe(groupsOf(nodes(t, c.nodes...))); got != c.want {
				t.Errorf("want %s\ngot  %s", c.want, got)
			}
		})
	}
}

func TestEC2SettlesDisksAndMetadata(t *testing.T) {
	s := nodes(t, "TYPE: m5.large, ZONE: a", "TYPE: m5.large, ZONE: b")
	s.Volumes["pv"] = &snapshot.Volume{ID: "vol-claimed"}
	disks := []snapshot.Device{{Volume: "vol-root"}, {Volume: "vol-scratch"}, {Volume: "vol-claimed"}}
	s.EC2 = &snapshot.EC2{Instances: map[string]*snapshot.Instance{
		"i-0": {AutoScalingGroup: "web", HopLimit: 2, TokensOptional: true, Devices: disks},
		"i-1": {AutoScalingGroup: "web", HopLimit: 1, Devices: disks[:1]},
	}}
	groups := groupsOf(s)
	g := groups[0]
	if len(groups) != 1 || g.Name != "web" || g.ExtraVolumes != 1 || g.HopLimit != 1 || g.TokensOptional ||
		g.Unknown.Has(cluster.Disks|cluster.Metadata|cluster.Zones) {
		t.Errorf("got %+v", groups)
	}
}
