package nodepool

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/eksmodule"
)

// AdoptionHazards warns of what a pool's new groups would meet in terraform-aws-modules/eks. A pool cannot tell
// whether they go there, so it speaks only until they have been applied. The pool must not be resolved yet.
func (p Pool) AdoptionHazards(before Pool) []finding.Finding {
	if p.ManagedBy != cluster.EKS || cluster.IsUnknown(p.Name) {
		return nil
	}
	var hazards []finding.Finding
	adopts, longest := false, 0
	for _, zone := range p.Zones {
		name := p.GroupName(zone)
		switch _, adopted := p.GroupNames[zone]; {
		case cluster.IsUnknown(name), slices.Contains(before.Zones, zone) && before.GroupName(zone) == name:
		case adopted:
			adopts = true
		default:
			longest = max(longest, len(name))
		}
	}
	if longest > eksmodule.LongestSuffixedName {
		hazards = append(hazards, finding.NameTooLong.About(p.objectAt("name"),
			fmt.Sprintf("gives a group a name of %d characters, which terraform-aws-modules/eks cannot create",
				longest),
			fmt.Sprintf("That module adds a suffix to each name, and fails at apply on one of more than %d.",
				eksmodule.LongestSuffixedName),
			"Shorten the pool's name. If the groups do not go to that module, go on."))
	}
	if unstated := p.unstated(); adopts && len(unstated) > 0 {
		hazards = append(hazards, finding.DefaultHidden.About(p.objectAt("group_names"),
			"adopts groups without stating their "+phrase.Or(unstated),
			"groups has a value for each of those. It replaces what the groups have now, also where that comes from "+
				"eks_managed_node_group_defaults. On v20 of terraform-aws-modules/eks, the hop limit of 2 is lost too "+
				"unless imds_hop_limit states it.",
			"State what the groups have, or leave them as they are and give them to an eks_module block. "+
				"If they have none of these, go on."))
	}
	return finding.WithLevels(hazards, p.Rules)
}

// unstated lists the arguments for which groups has a default of its own.
func (p Pool) unstated() []string {
	var names []string
	for name, isUnstated := range map[string]bool{
		"ami_type":       p.AMIType == "",
		"capacity_type":  p.CapacityType == "",
		"imds_hop_limit": p.HopLimit == 0,
		"labels":         len(p.Labels) == 0 && !p.Unknown.Has(cluster.Labels),
		"taints":         len(p.Taints) == 0 && !p.Unknown.Has(cluster.Taints),
	} {
		if isUnstated {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
