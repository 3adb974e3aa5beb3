// Package assemble is the one place that decides which units of the input form a cluster.
//
// Alternatives get labels, and are never checked together. Each unit then joins the cluster that ranks first by a
// stated name, a shared word, and the nearest folder. In a tie it is checked on its own, and the report says so.
package assemble

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Input is what the readers have found.
type Input struct {
	Units   []cluster.Unit
	Running []cluster.Running
	// IsOneCluster is set when the user has said that the units go together, whatever their layout suggests.
	IsOneCluster bool
	// IsPartial is set when the user has said that the cluster has groups beyond the input.
	IsPartial bool
}

// Form returns the clusters, each once for every variant, and the gaps that are of none: those of unrelated input,
// and those of the variants that hold nothing else.
// The error is a fault in manifests that shows only once they are joined.
func Form(in Input) (clusters []cluster.Cluster, notRead []cluster.Gap, err error) {
	r := repository{units: named(withoutUncalled(in.Units)), isOneCluster: in.IsOneCluster}
	summarize(r.units)
	for _, u := range r.units {
		notRead = append(notRead, list.Where(u.content.Gaps, func(g cluster.Gap) bool { return g.IsUnrelated })...)
	}
	r.findSites()
	r.label()
	r.join()
	// Units that have come together may be alternatives in their turn.
	separate(r.units)
	if clusters, err = r.form(); err != nil {
		return nil, nil, err
	}
	clusters = slices.DeleteFunc(clusters, func(c cluster.Cluster) bool {
		isBare := c.Variant != "" && c.Name == "" && c.IsEmpty()
		if isBare {
			notRead = append(notRead, c.Gaps...)
		}
		return isBare
	})
	return withRunning(clusters, in), notRead, nil
}

// repository is the units of one input, and the places where they define clusters.
type repository struct {
	units        []*unit
	sites        []*site
	isOneCluster bool
	// namesakes holds the sites by the names that others may know their clusters by.
	namesakes map[string][]*site
}

// hasSeveral tells whether the input defines clusters of different names. Namesakes are variants of one.
func (r *repository) hasSeveral() bool {
	return slices.ContainsFunc(r.sites, func(s *site) bool {
		return len(s.names) > 1 || s.names[0] != r.sites[0].names[0]
	})
}
