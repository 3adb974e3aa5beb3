package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

const fewerSlots = "nodes take fewer volumes"

// limitEachType names the user's values, since the resource's output replaces all that the driver has.
var limitEachType = restartsPlugin.to("Pass your values through ebsk8s_csi_addon, which sets a limit for each type").
	but(fewerSlots)

// leastUsefulLimit is the lowest limit that is advised first for all of a plugin's nodes.
// One small type in a wide pool would otherwise leave the pods of every node without slots.
const leastUsefulLimit = 10

// oneLimitOrEach gives the cure that sets one limit for all of a plugin's nodes, and the one that sets many.
func oneLimitOrEach(t *topology.Topology, p *topology.Plugin, step string) []cure {
	limit := t.LowestSafe(p)
	one := restartsPlugin.to("%s", step).but(fmt.Sprintf("no node takes more than %d volumes", limit))
	switch {
	case limit == 0: // which the driver would read as no limit
		return []cure{limitEachType}
	case t.Driver.Installer == cluster.ByKops: // which takes no values
		return []cure{one}
	case limit < leastUsefulLimit:
		return []cure{limitEachType, one}
	}
	return []cure{one, limitEachType}
}

// fixedLimitCures are for a plugin that counts for itself.
func fixedLimitCures(t *topology.Topology, p *topology.Plugin) []cure {
	if t.Driver.Generated {
		return []cure{restartsPlugin.to("Set limit_strategy to %q", strategyFor(t)).but(fewerSlots)}
	}
	step := fmt.Sprintf("Set %s to %d", limitSetting(t, p), t.LowestSafe(p))
	// The plugin exits on both, and entries inherit a limit.
	hasReserve := func(other *topology.Plugin) bool { _, fixed := other.FixedReserve(); return fixed }
	if slices.ContainsFunc(t.Driver.Plugins, hasReserve) {
		step += ", and remove every " + chart.ReservedKey + " that would meet it"
	}
	return oneLimitOrEach(t, p, step)
}

// strategyFor gives one answer for the whole cluster, which has one strategy.
func strategyFor(t *topology.Topology) string {
	switch {
	case budgetsEveryDaemonSet(t).Verdict == verdict.Yes:
		return "reserved"
	case slices.ContainsFunc(t.Groups, func(g *topology.Group) bool { return g.Manager == cluster.Karpenter }):
		return "compact"
	}
	return "per_type"
}

func budgetsEveryDaemonSet(t *topology.Topology) topology.Answer {
	return topology.Has(release.KarpenterBudgetsEveryDaemonSet, t.Cluster.Versions.Karpenter, topology.MissingKarpenter)
}

// loweringCures are for a plugin whose fixed limit is too high.
func loweringCures(t *topology.Topology, p *topology.Plugin) []cure {
	limit, _ := p.FixedLimit()
	verb := "Lower"
	switch {
	case t.Driver.Generated:
		return []cure{restartsPlugin.to("Remove the limit that you gave in limit_overrides or values, "+
			"or lower it to %d", t.LowestSafe(p)).but(fewerSlots)}
	case t.Driver.Running && limit <= t.LowestSafe(p):
		return []cure{restartsPlugin.to("DaemonSet %s has a limit that is low enough, "+
			"and a CSINode does not show it yet. Restart its pods", p.Name)}
	case limit == cluster.NoLimit:
		verb = "Set"
	}
	return oneLimitOrEach(t, p, fmt.Sprintf("%s %s to %d", verb, limitSetting(t, p), t.LowestSafe(p)))
}

func limitSetting(t *topology.Topology, p *topology.Plugin) string {
	switch {
	case t.Driver.Observed != nil:
		return fmt.Sprintf("%s of DaemonSet %s", cluster.LimitFlag, p.Name)
	case p.LimitIsArgument:
		return cluster.LimitFlag + " in additionalArgs"
	}
	return strings.Join(append(slices.Clone(p.Path), chart.LimitKey), ".")
}
