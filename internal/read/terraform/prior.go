package terraform

import (
	"regexp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/plan"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// makesNodesOrDriver tells the types by whose change a plan can take a zone or the driver away.
func makesNodesOrDriver(resourceType string) bool {
	return slices.Contains([]string{nodeGroup, scalingGroup, eksAddon, helmRelease, kubernetesObject, kubectlManifest}, resourceType)
}

// touchesPods tells the types, other than groups, by whose change pods can restart or lose their volumes.
var touchesPods = regexp.MustCompile(`^(helm_release|kubectl_manifest|aws_(eks_(addon|cluster)|ebs_volume)|` +
	`kubernetes_(manifest|namespace|stateful_set|deployment|pod|persistent_volume(_claim)?)(_v1)?)$`).MatchString

// readPrior adds to the parts what the clusters have before the plan, unless the plan destroys those.
func (all *inputReader) readPrior(p *plan.Plan, after *reader) {
	if len(after.parts) == 0 {
		after.part("")
	}
	alterations := p.Altered(touchesPods)
	for _, part := range after.parts {
		part.IsPlanned, part.Alterations = !p.IsState(), alterations
	}
	if len(p.Altered(makesNodesOrDriver)) == 0 {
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
			address := g.Place.Address
			g.Place.Address = p.MovedTo(address)
			now := is[g.Place.Address]
			g.Turnover, g.IsForced = turnoverOf(was[address], now), now != nil && now.At("force_update_version").Text() == "true"
			if g.IsNodePool() && p.Destroys(address) && !before.isOnlyApplied(address) {
				g.Turnover = turnoverOfPool(g, after.parts)
			}
		}
		setFate(prior.Groups, destroyed, cluster.Destroyed)
		if !prior.IsEmpty() && !slices.ContainsFunc(clusters, isDestroyed) {
			own := after.part(part.Name)
			own.Before, own.IsPlanned, own.Alterations = prior, true, alterations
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
