package whatif

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// HasPlan tells whether the input's plan is a part of what is asked. Without a running cluster it merely declares the
// groups, unless it takes nodes away and nothing else is asked.
func (w *World) HasPlan(asked Scenario) bool {
	return w.Cluster.IsPlanned && (w.running != nil || asked.IsEmpty() && len(w.changes(Scenario{Plan: true})) > 0)
}

func (w *World) changes(s Scenario) (changes []Change) {
	for _, g := range w.groups {
		if s.Plan && g.turnover() != "" {
			changes = append(changes, Change{Group: g.prior, Turnover: g.turnover(), Nodes: len(g.nodes)})
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return a.Group.Object().Compare(b.Group.Object()) })
	return changes
}

// gapsOfPlan names what the plan does to nodes beyond what was tried.
func (w *World) gapsOfPlan() (gaps []cluster.Gap) {
	add := func(step gap.Step, format string, arguments ...any) {
		gaps = append(gaps, cluster.NotRead(step, gap.Nothing, format, arguments...))
	}
	for _, g := range w.groups {
		switch turnover := g.turnover(); {
		case g.prior == nil:
		case turnover != "" && len(g.nodes) == 0 && g.prior.MayStartWithNodes() && g.prior.Manager == cluster.Self:
			add(gap.AWS, "The plan %s %s, and only EC2 shows which nodes are of that group.", turnover, g.name)
		case turnover != "" && len(g.nodes) == 0 && g.prior.MayStartWithNodes():
			add(gap.NoStep, "The plan %s %s, of which the cluster has no node. See that both are of the same cluster.", turnover, g.name)
		case turnover != "" || g.next == nil || len(g.nodes) == 0:
		case g.next.IsNodePool():
		case g.next.MostNodes() < len(g.nodes), g.next.Start < g.prior.Start && !g.next.Unknown.Has(cluster.StartSize):
			add(gap.NoStep, "The plan makes %s smaller, and Auto Scaling picks the nodes that go. Try each with --drain.", g.name)
		case slices.ContainsFunc(g.next.Taints, func(taint corev1.Taint) bool {
			return taint.Effect == corev1.TaintEffectNoExecute && !slices.Contains(g.prior.Taints, taint)
		}):
			add(gap.NoStep, "The plan gives %s a NoExecute taint, which evicts the pods that do not tolerate it. Try --lose-group.", g.name)
		case slices.ContainsFunc(g.nodes, func(n *node) bool { return !slices.Contains(g.next.Zones, n.Zone) && !g.next.MayBeIn(n.Zone) }):
			add(gap.NoStep, "The plan takes %s out of a zone where it has nodes, which Auto Scaling then ends. Try each with --drain.", g.name)
		}
	}
	return gaps
}

// gapsBeyondGroups names the plan's changes that take no node away at once. The rules judge those.
func (w *World) gapsBeyondGroups() (gaps []cluster.Gap) {
	add := func(format string, arguments ...any) {
		gaps = append(gaps, cluster.NotRead(gap.CheckToo, gap.Nothing, format, arguments...))
	}
	isTried := map[string]bool{}
	for _, g := range w.groups {
		if g.turnover() != "" {
			isTried[g.prior.Place.Address] = true
		} else if names := w.shutOutOf(g); len(names) > 0 {
			add("After the plan, %s no longer suits %s. Their pods run on for now, and then need another group.", g.name, phrase.Some(names))
		}
	}
	for _, isDeletion := range []bool{true, false} {
		untried := list.Where(w.Cluster.Alterations, func(a cluster.Alteration) bool { return a.IsDeletion == isDeletion && !isTried[a.Address] })
		names := phrase.And(list.Distinct(list.Map(untried, func(a cluster.Alteration) string { return a.Address })))
		if names != "" && isDeletion {
			add("The plan deletes %s, which may take pods or volumes along.", names)
		} else if names != "" {
			add("The plan changes %s, which may restart pods, or make Karpenter replace nodes.", names)
		}
	}
	return gaps
}

// shutOutOf names the workloads with volumes that run in a group, and that a plan's labels, taints or zones shut out.
func (w *World) shutOutOf(g *group) (names []string) {
	if g.prior == nil || g.next == nil {
		return nil
	}
	for _, p := range w.running.pods {
		if p.node == nil || p.node.group != g || !p.hasVolume() || p.isLocal || p.Fits(g.prior.AnyNode()) == verdict.No {
			continue
		}
		if !slices.ContainsFunc(g.offers, func(o *offer) bool { return o.takes(p) }) {
			names = append(names, p.of.QualifiedName())
		}
	}
	return list.Distinct(names)
}
