package topology

import (
	"regexp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// TooSmallFor lists the group's nodes that the workload's pods select, and that take fewer volumes than one of them has.
// It also returns the lowest of their limits.
func (c *Candidate) TooSmallFor(w *Workload) (nodes []*Node, least int) {
	if c.Least >= w.VolumesPerPod() {
		return nil, 0
	}
	// Karpenter takes the cheapest node that fits, so special types count only where they are the usual ones.
	countsAll := c.UsualLimit() < w.VolumesPerPod()
	nodes = list.Where(c.Nodes, func(n *Node) bool {
		isSelected := func(zone string) bool { return w.Placement.Selects(n.In(zone)) != verdict.No }
		return n.HasType() && n.limit < w.VolumesPerPod() && (countsAll || ordinaryType.MatchString(n.Type.Name)) &&
			slices.ContainsFunc(n.Zones, isSelected)
	})
	least = Unbounded
	for _, n := range nodes {
		least = min(least, n.limit)
	}
	return nodes, least
}

// ordinaryType matches the virtual types for general use, compute and memory, such as m5d.large.
var ordinaryType = regexp.MustCompile(`^[cmrt]\d[\w-]*\.\d*(nano|micro|small|medium|large|xlarge)$`)
