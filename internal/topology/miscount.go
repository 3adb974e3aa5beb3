package topology

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Miscounts tells whether the driver starts from more slots than a node has, and no reserve makes up for that.
func (t *Topology) Miscounts(r Running) Answer {
	if _, fixed := r.Plugin.FixedLimit(); fixed || r.Safe.Limit == 0 {
		return no
	}
	version := t.Driver.Deployed.Version
	if release.DriverOverlooksDisks[r.Type.Family()].In(version) {
		return yes
	}
	excess := t.CountsAtLast(r) - r.Safe.Limit
	switch {
	case excess > 0 && attach.Overcount(*r.Type, t.countingRelease()) > 0:
		return yes
	case excess > 0 && r.countsForItself() && !r.ReservesTooFew() && t.correctsCount(r).Verdict == verdict.Yes:
		return yes // a count that is not corrected drifts, which says it all
	case !version.Known() && attach.SlotsCountedBy(version, *r.Type) > r.Type.Slots:
		return maybe(t.Driver.missingRelease())
	}
	return no
}

// CountsAtLast returns what the driver would report if it saw all the network interfaces that the node can get.
func (t *Topology) CountsAtLast(r Running) int {
	if !release.CountOf(r.Type.Name, t.countingRelease()).SubtractsInterfaces {
		return t.Advertises(r)
	}
	return t.Advertises(r) - r.Safe.InterfaceSlots
}

// MiscountEnds returns the next release that counts the node's type right. It is unknown where there is none.
func (t *Topology) MiscountEnds(r Running) release.Version {
	version := t.countingRelease()
	if span, overlooks := release.DriverOverlooksDisks[r.Type.Family()].SpanOf(version); overlooks {
		return span.Until
	}
	if attach.Overcount(*r.Type, version) == 0 {
		return release.Version{}
	}
	return attach.OvercountEnds(*r.Type, version)
}

// CountsRightFrom returns the first release from this one on that miscounts none of the group's types, where any does.
// An upgrade that mends one type can bring a fault to another.
func (g *Group) CountsRightFrom(version release.Version) release.Version {
	for {
		ends := []release.Version{version}
		for _, row := range g.Types {
			if attach.Overcount(*row, version) == 0 {
				continue
			}
			if end := attach.OvercountEnds(*row, version); end.Known() {
				ends = append(ends, end)
			}
		}
		if len(ends) == 1 {
			return version
		}
		version = slices.MaxFunc(ends, release.Version.Compare)
	}
}
