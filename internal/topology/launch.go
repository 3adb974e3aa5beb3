package topology

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// launcher finds the instance types that groups can launch. All groups point into its one copy of the catalog's rows.
type launcher struct {
	catalog catalog.Catalog
	rows    map[string]*catalog.InstanceType
	// all holds every row, once a pool has asked.
	all []*catalog.InstanceType
}

// addNodes gives the group a node of each type that it may launch.
func (l *launcher) addNodes(g *Group, zones []string) error {
	rows, err := l.lookUp(g.InstanceTypes)
	if g.Manager != cluster.Karpenter || g.Unknown.Has(cluster.Types) || err != nil {
		for _, row := range rows {
			g.addNode(row, verdict.Yes, zones)
		}
		return err
	}
	if len(rows) == 0 {
		rows = l.wholeCatalog()
	}
	// Limits that leave no type, such as cpu: 0, pause a pool. The nodes that it has stay.
	pool := karpenter.Pool{Requirements: g.Requirements, Limits: g.Limits, Architecture: g.Image.Architecture}
	if !slices.ContainsFunc(rows, func(row *catalog.InstanceType) bool {
		launched, _ := pool.Launches(row)
		return launched != verdict.No
	}) {
		pool.Limits, g.isPaused = nil, true
	}
	var undecided []string
	for _, row := range rows {
		if launched, open := pool.Launches(row); launched != verdict.No {
			g.addNode(row, launched, zones)
			undecided = append(undecided, open...)
		}
	}
	g.openRequirements = slices.Clone(list.Distinct(undecided))
	return nil
}

// withEFAs returns the group as it is once pods have asked for EFA: Karpenter then attaches all that a type has.
func (t *Topology) withEFAs(g *cluster.Group) *cluster.Group {
	mayAsk := func(w cluster.Workload) bool {
		return w.AsksForEFA && schedule.NewPod(w.Pod).Fits(g.AnyNode()) != verdict.No
	}
	if g.Manager != cluster.Karpenter || g.ListsInterfaces || !slices.ContainsFunc(t.Cluster.Workloads, mayAsk) {
		return g
	}
	withAll := *g
	withAll.HasAllEFAs = true
	return &withAll
}

// lookUp returns the rows of these names, each once.
func (l *launcher) lookUp(names []string) ([]*catalog.InstanceType, error) {
	var rows []*catalog.InstanceType
	for _, name := range names {
		row, err := l.catalog.Lookup(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(rows, l.shared(row)) {
			rows = append(rows, l.shared(row))
		}
	}
	return rows, nil
}

func (l *launcher) wholeCatalog() []*catalog.InstanceType {
	if l.all == nil {
		l.all = list.Map(l.catalog.All(), l.shared)
	}
	return l.all
}

func (l *launcher) shared(row catalog.InstanceType) *catalog.InstanceType {
	if l.rows[row.Name] == nil {
		l.rows[row.Name] = new(row)
	}
	return l.rows[row.Name]
}
