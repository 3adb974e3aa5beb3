package terraform

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/plan"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// makesNodesOrDriver lists the types by whose change a plan can take a zone or the driver away.
var makesNodesOrDriver = []string{nodeGroup, scalingGroup, eksAddon, helmRelease, kubernetesObject, kubectlManifest}

// readPrior adds to the parts what the clusters have before the plan, unless the plan destroys those.
func (all *inputReader) readPrior(p *plan.Plan, after *reader) {
	for _, part := range after.parts {
		part.IsPlanned = !p.IsState()
	}
	if !p.Alters(makesNodesOrDriver...) {
		return
	}
	resources := p.Prior()
	before := all.newReader(resources, nil, usualZones)
	before.hasPlan, before.destinations = true, after.destinations // a state has no providers
	before.readNodes()
	before.readRest()
	if p.Forgets(nodeGroup, scalingGroup) {
		after.part("").AddUnlisted(gap.Groups)
	}
	destroyed, created := p.Interruptions()
	for _, part := range after.parts {
		setFate(part.Groups, created, cluster.Created)
	}
	was, is := before.groupsByAddress(), after.groupsByAddress()
	clusters := resources.Managed(eksCluster)
	for _, part := range before.parts {
		isDestroyed := func(r *resource.Resource) bool {
			return p.Destroys(r.Address) && (part.Name == before.nameOf(r) || part.Name == "")
		}
		prior := cluster.Prior{Groups: part.Groups, Drivers: slices.DeleteFunc(part.Drivers, before.isPreserved)}
		for i := range prior.Groups {
			g := &prior.Groups[i]
			old := was[g.Place.Address]
			g.Place.Address = p.MovedTo(g.Place.Address)
			g.Turnover = turnoverOf(old, is[g.Place.Address])
		}
		setFate(prior.Groups, destroyed, cluster.Destroyed)
		if !prior.IsEmpty() && !slices.ContainsFunc(clusters, isDestroyed) {
			own := after.part(part.Name)
			own.Before, own.IsPlanned = prior, true
			// Without the cluster, the plan holds only some of its groups.
			if len(own.Groups) == 0 {
				own.AddUnlisted(part.Hidden() & gap.Groups)
			}
		}
	}
}

func setFate(groups []cluster.Group, addresses map[string]bool, fate cluster.Fate) {
	for i := range groups {
		if addresses[groups[i].Place.Address] {
			groups[i].Fate = fate
		}
	}
}

// isPreserved tells whether EKS leaves the driver running when its add-on is deleted.
func (in *reader) isPreserved(driver cluster.Driver) bool {
	return slices.ContainsFunc(in.Managed(eksAddon), func(r *resource.Resource) bool {
		return r.Address == driver.Place.Address && r.At("preserve").Text() == "true"
	})
}
