package assemble

import (
	"path"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// withRunning lays each running cluster under the declared ones that it is, or else lets it stand alone.
func withRunning(declared []cluster.Cluster, in Input) []cluster.Cluster {
	var alone []cluster.Cluster
	for _, r := range in.Running {
		// Among variants of one name, it goes by theirs.
		isVariant := func(c cluster.Cluster) bool { return isSourceOf(r.Source, path.Base(c.Variant)) }
		byVariant, isJoined := slices.ContainsFunc(declared, isVariant), false
		for i := range declared {
			member := cluster.Member{Path: r.Source, By: cluster.ByName}
			if len(declared) == 1 && len(in.Running) == 1 {
				member.By = cluster.ByDefault
			} else if !isVariant(declared[i]) && (byVariant || !isSourceOf(r.Source, declared[i].Name)) {
				continue
			}
			declared[i].Observe(r.Part, in.IsPartial)
			declared[i].Members, isJoined = append(declared[i].Members, member), true
		}
		if isJoined {
			continue
		}
		c := cluster.Cluster{Members: []cluster.Member{{Path: r.Source, By: cluster.ByDefinition}}}
		c.Observe(r.Part, true)
		if len(declared) > 0 || len(in.Running) > 1 {
			c.Name = r.Source
		}
		if len(declared) > 0 {
			c.AddNotRead(gap.OneCluster, gap.Nothing,
				"There is no telling which of the input's clusters %s is, so it was checked on its own.", r.Source)
		}
		alone = append(alone, c)
	}
	return append(declared, alone...)
}

// isSourceOf knows a cluster's name as aws eks, eksctl and kOps put it into a context's, and as a dump's file name.
func isSourceOf(source, name string) bool {
	last := source[strings.LastIndexAny(source, `/\@`)+1:]
	return name != "" && name != "." && (last == name || strings.HasPrefix(last, name+"."))
}
