package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

// snapshotOf returns the running cluster that one was formed with, or nil.
func snapshotOf(c *cluster.Cluster, input read.Result) *snapshot.Snapshot {
	for _, member := range c.Members {
		if s := input.Snapshots[member.Path]; s != nil {
			return s
		}
	}
	return nil
}

// tryPlan returns what a plan does to a running cluster. It is nil without either, or without the cluster's pods.
func (job Job) tryPlan(c *cluster.Cluster, s *snapshot.Snapshot) (*whatif.Result, error) {
	if s == nil || !c.IsPlanned || len(s.Pods) == 0 {
		return nil, nil
	}
	w, err := whatif.New(c, job.Request.Catalog, s)
	if err != nil {
		return nil, err
	}
	result, err := w.Try(whatif.Scenario{Plan: true})
	return &result, err
}

// Worlds returns, for each cluster, what scenarios can be tried on.
func (o *Outcome) Worlds() ([]*whatif.World, error) {
	worlds := make([]*whatif.World, len(o.Clusters))
	for i := range o.Clusters {
		var err error
		if worlds[i], err = whatif.New(&o.Clusters[i], o.Catalogs[i], o.snapshots[i]); err != nil {
			return nil, err
		}
	}
	return worlds, nil
}

// WhatIf tries a scenario, with the input's plan, on each cluster that it names something of.
// Where there is neither, it tries every zone, type and group.
func (o *Outcome) WhatIf(asked whatif.Scenario) (report.WhatIf, error) {
	answer := report.WhatIf{Skipped: list.Where(o.run.Skipped, func(g cluster.Gap) bool { return g.Hides.Has(gap.Groups | gap.Workloads) })}
	all, err := o.Worlds()
	if err = cmp.Or(err, o.emptiness()); err != nil {
		return answer, err
	}
	worlds := list.Where(all, func(w *whatif.World) bool { return w.HasPods() || w.HasPlan(asked) })
	if len(worlds) == 0 {
		return answer, o.nothingToTry()
	}
	if err := asked.Validate(worlds); err != nil {
		return answer, err
	}
	for _, w := range all {
		if !slices.Contains(worlds, w) && len(w.Stateful()) > 0 {
			answer.Skipped = append(answer.Skipped, cluster.NotRead(gap.Live, gap.Groups,
				"No node group is known for the workloads of %s.", cmp.Or(w.Cluster.Name, w.Cluster.Variant, "some files")))
		}
	}
	for _, w := range worlds {
		s := asked.Within(w.Names())
		if s.IsEmpty() && !asked.IsEmpty() {
			continue
		}
		tried := report.Tried{Cluster: w.Cluster}
		if s.Plan = w.HasPlan(asked); s.IsEmpty() {
			tried.IsTable = true
			tried.Results, err = w.Table()
		} else {
			tried.Results = make([]whatif.Result, 1)
			tried.Results[0], err = w.Try(s)
		}
		if err != nil {
			return answer, err
		}
		answer.Clusters = append(answer.Clusters, tried)
	}
	return answer, nil
}

func (o *Outcome) nothingToTry() error {
	for _, s := range o.snapshots {
		if s == nil {
			continue
		}
		for _, unseen := range s.Unseen {
			if unseen.Kind == snapshot.Pods || unseen.Kind == snapshot.Nodes {
				return fmt.Errorf("%s %s", unseen.Reason, unseen.Step)
			}
		}
		return errors.New("The cluster has no node with a pod, so there is nothing to try.")
	}
	if slices.ContainsFunc(o.Clusters, func(c cluster.Cluster) bool { return len(c.Groups) > 0 }) {
		return errors.New("The input shows no workload with an EBS volume beside its node groups. " +
			"Add the manifests, or the running cluster with --live.")
	}
	return errors.New("The input shows no nodes and no node groups. Add the files that declare them, or the running cluster with --live.")
}
