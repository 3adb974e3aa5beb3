// Package nodepool turns one pool into a group for each zone, in the formats of the tools that create groups.
//
// Any string of a Pool may be cluster.UnknownText, and what is built from it then is too.
package nodepool

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Nodes describes the nodes of a pool, or of a group that exists already. Sizes are for each zone of a pool.
type Nodes struct {
	Name          string            `json:"name"`
	ManagedBy     cluster.Manager   `json:"managed_by"`
	InstanceTypes []string          `json:"instance_types"`
	Zones         []string          `json:"zones"`
	MinSize       *int              `json:"min_size,omitempty"`
	MaxSize       *int              `json:"max_size,omitempty"`
	DesiredSize   *int              `json:"desired_size,omitempty"`
	AMIType       string            `json:"ami_type,omitempty"`
	CapacityType  string            `json:"capacity_type,omitempty"`
	Labels        map[string]string `json:"labels,omitempty"`
	Taints        []corev1.Taint    `json:"taints,omitempty"`
	ExtraVolumes  int               `json:"extra_volumes,omitempty"`
	MaxPods       int               `json:"max_pods,omitempty"`
	HopLimit      int               `json:"imds_hop_limit,omitempty"`
	StartupTaint  bool              `json:"startup_taint,omitempty"`
	NoEBS         bool              `json:"no_ebs,omitempty"`
	Rules         cluster.Levels    `json:"rules,omitempty"`
	// Unknown holds the aspects that Terraform will know only at apply.
	Unknown cluster.Aspects `json:"-"`
}

// Pool is what an ebsk8s_node_pool declares. Subnets and tags stay out of its spec, as they are often unknown.
type Pool struct {
	Nodes
	// GroupNames gives, by zone, the names of groups that exist already.
	GroupNames map[string]string `json:"group_names,omitempty"`
	// CSIDriverTag adds cluster.CSIDriverTag to the template tags.
	CSIDriverTag bool                `json:"csi_driver_tag,omitempty"`
	Subnets      map[string][]string `json:"-"`
	Tags         map[string]string   `json:"-"`
}

// LargestCount is far above any real count, and keeps sums from overflowing.
const LargestCount = 100_000

// MostHops is the highest hop limit that EC2 takes.
const MostHops = 64

// CapacityTypes lists every capacity type.
var CapacityTypes = []string{cluster.OnDemand, cluster.Spot, cluster.CapacityBlock}

// Resolved returns a valid pool with its defaults filled in.
func (p Pool) Resolved(types catalog.Catalog) Pool {
	p.Zones = slices.Sorted(slices.Values(p.Zones))
	p.CapacityType = cmp.Or(p.CapacityType, cluster.OnDemand)
	if p.MinSize == nil {
		p.MinSize = new(min(1, valueOr(p.DesiredSize, 1), valueOr(p.MaxSize, 1)))
	}
	p.DesiredSize = cmp.Or(p.DesiredSize, p.MinSize)
	p.MaxSize = cmp.Or(p.MaxSize, new(max(1, *p.DesiredSize)))

	image, _ := attach.ParseImage(p.AMIType)
	switch {
	case p.Unknown.Has(cluster.Image), image.Type == "" && p.Unknown.Has(cluster.Types):
		p.AMIType = cluster.UnknownText
	case image.Type == "" && p.ManagedBy == cluster.Karpenter && len(p.architectures(types)) > 1:
		// Karpenter picks an image for each node, so the family stands.
		p.AMIType = cmp.Or(p.AMIType, "AL2023")
	default:
		first, _ := types.Lookup(cmp.Or(p.InstanceTypes...))
		p.AMIType = image.TypeFor(first.Architecture)
	}
	return p
}

func (n Nodes) architectures(types catalog.Catalog) map[catalog.Architecture]bool {
	architectures := map[catalog.Architecture]bool{}
	for _, name := range n.InstanceTypes {
		row, _ := types.Lookup(name)
		architectures[row.Architecture] = true
	}
	return architectures
}

func valueOr(number *int, otherwise int) int {
	if number == nil {
		return otherwise
	}
	return *number
}

// GroupName depends on the pool's name and the zone alone, so that nothing else can replace a group.
func (p Pool) GroupName(zone string) string {
	return cmp.Or(p.GroupNames[zone], p.Name+"-"+zone)
}

// startupTaint is NoExecute under Karpenter, as its documentation has it. Elsewhere it is NoSchedule,
// since EKS adds a group's new taints to running nodes, where NoExecute would evict every pod.
func (n Nodes) startupTaint() []corev1.Taint {
	switch {
	case !n.StartupTaint:
		return nil
	case n.ManagedBy == cluster.Karpenter:
		return []corev1.Taint{{Key: cluster.StartupTaintKey, Effect: corev1.TaintEffectNoExecute}}
	}
	return []corev1.Taint{{Key: cluster.StartupTaintKey, Value: "true", Effect: corev1.TaintEffectNoSchedule}}
}

// AllTaints returns the declared taints and the start-up taint.
func (n Nodes) AllTaints() []corev1.Taint { return slices.Concat(n.Taints, n.startupTaint()) }

// TemplateTags returns the tags from which the autoscaler can grow the zone's group from zero.
func (p Pool) TemplateTags(zone string) map[string]string {
	if p.ManagedBy == cluster.Karpenter {
		return map[string]string{}
	}
	tags := TagsFor(zone, p.Labels, p.Taints)
	if p.CSIDriverTag {
		tags[cluster.CSIDriverTag] = cluster.DriverProvisioner
	}
	return tags
}

// TagsFor returns the template tags for a group's labels, its taints and, unless that is "", its zone.
// The zone labels go on the template only: a node label that differs by zone would break balancing.
func TagsFor(zone string, labels map[string]string, taints []corev1.Taint) map[string]string {
	all := map[string]string{}
	if zone != "" {
		all[corev1.LabelTopologyZone] = zone
		all[cluster.DriverZoneLabel] = zone
	}
	maps.Copy(all, labels)
	return cluster.TemplateTags(all, taints)
}
