// Package kops reads kOps' Clusters and InstanceGroups.
package kops

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
)

// Set gathers objects, which may refer to each other across texts. The zero value is empty.
type Set struct {
	clusters []kopsCluster
	groups   []instanceGroup
}

// Join takes in all that another set holds.
func (s *Set) Join(other Set) {
	s.clusters = append(s.clusters, other.clusters...)
	s.groups = append(s.groups, other.groups...)
}

// reader reads one object.
type reader struct{ *object.Reader }

// owner returns the Cluster that an instance group belongs to, if the input has it.
// One in the group's own file goes first.
func (s *Set) owner(ig instanceGroup) *kopsCluster {
	var owner *kopsCluster
	for i := range s.clusters {
		c := &s.clusters[i]
		fits := c.part.Name == ig.clusterName || ig.clusterName == "" && len(s.clusters) == 1
		if fits && (owner == nil || c.file == ig.group.Place.Source()) {
			owner = c
		}
	}
	return owner
}

// Parts gives each instance group to its cluster, and lists in the rest what it passes over.
func (s *Set) Parts(rest *cluster.Cluster, hasNodePool bool) ([]cluster.Cluster, error) {
	var parts []cluster.Cluster
	groups := map[*kopsCluster][]cluster.Group{}
	for _, written := range s.groups {
		owner := s.owner(written)
		if owner == nil && !mayBeOnAWS(&written.group) || owner != nil && !owner.onAWS {
			continue
		}
		group, err := written.in(owner)
		if err != nil && !written.salvaged {
			return nil, err
		} else if err != nil {
			rest.AddNotRead(gap.Fix, gap.Nothing, "%s", phrase.Sentence(err.Error()))
		}
		if owner != nil {
			groups[owner] = append(groups[owner], group)
			continue
		}
		part := cluster.Cluster{Name: written.clusterName, ByKops: true, NetworkUnknown: true, Groups: []cluster.Group{group}}
		part.AddUnlisted(gap.Groups)
		parts = append(parts, part)
	}
	for i := range s.clusters {
		c := &s.clusters[i]
		if !c.onAWS {
			rest.AddNotRead(gap.NoStep, gap.Nothing, "kOps cluster %q is not on AWS.", c.part.Name)
			continue
		}
		part := cluster.Cluster{Groups: groups[c]}
		part.Add(c.part)
		hasControlPlane := slices.ContainsFunc(part.Groups, func(g cluster.Group) bool { return g.ControlPlane })
		hasPool := hasNodePool ||
			slices.ContainsFunc(part.Groups, func(g cluster.Group) bool { return g.Manager == cluster.Karpenter })
		if !hasControlPlane || c.runsKarpenter && !hasPool {
			part.AddUnlisted(gap.Groups)
		}
		parts = append(parts, part)
	}
	return parts, nil
}
