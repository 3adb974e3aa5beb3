package bench

import (
	"slices"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

func BenchmarkTypesThatTheDriverCanOvercount(b *testing.B) {
	all, over := catalog.Embedded().All(), 0
	for _, row := range all {
		if safe := (attach.Node{Type: row}).Safe(); attach.Advertised(row, safe.SystemVolumes) > safe.Limit {
			over++
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(over), "overcounted")
	b.ReportMetric(float64(len(all)), "types")
}

// mixedFleet is an invented cluster of 50 nodes.
var mixedFleet = map[string]int{
	"t3.medium": 4, "m5.large": 6, "m5.2xlarge": 10, "c5.4xlarge": 8, "m6a.4xlarge": 8,
	"m5d.4xlarge": 4, "r6i.16xlarge": 2, "m7i.4xlarge": 6, "m7i.16xlarge": 2,
}

// Where the driver counts, the figure is what it advertises while one network interface is attached.
func BenchmarkSlotsOfAMixedFleet(b *testing.B) {
	c := &cluster.Cluster{Drivers: []cluster.Driver{{Installer: cluster.Addon}}}
	for name := range mixedFleet {
		c.Groups = append(c.Groups, cluster.Group{Name: name, Manager: cluster.Self, InstanceTypes: []string{name}, Start: 1, Max: 1})
	}
	b.ReportMetric(0, "ns/op")
	for _, strategy := range csi.Strategies {
		result, err := csi.Generate(c, catalog.Embedded(), csi.Options{Strategy: strategy})
		installed, installErr := result.Install(c.Driver())
		if err != nil || installErr != nil {
			b.Fatal(err, installErr)
		}
		plugins := chart.Render(installed).Plugins
		slots, nodes, lowest := 0, 0, result.Limits["m5.large"]
		for name, count := range mixedFleet {
			nodes += count
			lowest = min(lowest, result.Limits[name])
			slots += count * advertisedOn(name, plugins)
		}
		b.ReportMetric(float64(slots), string(strategy))
		b.ReportMetric(float64(nodes*lowest), "one-limit")
	}
}

func advertisedOn(instanceType string, plugins []cluster.Plugin) int {
	row, _ := catalog.Embedded().Lookup(instanceType)
	node := cluster.Node{Group: &cluster.Group{Manager: cluster.Self}, Type: &row}
	plugin := plugins[slices.IndexFunc(plugins, func(p cluster.Plugin) bool {
		return schedule.NewPod(p.Pod).Selects(node) == verdict.Yes
	})]
	if limit, fixed := plugin.FixedLimit(); fixed {
		return limit
	}
	reserved, _ := plugin.FixedReserve()
	return attach.Advertised(row, max(reserved, 1))
}
