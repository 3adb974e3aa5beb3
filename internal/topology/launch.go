package topology

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// launcher finds the instance types that groups can launch. All groups point into its one copy of the catalog's rows.
type launcher struct {
	catalog catalog.Catalog
	rows    map[string]*catalog.InstanceType
	// all holds every row, once a pool has asked.
	all []*catalog.InstanceType
}

type launchOption struct {
	row      *catalog.InstanceType
	launched verdict.Verdict
}

type launchOptions struct {
	types            []launchOption
	openRequirements []string
}

func newLauncher(types catalog.Catalog) *launcher {
	return &launcher{catalog: types, rows: map[string]*catalog.InstanceType{}}
}

func (l *launcher) typesOf(g *cluster.Group) (launchOptions, error) {
	rows, err := l.lookUp(g.InstanceTypes)
	if err != nil {
		return launchOptions{}, err
	}
	if g.Manager != cluster.Karpenter || g.Unknown.Has(cluster.Types) {
		always := func(*catalog.InstanceType) (verdict.Verdict, []string) { return verdict.Yes, nil }
		return optionsAmong(rows, always), nil
	}
	if len(rows) == 0 {
		rows = l.wholeCatalog()
	}
	pool := karpenter.Pool{Requirements: g.Requirements, Limits: g.Limits, Architecture: g.Image.Architecture}
	options := optionsAmong(rows, pool.Launches)
	if len(options.types) == 0 {
		// Limits that leave no type, such as cpu: 0, pause a pool. The nodes that it has stay.
		pool.Limits = nil
		options = optionsAmong(rows, pool.Launches)
	}
	return options, nil
}

func optionsAmong(
	rows []*catalog.InstanceType, launches func(*catalog.InstanceType) (verdict.Verdict, []string),
) launchOptions {
	var options launchOptions
	for _, row := range rows {
		launched, open := launches(row)
		if launched != verdict.No {
			options.types = append(options.types, launchOption{row, launched})
			options.openRequirements = append(options.openRequirements, open...)
		}
	}
	slices.Sort(options.openRequirements)
	options.openRequirements = slices.Clone(slices.Compact(options.openRequirements))
	return options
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
	seen := map[string]bool{}
	for _, name := range names {
		row, err := l.catalog.Lookup(name)
		if err != nil {
			return nil, err
		}
		if !seen[row.Name] {
			rows = append(rows, l.shared(row))
			seen[row.Name] = true
		}
	}
	return rows, nil
}

func (l *launcher) wholeCatalog() []*catalog.InstanceType {
	if l.all == nil {
		for _, row := range l.catalog.All() {
			l.all = append(l.all, l.shared(row))
		}
	}
	return l.all
}

func (l *launcher) shared(row catalog.InstanceType) *catalog.InstanceType {
	if l.rows[row.Name] == nil {
		l.rows[row.Name] = new(row)
	}
	return l.rows[row.Name]
}
