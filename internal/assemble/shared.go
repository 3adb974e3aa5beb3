package assemble

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// mostRepeats bounds how often shared workloads are checked over again: their number, times that of the variants.
const mostRepeats = 10_000

// joinVariants forms the variants of one cluster. Past mostRepeats, those that offer the shared workloads the same
// nodes, driver and classes leave them to the first. That is not exact, and so is a gap: a variant's own workloads
// may crowd the shared ones out of a group or a node.
func joinVariants(variants []variant) ([]formed, error) {
	shared := loadOf(variants[0].shared)
	var lean []*unit
	if shared.count*(len(variants)-1) > mostRepeats {
		lean = withoutWorkloads(variants[0].units, variants[0].shared)
	}
	var all []formed
	var offers []offer
	for _, v := range variants {
		isIn := func(u *unit) bool { return u.isIn(v.label) }
		var clusters []cluster.Cluster
		if lean != nil {
			parts, _ := partsOf(list.Where(lean, isIn)) // a fault shows below, as no offer is alike
			alone := Join(parts)
			own, isApart := shared.offerOf(alone)
			at := slices.IndexFunc(offers, func(o offer) bool { return reflect.DeepEqual(o.cluster, own) })
			if isApart && at >= 0 && len(parts) > 0 {
				clusters, v.units = alone, lean
				clusters[0].AddNotRead(gap.OneCluster, gap.Workloads,
					"The %d workloads and claims that all variants share were checked with %s, and not again with "+
						"each variant that has the same nodes, driver and classes.", shared.count, offers[at].variant)
			} else if isApart {
				offers = append(offers, offer{own, strings.Join(v.label, "/")})
			}
		}
		if v.units = list.Where(v.units, isIn); clusters == nil {
			parts, err := partsOf(v.units)
			if err != nil {
				return nil, err
			}
			clusters = Join(parts)
		}
		for _, c := range clusters {
			all = append(all, formed{c, v})
		}
	}
	return all, nil
}

// offer is all of a variant that the shared workloads depend on.
type offer struct {
	cluster cluster.Cluster
	variant string
}

// load is the workloads and claims that variants share.
type load struct {
	count int
	// claims are the names that they declare or mount, and classes those that they ask for.
	claims, classes map[string]bool
}

func loadOf(units []*unit) load {
	l := load{claims: map[string]bool{}, classes: map[string]bool{}}
	for _, u := range units {
		l.count += len(u.content.Workloads) + len(u.content.Claims)
		for _, name := range claimNames(&u.content) {
			l.claims[name] = true
		}
		claims := slices.Clip(u.content.Claims)
		for _, w := range u.content.Workloads {
			claims = append(claims, w.OwnClaims...)
		}
		for _, claim := range claims {
			if claim.Class != nil {
				l.classes[*claim.Class] = true
			}
		}
	}
	return l
}

func claimNames(c *cluster.Cluster) []string {
	var names []string
	for _, claim := range c.Claims {
		names = append(names, claim.Name)
	}
	for _, w := range c.Workloads {
		names = append(names, w.SharedClaims...)
	}
	return names
}

// offerOf takes a variant without the shared workloads. It is false if a claim ties the variant's own to them.
func (l load) offerOf(clusters []cluster.Cluster) (cluster.Cluster, bool) {
	if len(clusters) != 1 || slices.ContainsFunc(claimNames(&clusters[0]), func(name string) bool { return l.claims[name] }) {
		return cluster.Cluster{}, false
	}
	c := clusters[0]
	c.Workloads, c.Claims, c.Misspellings = nil, nil, nil
	c.Gaps = []cluster.Gap{{Hides: c.Hidden()}}
	c.Classes = list.Where(c.Classes, func(class cluster.Class) bool { return class.Default || l.classes[class.Name] })
	return c, true
}

// withoutWorkloads returns the units, with the shared ones less their workloads and claims.
func withoutWorkloads(units, shared []*unit) []*unit {
	isShared := map[*unit]bool{}
	for _, u := range shared {
		isShared[u] = true
	}
	var lean []*unit
	for _, u := range units {
		if isShared[u] {
			u = new(*u)
			u.Parts = slices.Clone(u.Parts)
			for i := range u.Parts {
				u.Parts[i].Workloads, u.Parts[i].Claims = nil, nil
			}
			if u.Manifests != nil {
				u.Manifests = u.Manifests.WithoutWorkloads()
			}
			u.content.Workloads, u.content.Claims = nil, nil
		}
		if u.Manifests != nil || len(u.Parts) > 0 {
			lean = append(lean, u)
		}
	}
	return lean
}
