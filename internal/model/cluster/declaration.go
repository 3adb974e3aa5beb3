package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Declaration is what a resource of the provider was told of a group that something else makes.
type Declaration struct {
	Group
	// Key is the group's in the outputs groups and asg_tags.
	Key string
	// By is the resource, and In its argument that declares the group. In is "" for an ebsk8s_node_pool.
	By Place
	In string
}

// The arguments that declare groups.
const (
	InNodePools = "node_pools"
	InNodeGroup = "node_group"
	InEKSModule = "eks_module"
)

// Generator is the ebsk8s_csi_addon that works out a driver's limits.
type Generator struct {
	Place   Place
	Network attach.Network
	// Groups are those that the limits are for. With MayHaveMore there are others, or may be.
	Groups      []Declaration
	MayHaveMore bool
	// SetsNoLimit is set under the strategy that leaves the count to the driver.
	SetsNoLimit bool
	// IsBypassed is set when the driver is known to get other values than the generated ones.
	IsBypassed bool
}

// DeclarationOf finds what a Terraform resource's group was made from, or nil. That goes by its name, or by the last
// key in its address. Failing both, a pool's group has its types, and its name within a longer one or all else alike.
func DeclarationOf(g *Group, all []Declaration) *Declaration {
	if g.Place.Address == "" || !g.IsAutoScalingGroup() {
		return nil
	}
	lastKey := g.Place.Address[max(0, strings.LastIndex(g.Place.Address, `["`)):]
	found := list.Where(all, func(d Declaration) bool {
		isNamesake := d.Name == g.Stem() || strings.HasPrefix(lastKey, `["`+d.Key+`"]`)
		return isNamesake && (d.In != InEKSModule || g.Manager == EKS)
	})
	if len(found) == 0 {
		found = list.Where(all, func(d Declaration) bool {
			isAlike := slices.Equal(d.Zones, g.Zones) && maps.Equal(d.Labels, g.Labels) && len(d.Taints) == len(g.Taints)
			return d.Pool != "" && slices.Equal(d.InstanceTypes, g.InstanceTypes) &&
				(strings.Contains("-"+g.Name, "-"+d.Name) || isAlike)
		})
	}
	return Nearest(g.Place.Address, found)
}

// Nearest returns the declaration that shares most modules with an address, as a module may be called twice.
// Of those, the longest name wins, and then a pool's own word. It is nil where that leaves a choice.
func Nearest(address string, all []Declaration) *Declaration {
	order := func(a, b Declaration) int {
		return cmp.Or(
			cmp.Compare(sharedModules(b.By.Address, address), sharedModules(a.By.Address, address)),
			cmp.Compare(len(b.Name), len(a.Name)),
			cmp.Compare(a.In, b.In),
		)
	}
	all = slices.SortedStableFunc(slices.Values(all), order)
	if len(all) == 0 || len(all) > 1 && order(all[0], all[1]) == 0 && all[0].By != all[1].By {
		return nil
	}
	return &all[0]
}

// sharedModules counts the modules with which two addresses begin alike.
func sharedModules(a, b string) int {
	first, second := strings.Split(a, "."), strings.Split(b, ".")
	shared := 0
	for i := 1; i < min(len(first), len(second)) && first[i-1] == "module" && slices.Equal(first[:i+1], second[:i+1]); i += 2 {
		shared++
	}
	return shared
}
