package live

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// groupsOf gathers the nodes into groups. Fargate's are left out, as they do not show whom their profiles select.
func groupsOf(s *snapshot.Snapshot) []cluster.Group {
	var keys []snapshot.Group
	members := map[snapshot.Group][]*snapshot.Node{}
	for _, name := range slices.Sorted(maps.Keys(s.Nodes)) {
		key := s.GroupOf(s.Nodes[name])
		if members[key] == nil && key.Manager != cluster.Fargate {
			keys = append(keys, key)
		}
		members[key] = append(members[key], s.Nodes[name])
	}
	attached := attachedByNode(s)
	var groups []cluster.Group
	for _, key := range keys {
		if key.Manager == cluster.AutoMode {
			groups = append(groups, cluster.NewAutoMode(members[key][0].Place))
		} else {
			g := groupOf(s, key, members[key])
			if s.Shows(snapshot.Attachments) {
				g.MostVolumes = mostVolumes(members[key], attached)
			}
			groups = append(groups, g)
		}
	}
	return groups
}

func attachedByNode(s *snapshot.Snapshot) map[string]int {
	attached := map[string]int{}
	for _, attachment := range s.Attachments {
		if attachment.Driver == cluster.DriverProvisioner {
			attached[attachment.Node]++
		}
	}
	return attached
}

func mostVolumes(nodes []*snapshot.Node, attached map[string]int) map[string]int {
	most := map[string]int{}
	for _, node := range nodes {
		most[node.InstanceType()] = max(most[node.InstanceType()], attached[node.Name])
	}
	return most
}

func groupOf(s *snapshot.Snapshot, key snapshot.Group, nodes []*snapshot.Node) cluster.Group {
	first := nodes[0]
	g := cluster.Group{
		Name: key.Name, Manager: key.Manager, Place: first.Place, Start: len(nodes), Max: len(nodes), IsObserved: true,
		Image: first.Image(), MaxPods: int(first.Allocatable[corev1.ResourcePods]),
		Labels: ownLabels(first), Taints: ownTaints(first),
		Unknown: cluster.MinSize | cluster.MaxSize | cluster.Tags | cluster.NodeRole,
		// A group may list types of which it has no node at present.
		Rules: cluster.Levels{"single-instance-type": cluster.Off},
	}
	_, g.ControlPlane = first.Labels[cluster.ControlPlaneLabel]
	switch {
	case key.Manager == cluster.Karpenter:
		// Only its NodePool tells what it may launch, and whether new nodes have the start-up taint.
		g.Unknown |= cluster.Zones | cluster.Taints
	case key.IsMadeUp:
		g.Unknown |= cluster.Zones
	}
	for _, node := range nodes {
		addNode(&g, node)
		addInstance(&g, s, node)
	}
	g.SetZones(g.Zones)
	g.InstanceTypes = slices.Compact(slices.Sorted(slices.Values(g.InstanceTypes)))
	return g
}

// advertisedLimits returns the highest limit that each kind of node shows.
func advertisedLimits(s *snapshot.Snapshot) map[cluster.GroupType]int {
	limits := map[cluster.GroupType]int{}
	for _, node := range s.Nodes {
		if limit := s.Registrations[node.Name][cluster.DriverProvisioner].Limit; limit != nil {
			kind := cluster.GroupType{Group: s.GroupOf(node).Name, Type: node.InstanceType()}
			limits[kind] = max(limits[kind], *limit)
		}
	}
	return limits
}

// addNode keeps of the group what this node has too. What differs between nodes is unknown.
func addNode(g *cluster.Group, node *snapshot.Node) {
	doubt := func(aspect cluster.Aspects, differs bool) {
		if differs {
			g.Unknown |= aspect
		}
	}
	if name := node.InstanceType(); name != "" {
		g.InstanceTypes = append(g.InstanceTypes, name)
	}
	if zone := node.Zone(); zone != "" {
		g.Zones = append(g.Zones, zone)
	}
	doubt(cluster.Types, node.InstanceType() == "")
	doubt(cluster.Zones, node.Zone() == "")
	doubt(cluster.Image, node.Image() != g.Image)
	if int(node.Allocatable[corev1.ResourcePods]) != g.MaxPods {
		g.MaxPods = 0
		g.Unknown |= cluster.MaxPods
	}

	labels, taints := ownLabels(node), ownTaints(node)
	doubt(cluster.Labels, !maps.Equal(labels, g.Labels))
	maps.DeleteFunc(g.Labels, func(key, value string) bool { return labels[key] != value })
	before := len(g.Taints)
	g.Taints = slices.DeleteFunc(g.Taints, func(taint corev1.Taint) bool { return !slices.Contains(taints, taint) })
	doubt(cluster.Taints, len(g.Taints) < max(before, len(taints)))
}

// addInstance takes the worst of what EC2 says of the group's nodes.
func addInstance(g *cluster.Group, s *snapshot.Snapshot, node *snapshot.Node) {
	instance := s.InstanceOf(node)
	if instance == nil {
		g.Unknown |= cluster.Disks | cluster.Metadata
		return
	}
	g.ExtraVolumes = max(g.ExtraVolumes, s.ForeignDisks(node, instance)-node.Image().Disks())
	isFirst := g.HopLimit == 0
	g.HopLimit = min(cmp.Or(g.HopLimit, instance.HopLimit), instance.HopLimit)
	g.MetadataOff = g.MetadataOff || instance.MetadataOff
	g.TokensOptional = (isFirst || g.TokensOptional) && instance.TokensOptional
}

// nodePrefixes begin the labels that follow from a node's type, zone or name, which the model works out by itself.
var nodePrefixes = []string{
	"kubernetes.io/hostname", "kubernetes.io/arch", "beta.kubernetes.io/", "failure-domain.beta.kubernetes.io/",
	"topology.", "node.kubernetes.io/instance-type", "karpenter.k8s.aws/", "karpenter.sh/",
	"k8s.io/cloud-provider-aws", "ebs.csi.aws.com/",
	"alpha.eksctl.io/instance-id", "eks.amazonaws.com/nodegroup-image", "eks.amazonaws.com/sourceLaunchTemplate",
}

func ownLabels(node *snapshot.Node) map[string]string {
	labels := maps.Clone(node.Labels)
	maps.DeleteFunc(labels, func(key, _ string) bool { return hasAnyPrefix(key, nodePrefixes) })
	return labels
}

// statePrefixes begin the taints that say how one node is doing.
var statePrefixes = []string{
	"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "karpenter.sh/", "aws-node-termination-handler/",
	"ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler", "eks.amazonaws.com/nodegroup",
}

func ownTaints(node *snapshot.Node) []corev1.Taint {
	var taints []corev1.Taint
	for _, taint := range node.Taints {
		if !hasAnyPrefix(taint.Key, statePrefixes) && !cluster.IsTransient(taint) {
			taints = append(taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
		}
	}
	return taints
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
