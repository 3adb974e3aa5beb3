package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/config"
)

// findNames refuses a flag that names a group or a variable which no job has.
// One in a configuration may be for input that was not checked today.
func (o *Outcome) findNames(jobs []Job) error {
	for _, job := range jobs {
		for _, flag := range job.Flags {
			isOwn := job.Cluster != nil && slices.Contains(job.Cluster.Flags, flag)
			isDue := flag.Place.File == "" || o.isWhole || isOwn && job.IsWhole
			if !isDue || o.empty != nil {
				continue
			}
			if err := o.findName(flag); err != nil {
				return flag.Fault(err)
			}
		}
	}
	return nil
}

func (o *Outcome) findName(flag config.Flag) error {
	switch flag.Name {
	case "var":
		if name, _, _ := strings.Cut(flag.Value, "="); !slices.Contains(o.declared, name) {
			return fmt.Errorf("No root module declares the variable %q.%s", name, nearest(name, o.declared))
		}
	case "no-ebs":
		if !slices.ContainsFunc(o.Clusters, func(c cluster.Cluster) bool { return c.HasGroup(flag.Value) }) {
			return fmt.Errorf("No group has the name or address %q.%s", flag.Value, nearest(flag.Value, o.groupNames()))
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
	return phrase.DidYouMean(name, slices.Compact(slices.Sorted(slices.Values(known))))
}
