package whatif

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

func lacksBudgets(read int) string {
	if read > 0 {
		return "Not every PodDisruptionBudget was read, so one may block a drain that seems free."
	}
	return "No PodDisruptionBudget was read, so one may block a drain that seems free."
}

// gaps lists what the input lacks that could change a scenario's outcomes.
func (w *World) gaps(s Scenario, homeless []*workload) []cluster.Gap {
	var gaps []cluster.Gap
	add := func(step gap.Step, format string, arguments ...any) {
		gaps = append(gaps, cluster.NotRead(step, gap.Nothing, format, arguments...))
	}
	namesOf := func(test func(*group) bool) string {
		return phrase.Some(list.Map(list.Where(w.groups, test), func(g *group) string { return g.name }))
	}
	evicts := len(s.Drains) > 0 || s.Plan && len(w.changes(s)) > 0
	if w.running == nil {
		add(gap.Live, "Where the pods run is assumed: spread evenly over each group's starting size, with each workload's first pod where the scenario strikes.")
		if len(homeless) > 0 {
			add(gap.NoStep, "Even now no node takes all pods of %s; ebsk8s check may say why.",
				phrase.Some(list.Map(homeless, func(own *workload) string { return own.QualifiedName() })))
		}
		if names := namesOf(func(g *group) bool {
			return g.next != nil && g.next.IsAutoScalingGroup() && g.next.Unknown.Has(cluster.Zones)
		}); names != "" {
			add(gap.Plan, "The zones of %s are not known, and were taken to be all.", names)
		}
		if evicts && len(w.Cluster.Budgets) == 0 {
			add(gap.Live, "The input holds no PodDisruptionBudget, so nothing blocks a drain.")
		}
	} else {
		for _, unseen := range w.snapshot.Unseen {
			switch unseen.Kind {
			case snapshot.Budgets:
				if evicts {
					add(unseen.Step, "%s", lacksBudgets(len(w.Cluster.Budgets)))
				}
			case snapshot.Nodes, snapshot.CSINodes, snapshot.Pods, snapshot.Claims, snapshot.Volumes, "NodePool":
				add(unseen.Step, "%s", unseen.Reason)
			}
		}
		if names := namesOf(func(g *group) bool { return g.next == nil && g.prior == nil }); names != "" {
			add(gap.Partial, "The input does not declare %s, so no new node of theirs was tried.", names)
		}
		if pending := list.Where(w.running.pods, func(p *pod) bool { return p.node == nil && p.hasVolume() }); len(pending) > 0 {
			add(gap.NoStep, "Pods with volumes that have no node even now were left out; ebsk8s why explains them: %s.",
				phrase.Some(list.Map(pending, func(p *pod) string { return p.Namespace + "/" + p.name })))
		}
	}
	ofInput := []gap.Step{gap.Declare, gap.AWSOrType, gap.DescribeType, gap.OneCluster}
	return append(gaps, list.Where(cluster.Listed(w.Cluster.Gaps), func(g cluster.Gap) bool {
		return g.Hides.Has(gap.Groups|gap.Workloads) || slices.Contains(ofInput, g.Step)
	})...)
}
