package nodepool

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Hazards warns of changes that are dangerous on running nodes.
// before is what the pool was at the last apply, which for a new pool is the zero Pool.
func (p Pool) Hazards(before Pool) []finding.Finding {
	var hazards []finding.Finding
	lost := slices.DeleteFunc(slices.Clone(before.Zones), func(zone string) bool {
		return slices.Contains(p.Zones, zone)
	})
	if len(lost) > 0 && !p.Unknown.Has(cluster.Zones) && !before.NoEBS {
		zones := "zones"
		if p.Subnets != nil {
			zones = "subnets_by_zone"
		}
		hazards = append(hazards, finding.PoolLeavesZone.About(before.objectAt(zones),
			fmt.Sprintf("leaves %s, where volumes may be stranded", phrase.And(lost)),
			"An EBS volume attaches only in its own zone. "+
				"A pod whose volume is there stays Pending unless another group in that zone takes it.",
			"Before you apply, look for the zone in `kubectl describe pv`, and move those volumes by snapshot."))
	}
	if changed := p.replacingChanges(before); len(changed) > 0 {
		hazards = append(hazards, finding.PoolReplaced.About(p.objectAt(changed[0]),
			fmt.Sprintf("changes %s, for which Terraform replaces its groups", phrase.And(changed)),
			fmt.Sprintf("A new group starts with %s, however many run now. ", phrase.Count(*p.DesiredSize, "node"))+
				"EKS then deletes the old nodes, whatever their pods' disruption budgets say.",
			"Add a pool with the new settings, drain this one, and remove it in a later apply. "+
				"If no pod would be harmed, set pool-replaced to off in the pool's rules for one apply."))
	}
	hasNodes := before.Name != "" || len(p.GroupNames) > 0
	addsTaint := p.hasStartupTaint() && !before.hasStartupTaint()
	switch {
	case !hasNodes || !addsTaint || cluster.IsUnknown(p.Name):
	case p.ManagedBy == cluster.Karpenter:
		hazards = append(hazards, finding.StartupTaintAdded.About(p.objectAt("startup_taint"),
			"switches the start-up taint on, for which Karpenter replaces its nodes",
			"Karpenter takes a node for drifted when the NodePool's template changes, and drains it.",
			"Give the pods disruption budgets first, or use a new pool."))
	default:
		hazards = append(hazards, finding.StartupTaintAdded.About(p.objectAt("startup_taint"),
			"switches the start-up taint on, and running nodes would keep it",
			"The plugin lifts "+cluster.StartupTaintKey+" only in its first 10 minutes, "+
				"so a running node that is given the taint takes no new pods.",
			"Use a new pool, or restart the plugin right after the apply with "+
				"`kubectl -n kube-system rollout restart daemonset -l app.kubernetes.io/name=aws-ebs-csi-driver`."))
	}
	return finding.WithLevels(hazards, p.Rules)
}

// replacingChanges names the changed arguments that a managed group cannot change in place.
// A subnet that is unknown counts, as Terraform replaces a group for that too.
func (p Pool) replacingChanges(before Pool) []string {
	kept := list.Where(before.Zones, func(zone string) bool {
		return slices.Contains(p.Zones, zone) && p.GroupName(zone) == before.GroupName(zone)
	})
	if len(kept) == 0 || p.ManagedBy != cluster.EKS || before.ManagedBy != cluster.EKS {
		return nil
	}
	var changed []string
	add := func(name string, differs bool) {
		if differs {
			changed = append(changed, name)
		}
	}
	add("instance_types", !slices.Equal(p.InstanceTypes, before.InstanceTypes))
	add("ami_type", !cluster.IsUnknown(p.AMIType) && p.AMIType != before.AMIType)
	add("capacity_type", p.CapacityType != before.CapacityType)
	add("subnets_by_zone", p.Subnets != nil && before.Subnets != nil && slices.ContainsFunc(kept, func(zone string) bool {
		return !slices.Equal(slices.Sorted(slices.Values(p.Subnets[zone])), slices.Sorted(slices.Values(before.Subnets[zone])))
	}))
	return changed
}

func (p Pool) objectAt(name string) cluster.Object {
	return cluster.Object{Kind: cluster.KindPool, Name: p.Name, Place: argument(name).Place()}
}

func (n Nodes) hasStartupTaint() bool {
	_, tainted := (&cluster.Group{Taints: n.AllTaints()}).StartupTaint()
	return tainted
}
