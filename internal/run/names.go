package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/config"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// findNames refuses a flag that names a group or a variable which no job has.
// One in a configuration may be for input that was not checked today.
func (o *Outcome) findNames(jobs []Job) error {
	for _, job := range jobs {
		var own config.Settings
		if job.Cluster != nil && job.IsWhole {
			own = job.Cluster.Settings
		}
		isDue := func(g config.Given, isOwn bool) bool {
			return o.empty == nil && (g.Place.File == "" || o.isWhole || isOwn)
		}
		for _, v := range job.Settings.Variables {
			name, _, _ := strings.Cut(v.Text, "=")
			if !v.IsFile && isDue(v.Given, slices.Contains(own.Variables, v)) && !slices.Contains(o.declared, name) {
				return v.Fault(fmt.Errorf("No root module declares the variable %q.%s", name, nearest(name, o.declared)))
			}
		}
		for _, g := range job.Settings.NoEBS {
			hasIt := func(c cluster.Cluster) bool { return c.HasGroup(g.Text) }
			if isDue(g, slices.Contains(own.NoEBS, g)) && !slices.ContainsFunc(o.Clusters, hasIt) {
				return g.Fault(fmt.Errorf("No group has the name or address %q.%s", g.Text, nearest(g.Text, o.groupNames())))
			}
		}
	}
	return nil
}

func (o *Outcome) groupNames() []string {
	var names []string
	for i := range o.Clusters {
		for _, g := range o.Clusters[i].Groups {
			names = append(names, g.Name, g.Subject())
		}
	}
	return names
}

func nearest(name string, known []string) string {
	return phrase.DidYouMean(name, list.Distinct(known))
}
