package topology

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// PriorGroups returns the groups on which pods mounted EBS volumes before the plan.
func (t *Topology) PriorGroups() []*cluster.Group {
	var groups []*cluster.Group
	for i := range t.Cluster.Before.Groups {
		if g := &t.Cluster.Before.Groups[i]; g.MayHaveNodes() && !g.NoEBS && !g.IsServerless() {
			groups = append(groups, g)
		}
	}
	return groups
}

// AbandonedZones returns those in which the plan leaves no group for the pods of a prior one.
// What is missing is for the zones where that cannot be told.
func (t *Topology) AbandonedZones(prior *cluster.Group) (zones []string, missing Missing) {
	missing = t.lacksPriorZones(prior)
	for _, zone := range prior.Zones {
		switch kept := t.keepsPlaceFor(prior, zone); kept.Verdict {
		case verdict.No:
			zones = append(zones, zone)
		case verdict.Maybe:
			missing = missing.With(kept.Missing)
		}
	}
	return zones, missing
}

// lacksPriorZones is nil where the group's zones are known, or where it is sure to leave none.
func (t *Topology) lacksPriorZones(prior *cluster.Group) Missing {
	groups, taints := t.VolumeGroups(), prior.LastingTaints()
	takesOver := func(g *Group) bool {
		return g.isEverywhere() && (isSameAs(prior)(g) || g.admits(&Group{Group: prior}, taints))
	}
	switch {
	case prior.InEveryZone && !slices.ContainsFunc(groups, takesOver):
		return MissingFor(prior.Object(), "it was in every zone, and no group for its pods is sure to be now. "+
			"See that each zone with volumes keeps one.")
	case prior.Unknown.Has(cluster.Zones) && !prior.InEveryZone && !slices.ContainsFunc(groups, isSameAs(prior)):
		return MissingFor(prior.Object(), "the zones that it leaves are not known. "+
			"Add the state that holds its subnets.")
	}
	return nil
}

func (g *Group) isEverywhere() bool { return g.InEveryZone || g.Manager == cluster.AutoMode }

func isSameAs(prior *cluster.Group) func(*Group) bool {
	return func(g *Group) bool { return g.Place.Address == prior.Place.Address }
}

func (t *Topology) keepsPlaceFor(prior *cluster.Group, zone string) Answer {
	kept := no
	if t.Cluster.MayLack(gap.Groups) {
		kept = maybe(missingGroups)
	}
	taints := prior.LastingTaints()
	for _, g := range t.VolumeGroups() {
		isThere := certain(g.isEverywhere()).Or(g.IsIn(zone))
		if isThere.Verdict == verdict.No {
			continue
		}
		// A group that stays keeps its pods, as they are moved along with its labels.
		takesPods := yes
		if !isSameAs(prior)(g) && !g.admits(&Group{Group: prior}, taints) {
			takesPods = no.unless(g.Lacks(cluster.Labels))
		}
		if kept = kept.Or(isThere.And(takesPods)); kept.Verdict == verdict.Yes {
			break
		}
	}
	return kept
}

// StrandedIn labels the volumes in a zone that is abandoned, but for those whose pods another group there takes.
func (t *Topology) StrandedIn(zone string) []string {
	isServed := map[string]bool{}
	for _, w := range t.Workloads {
		takes := func(g *Group) bool { return g.takesIn(w, zone).Verdict == verdict.Yes }
		if len(w.Pinned) == 0 || !slices.ContainsFunc(t.VolumeGroups(), takes) {
			continue
		}
		for _, pod := range w.Pinned {
			for _, claim := range pod.Claims {
				isServed[claim.Bound.Name] = true
			}
		}
	}
	var names []string
	for _, volume := range t.Volumes {
		if !volume.Released && !isServed[volume.Name] && slices.Contains(volume.Zones, zone) {
			names = append(names, volume.Label())
		}
	}
	return names
}

// LosesDriver tells whether the plan takes the driver away, and leaves none in its place.
func (t *Topology) LosesDriver() Answer {
	isDeclared := func(driver cluster.Driver) bool { return !driver.Running }
	switch c := t.Cluster; {
	case len(c.Before.Drivers) == 0, slices.ContainsFunc(c.Drivers, isDeclared), t.hasOnlyAutoMode():
		return no
	case c.MayLack(gap.Driver):
		return maybe(missing("Some input was not read, and may install another driver. Check with all of it."))
	}
	return yes
}
