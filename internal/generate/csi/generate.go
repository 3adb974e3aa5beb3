// Package csi generates the EBS CSI driver's values for a cluster, and the settings of its neighbours.
package csi

import (
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Options are the generator's arguments. The zero value is the default.
type Options struct {
	// Strategy is by default the one that was applied, or else the one that suits the cluster.
	Strategy Strategy
	// MaxDaemonSets is the most entries under Compact.
	MaxDaemonSets int
	// Overrides gives some instance types a limit of the user's choice.
	Overrides      map[string]int
	Headroom       int
	NoOverlapGuard bool
	// Applied is what runs now, and is zero for a new resource.
	Applied Applied
}

// Applied is what the last apply generated.
type Applied struct {
	Strategy Strategy
	Values   chart.Values
}

// Result is what Generate produces.
type Result struct {
	// Values is compact, sorted JSON.
	Values string
	// InForce is the strategy that made them.
	InForce Strategy
	// Limits gives each instance type's limit: its override, or the lower of the user's own and
	// the safe one less headroom.
	Limits map[string]int
	// Notices warn of the arguments. They belong to no rule.
	Notices []finding.Finding
}

// The generator's own arguments.
var (
	strategyArgument  = cluster.ArgumentNamed("limit_strategy")
	overridesArgument = cluster.ArgumentNamed("limit_overrides")
	mostArgument      = cluster.ArgumentNamed("max_daemon_sets")
	guardArgument     = cluster.ArgumentNamed("overlap_guard")
)

type generator struct {
	Options
	Result
	cluster  *cluster.Cluster
	driver   cluster.Driver
	topology *topology.Topology
	// rows holds the catalog row of each type in Limits.
	rows map[string]catalog.InstanceType
	// values starts as the user's and becomes the output.
	values chart.Values
}

// Generate returns values for the cluster's driver, built on those that it has.
func Generate(c *cluster.Cluster, types catalog.Catalog, options Options) (Result, error) {
	t, err := topology.ResolveNodes(c, types)
	if err != nil {
		return Result{}, err
	}
	g := &generator{Options: options, cluster: c, driver: c.Driver(), topology: t}
	g.values = g.replaceNulls(chart.UserValues(g.driver))
	if err := g.computeLimits(types); err != nil {
		return Result{}, err
	}
	g.chooseStrategy()
	// Values that cannot be read are passed on as they are, for the checker to report.
	if !g.render().Unparseable {
		if err := g.build(); err != nil {
			return Result{}, err
		}
	}
	g.Values = g.values.JSON()
	return g.Result, nil
}

func (g *generator) build() error {
	g.serveOperatingSystems()
	g.excludeForeignNodes()
	g.tolerateOnNodes()
	g.tolerateOnController()
	var err error
	switch g.InForce {
	case PerType, PerLimit, Compact:
		err = g.partition()
	case Reserved:
		err = g.reserve()
	case ByDriver:
		if len(g.Overrides) > 0 || g.Headroom > 0 {
			g.notify(finding.OptionIgnored.About(strategyArgument.Object(),
				`is "driver", under which limit_overrides and headroom have no effect`,
				"The driver counts for itself.", "Remove them, or choose another strategy."))
		}
	}
	if err != nil {
		return err
	}
	return g.guardAgainstOverlap()
}

// Install returns the driver with the finished values in place of the user's, which is all that the checker may see.
func (r Result) Install(driver cluster.Driver) (cluster.Driver, error) {
	documents, err := value.Parse(r.Values)
	if err != nil {
		return driver, driver.Place.Fault(err)
	}
	driver.Generated = true
	driver.Values = []cluster.ValuesFile{{Root: documents[0].MoveTo(value.Origin{}), Place: driver.Place.At(0)}}
	return driver, nil
}

// render returns what the chart would make of the values so far.
func (g *generator) render() chart.Rendered { return chart.RenderValues(g.driver, g.values) }

func (g *generator) notify(notice finding.Finding) { g.Notices = append(g.Notices, notice) }

// require fails when the installed release does not take a key that the strategy needs.
func (g *generator) require(key string) error {
	if chart.Takes(g.driver, key) {
		return nil
	}
	return strategyArgument.Place().Fault(fmt.Errorf(`limit_strategy %q needs %s, which %s does not take. `+
		`Use %s %s or later, or limit_strategy "driver"`,
		g.InForce, key, g.driver, g.driver.Installer, chart.FirstTaking(g.driver, key)))
}
