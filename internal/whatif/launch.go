package whatif

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// fleet is a cluster's nodes, and the groups that can add to them.
type fleet struct {
	*World
	scheduled schedule.Cluster
	offers    []*offer
	lostTypes []string
	sizes     map[*group]*size
	added     []*node
}

// size is what a group has, against its maximum or its limits.
type size struct {
	nodes int
	// used holds what a NodePool's nodes count against each of its limits.
	used cluster.Resources
}

func (w *World) newFleet() *fleet {
	f := &fleet{World: w, sizes: map[*group]*size{}}
	for _, g := range w.groups {
		f.sizes[g] = &size{used: cluster.Resources{}}
	}
	return f
}

func (s *size) add(g *group, row *catalog.InstanceType) {
	s.nodes++
	if g.next != nil {
		for name := range g.next.Limits {
			amount, _ := karpenter.Capacity(row, name)
			s.used[name] += amount
		}
	}
}

// hasRoomFor tells whether the group may get one more node of a type.
func (s *size) hasRoomFor(g *group, row *catalog.InstanceType) bool {
	for name, limit := range g.next.Limits {
		if amount, isKnown := karpenter.Capacity(row, name); limit != nil && isKnown && limit.CmpInt64(s.used[name]+amount) < 0 {
			return false
		}
	}
	return s.nodes < g.next.MostNodes()
}

// launch adds a node like a blank one.
func (f *fleet) launch(blank *node) *node {
	n := *blank
	n.Node, n.name = f.scheduled.Copy(blank.Node, nil), fmt.Sprintf("node %d of %s", len(f.added)+1, blank.group.name)
	n.Group = withLabels(n.Group, map[string]string{corev1.LabelHostname: n.name})
	return &n
}

func (f *fleet) keep(n *node) {
	f.added = append(f.added, n)
	f.sizes[n.group].add(n.group, n.Type)
}

// mayLaunch is false for a type that is lost. One that is not known may be it, for a pod that chooses by type.
func (f *fleet) mayLaunch(kind *topology.Node, p *pod) bool {
	if kind.HasType() || len(f.lostTypes) == 0 {
		return !slices.Contains(f.lostTypes, kind.Type.Name)
	}
	return !slices.ContainsFunc(p.Keys(), func(key string) bool { return slices.Contains(cluster.TypeLabels, key) })
}

// blankFor returns the first of an offer's nodes that takes the pod at least so surely, other pods aside.
// With a size, the node must be within it.
func (f *fleet) blankFor(o *offer, p *pod, atLeast verdict.Verdict, within *size) *node {
	if within != nil && within.nodes >= o.group.next.MostNodes() || !o.takes(p) {
		return nil
	}
	for _, kind := range o.kinds {
		if kind.Launched < atLeast || !f.mayLaunch(kind, p) || within != nil && !within.hasRoomFor(o.group, kind.Type) {
			continue
		}
		if blank := f.blank(o, kind); blank.RefusesItself(p.Pod).Fits() >= atLeast {
			return blank
		}
	}
	return nil
}

// peersLet tells whether the rules between pods would let the pod onto a new node.
func (f *fleet) peersLet(blank *node, p *pod) verdict.Verdict {
	defer f.scheduled.Withdraw()
	return f.launch(blank).RefusesForPeers(p.Pod).Fits()
}

// offerFor returns the first offer that has room for a node which takes the pod at least so surely, and that node.
func (f *fleet) offerFor(p *pod, offers []*offer, atLeast verdict.Verdict) (*offer, *node) {
	for _, o := range offers {
		if blank := f.blankFor(o, p, atLeast, f.sizes[o.group]); blank != nil && f.peersLet(blank, p) >= atLeast {
			return o, blank
		}
	}
	return nil, nil
}

func (f *fleet) launchFor(p *pod, blank *node) *node {
	n := f.launch(blank)
	f.keep(n)
	n.Add(p.Pod)
	return n
}

// addedFor puts the pod on a node that was added for another, the newest first as the older ones are full.
func (f *fleet) addedFor(p *pod, atLeast verdict.Verdict) *node {
	for _, n := range slices.Backward(f.added) {
		if n.RefusesItself(p.Pod).Fits() >= atLeast && n.RefusesForPeers(p.Pod).Fits() >= atLeast {
			n.Add(p.Pod)
			return n
		}
	}
	return nil
}

// byRank returns a sorted copy, and asks for each item's rank once.
func byRank[T any](all []T, rank func(T) int) []T {
	type ranked struct {
		item T
		rank int
	}
	sorted := list.Map(all, func(item T) ranked { return ranked{item, rank(item)} })
	slices.SortStableFunc(sorted, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	return list.Map(sorted, func(r ranked) T { return r.item })
}
