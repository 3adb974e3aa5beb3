package nodepool

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Hazard is a change that is dangerous on running nodes.
type Hazard struct {
	Argument        string
	Summary, Detail string
}

// Hazards compares the pool with what it was at the last apply, which for a new pool is the zero Pool.
func (p Pool) Hazards(before Pool) []Hazard {
	var hazards []Hazard
	lost := slices.DeleteFunc(slices.Clone(before.Zones), func(zone string) bool { return slices.Contains(p.Zones, zone) })
	if len(lost) > 0 && !p.Unknown.Has(cluster.Zones) && !before.NoEBS {
		argument := "zones"
		if p.Subnets != nil {
			argument = "subnets_by_zone"
		}
		hazards = append(hazards, Hazard{
			Argument: argument,
			Summary:  fmt.Sprintf("Node pool %q leaves %s, where volumes may be stranded", before.Name, phrase.And(lost)),
			Detail: "An EBS volume attaches only in its own zone. A pod whose volume is there stays Pending unless another group " +
				"in that zone takes it. Before you apply, look for the zone in `kubectl describe pv`, and move those volumes by snapshot.",
		})
	}
	hasNodes := before.Name != "" || len(p.GroupNames) > 0
	// Karpenter gives start-up taints to new nodes only.
	if hasNodes && p.hasStartupTaint() && !before.hasStartupTaint() && !cluster.IsUnknown(p.Name) && p.ManagedBy != cluster.Karpenter {
		hazards = append(hazards, Hazard{
			Argument: "startup_taint",
			Summary:  fmt.Sprintf("Node pool %q switches the start-up taint on, and running nodes would keep it", p.Name),
			Detail: "The plugin lifts " + cluster.StartupTaintKey + " only in its first 10 minutes, so a running node that is given " +
				"the taint takes no new pods. Use a new pool, or restart the plugin right after the apply: " +
				"kubectl -n kube-system rollout restart daemonset -l app.kubernetes.io/name=aws-ebs-csi-driver",
		})
	}
	return hazards
}

func (n Nodes) hasStartupTaint() bool {
	_, tainted := (&cluster.Group{Taints: n.AllTaints()}).StartupTaint()
	return tainted
}
