package run

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/assemble"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// form returns a job's clusters with its settings laid over them, and the input that was passed over.
// It returns no cluster where there is nothing to check.
func (job Job) form(input read.Result) ([]cluster.Cluster, []cluster.Gap, error) {
	for i := range input.Running {
		if err := job.settleTypes(&input.Running[i].Part, setAsideRunning); err != nil {
			return nil, nil, err
		}
	}
	clusters, bare, err := assemble.Form(assemble.Input{
		Units: input.Units, Running: input.Running, IsOneCluster: job.Cluster != nil, IsPartial: input.Stated.Partial,
	})
	if err != nil {
		return nil, nil, err
	}
	// Values are input enough, unless another job has had them.
	hasValues := len(input.Stated.Values) > 0 && len(job.Request.Scope.After) == 0
	if !hasValues && !slices.ContainsFunc(clusters, func(c cluster.Cluster) bool { return !c.IsEmpty() }) {
		var gaps []cluster.Gap
		for i := range clusters {
			gaps = append(gaps, clusters[i].Gaps...)
		}
		return nil, slices.Concat(gaps, bare, input.NotRead), nil
	}
	if len(clusters) == 0 {
		clusters = []cluster.Cluster{{}}
	}
	for i := range clusters {
		if err := job.settleTypes(&clusters[i], job.setAsideDeclared); err != nil {
			return nil, nil, err
		}
		for _, group := range job.Settings.NoEBS {
			clusters[i].MarkNoEBS(group.Text)
		}
		clusters[i].Apply(input.Stated)
		noteLackOfGroups(&clusters[i])
		if snapshotOf(&clusters[i], input) != nil && !clusters[i].IsPlanned {
			takeBarePlans(&clusters[i], input.Units)
		}
	}
	return clusters, slices.Concat(input.NotRead, bare), nil
}

// takeBarePlans is for the plans that hold nothing for the rules, and so joined no cluster. They may still touch its pods.
func takeBarePlans(running *cluster.Cluster, units []cluster.Unit) {
	for _, unit := range units {
		for _, part := range unit.Parts {
			if part.IsPlanned && part.IsEmpty() && part.Name == "" {
				running.IsPlanned, running.Alterations = true, slices.Concat(running.Alterations, part.Alterations)
			}
		}
	}
}

// noteLackOfGroups lists a cluster that the input makes without nodes, unless a gap or the user has said why.
// It hides nothing, so that a rule may still say that the cluster has none.
func noteLackOfGroups(c *cluster.Cluster) {
	if (c.ByTerraform || c.ByEksctl) && len(c.Groups)+len(c.Before.Groups) == 0 && !c.MayLack(gap.Groups) {
		c.Gaps = append(slices.Clip(c.Gaps),
			cluster.NotRead(gap.Partial, gap.Nothing, "The input makes the cluster %s, and shows none of its node groups.", c.Name))
	}
}

// ofNoCluster returns each gap that has a reason once, without its object.
func ofNoCluster(gaps []cluster.Gap) []cluster.Gap {
	var all []cluster.Gap
	seen := map[string]bool{"": true}
	for _, g := range gaps {
		if g.Rule, g.Object = cluster.AllRules, (cluster.Object{}); !seen[g.Reason] {
			all, seen[g.Reason] = append(all, g), true
		}
	}
	return all
}

// setAside lists the types of a group that the catalog lacks as not checked. It is false where they are an error.
type setAside func(c *cluster.Cluster, g *cluster.Group, lacking []string) bool

// settleTypes asks EC2, with --aws, for the types that the catalog lacks, and deals with those that remain.
func (job Job) settleTypes(c *cluster.Cluster, setAside setAside) (err error) {
	if lookUp := job.Request.Live.Catalog; lookUp != nil {
		if job.Request.Catalog, err = lookUp(c); err != nil {
			return err
		}
	}
	c.Groups = slices.Clone(c.Groups)
	for i := range c.Groups {
		g := &c.Groups[i]
		isLacking := func(name string) bool {
			_, err := job.Request.Catalog.Lookup(name)
			return err != nil
		}
		lacking := list.Where(g.InstanceTypes, isLacking)
		if len(lacking) > 0 && setAside(c, g, lacking) {
			g.InstanceTypes = slices.DeleteFunc(slices.Clone(g.InstanceTypes), isLacking)
			g.Unknown |= cluster.Types
		}
	}
	return nil
}

// setAsideRunning is for types that are newer than the catalog. A node's type cannot be a mistake.
func setAsideRunning(c *cluster.Cluster, g *cluster.Group, lacking []string) bool {
	c.AddNotRead(gap.AWSOrType, gap.Nothing, "The catalog lacks %s, of group %q.", phrase.And(lacking), g.Name)
	return true
}

// setAsideDeclared keeps such a type from stopping the check of a folder. In a named file it stays an error.
func (job Job) setAsideDeclared(c *cluster.Cluster, g *cluster.Group, lacking []string) bool {
	if job.Request.IsNamed(g.Place.File) {
		return false
	}
	for _, name := range lacking {
		_, err := job.Request.Catalog.Lookup(name)
		c.AddNotRead(gap.DescribeType, gap.Nothing, "%s: %s", g.Place, phrase.Sentence(err.Error()))
	}
	return true
}

// nothingToCheck says what was looked for.
func (job Job) nothingToCheck() error {
	var names []string
	for _, path := range slices.Concat(job.Paths, job.Request.ValuesPaths) {
		names = append(names, files.PlaceOf(path).File)
	}
	return fmt.Errorf("%s: Nothing to check: no node group, EBS CSI driver, storage class, workload or volume was found.",
		phrase.And(names))
}
