package topology

import (
	"cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Advertises returns the most that a plugin reports on a node, given the benefit of any doubt about metadata.
// A running node may show more than its plugin's present settings would give.
func (t *Topology) Advertises(r Running) int {
	return max(t.wouldAdvertise(r), t.Driver.Advertised[cluster.GroupType{Group: r.Group.Name, Type: r.Type.Name}])
}

func (t *Topology) wouldAdvertise(r Running) int {
	if limit, fixed := r.Plugin.FixedLimit(); fixed {
		return limit
	}
	if reserved, fixed := r.Plugin.FixedReserve(); fixed {
		return t.Counts(r, reserved)
	}
	if t.MetadataOf(r.Of, r.Plugin).SeesDevices.Verdict == verdict.No {
		return t.Counts(r, 1)
	}
	return t.Counts(r, r.Safe.SystemVolumes)
}

// Counts returns the driver's own count on a new node, if it sets aside this many slots for system volumes.
func (t *Topology) Counts(r Running, reserved int) int {
	return attach.AdvertisedBy(t.CountingRelease(), *r.Type, reserved)
}

// CountingRelease gives a driver whose release is not known the benefit of the doubt. Miscounts says what that hides.
func (t *Topology) CountingRelease() release.Version {
	return cmp.Or(t.Driver.Deployed.Version, release.NewestCounted)
}

// CountsForItself leaves out plugins with a fixed limit, and nodes with no safe slot or too few pods to fill them.
func (r Running) CountsForItself() bool {
	_, fixed := r.Plugin.FixedLimit()
	return !fixed && r.Safe.Limit > 0 && r.MaxPods > r.Safe.Limit
}

// ReservesTooFew tells whether the plugin has a fixed reserve that is lower than the node's system volumes.
func (r Running) ReservesTooFew() bool {
	reserved, fixed := r.Plugin.FixedReserve()
	return fixed && reserved < r.Safe.SystemVolumes
}

// CorrectsCount tells whether the plugin's count follows the node's network interfaces as they arrive.
func (t *Topology) CorrectsCount(r Running) Answer {
	return t.refreshesCount.And(t.MetadataOf(r.Of, r.Plugin).SeesDevices)
}

// LowestSafe returns the one limit that suits every node of a plugin, in whichever group.
// Where the CNI is not known, it allows for the VPC CNI.
func (t *Topology) LowestSafe(p *Plugin) int {
	if t.lowestSafe == nil {
		t.lowestSafe = map[*Plugin]int{}
		for _, g := range t.PluginGroups() {
			for n := range g.All() {
				t.lowerSafe(n)
			}
		}
	}
	return t.lowestSafe[p]
}

// LikelySafe is the node's safe limit, but with the VPC CNI's defaults where Safe has the best case for an unknown CNI.
func (t *Topology) LikelySafe(n *Node) int {
	if t.Cluster.NetworkUnknown {
		return n.Attach(attach.Network{}).Safe().Limit
	}
	return n.Safe.Limit
}

func (t *Topology) lowerSafe(n *Node) {
	safe := t.LikelySafe(n)
	for _, p := range n.Runs {
		lowest, seen := t.lowestSafe[p]
		if safe > 0 && (!seen || safe < lowest) {
			t.lowestSafe[p] = safe
		}
	}
}
