package csi

import (
	"cmp"
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// Strategy is how limits reach the nodes.
type Strategy string

// The strategies.
const (
	PerType  Strategy = "per_type"
	PerLimit Strategy = "per_limit"
	Compact  Strategy = "compact"
	Reserved Strategy = "reserved"
	ByDriver Strategy = "driver"
)

// Strategies lists every Strategy.
var Strategies = []Strategy{PerType, PerLimit, Compact, Reserved, ByDriver}

// Decided returns the strategy that is stated or kept, and "" if the cluster is to decide.
// A strategy is kept because a change restarts every plugin.
func (o Options) Decided() Strategy { return cmp.Or(o.Strategy, o.Applied.Strategy) }

func (g *generator) chooseStrategy() {
	if g.MaxDaemonSets > 0 && g.Strategy != "" && g.Strategy != Compact {
		g.notify(finding.OptionIgnored.About(mostArgument.Object(),
			fmt.Sprintf("has no effect under the strategy %q", g.Strategy),
			"Only compact shares a few DaemonSets among all types.", `Remove it, or set limit_strategy = "compact".`))
	}
	karpenter := g.cluster.Versions.Karpenter
	switch {
	case g.Decided() != "":
		g.InForce = g.Decided()
	case karpenter.Known() && release.KarpenterBudgetsEveryDaemonSet.In(karpenter) && g.requireReserve() == nil:
		g.InForce = Reserved
	case len(g.Limits) <= g.mostEntries():
		g.InForce = PerType
	default:
		g.InForce = Compact
	}
}
