package generate

import (
	"cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// DeclaredByPool returns the groups of an ebsk8s_node_pool, for the command to hold against those that are made.
func DeclaredByPool(arguments *value.Node, by cluster.Place) []cluster.Declaration {
	r := start(Request{Arguments: arguments})
	pool := r.pool()
	if !r.ok() || pool.Unknown.Has(cluster.Zones) || !r.root.known("name", "group_names") {
		return nil
	}
	return declarations(pool.Resolved(catalog.Embedded()).Groups(cluster.Place{}), by)
}

// DeclaredByCluster returns what an ebsk8s_csi_addon or an ebsk8s_cluster_check is told.
func DeclaredByCluster(arguments *value.Node, by cluster.Place) cluster.Generator {
	r := startCluster(Request{Arguments: arguments}, false)
	return cluster.Generator{
		Place: by, Network: r.cluster.Network, Groups: declarations(r.cluster.Groups, by),
		MayHaveMore: !r.ok() || r.cluster.MayLack(gap.Groups),
		SetsNoLimit: arguments.TextAt("limit_strategy") == string(csi.ByDriver),
	}
}

func declarations(groups []cluster.Group, by cluster.Place) []cluster.Declaration {
	all := make([]cluster.Declaration, len(groups))
	for i, g := range groups {
		all[i] = cluster.Declaration{Group: g, Key: cmp.Or(moduleKey(g), g.Name), By: by}
		for argument := g.Place.Argument; argument != nil; argument = argument.Parent {
			all[i].In = argument.Name
		}
	}
	return all
}
