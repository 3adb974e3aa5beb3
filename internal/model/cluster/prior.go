package cluster

import "slices"

// Prior is what a cluster has before a plan is applied.
// It leaves out what stays in place though Terraform lets go of it.
type Prior struct {
	Groups  []Group
	Drivers []Driver
}

// Fate is what a plan does to a group. One that is replaced is Destroyed before the plan and Created after it,
// unless the new one is made first.
type Fate int

// The fates.
const (
	Stays Fate = iota
	Created
	Destroyed
)

// Turnover is what a plan does to the nodes that a group has. It is empty where they stay.
type Turnover string

// The turnovers, each as the verb for it.
const (
	Destroys Turnover = "destroys"
	Replaces Turnover = "replaces"
	// Rolls replaces the nodes of a group that stays, a few at a time.
	Rolls Turnover = "rolls"
	// Empties sets the group's size to 0.
	Empties Turnover = "empties"
)

// Alteration is a plan's change to a resource that can take pods or volumes along, and is no group.
type Alteration struct {
	Address    string
	IsDeletion bool
}

// IsEmpty tells whether there is nothing that a plan could take away.
func (p Prior) IsEmpty() bool { return len(p.Groups)+len(p.Drivers) == 0 }

func (p Prior) with(other Prior) Prior {
	return Prior{slices.Concat(p.Groups, other.Groups), slices.Concat(p.Drivers, other.Drivers)}
}

// Subnet is one that the input declares, or that a group lists.
type Subnet struct {
	// ID is its address where AWS has not given it an id yet.
	ID, Zone string
}
