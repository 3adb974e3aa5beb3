// Package eksmodule reads the node groups in the arguments of terraform-aws-modules/eks, as the module does.
//
// Text that contains cluster.UnknownText stands for an unknown value of any shape.
package eksmodule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// The module's arguments for managed groups.
const (
	ManagedGroups   = "eks_managed_node_groups"
	ManagedDefaults = "eks_managed_node_group_defaults"
)

// Call is one module block.
type Call struct {
	Version Version
	// Arguments maps the block's arguments to their values.
	Arguments *value.Node
	// PlaceOf returns where a key within Arguments is written. A list's items go by their indexes.
	PlaceOf func(path ...string) cluster.Place
	// ZoneOf returns the zone of a subnet id, or "" if that is not known.
	ZoneOf func(subnetID string) string
	// Zones are those of a group that names no subnets, where Arguments has no subnet_ids either.
	Zones []string
	// MakesCluster is set where the arguments are all of the call's, so that its subnets are the cluster's own.
	MakesCluster bool
	// Kubernetes is the cluster's version, by which EKS chooses an image for a group that names none.
	Kubernetes release.Version
	// SkipsUserData leaves out the max pods, labels and taints in the user data of an image that EKS provides.
	SkipsUserData bool
}

// Group is one of the module's node groups.
type Group struct {
	cluster.Group
	Key string
	// Pending is the part of Unknown that depends on unknown values, and so may be known at apply.
	Pending cluster.Aspects
	// HasNameSuffix is set when AWS knows the group by its name with a generated suffix.
	HasNameSuffix bool
	// LacksSubnets is set when nothing gives the group any.
	LacksSubnets bool
	// StatedZone is the group's zone key, which the module ignores.
	StatedZone string
	// Template is the id, or before v19 the name, of a launch template that the module does not make.
	Template string
	// Role is the ARN of a role, or of a self-managed group's instance profile, that the module does not make.
	Role string
	// Policies are the ARNs of the further policies that the module attaches to a role that it makes.
	Policies []string

	// nameLength is 0 while the name is unknown.
	nameLength int
}

// Result is what a call declares.
type Result struct {
	Groups []Group
	// Hides has the groups when some are unknown as a whole.
	Hides        gap.Things
	Misspellings []cluster.Misspelling
}

// Cluster returns the result as a part of a cluster.
func (r Result) Cluster() cluster.Cluster {
	part := cluster.Cluster{Misspellings: r.Misspellings}
	part.Groups = list.Map(r.Groups, func(g Group) cluster.Group { return g.Group })
	part.AddUnlisted(r.Hides)
	return part
}

type moduleReader struct {
	Call
	Result
	// err is the first value of a wrong shape.
	err error
}

// Read reads the managed and self-managed groups of a call of the root module.
// The error is a *cluster.InputError. The result is whole even then, with what is at fault unknown.
func Read(call Call) (Result, error) {
	m := &moduleReader{Call: call}
	root := argument{node: call.Arguments}
	m.readGroups(cluster.EKS, root.at(ManagedGroups), root.at(ManagedDefaults))
	m.readGroups(cluster.Self, root.at("self_managed_node_groups"), root.at("self_managed_node_group_defaults"))
	m.tellNamesakesApart()
	return m.Result, m.err
}

// ReadSubmodule is Read for a call of eks-managed-node-group (cluster.EKS) or self-managed-node-group (cluster.Self).
// The label is the block's, and names a group whose name is not known.
func ReadSubmodule(call Call, manager cluster.Manager, label string) (Result, error) {
	m := &moduleReader{Call: call}
	m.add(&groupReader{moduleReader: m, own: argument{node: call.Arguments}}, manager, label)
	return m.Result, m.err
}

func (m *moduleReader) readGroups(manager cluster.Manager, groups, defaults argument) {
	if m.Version.isTyped() && len(defaults.children()) > 0 {
		m.fail(defaults, errors.New("v21 of the module takes no defaults for its groups. Merge them into each group"))
	}
	if m.Version.isTyped() {
		defaults.node = nil
	}
	if defaults.isSet() && !defaults.isUnknown() && !defaults.is(value.Map) {
		m.fail(defaults, defaults.mustBe("the defaults", value.Map))
	}
	// A wrapper may give both kinds of group the same defaults, and then have groups of one kind.
	if groups.isUnknown() || len(groups.children()) > 0 {
		m.noteMisspellings(defaults, groupKeys(manager))
	}
	if groups.isSet() && !m.iterates(groups) {
		m.leaveOut(groups, "the node groups")
		return
	}
	for _, own := range groups.children() {
		if !own.is(value.Map) {
			m.leaveOut(own, fmt.Sprintf("node group %q", own.key()))
			continue
		}
		m.noteMisspellings(own, groupKeys(manager))
		root := argument{node: m.Arguments}
		m.add(&groupReader{moduleReader: m, own: own, defaults: defaults, root: root}, manager, own.key())
	}
}

// iterates tells whether the module takes the value where it wants a map of objects.
func (m *moduleReader) iterates(v argument) bool {
	return v.is(value.Map) || v.is(value.List) && !m.Version.isTyped()
}

// leaveOut records groups that are unknown as a whole, or of the wrong shape.
func (m *moduleReader) leaveOut(v argument, subject string) {
	m.Hides = gap.Groups
	if !v.isUnknown() {
		m.fail(v, v.mustBe(subject, value.Map))
	}
}

func (m *moduleReader) add(r *groupReader, manager cluster.Manager, key string) {
	r.group = Group{Key: key, Group: cluster.Group{Manager: manager, Place: m.PlaceOf(r.own.path...)}}
	created, known := r.isCreated()
	switch {
	case !known:
		m.Hides = gap.Groups
	case created:
		r.read()
		m.Groups = append(m.Groups, r.group)
	}
}

// tellNamesakesApart calls groups by their keys where only a generated suffix sets their names apart.
func (m *moduleReader) tellNamesakesApart() {
	bearers := map[string]int{}
	for _, group := range m.Groups {
		bearers[group.Name]++
	}
	for i, group := range m.Groups {
		if bearers[group.Name] > 1 {
			m.Groups[i].Name = group.Key
		}
	}
}

func (m *moduleReader) fail(at argument, err error) {
	m.err = cmp.Or(m.err, m.PlaceOf(at.path...).Fault(err))
}

func (m *moduleReader) noteMisspelling(found cluster.Misspelling) {
	// A default is met once for each group that takes it.
	if !slices.ContainsFunc(m.Misspellings, func(other cluster.Misspelling) bool {
		return other.Written == found.Written && other.Place.Compare(found.Place) == 0
	}) {
		m.Misspellings = append(m.Misspellings, found)
	}
}
