package check

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var noVolumeSlots = Rule{
	ID: "no-volume-slots", Level: cluster.Error, check: checkNoSlots,
	Title:   "An instance type has no slot left for volumes",
	Symptom: attachHangs,
	Why: "System volumes and network interfaces can take every slot of a few storage and accelerator types. " +
		`No setting says "no volumes here", because a limit of 0 means no limit. ` +
		"Capping network interfaces with max_enis can free some, but takes pod addresses from every node. " +
		"For a Karpenter pool that has usable types too, the others get a limit of 1, and this is a warning: " +
		"or a note, where no workload in the input can put a volume on one of them, or where an on-demand pool has " +
		"cheaper types that take the same pods.",
	Fix: advise(useOtherType) + statelessInManual,
}

var useOtherType = needsGroup.to("Use another instance type")

func checkNoSlots(t *topology.Topology, out *output) {
	fullNodes := map[*topology.Group][]*topology.Node{}
	var inPools []*topology.Node
	for _, g := range t.PluginGroups() {
		fullNodes[g] = faultyNodes(t, g, out, hasNoSlot)
		if hasUsableTypes(g, fullNodes[g]) {
			inPools = append(inPools, fullNodes[g]...)
		}
	}
	excluded := strings.Join(topology.TypeNames(inPools), ", ")
	for _, g := range t.PluginGroups() {
		full := fullNodes[g]
		if len(full) == 0 {
			continue
		}
		names := topology.TypeNames(full)
		f := finding.Finding{
			Message: "would have no safe volume slot on " + phrase.And(names),
			Detail: fmt.Sprintf("On %s, %s. A pod with an EBS volume can hang there in ContainerCreating.",
				full[0].Type.Name, full[0].Safe.Sum()),
			Fix: advise(useOtherType) + orStateless(t), AtRisk: atRisk(workloadsOn(t, g)...),
		}
		if hasUsableTypes(g, full) {
			f.Severity = cluster.Warning
			f.Fix = advise(replacesNodes.to(
				"Exclude them with the requirement node.kubernetes.io/instance-type NotIn [%s]", excluded).
				but("only those of these types"))
			f.Shared = finding.Shared{Message: "would have no safe volume slot on some types", Weight: len(names)}
			f = weighTypesOfPool(t, f, full)
		}
		out.AtType(full[0].Type.Name).Report(g.Object(), f, becauseOfTypes("no slot on", full))
	}
}

// weighTypesOfPool gives its level to a finding about some of a pool's types.
func weighTypesOfPool(t *topology.Topology, f finding.Finding, full []*topology.Node) finding.Finding {
	likely := list.Where(full, func(n *topology.Node) bool { return t.InProvider || !isOutpriced(t, n) })
	if len(likely) == 0 {
		f.Severity, f.AtRisk = cluster.Note, finding.Workloads{}
		f.Condition = "It matters if Karpenter launches one, for a pod that asks for it or as cheaper types are sold out."
		return f
	}
	overfill := overfillOf(t, likely)
	return overfill.weigh(f, list.Where(likely, overfill.matters)[0])
}

// isOutpriced tells whether a pool has an ordinary type that takes the same pods as a node with special hardware,
// which costs more. On demand, Karpenter launches the cheapest type that fits. Spot prices follow no such order.
func isOutpriced(t *topology.Topology, n *topology.Node) bool {
	isOrdinary := func(n *topology.Node) bool {
		return slices.Contains([]string{"c", "m", "r"}, n.Type.Family()[:1]) && n.Safe.Limit > 0
	}
	isOnDemand := slices.ContainsFunc(n.Group.Requirements, func(r corev1.NodeSelectorRequirement) bool {
		return r.Key == karpenter.CapacityTypeLabel && !cluster.Satisfies("spot", true, r)
	})
	tenants := t.TenantsOn(n)
	return isOnDemand && !n.RunsNearlyFull() && slices.ContainsFunc(n.Of.Nodes, func(other *topology.Node) bool {
		isRefused := func(w *topology.Workload) bool { return w.Placement.Fits(other.Node) == verdict.No }
		return other.HasType() && isOrdinary(other) && other.Type.Architecture == n.Type.Architecture &&
			other.Type.VCPUs == n.Type.VCPUs && other.Type.MemoryMiB >= n.Type.MemoryMiB &&
			!slices.ContainsFunc(tenants, isRefused)
	})
}

// hasUsableTypes tells whether the group is a pool that can do without the types of these nodes.
func hasUsableTypes(g *topology.Group, without []*topology.Node) bool {
	return g.Manager == cluster.Karpenter && len(topology.TypeNames(without)) < len(g.Types)
}

// hasNoSlot tells whether system volumes and network interfaces can take every slot of the node.
func hasNoSlot(_ *topology.Topology, n *topology.Node) topology.Answer {
	if n.HasType() && n.Safe.Limit == 0 {
		return topology.Yes
	}
	return topology.No.Unless(n.Inexact())
}
